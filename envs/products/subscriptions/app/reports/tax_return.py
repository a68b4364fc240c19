"""Tax by country, for the quarterly returns."""

from collections import defaultdict

from billing.models import CreditNote, Invoice
from core.http import Json
from reports.span import Span


def by_country(span: Span) -> Json:
    sums: dict[str, dict[str, int]] = defaultdict(lambda: {"net": 0, "tax": 0})

    for invoice in Invoice.objects.standing().filter(issued_on__range=span):
        row = sums[invoice.country]
        row["net"] += invoice.total - invoice.tax
        row["tax"] += invoice.tax

    for note in CreditNote.objects.filter(issued_on__range=span).select_related("invoice"):
        row = sums[note.invoice.country]
        row["net"] -= note.amount - note.tax
        row["tax"] -= note.tax

    return {"countries": [{"country": country, **sums[country]} for country in sorted(sums)]}
