"""Places on the waiting lists."""

from boxoffice import clock, db
from boxoffice.catalogue import events, seats
from boxoffice.db import Row
from boxoffice.errors import NotFound, Refused
from boxoffice.holds import holding


def seats_wanted(tier_id: int) -> int:
    return db.number(
        "SELECT sum(quantity) FROM waitlist_entries WHERE tier_id = ? AND status = 'waiting'",
        tier_id,
    )


def queue(tier_id: int) -> list[Row]:
    return db.rows(
        """
        SELECT w.*, lower(b.email) AS email, b.blocked
        FROM waitlist_entries w JOIN buyers b ON b.id = w.buyer_id
        WHERE w.tier_id = ? AND w.status = 'waiting' ORDER BY w.id
        """,
        tier_id,
    )


def owned(buyer_id: int, entry_id: int) -> Row:
    entry = db.one(
        "SELECT * FROM waitlist_entries WHERE id = ? AND buyer_id = ?", entry_id, buyer_id
    )
    if entry is None:
        raise NotFound("place on a waiting list")
    return entry


def of_buyer(buyer_id: int) -> list[Row]:
    return db.rows(
        """
        SELECT w.*, r.name AS tier_name, e.title FROM waitlist_entries w
        JOIN tiers r ON r.id = w.tier_id
        JOIN events e ON e.id = r.event_id
        WHERE w.buyer_id = ? ORDER BY w.id
        """,
        buyer_id,
    )


def join(buyer_id: int, tier_id: int, quantity: int) -> int:
    with db.transaction():
        tier = events.tier(tier_id)
        holding.require_eligible(buyer_id, events.get(tier["event_id"]), quantity)
        if any(entry["buyer_id"] == buyer_id for entry in queue(tier_id)):
            raise Refused("already_waiting", "You are on this waiting list.")
        if seats.available(tier) >= quantity:
            raise Refused("seats_available", "There is no need to wait: these seats are on sale.")
        return db.insert(
            "waitlist_entries",
            buyer_id=buyer_id,
            tier_id=tier_id,
            quantity=quantity,
            created_at=clock.now(),
        )


def leave(buyer_id: int, entry_id: int) -> None:
    with db.transaction():
        if owned(buyer_id, entry_id)["status"] == "waiting":
            db.update("waitlist_entries", entry_id, status="left")


def close_for_event(event_id: int) -> None:
    db.run(
        """
        UPDATE waitlist_entries SET status = 'closed'
        WHERE status = 'waiting' AND tier_id IN (SELECT id FROM tiers WHERE event_id = ?)
        """,
        event_id,
    )


def view(entry: Row) -> Row:
    return {
        "id": entry["id"],
        "tier": entry["tier_id"],
        "quantity": entry["quantity"],
        "hold": entry["hold_id"],
        "status": entry["status"],
    }
