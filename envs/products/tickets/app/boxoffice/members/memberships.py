"""Who is a member. A buyer's newest row is the one that counts."""

import logging

from boxoffice import clock, db
from boxoffice.db import Row

log = logging.getLogger(__name__)


def latest(buyer_id: int) -> Row | None:
    return db.one("SELECT * FROM memberships WHERE buyer_id = ? ORDER BY id DESC LIMIT 1", buyer_id)


def is_running(membership: Row) -> bool:
    return membership["ends_at"] is None or membership["ends_at"] > clock.now()


def current(buyer_id: int) -> Row | None:
    membership = latest(buyer_id)
    return membership if membership and is_running(membership) else None


def will_renew(buyer_id: int) -> bool:
    membership = latest(buyer_id)
    return bool(membership and membership["renews"] and membership["ends_at"] is not None)


def end_now(membership: Row) -> None:
    db.update(
        "memberships", membership["id"], renews=0, ends_at=min(membership["ends_at"], clock.now())
    )
    log.info("membership %s ended", membership["id"])


def charged_back(payment: Row) -> None:
    membership = db.one(
        "SELECT * FROM memberships WHERE term_payment_id = ? AND ends_at IS NOT NULL", payment["id"]
    )
    if membership is not None:
        end_now(membership)


def view(buyer_id: int) -> Row:
    membership = latest(buyer_id)
    if membership is None:
        return {"member": False, "ends_at": None, "renews": False, "price": None}
    return {
        "member": is_running(membership),
        "ends_at": membership["ends_at"],
        "renews": will_renew(buyer_id),
        "price": membership["price"],
    }


def roll() -> list[Row]:
    return db.rows(
        """
        SELECT m.*, b.name, lower(b.email) AS email
        FROM memberships m JOIN buyers b ON b.id = m.buyer_id
        WHERE m.ends_at IS NULL OR m.ends_at > ? ORDER BY b.name
        """,
        clock.now(),
    )
