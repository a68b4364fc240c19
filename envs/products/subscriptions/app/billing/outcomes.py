"""What follows when an invoice is paid, voided or written off.

Requests, jobs and webhooks all end up here, in any order, and webhooks hold no lock.
"""

import logging
from datetime import date

from django.db import transaction

from accounts import credit
from billing import ending, fulfilment, lookup, standing
from billing.models import CLASSIC, OPEN, PAID, UNCOLLECTIBLE, VOID, Invoice
from core.dates import today
from core.rows import update
from outbox import notices
from partners import commission  # <feature partners/>
from referrals import program as referrals  # <feature referrals/>

log = logging.getLogger(__name__)


@transaction.atomic
def paid(invoice: Invoice, by: str, on: date, payment_intent: str = "") -> None:
    invoice.refresh_from_db()
    if not invoice.is_payable:
        return
    update(
        invoice,
        status=PAID,
        paid_by=by,
        paid_on=on,
        payment_intent=payment_intent,
        next_attempt_on=None,
    )
    log.info("%s is paid by %s", invoice.number, by)
    if invoice.effect:
        fulfilment.deliver(invoice)
    if invoice.amount_due:
        notices.receipt(invoice)
    if invoice.overdue_on:
        standing.review(invoice.account)
    commission.earn(invoice)  # <feature partners/>
    referrals.note_payment(invoice)  # <feature referrals/>


@transaction.atomic
def voided(invoice: Invoice) -> None:
    invoice.refresh_from_db()
    if not invoice.is_payable:
        return
    update(invoice, status=VOID, next_attempt_on=None)
    log.info("%s is void", invoice.number)
    credit.give(invoice.account, invoice.credit_applied, f"Returned from {invoice.number}")
    if invoice.effect:
        fulfilment.abandon(invoice)
    standing.review(invoice.account)


@transaction.atomic
def written_off(invoice: Invoice) -> None:
    invoice.refresh_from_db()
    if invoice.status != OPEN:
        return
    update(invoice, status=UNCOLLECTIBLE, written_off_on=today(), next_attempt_on=None)
    log.info("%s is written off", invoice.number)
    subscription = lookup.live_subscription(invoice.account)
    if subscription is None:
        return
    ending.end(subscription, today())
    if subscription.kind == CLASSIC:
        update(subscription, stripe_cancel_due=True)
