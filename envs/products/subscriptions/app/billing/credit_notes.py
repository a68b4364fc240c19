"""Credit notes, as our books have them. refunds.py moves the money."""

import logging
from datetime import date

from django.db import transaction

from accounts import credit
from billing.models import PAID, CreditNote, Invoice
from core.dates import today
from core.errors import Conflict
from core.money import display, share
from core.rows import total, update
from disputes import freezing  # <feature disputes/>
from outbox import notices
from partners import commission  # <feature partners/>
from referrals import program as referrals  # <feature referrals/>

log = logging.getLogger(__name__)

DESTINATIONS = ("original", "credit")


def creditable(invoice: Invoice) -> int:
    if invoice.status != PAID:
        return 0
    # <feature disputes>
    if freezing.is_contested(invoice.payment_intent):
        return 0
    # </feature>
    noted = sum(note.amount for note in invoice.credit_notes.all())
    return max(invoice.total - invoice.waived - noted, 0)


@transaction.atomic
def issue(invoice: Invoice, amount: int, reason: str, to: str, key: str = "") -> CreditNote:
    most = creditable(invoice)
    if amount > most:
        raise Conflict("too_much", f"At most {display(most)} of this invoice can be credited.")
    refunded = _money_part(invoice, amount) if to == "original" else 0
    note = record(invoice, amount, refunded, reason, today())
    update(note, request_key=key, refund_due=refunded > 0 and invoice.paid_by == "card")
    return note


def give_back(invoice: Invoice, amount: int, reason: str) -> None:
    """As much of `amount` as the invoice has left."""
    amount = min(amount, creditable(invoice))
    if amount > 0:
        issue(invoice, amount, reason, "original")


def record(invoice: Invoice, amount: int, refunded: int, reason: str, on: date) -> CreditNote:
    note = CreditNote.objects.create(
        invoice=invoice,
        amount=amount,
        tax=_tax_part(invoice, amount),
        refunded=refunded,
        credited=amount - refunded,
        reason=reason,
        issued_on=on,
    )
    credit.give(invoice.account, note.credited, f"Credit note {note.number}")
    notices.credit_note(note)
    commission.reverse(invoice)  # <feature partners/>
    referrals.review(invoice)  # <feature referrals/>
    log.info("Issued %s for %s of %s", note.number, amount, invoice.number)
    return note


@transaction.atomic
def refund_failed(note: CreditNote) -> None:
    note.refresh_from_db()
    amount = note.refunded
    if not amount:
        return
    update(note, refunded=0, credited=note.credited + amount, refund_due=False, filing_due=False)
    credit.give(note.invoice.account, amount, f"Failed refund of {note.number}")
    notices.refund_failed(note.invoice.account, amount)
    log.warning("The refund of %s has failed", note.number)


def _money_part(invoice: Invoice, amount: int) -> int:
    money_left = invoice.amount_due - total(invoice.credit_notes.all(), "refunded")
    return min(amount, max(money_left, 0))


def _tax_part(invoice: Invoice, amount: int) -> int:
    earlier = invoice.credit_notes.all()
    so_far = min(total(earlier, "amount") + amount, invoice.total)
    return share(invoice.tax, so_far, invoice.total) - total(earlier, "tax")
