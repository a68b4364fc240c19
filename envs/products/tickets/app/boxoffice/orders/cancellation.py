"""Cancelling an order, or a whole event."""

import logging

from boxoffice import audit, db
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.errors import Refused
from boxoffice.holds import holding
from boxoffice.links import catalogue  # <feature payment_links/>
from boxoffice.mail import letters
from boxoffice.orders import lifecycle, store, tickets
from boxoffice.refunds import grants, sending
from boxoffice.transfers import acceptance  # <feature transfers/>
from boxoffice.waitlist import entries  # <feature waitlist/>

log = logging.getLogger(__name__)


def cancel(order: Row) -> int:
    """Runs in its caller's transaction, and returns the amount granted."""
    lifecycle.end(order["id"], "cancelled")
    amount = grants.on_order(order["id"], grants.left_of_order(order["id"]), "cancellation")
    letters.order_cancelled(order, amount)
    return amount


def cancel_order(actor: Row, order_id: int) -> None:
    with db.transaction():
        order = store.get(order_id)
        if order["status"] != "cancelled":
            if not store.is_open(order):
                raise Refused("order_ended", f"This order is {order['status']}.")
            amount = cancel(order)
            audit.record(actor, "cancelled", f"order {order_id}", refund=amount)
    sending.send_for_order(order_id)


def _orders_to_cancel(event_id: int) -> list[Row]:
    return db.rows(
        f"SELECT * FROM orders WHERE event_id = ? AND status IN {db.among(store.OPEN)} ORDER BY id",
        event_id,
    )


def cancel_event(actor: Row, event_id: int) -> None:
    """There can be thousands of refunds, so the worker sends them."""
    with db.transaction():
        event = events.get(event_id)
        if events.is_cancelled(event):
            return
        db.update("events", event_id, status="cancelled")
        holding.release_all(event_id)
        for holder in tickets.holders(event_id):
            letters.event_cancelled(holder, event)
        amount = sum(cancel(order) for order in _orders_to_cancel(event_id))
        amount += acceptance.refund_fees(event_id)  # <feature transfers/>
        entries.close_for_event(event_id)  # <feature waitlist/>
        catalogue.close_for_event(event_id)  # <feature payment_links/>
        audit.record(actor, "cancelled", f"event {event_id}", refunds=amount)
    log.warning("event %s cancelled, with %s to refund", event_id, amount)
