"""Charging the invoices that nobody is waiting on, and chasing those that fail."""

from datetime import date

from django.db import transaction
from django.db.models import Q

from accounts.models import Account
from billing import collection, standing
from billing.models import AUTOMATIC, OPEN, Invoice
from core.business import setting
from core.dates import add_days, today
from core.rows import account_ids, update
from outbox import notices


def due() -> set[int]:
    pressing = (
        Q(collection=AUTOMATIC, presented=False)
        | Q(retry_requested=True)
        | Q(next_attempt_on__lte=today())
        | Q(overdue_on__lte=add_days(today(), -setting("grace_days")))
    )
    return account_ids(Invoice.objects.filter(pressing, status=OPEN))


def present_new(account: Account) -> None:
    for invoice in account.invoices.filter(status=OPEN, collection=AUTOMATIC, presented=False):
        _attempt(invoice)


def chase(account: Account) -> None:
    overdue = account.invoices.overdue().filter(collection=AUTOMATIC)
    invoices = list(overdue)
    for invoice in invoices:
        is_retry_day = invoice.next_attempt_on and invoice.next_attempt_on <= today()
        if is_retry_day or invoice.retry_requested:
            _attempt(invoice)
    standing.suspend_after_grace(account)
    for invoice in invoices:
        last_day = add_days(invoice.overdue_on, setting("write_off_days"))
        if invoice.status == OPEN and last_day <= today():
            collection.give_up(invoice)


def ask_for_retry(account: Account) -> None:
    account.invoices.overdue().filter(collection=AUTOMATIC).update(retry_requested=True)


def next_retry(overdue_on: date) -> date | None:
    days = (add_days(overdue_on, offset) for offset in setting("retry_days"))
    return next((day for day in days if day > today()), None)


def _attempt(invoice: Invoice) -> None:
    collection.charge(invoice)
    if invoice.status == OPEN:
        _record_failure(invoice)


@transaction.atomic
def _record_failure(invoice: Invoice) -> None:
    invoice.refresh_from_db()
    if invoice.status != OPEN:
        return
    overdue_on = invoice.overdue_on or today()
    update(
        invoice,
        presented=True,
        overdue_on=overdue_on,
        next_attempt_on=next_retry(overdue_on),
        retry_requested=False,
    )
    notices.payment_failed(invoice)
    standing.review(invoice.account)
