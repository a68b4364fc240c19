from django.http import HttpResponse

from core.dates import month_start, today
from reports import exports, recurring, revenue, tax_return
from reports import trends as monthly
from reports.span import Span, read_span
from web.guards import StaffVisit, finance_page

MONTHS_SHOWN = 12


@finance_page
def overview(visit: StaffVisit) -> HttpResponse:
    span = read_span(visit.query) if "from" in visit.query else Span(month_start(today()), today())
    wanted = visit.query.optional_text("download")
    if wanted == "invoices":
        return exports.download("invoices.csv", exports.invoice_rows(span))
    if wanted == "cash":
        return exports.download("cash.csv", exports.cash_rows(span))
    if wanted == "accounts":
        return exports.download("accounts.csv", exports.account_rows())
    return visit.render(
        "reports/overview.html",
        span=span,
        revenue=revenue.revenue(span),
        mrr=recurring.mrr(),
        countries=tax_return.by_country(span)["countries"],
    )


@finance_page
def trends(visit: StaffVisit) -> HttpResponse:
    spans = monthly.last_months(MONTHS_SHOWN)
    return visit.render(
        "reports/trends.html",
        months=[monthly.month(span) for span in spans],
        cohorts=monthly.cohorts(spans),
        ages=range(MONTHS_SHOWN),
    )
