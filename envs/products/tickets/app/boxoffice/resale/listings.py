"""Tickets up for resale. An open listing with a `payment_id` is being paid for."""

import logging

from boxoffice import clock, db
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.errors import Busy, NotFound, Refused
from boxoffice.orders import tickets
from boxoffice.settings import business

log = logging.getLogger(__name__)

_SELECT = """
    SELECT l.*, t.tier_id, t.order_id, r.name AS tier_name, r.event_id, e.title, e.starts_at
    FROM listings l
    JOIN tickets t ON t.id = l.ticket_id
    JOIN tiers r ON r.id = t.tier_id
    JOIN events e ON e.id = r.event_id
"""


def where(condition: str, *args: object) -> list[Row]:
    return db.rows(f"{_SELECT} WHERE {condition} ORDER BY l.id", *args)


def get(listing_id: int) -> Row:
    found = where("l.id = ?", listing_id)
    if not found:
        raise NotFound("listing")
    return found[0]


def of_seller(seller_id: int) -> list[Row]:
    return where("l.seller_id = ?", seller_id)


def being_bought(buyer_id: int, event_id: int) -> int:
    return len(where("l.status = 'open' AND l.buyer_id = ? AND r.event_id = ?", buyer_id, event_id))


def _has_ended(starts_at: int) -> bool:
    return clock.now() >= starts_at - business.resale_close_hours * clock.HOUR


def status_of(listing: Row) -> str:
    is_waiting = listing["status"] == "open" and listing["payment_id"] is None
    if is_waiting and _has_ended(listing["starts_at"]):
        return "expired"
    return listing["status"]


def can_be_bought(listing: Row) -> bool:
    return status_of(listing) == "open" and listing["payment_id"] is None


def on_offer(event_id: int) -> list[Row]:
    found = filter(can_be_bought, where("l.status = 'open' AND r.event_id = ?", event_id))
    return sorted(found, key=lambda listing: (listing["price"], listing["id"]))


def _require_resellable(ticket: Row, price: int) -> None:
    tickets.require_valid(ticket)
    if ticket["holder"] != ticket["buyer_id"]:
        raise Refused("not_buyer", "Only the buyer of a ticket can resell it.")
    if ticket["channel"] == "import":
        raise Refused("not_resellable", "This ticket was sold by the promoter.")
    if price > tickets.net_price(ticket):
        raise Refused("price_too_high", "You cannot ask more than the ticket cost you.")
    if _has_ended(events.get(ticket["event_id"])["starts_at"]):
        raise Refused("too_late", "Resale for this event has ended.")


def create(seller_id: int, ticket_id: int, price: int) -> int:
    with db.transaction():
        _require_resellable(tickets.held(seller_id, ticket_id), price)
        db.update("tickets", ticket_id, status="listed")
        listing_id = db.insert(
            "listings",
            ticket_id=ticket_id,
            seller_id=seller_id,
            price=price,
            created_at=clock.now(),
        )
    log.info("listing %s opened at %s", listing_id, price)
    return listing_id


def _close(listing: Row, status: str) -> None:
    db.update("listings", listing["id"], status=status)
    db.run(
        "UPDATE tickets SET status = 'valid' WHERE id = ? AND status = 'listed'",
        listing["ticket_id"],
    )
    log.info("listing %s %s", listing["id"], status)


def withdraw(seller_id: int, listing_id: int) -> None:
    with db.transaction():
        listing = get(listing_id)
        if listing["seller_id"] != seller_id:
            raise NotFound("listing")
        status = status_of(listing)
        if status == "withdrawn":
            return
        if status != "open":
            raise Refused("listing_closed", f"This listing is {status}.")
        if listing["payment_id"] is not None:
            raise Busy("Someone is paying for this ticket.")
        _close(listing, "withdrawn")


def withdraw_for_order(order_id: int) -> None:
    for listing in where("l.status = 'open' AND t.order_id = ?", order_id):
        _close(listing, "expired" if status_of(listing) == "expired" else "withdrawn")


def expire_due() -> int:
    with db.transaction():
        due = [each for each in where("l.status = 'open'") if status_of(each) == "expired"]
        for listing in due:
            _close(listing, "expired")
    return len(due)


def view(listing: Row) -> Row:
    return {
        "id": listing["id"],
        "event": listing["event_id"],
        "title": listing["title"],
        "tier": listing["tier_id"],
        "tier_name": listing["tier_name"],
        "price": listing["price"],
        "status": status_of(listing),
    }
