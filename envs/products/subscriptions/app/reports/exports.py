"""CSV files for finance's spreadsheets."""

import csv
from collections.abc import Iterable, Sequence

from django.http import HttpResponse

from accounts import credit, details
from accounts.models import Account
from billing import lookup
from billing.models import Invoice
from core.money import major
from reports import cash, recurring
from reports.span import Span

INVOICE_COLUMNS = (
    "number",
    "issued_on",
    "account",
    "country",
    "kind",
    "status",
    "subtotal",
    "discount",
    "tax",
    "total",
    "credit_applied",
    "amount_due",
)
CASH_COLUMNS = ("date", "account", "type", "method", "amount")
ACCOUNT_COLUMNS = (
    "id",
    "account",
    "billing_email",
    "country",
    "status",
    "plan",
    "seats",
    "monthly_value",
    "credit",
)

Row = Sequence[object]


def text(value: str) -> str:
    return f"'{value}" if value.startswith(("=", "+", "-", "@")) else value


def invoice_rows(span: Span) -> Iterable[Row]:
    yield INVOICE_COLUMNS
    invoices = Invoice.objects.standing().filter(issued_on__range=span)
    for invoice in invoices.select_related("account").order_by("issued_on", "id"):
        yield (
            invoice.number,
            invoice.issued_on,
            text(invoice.account.name),
            invoice.country,
            invoice.kind,
            invoice.status,
            major(invoice.subtotal),
            major(invoice.discount),
            major(invoice.tax),
            major(invoice.total),
            major(invoice.credit_applied),
            major(invoice.amount_due),
        )


def cash_rows(span: Span) -> Iterable[Row]:
    yield CASH_COLUMNS
    for movement in cash.movements(span):
        yield (
            movement.on,
            text(movement.account.name),
            movement.type,
            movement.method,
            major(movement.amount),
        )


def account_rows() -> Iterable[Row]:
    yield ACCOUNT_COLUMNS
    for account in Account.objects.all():
        subscription = lookup.live_subscription(account)
        yield (
            account.pk,
            text(account.name),
            text(account.billing_email.lower()),
            details.country_of(account),
            subscription.status if subscription else "",
            subscription.plan if subscription else "",
            subscription.seats if subscription else "",
            major(recurring.contribution(subscription)),
            major(credit.balance(account)),
        )


def download(name: str, rows: Iterable[Row]) -> HttpResponse:
    response = HttpResponse(content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = f'attachment; filename="{name}"'
    csv.writer(response).writerows(rows)
    return response
