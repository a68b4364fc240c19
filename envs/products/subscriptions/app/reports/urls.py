from django.urls import path

from core.http import route
from reports import api, pages
from reports.aging import show_aging  # <feature aging/>

urlpatterns = [
    route("staff/api/reports/revenue", GET=api.show_revenue),
    route("staff/api/reports/mrr", GET=api.show_mrr),
    route("staff/api/reports/tax", GET=api.show_tax),
    route("staff/api/reports/aging", GET=show_aging),  # <feature aging/>
    route("staff/api/exports/invoices.csv", GET=api.export_invoices),
    route("staff/api/exports/cash.csv", GET=api.export_cash),
    route("staff/api/exports/accounts.csv", GET=api.export_accounts),
    path("staff/reports/", pages.overview),
    path("staff/reports/trends/", pages.trends),
]
