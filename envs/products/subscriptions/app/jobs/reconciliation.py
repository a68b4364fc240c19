"""Where our records and Stripe's disagree. Finance runs this before closing a month."""

from collections.abc import Iterator

from accounts.models import Account
from billing import refunds, stripe_invoices
from billing.models import CLASSIC, Invoice
from core.gateway import api
from core.http import Json
from core.money import display
from core.rows import total


def differences(account: Account) -> Iterator[str]:
    yield from _customer(account)
    yield from _invoices(account)
    yield from _subscriptions(account)


def _customer(account: Account) -> Iterator[str]:
    customer = api().customers.retrieve(account.stripe_customer).to_dict()
    if customer.get("deleted"):
        yield "its customer has been deleted on Stripe"
        return
    if (customer["email"] or "").lower() != account.billing_email.lower():
        yield f"Stripe writes to {customer['email']}, and we to {account.billing_email}"
    card = customer["invoice_settings"]["default_payment_method"] or customer["default_source"]
    if (card or "") != account.card_id:
        yield f"Stripe's default card is {card}, and ours is {account.card_id or None}"


def _invoices(account: Account) -> Iterator[str]:
    ours = {each.stripe_invoice: each for each in account.invoices.exclude(stripe_invoice="")}
    listed = api().invoices.list(
        {"customer": account.stripe_customer, "limit": 100, "expand": ["data.payments"]}
    )
    for each in listed.auto_paging_iter():
        remote = each.to_dict()
        invoice = ours.pop(remote["id"], None)
        if invoice:
            yield from _invoice(invoice, remote)
        elif remote["amount_paid"]:
            yield f"{remote['id']} took {display(remote['amount_paid'])}, and we have no record"
    for invoice in ours.values():
        yield f"{invoice.number} is not on Stripe"


def _invoice(invoice: Invoice, remote: Json) -> Iterator[str]:
    if remote["status"] != invoice.status:
        yield f"{invoice.number} is {invoice.status} here, and {remote['status']} on Stripe"
    if remote["amount_due"] != invoice.amount_due:
        yield (
            f"{invoice.number} asks for {display(invoice.amount_due)} here, "
            f"and {display(remote['amount_due'])} on Stripe"
        )
    intent = stripe_invoices.payment_intent_of(remote)
    if not intent:
        return
    sent = sum(
        one["amount"] for one in refunds.listed(intent) if one["status"] not in refunds.FAILED
    )
    booked = total(invoice.credit_notes.all(), "refunded")
    if sent != booked:
        yield f"{invoice.number} has {display(booked)} refunded here, and {display(sent)} on Stripe"


def _subscriptions(account: Account) -> Iterator[str]:
    running = api().subscriptions.list({"customer": account.stripe_customer, "limit": 100})
    theirs = {subscription.id for subscription in running.data}
    classic = account.subscriptions.live().filter(kind=CLASSIC)
    ours = set(classic.values_list("stripe_subscription", flat=True))
    for stray in sorted(theirs - ours):
        yield f"Stripe still bills {stray}"
    for missing in sorted(ours - theirs):
        yield f"{missing} is live here, and has ended on Stripe"
