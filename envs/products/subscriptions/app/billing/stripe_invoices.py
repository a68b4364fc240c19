"""Stripe's copy of an invoice, through which it is paid."""

from accounts import customers
from billing import outcomes, tax
from billing.models import (
    ON_TERMS,  # <feature contracts/>
    OPEN,
    Invoice,
)
from core.business import currency
from core.dates import (
    day_of,
    days_between,  # <feature contracts/>
    today,  # <feature contracts/>
)
from core.gateway import api, label
from core.http import Json
from core.rows import update
from core.tokens import new_reference

WITH_PAYMENTS = {"expand": ["payments"]}


def fetch(stripe_invoice: str) -> Json:
    return api().invoices.retrieve(stripe_invoice, WITH_PAYMENTS).to_dict()


def prepare(invoice: Invoice) -> Json:
    """Stripe's copy as it is now, with its lines. It is made if there is none."""
    is_resumed = bool(invoice.stripe_invoice)
    if is_resumed:
        remote = fetch(invoice.stripe_invoice)
    else:
        remote = _made_earlier(invoice) or _create(invoice)
        update(invoice, stripe_invoice=remote["id"])
    if remote["status"] == "draft" and not remote["lines"]["data"]:
        remote = api().invoices.add_lines(remote["id"], {"lines": _lines(invoice)}).to_dict()
    return finalize(remote) if is_resumed else remote


def finalize(remote: Json) -> Json:
    if remote["status"] != "draft":
        return remote
    return api().invoices.finalize_invoice(remote["id"], WITH_PAYMENTS).to_dict()


def absorb(invoice: Invoice, remote: Json) -> None:
    """Brings our invoice in line with Stripe's."""
    status = remote["status"]
    if status == "paid":
        intent = payment_intent_of(remote)
        paid_on = day_of(remote["status_transitions"]["paid_at"])
        outcomes.paid(invoice, "card" if intent else "transfer", paid_on, intent)
    elif status == "void":
        outcomes.voided(invoice)
    elif status == "uncollectible":
        outcomes.written_off(invoice)
    if status in (OPEN, "uncollectible") and not invoice.pay_url:
        update(invoice, pay_url=remote["hosted_invoice_url"])


def payment_intent_of(remote: Json) -> str:
    for payment in remote["payments"]["data"]:
        if payment["status"] == "paid":
            return payment["payment"].get("payment_intent") or ""
    return ""


def _made_earlier(invoice: Invoice) -> Json | None:
    if not invoice.reference:
        return None
    drafts = api().invoices.list(
        {"customer": invoice.account.stripe_customer, "status": "draft", "limit": 100}
    )
    for draft in drafts.to_dict()["data"]:
        if label(draft, "reference") == invoice.reference:
            return draft
    return None


def _create(invoice: Invoice) -> Json:
    customer = customers.ensure_customer(invoice.account)
    update(invoice, reference=invoice.reference or new_reference())
    params = {
        "customer": customer,
        "currency": currency(),
        "auto_advance": False,
        "description": f"Invoice {invoice.number}",
        "metadata": {"invoice": invoice.number, "reference": invoice.reference},
    }
    # <feature contracts>
    if invoice.collection == ON_TERMS:
        params["collection_method"] = "send_invoice"
        params["days_until_due"] = max(days_between(today(), invoice.due_on), 1)
        if po_number := invoice.subscription.contract.po_number:
            params["custom_fields"] = [{"name": "PO number", "value": po_number[:140]}]
    # </feature>
    return api().invoices.create(params).to_dict()


def _lines(invoice: Invoice) -> list[Json]:
    amounts = [(line.description, line.amount) for line in invoice.lines.all()]
    amounts += [
        ("Discount", -invoice.discount),
        (f"Tax at {tax.as_percent(invoice.tax_rate)}", invoice.tax),
        ("Account credit", -invoice.credit_applied),
    ]
    return [{"description": text, "amount": amount} for text, amount in amounts if amount]
