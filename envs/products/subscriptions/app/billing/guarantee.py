"""The money-back guarantee."""

from datetime import date

from django.db import transaction

from accounts.models import Account
from billing import collection, credit_notes, ending, refunds
from billing.models import OPEN, PAID, STANDARD, Subscription
from core.business import setting
from core.dates import add_days, today
from core.errors import Conflict
from core.rows import update
from disputes import freezing  # <feature disputes/>
from services import ordering as services  # <feature services/>


def last_day(account: Account) -> date | None:
    first = account.invoices.filter(kind="period", status=PAID).order_by("paid_on").first()
    return add_days(first.paid_on, setting("guarantee_days")) if first else None


def is_available(subscription: Subscription) -> bool:
    account = subscription.account
    if subscription.kind != STANDARD or account.guarantee_used:
        return False
    deadline = last_day(account)
    return deadline is not None and today() <= deadline


def claim(subscription: Subscription) -> None:
    account = subscription.account
    freezing.check_not_frozen(account)  # <feature disputes/>
    if not is_available(subscription):
        raise Conflict("not_eligible", "The guarantee does not cover this subscription.")

    for invoice in account.invoices.filter(status=PAID):
        refunds.catch_up(invoice)
    freezing.check_not_frozen(account)  # <feature disputes/>
    for invoice in account.invoices.filter(status=OPEN):
        collection.withdraw(invoice)

    with transaction.atomic():
        update(account, guarantee_used=True)
        ending.close(subscription, today())
        services.cancel_all(account)  # <feature services/>
        for invoice in account.invoices.filter(status=PAID):
            credit_notes.give_back(invoice, invoice.total, "Money-back guarantee")
    refunds.try_to_send(account)
