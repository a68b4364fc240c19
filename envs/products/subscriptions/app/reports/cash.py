"""Every movement of money, for matching against the bank."""

from datetime import date
from typing import NamedTuple

from accounts.models import Account
from billing.models import PAID, CreditNote, Invoice
from disputes.models import Dispute  # <feature disputes/>
from reports.span import Span
from topups.models import TopUp, TopUpRefund  # <feature topups/>


class Movement(NamedTuple):
    on: date
    account: Account
    type: str
    method: str
    amount: int


def movements(span: Span) -> list[Movement]:
    found = []

    paid = Invoice.objects.filter(status=PAID, paid_on__range=span, amount_due__gt=0)
    for invoice in paid.select_related("account"):
        found.append(
            Movement(
                invoice.paid_on, invoice.account, "payment", invoice.paid_by, invoice.amount_due
            )
        )

    notes = CreditNote.objects.filter(issued_on__range=span, refunded__gt=0)
    for note in notes.select_related("invoice__account"):
        invoice = note.invoice
        found.append(
            Movement(note.issued_on, invoice.account, "refund", invoice.paid_by, -note.refunded)
        )
    # <feature topups>

    for topup in TopUp.objects.filter(paid_on__range=span).select_related("account"):
        found.append(Movement(topup.paid_on, topup.account, "payment", "card", topup.amount))

    for refund in TopUpRefund.objects.filter(failed=False, on__range=span):
        found.append(Movement(refund.on, refund.topup.account, "refund", "card", -refund.amount))
    # </feature>
    # <feature disputes>

    for lost in Dispute.objects.filter(status=Dispute.LOST, closed_on__range=span):
        found.append(Movement(lost.closed_on, lost.account, "chargeback", "card", -lost.amount))
    # </feature>

    return sorted(found, key=lambda movement: movement.on)
