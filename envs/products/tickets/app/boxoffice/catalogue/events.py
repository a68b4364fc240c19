"""Reading events and their tiers."""

from boxoffice import clock, db
from boxoffice.db import Row
from boxoffice.errors import NotFound, Refused
from boxoffice.settings import business


def get(event_id: int) -> Row:
    event = db.one("SELECT * FROM events WHERE id = ?", event_id)
    if event is None:
        raise NotFound("event")
    return event


def tier(tier_id: int) -> Row:
    found = db.one("SELECT * FROM tiers WHERE id = ?", tier_id)
    if found is None:
        raise NotFound("tier")
    return found


def tiers_of(event_id: int) -> list[Row]:
    return db.rows("SELECT * FROM tiers WHERE event_id = ? ORDER BY id", event_id)


def upcoming() -> list[Row]:
    return db.rows(
        "SELECT * FROM events WHERE status = 'scheduled' AND starts_at > ? ORDER BY starts_at, id",
        clock.now(),
    )


def everything() -> list[Row]:
    return db.rows("SELECT * FROM events ORDER BY starts_at DESC, id DESC")


def has_started(event: Row) -> bool:
    return clock.now() >= event["starts_at"]


def is_cancelled(event: Row) -> bool:
    return event["status"] == "cancelled"


def require_not_cancelled(event: Row) -> None:
    if is_cancelled(event):
        raise Refused("event_cancelled", "This event is cancelled.")


def tax_bps(event: Row) -> int:
    return business.default_tax_bps if event["tax_bps"] is None else event["tax_bps"]


def commission_bps(event: Row) -> int:
    return business.commission_bps if event["commission_bps"] is None else event["commission_bps"]


def ticket_limit(event: Row) -> int:
    return event["ticket_limit"] or business.ticket_limit


def doors_open_at(event: Row) -> int:
    return event["starts_at"] - business.doors_minutes * clock.MINUTE


def doors_close_at(event: Row) -> int:
    return event["starts_at"] + business.late_minutes * clock.MINUTE
