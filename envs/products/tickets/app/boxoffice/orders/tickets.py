"""Tickets, and who holds them."""

from boxoffice import codes, db
from boxoffice.db import Row
from boxoffice.errors import NotFound, Refused
from boxoffice.pricing.basket import Line

VALID = ("valid", "issued")
SEATED = (
    *VALID,
    "reserved",
    "used",
    "suspended",
    "offered",  # <feature transfers/>
    "listed",  # <feature resale/>
)

_SELECT = """
    SELECT t.*, o.event_id, o.buyer_id, o.channel, coalesce(t.holder_id, o.buyer_id) AS holder
    FROM tickets t JOIN orders o ON o.id = t.order_id
"""


def get(ticket_id: int) -> Row:
    ticket = db.one(f"{_SELECT} WHERE t.id = ?", ticket_id)
    if ticket is None:
        raise NotFound("ticket")
    return ticket


def by_code(code: str) -> Row | None:
    return db.one(f"{_SELECT} WHERE replace(t.code, '-', '') = ?", codes.normalised(code))


def held(buyer_id: int, ticket_id: int) -> Row:
    ticket = get(ticket_id)
    if ticket["holder"] != buyer_id:
        raise NotFound("ticket")
    return ticket


def of_order(order_id: int) -> list[Row]:
    return db.rows(f"{_SELECT} WHERE t.order_id = ? ORDER BY t.id", order_id)


def seated_in(order_id: int) -> list[Row]:
    return [ticket for ticket in of_order(order_id) if ticket["status"] in SEATED]


def held_by(buyer_id: int) -> list[Row]:
    return db.rows(
        f"""
        {_SELECT}
        WHERE coalesce(t.holder_id, o.buyer_id) = ? AND t.status IN {db.among(SEATED)}
        ORDER BY t.id
        """,
        buyer_id,
    )


def holders(event_id: int) -> list[Row]:
    return db.rows(
        f"""
        SELECT DISTINCT b.* FROM tickets t
        JOIN orders o ON o.id = t.order_id
        JOIN buyers b ON b.id = coalesce(t.holder_id, o.buyer_id)
        WHERE o.event_id = ? AND t.status IN {db.among(SEATED)}
        ORDER BY b.id
        """,
        event_id,
    )


def issue(order_id: int, holder_id: int, line: Line, status: str) -> int:
    return db.insert(
        "tickets",
        order_id=order_id,
        holder_id=holder_id,
        tier_id=line.tier_id,
        status=status,
        code=codes.readable(),
        price=line.price,
        discount=line.discount,
        fee=line.fee,
        tax=line.tax,
        refundable=line.refundable,
    )


def change_all(order_id: int, before: tuple[str, ...], after: str) -> int:
    return db.run(
        f"UPDATE tickets SET status = ? WHERE order_id = ? AND status IN {db.among(before)}",
        after,
        order_id,
    )


def require_valid(ticket: Row) -> None:
    if ticket["status"] not in VALID:
        raise Refused("ticket_not_valid", f"This ticket is {ticket['status']}.")


def net_price(ticket: Row) -> int:
    return ticket["price"] - ticket["discount"]


def total(ticket: Row) -> int:
    return net_price(ticket) + ticket["fee"] + ticket["tax"]


def shown_status(ticket: Row) -> str:
    return "valid" if ticket["status"] in VALID else ticket["status"]


def view(ticket: Row, viewer_id: int | None) -> Row:
    """With no `viewer_id`, it is for staff."""
    status = shown_status(ticket)
    sees_code = viewer_id is None or (ticket["holder"] == viewer_id and status in ("valid", "used"))
    return {
        "id": ticket["id"],
        "order": ticket["order_id"],
        "event": ticket["event_id"],
        "tier": ticket["tier_id"],
        "status": status,
        "code": ticket["code"] if sees_code else None,
        "refundable": bool(ticket["refundable"]),
        "price": ticket["price"],
        "discount": ticket["discount"],
        "fee": ticket["fee"],
        "tax": ticket["tax"],
        "total": total(ticket),
    }
