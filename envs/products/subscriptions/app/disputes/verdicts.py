"""What the billing run does about lost chargebacks."""

from django.db import transaction

from accounts.models import Account
from billing import ending, invoicing, lookup
from billing.lines import Line
from billing.models import CLASSIC
from core.business import setting
from core.dates import spoken, today
from core.rows import account_ids, update
from disputes.models import Dispute


def due() -> set[int]:
    return account_ids(Dispute.objects.filter(needs_action=True))


def act_on_losses(account: Account) -> None:
    for dispute in account.disputes.filter(needs_action=True):
        with transaction.atomic():
            _end_subscription(account)
            _invoice_fee(dispute)
            update(dispute, needs_action=False)


def _end_subscription(account: Account) -> None:
    subscription = lookup.live_subscription(account)
    if subscription is None:
        return
    ending.end(subscription, today())
    if subscription.kind == CLASSIC:
        update(subscription, stripe_cancel_due=True)


def _invoice_fee(dispute: Dispute) -> None:
    description = f"Fee for the chargeback of {spoken(dispute.opened_on)}"
    line = Line("fee", description, 1, setting("dispute_fee"))
    invoicing.issue(invoicing.Draft(dispute.account, "fee", [line]))
