"""How many seats one buyer may have for an event."""

from boxoffice import clock, db
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.errors import Refused
from boxoffice.orders import tickets
from boxoffice.resale import listings  # <feature resale/>
from boxoffice.transfers import offers  # <feature transfers/>


def _in_tickets(buyer_id: int, event_id: int) -> int:
    return db.number(
        f"""
        SELECT count(*) FROM tickets t JOIN orders o ON o.id = t.order_id
        WHERE o.event_id = ? AND coalesce(t.holder_id, o.buyer_id) = ?
          AND t.status IN {db.among(tickets.SEATED)}
        """,
        event_id,
        buyer_id,
    )


def _in_holds(buyer_id: int, event_id: int) -> int:
    return db.number(
        """
        SELECT sum(i.quantity) FROM holds h JOIN hold_items i ON i.hold_id = h.id
        WHERE h.event_id = ? AND h.buyer_id = ? AND h.status = 'live' AND h.expires_at > ?
        """,
        event_id,
        buyer_id,
        clock.now(),
    )


def seats_of(buyer_id: int, event_id: int) -> int:
    counts = [
        _in_tickets(buyer_id, event_id),
        _in_holds(buyer_id, event_id),
        offers.being_accepted(buyer_id, event_id),  # <feature transfers/>
        listings.being_bought(buyer_id, event_id),  # <feature resale/>
    ]
    return sum(counts)


def room(buyer_id: int, event: Row) -> int:
    return max(events.ticket_limit(event) - seats_of(buyer_id, event["id"]), 0)


def require_room(buyer_id: int, event: Row, quantity: int) -> None:
    if quantity > room(buyer_id, event):
        limit = events.ticket_limit(event)
        raise Refused("limit_exceeded", f"One buyer can have {limit} tickets for this event.")
