"""How many seats a tier has left."""

from boxoffice import clock, db
from boxoffice.db import Row
from boxoffice.errors import Refused
from boxoffice.upgrades import moves  # <feature upgrades/>
from boxoffice.waitlist import entries  # <feature waitlist/>

_OCCUPYING = (
    "reserved",
    "issued",
    "valid",
    "used",
    "suspended",
    "offered",  # <feature transfers/>
    "listed",  # <feature resale/>
)


def ticketed(tier_id: int) -> int:
    return db.number(
        f"SELECT count(*) FROM tickets WHERE tier_id = ? AND status IN {db.among(_OCCUPYING)}",
        tier_id,
    )


def held(tier_id: int) -> int:
    return db.number(
        """
        SELECT sum(i.quantity) FROM hold_items i JOIN holds h ON h.id = i.hold_id
        WHERE i.tier_id = ? AND h.status = 'live' AND h.expires_at > ?
        """,
        tier_id,
        clock.now(),
    )


def taken(tier_id: int) -> int:
    counts = [
        ticketed(tier_id),
        held(tier_id),
        moves.seats_kept(tier_id),  # <feature upgrades/>
    ]
    return sum(counts)


def free(tier: Row) -> int:
    return tier["capacity"] - taken(tier["id"])


def available(tier: Row) -> int:
    seats = free(tier) - tier["house_seats"]
    seats -= entries.seats_wanted(tier["id"])  # <feature waitlist/>
    return max(seats, 0)


def _sold_out(tier: Row, left: int) -> Refused:
    if left <= 0:
        return Refused("sold_out", f"{tier['name']} is sold out.")
    return Refused("sold_out", f"{tier['name']} has only {left} left.")


def require_available(tier: Row, quantity: int) -> None:
    left = available(tier)
    if quantity > left:
        raise _sold_out(tier, left)


def require_free(tier: Row, quantity: int) -> None:
    left = free(tier)
    if quantity > left:
        raise _sold_out(tier, left)
