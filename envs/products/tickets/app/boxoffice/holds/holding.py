"""Seats kept for a buyer while they pay."""

from __future__ import annotations

import logging

from boxoffice import clock, db, fields
from boxoffice.accounts import buyers
from boxoffice.catalogue import events, limits, sales, seats
from boxoffice.db import Row
from boxoffice.errors import Invalid, NotFound, Refused
from boxoffice.fields import Body
from boxoffice.members import benefits  # <feature memberships/>
from boxoffice.settings import business

log = logging.getLogger(__name__)

Wanted = list[tuple[Row, int]]  # Tiers and quantities.


def read_items(data: Body) -> tuple[Row, Wanted]:
    """Returns the event too."""
    wanted = [
        (events.tier(fields.identifier(item, "tier")), fields.integer(item, "quantity"))
        for item in fields.objects(data, "items")
    ]
    if len({tier["id"] for tier, _ in wanted}) != len(wanted):
        raise Invalid("items names a tier twice.")
    if len({tier["event_id"] for tier, _ in wanted}) != 1:
        raise Invalid("items must all be of one event.")
    return events.get(wanted[0][0]["event_id"]), wanted


def require_eligible(buyer_id: int, event: Row, quantity: int) -> None:
    buyers.require_unblocked(buyer_id)
    opens_at = event["on_sale_at"]
    opens_at -= benefits.head_start(buyer_id)  # <feature memberships/>
    sales.require_open_since(event, opens_at)
    limits.require_room(buyer_id, event, quantity)


def keep(buyer_id: int, event_id: int, wanted: Wanted, seconds: int) -> int:
    now = clock.now()
    hold_id = db.insert(
        "holds", buyer_id=buyer_id, event_id=event_id, expires_at=now + seconds, created_at=now
    )
    for tier, quantity in wanted:
        db.insert(
            "hold_items",
            hold_id=hold_id,
            tier_id=tier["id"],
            quantity=quantity,
            price=tier["price"],
            refundable=tier["refundable"],
        )
    log.info("hold %s for buyer %s", hold_id, buyer_id)
    return hold_id


def create(buyer_id: int, data: Body) -> int:
    with db.transaction():
        event, wanted = read_items(data)
        require_eligible(buyer_id, event, sum(quantity for _, quantity in wanted))
        for tier, quantity in wanted:
            seats.require_available(tier, quantity)
        return keep(buyer_id, event["id"], wanted, business.hold_minutes * clock.MINUTE)


def owned(buyer_id: int, hold_id: int) -> Row:
    hold = db.one("SELECT * FROM holds WHERE id = ? AND buyer_id = ?", hold_id, buyer_id)
    if hold is None:
        raise NotFound("hold")
    return hold


def items_of(hold_id: int) -> list[Row]:
    return db.rows("SELECT * FROM hold_items WHERE hold_id = ? ORDER BY id", hold_id)


def status_of(hold: Row) -> str:
    if hold["status"] == "live" and hold["expires_at"] <= clock.now():
        return "expired"
    return hold["status"]


def live_for(buyer_id: int) -> list[Row]:
    return db.rows(
        """
        SELECT h.*, e.title FROM holds h JOIN events e ON e.id = h.event_id
        WHERE h.buyer_id = ? AND h.status = 'live' AND h.expires_at > ? ORDER BY h.id
        """,
        buyer_id,
        clock.now(),
    )


def require_live(hold: Row) -> None:
    status = status_of(hold)
    if status == "ordered":
        raise Refused("already_ordered", "These seats have been ordered.")
    if status != "live":
        raise Refused("hold_expired", "These seats are no longer held. Please choose again.")


def release(buyer_id: int, hold_id: int) -> None:
    with db.transaction():
        status = status_of(owned(buyer_id, hold_id))
        if status == "ordered":
            raise Refused("already_ordered", "These seats have been ordered.")
        if status == "live":
            db.update("holds", hold_id, status="released")


def release_all(event_id: int) -> None:
    db.run(
        """
        UPDATE holds SET status = 'released'
        WHERE event_id = ? AND status = 'live' AND expires_at > ?
        """,
        event_id,
        clock.now(),
    )


def hand_over(hold_id: int, order_id: int) -> None:
    db.update("holds", hold_id, status="ordered", order_id=order_id)


def take_back(order_id: int, status: str) -> None:
    db.run("UPDATE holds SET status = ?, order_id = NULL WHERE order_id = ?", status, order_id)


def view(hold: Row) -> Row:
    return {
        "id": hold["id"],
        "event": hold["event_id"],
        "status": status_of(hold),
        "expires_at": hold["expires_at"],
        "items": [
            {"tier": item["tier_id"], "quantity": item["quantity"], "price": item["price"]}
            for item in items_of(hold["id"])
        ],
    }
