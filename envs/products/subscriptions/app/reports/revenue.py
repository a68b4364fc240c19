from django.db.models import Sum

from billing.models import PAID, UNCOLLECTIBLE, CreditNote, Invoice, InvoiceLine
from core.http import Json
from core.rows import total
from disputes.models import Dispute  # <feature disputes/>
from reports.span import Span
from topups.models import TopUp, TopUpRefund  # <feature topups/>


def revenue(span: Span) -> Json:
    issued = Invoice.objects.standing().filter(issued_on__range=span)
    notes = CreditNote.objects.filter(issued_on__range=span)
    written_off = Invoice.objects.filter(status=UNCOLLECTIBLE, written_off_on__range=span)
    lines = InvoiceLine.objects.filter(invoice__in=issued).order_by("kind")

    report = {
        "invoiced": total(issued, "total"),
        "discounts": total(issued, "discount"),
        "tax": total(issued, "tax"),
        "by_kind": dict(lines.values_list("kind").annotate(Sum("amount"))),
        "credit_notes": total(notes, "amount"),
        "tax_credited": total(notes, "tax"),
        "collected": collected(span),
        "refunded": refunded(span),
        "written_off": total(written_off, "amount_due"),
    }
    given_back = report["credit_notes"] - report["tax_credited"]
    report["net_revenue"] = report["invoiced"] - report["tax"] - given_back
    report["net_cash"] = report["collected"] - report["refunded"]
    # <feature disputes>
    lost = Dispute.objects.filter(status=Dispute.LOST, closed_on__range=span)
    report["charged_back"] = total(lost, "amount")
    report["net_cash"] -= report["charged_back"]
    # </feature>
    return report


def collected(span: Span) -> int:
    amounts = [
        total(Invoice.objects.filter(status=PAID, paid_on__range=span), "amount_due"),
        total(TopUp.objects.filter(paid_on__range=span), "amount"),  # <feature topups/>
    ]
    return sum(amounts)


def refunded(span: Span) -> int:
    amounts = [
        total(CreditNote.objects.filter(issued_on__range=span), "refunded"),
        # <feature topups>
        total(TopUpRefund.objects.filter(failed=False, on__range=span), "amount"),
        # </feature>
    ]
    return sum(amounts)
