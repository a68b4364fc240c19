"""Turns a Payment Link's completed Checkout Sessions into orders."""

import logging

from boxoffice import clock, db
from boxoffice.accounts import buyers
from boxoffice.catalogue import events, seats
from boxoffice.db import Row
from boxoffice.errors import ApiError
from boxoffice.holds import holding
from boxoffice.links import catalogue
from boxoffice.orders import lifecycle, store
from boxoffice.payments import gateway, outcomes
from boxoffice.pricing.basket import Basket, Line

log = logging.getLogger(__name__)


def _obstacle(link: Row, buyer: Row) -> str | None:
    if not catalogue.is_open(link):
        return "closed"
    try:
        holding.require_eligible(buyer["id"], events.get(link["event_id"]), link["quantity"])
        seats.require_available(events.tier(link["tier_id"]), link["quantity"])
    except ApiError as error:
        return error.code
    return None


def _make_order(link: Row, buyer: Row) -> int:
    lines = [
        Line(
            link["tier_id"],
            link["price"],
            bool(link["refundable"]),
            fee=link["fee"],
            tax=link["tax"],
        )
        for _ in range(link["quantity"])
    ]
    basket = Basket(events.get(link["event_id"]), buyer, "link", lines, link["order_fee"])
    order_id = store.create(basket)
    lifecycle.mark_paid(order_id)
    return order_id


def _take(link: Row, session: Row) -> None:
    details = session["customer_details"]
    buyer = buyers.find_or_create(details["email"], details.get("name"))
    obstacle = _obstacle(link, buyer)
    order_id = None if obstacle else _make_order(link, buyer)
    payment_id = db.insert(
        "payments",
        buyer_id=buyer["id"],
        order_id=order_id,
        event_id=link["event_id"],
        purpose="order",
        method="card",
        amount=session["amount_total"],
        status="succeeded",
        intent_id=session["payment_intent"],
        created_at=clock.now(),
        paid_at=clock.now(),
    )
    db.insert(
        "link_sales",
        session_id=session["id"],
        link_id=link["id"],
        payment_id=payment_id,
        order_id=order_id,
    )
    if obstacle:
        log.warning("link %s was paid, and cannot be delivered: %s", link["id"], obstacle)
        outcomes.send_back(payment_id)


def _record(session: Row) -> None:
    link = catalogue.by_stripe_id(session.get("payment_link"))
    if link is None or session["payment_status"] != "paid":
        return
    if not db.exists("SELECT 1 FROM link_sales WHERE session_id = ?", session["id"]):
        _take(link, session)


def session_completed(event: Row) -> None:
    session = event["data"]["object"]
    with db.transaction():
        _record(session)
        db.run(
            """
            UPDATE payments SET paid_at = ?
            WHERE id = (SELECT payment_id FROM link_sales WHERE session_id = ?)
            """,
            event["created"],
            session["id"],
        )


def catch_up(intent: Row) -> None:
    if "link" not in intent["metadata"]:
        return
    listing = gateway.api().checkout.sessions.list({"payment_intent": intent["id"]})
    for session in gateway.every(listing):
        with db.transaction():
            _record(session)
