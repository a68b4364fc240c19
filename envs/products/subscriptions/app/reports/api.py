from django.http import HttpResponse

from backoffice.auth import StaffCall, finance_only
from core.http import Json
from reports import exports, recurring, revenue, tax_return
from reports.span import read_span


@finance_only
def show_revenue(call: StaffCall) -> Json:
    return revenue.revenue(read_span(call.query))


@finance_only
def show_mrr(call: StaffCall) -> Json:
    return recurring.mrr()


@finance_only
def show_tax(call: StaffCall) -> Json:
    return tax_return.by_country(read_span(call.query))


@finance_only
def export_invoices(call: StaffCall) -> HttpResponse:
    return exports.download("invoices.csv", exports.invoice_rows(read_span(call.query)))


@finance_only
def export_cash(call: StaffCall) -> HttpResponse:
    return exports.download("cash.csv", exports.cash_rows(read_span(call.query)))


@finance_only
def export_accounts(call: StaffCall) -> HttpResponse:
    return exports.download("accounts.csv", exports.account_rows())
