"""
Subscriptions from before we did our own billing.

Stripe runs these. We mirror what it does, and pass on what the customer asks for.
"""

import logging
from typing import Any

import stripe
from django.db import transaction

from accounts import details
from accounts.models import Account
from billing import ending, plans, stripe_invoices
from billing.models import Invoice, InvoiceLine, Subscription
from core.dates import day_of
from core.errors import Conflict
from core.gateway import api
from outbox import notices
from partners import commission  # <feature partners/>
from referrals import program as referrals  # <feature referrals/>

logger = logging.getLogger(__name__)

STATUS_MAP = {
    "trialing": "trialing",
    "active": "active",
    "past_due": "past_due",
    "unpaid": "suspended",
    "paused": "suspended",
}


def get_local(stripe_id: str | None) -> Subscription | None:
    if not stripe_id:
        return None
    return Subscription.objects.filter(stripe_subscription=stripe_id).first()


def sync(sub: Subscription) -> dict[str, Any]:
    data = api().subscriptions.retrieve(sub.stripe_subscription).to_dict()
    _mirror(sub, data)
    return data


@transaction.atomic
def _mirror(sub: Subscription, data: dict[str, Any]) -> None:
    sub.refresh_from_db()
    if sub.kind != "classic" or not sub.is_live:
        return

    item = data["items"]["data"][0]
    was_suspended = sub.status == "suspended"
    sub.seats = item["quantity"]
    sub.period_start = day_of(item["current_period_start"])
    sub.period_end = day_of(item["current_period_end"])
    sub.anchor_day = day_of(data["billing_cycle_anchor"]).day
    sub.cancel_at_period_end = bool(data["cancel_at_period_end"] or data["cancel_at"])
    sub.status = STATUS_MAP.get(data["status"], sub.status)
    sub.save()

    if data["status"] == "canceled":
        ending.end(sub, day_of(data["ended_at"]))
    elif sub.status == "suspended" and not was_suspended:
        notices.suspended(sub)


def set_cancel_flag(sub: Subscription, cancel: bool) -> None:
    data = sync(sub)
    if not sub.is_live:
        raise Conflict("no_subscription", "The account has no subscription.")
    if cancel == sub.cancel_at_period_end:
        return

    if cancel or data["cancel_at_period_end"]:
        params = {"cancel_at_period_end": cancel}
    else:
        params = {"cancel_at": "", "proration_behavior": "none"}
    _mirror(sub, api().subscriptions.update(sub.stripe_subscription, params).to_dict())


def migrate(sub: Subscription) -> None:
    if sub.kind == "classic":
        sync(sub)
    if sub.kind != "classic" or sub.status != "active":
        raise Conflict("not_eligible", "Only an active classic subscription can be migrated.")

    sub.kind = "standard"
    sub.stripe_cancel_due = True
    sub.save(update_fields=["kind", "stripe_cancel_due"])
    logger.info("migrated subscription %s", sub.pk)
    try_to_stop_billing(sub.account)


def accounts_to_stop() -> set[int]:
    subs = Subscription.objects.filter(stripe_cancel_due=True)
    return set(subs.values_list("account_id", flat=True))


def stop_billing(account: Account) -> None:
    for sub in account.subscriptions.filter(stripe_cancel_due=True):
        current = api().subscriptions.retrieve(sub.stripe_subscription)
        if current.status != "canceled":
            api().subscriptions.cancel(current.id, {"prorate": False, "invoice_now": False})
        sub.stripe_cancel_due = False
        sub.save(update_fields=["stripe_cancel_due"])


def try_to_stop_billing(account: Account) -> None:
    try:
        stop_billing(account)
    except stripe.StripeError:
        logger.warning("could not cancel on stripe for account %s, will retry", account.pk)


def subscription_id_of(data: dict[str, Any]) -> str | None:
    parent = data.get("parent") or {}
    return (parent.get("subscription_details") or {}).get("subscription")


@transaction.atomic
def record_invoice(data: dict[str, Any]) -> Invoice | None:
    sub = get_local(subscription_id_of(data))
    if sub is None or data["status"] != "paid" or not data["amount_paid"]:
        return None
    existing = Invoice.objects.filter(stripe_invoice=data["id"]).first()
    if existing is not None:
        return existing

    cents = data["amount_paid"]
    paid_on = day_of(data["status_transitions"]["paid_at"])
    period = max((line["period"] for line in data["lines"]["data"]), key=lambda p: p["end"])
    intent = stripe_invoices.payment_intent_of(data)
    invoice = Invoice.objects.create(
        account=sub.account,
        subscription=sub,
        kind="period",
        status="paid",
        collection="stripe",
        issued_on=paid_on,
        due_on=paid_on,
        period_start=day_of(period["start"]),
        period_end=day_of(period["end"]),
        subtotal=cents,
        country=details.country_of(sub.account),
        tax_rate=0,
        tax=0,
        total=cents,
        amount_due=cents,
        paid_on=paid_on,
        paid_by="card" if intent else "transfer",
        stripe_invoice=data["id"],
        payment_intent=intent,
    )
    InvoiceLine.objects.create(
        invoice=invoice,
        kind="plan",
        description=plans.get(sub.plan).name + " plan",
        quantity=1,
        amount=cents,
    )
    notices.receipt(invoice)
    commission.earn(invoice)  # <feature partners/>
    referrals.note_payment(invoice)  # <feature referrals/>
    logger.info("recorded stripe invoice %s as %s", data["id"], invoice.number)
    return invoice
