"""Stripe's events."""

import json
import logging
from collections.abc import Callable

import stripe
from flask import Blueprint, request

from boxoffice import clock, db, settings
from boxoffice.accounts import buyers  # <feature fraud_warnings/>
from boxoffice.db import Row
from boxoffice.disputes import (
    handling,
    standing,  # <feature fraud_warnings/>
)
from boxoffice.errors import ApiError
from boxoffice.links import orders  # <feature payment_links/>
from boxoffice.orders import cancellation, store, tickets  # <feature fraud_warnings/>
from boxoffice.payments import notices
from boxoffice.refunds import tracking

log = logging.getLogger(__name__)

routes = Blueprint("webhooks", __name__)


# <feature fraud_warnings>
def _fraud_warning(event: Row) -> None:
    payment = notices.payment_behind(event["data"]["object"])
    if payment is None or payment["order_id"] is None:
        return
    with db.transaction():
        order = store.get(payment["order_id"])
        if not store.is_open(order):
            return
        buyers.block(order["buyer_id"], f"fraud warning on payment {payment['id']}")
        was_used = any(ticket["status"] == "used" for ticket in tickets.of_order(order["id"]))
        if not was_used and not standing.order_in_dispute(order["id"]):
            cancellation.cancel(order)


# </feature>
HANDLERS: dict[str, Callable[[Row], None]] = {
    "payment_intent.succeeded": notices.intent_succeeded,
    "payment_intent.payment_failed": notices.intent_changed,
    "payment_intent.canceled": notices.intent_changed,
    "payment_intent.processing": notices.intent_changed,  # <feature bank_debits/>
    "refund.created": tracking.refund_changed,
    "refund.failed": tracking.refund_changed,
    "charge.dispute.created": handling.dispute_changed,
    "charge.dispute.updated": handling.dispute_changed,
    "charge.dispute.closed": handling.dispute_changed,
    "checkout.session.completed": orders.session_completed,  # <feature payment_links/>
    "radar.early_fraud_warning.created": _fraud_warning,  # <feature fraud_warnings/>
}


def _verified_event() -> Row:
    try:
        payload = request.get_data().decode("utf-8")
        stripe.WebhookSignature.verify_header(
            payload,
            request.headers.get("Stripe-Signature", ""),
            settings.secret("STRIPE_WEBHOOK_SECRET"),
            tolerance=300,
        )
        return json.loads(payload)
    except (ValueError, stripe.SignatureVerificationError) as error:
        log.warning("a webhook was refused: %s", type(error).__name__)
        raise ApiError("bad_signature", "This request is not signed by Stripe.") from error


def handle(event: Row) -> None:
    handler = HANDLERS.get(event["type"])
    if handler is None or event.get("account"):
        return
    if db.exists("SELECT 1 FROM stripe_events WHERE id = ?", event["id"]):
        return
    handler(event)
    db.run(
        "INSERT OR IGNORE INTO stripe_events (id, type, object_id, handled_at) VALUES (?, ?, ?, ?)",
        event["id"],
        event["type"],
        event["data"]["object"].get("id"),
        clock.now(),
    )
    log.info("%s handled: %s", event["id"], event["type"])


@routes.post("/webhooks/stripe")
def receive() -> Row:
    handle(_verified_event())
    return {}
