"""A year's statement of account, which customers' bookkeepers ask for."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from accounts.models import Account
from billing.models import PAID, Invoice
from core.dates import today


class Posting(NamedTuple):
    on: date
    text: str
    amount: int


class Row(NamedTuple):
    posting: Posting
    owed: int


@dataclass(frozen=True)
class Statement:
    year: int
    opening: int
    rows: list[Row]
    closing: int


def years_of(account: Account) -> list[int]:
    return list(range(min(account.created_on.year, today().year), today().year + 1))


def for_year(account: Account, year: int) -> Statement:
    invoices = account.invoices.standing().prefetch_related("credit_notes")
    postings = [posting for invoice in invoices for posting in _postings(invoice)]
    postings.sort(key=lambda posting: posting.on)

    opening = sum(posting.amount for posting in postings if posting.on.year < year)
    owed, rows = opening, []
    for posting in postings:
        if posting.on.year == year and posting.amount:
            owed += posting.amount
            rows.append(Row(posting, owed))
    return Statement(year, opening, rows, owed)


def _postings(invoice: Invoice) -> Iterator[Posting]:
    number = invoice.number
    yield Posting(invoice.issued_on, f"Invoice {number}", invoice.total)
    yield Posting(invoice.issued_on, f"Account credit used on {number}", -invoice.credit_applied)
    yield Posting(invoice.issued_on, f"Waived on {number}", -invoice.waived)
    if invoice.status == PAID:
        yield Posting(invoice.paid_on, f"Paid by {invoice.paid_by}: {number}", -invoice.amount_due)
    for note in invoice.credit_notes.all():
        yield Posting(note.issued_on, f"Credit note {note.number}", -note.amount)
        yield Posting(note.issued_on, f"Refunded: {note.number}", note.refunded)
        yield Posting(note.issued_on, f"Moved to account credit: {note.number}", note.credited)
