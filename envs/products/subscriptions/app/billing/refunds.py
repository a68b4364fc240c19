"""Refunds on Stripe: sending ours, and learning of the others."""

import logging

import stripe
from django.db import transaction
from django.db.models import Q

from accounts.models import Account
from billing import credit_notes, payments
from billing.models import CreditNote, Invoice
from core.dates import day_of
from core.gateway import api, label
from core.http import Json
from core.rows import account_ids, update
from disputes import tracking as disputes  # <feature disputes/>

log = logging.getLogger(__name__)

FAILED = ("failed", "canceled")

_UNFINISHED = Q(refund_due=True) | Q(filing_due=True)


def due() -> set[int]:
    return account_ids(CreditNote.objects.filter(_UNFINISHED), "invoice__account_id")


def send_due(account: Account) -> None:
    notes = CreditNote.objects.filter(invoice__account=account).select_related("invoice")
    for note in notes.filter(refund_due=True):
        _send(note)
    for note in notes.filter(filing_due=True):
        _file(note)


def try_to_send(account: Account) -> None:
    try:
        send_due(account)
    except stripe.StripeError:
        log.warning("A refund for account %s waits for the next run", account.pk)


def catch_up(invoice: Invoice) -> None:
    """Reads what has happened to the invoice's payment, without waiting for events."""
    if invoice.paid_by != "card":
        return
    intent = payments.intent_of(invoice)
    for refund in reversed(listed(intent)):
        absorb(refund, invoice)
    disputes.catch_up(intent)  # <feature disputes/>


def listed(payment_intent: str) -> list[Json]:
    refunds = api().refunds.list({"payment_intent": payment_intent, "limit": 100})
    return [refund.to_dict() for refund in refunds.auto_paging_iter()]


@transaction.atomic
def absorb(refund: Json, invoice: Invoice) -> None:
    ours = Q(stripe_refund=refund["id"])
    if reference := label(refund, "credit_note"):
        ours |= Q(reference=reference)
    note = invoice.credit_notes.filter(ours).first()
    if note is None:
        amount, on = refund["amount"], day_of(refund["created"])
        note = credit_notes.record(invoice, amount, amount, "dashboard", on)
        update(note, stripe_refund=refund["id"])
    elif note.refund_due:
        update(note, stripe_refund=refund["id"], refund_due=False, filing_due=True)
    if refund["status"] in FAILED:
        credit_notes.refund_failed(note)


def _send(note: CreditNote) -> None:
    invoice = note.invoice
    intent = payments.intent_of(invoice)
    if note.refund_tries:
        for refund in listed(intent):
            if label(refund, "credit_note") == note.reference:
                absorb(refund, invoice)
                return

    update(note, refund_tries=note.refund_tries or 1)
    try:
        refund = api().refunds.create(
            {
                "payment_intent": intent,
                "amount": note.refunded,
                "metadata": {"credit_note": note.reference, "invoice": invoice.number},
            },
            {"idempotency_key": f"refund-{note.reference}-{note.refund_tries}"},
        )
    except stripe.APIError:
        update(note, refund_tries=note.refund_tries + 1)
        raise
    except stripe.InvalidRequestError as refusal:
        log.error("Stripe refuses the refund of %s: %s", note.number, refusal.user_message)
        credit_notes.refund_failed(note)
        return
    absorb(refund.to_dict(), invoice)


def _file(note: CreditNote) -> None:
    """Shows the refund on Stripe's copy of the invoice. It moves no money."""
    try:
        api().credit_notes.create(
            {
                "invoice": note.invoice.stripe_invoice,
                "amount": note.refunded,
                "refunds": [{"refund": note.stripe_refund, "amount_refunded": note.refunded}],
                "memo": f"Credit note {note.number}",
                "email_type": "none",
            }
        )
    except stripe.InvalidRequestError as refusal:
        log.info("%s was not filed with Stripe: %s", note.number, refusal.user_message)
    update(note, filing_due=False)
