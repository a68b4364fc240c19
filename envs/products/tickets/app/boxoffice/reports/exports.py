"""The orders file, for the accountant."""

from collections.abc import Iterator

from boxoffice import clock, db, money
from boxoffice.db import Row
from boxoffice.orders import tickets

ORDER_COLUMNS = (
    "order",
    "date",
    "event",
    "email",
    "name",
    "channel",
    "status",
    "tickets",
    "discount",
    "total",
    "paid",
    "refunded",
)


def _orders(event_id: int | None) -> list[Row]:
    seated = f"FROM tickets t WHERE t.order_id = o.id AND t.status IN {db.among(tickets.SEATED)}"
    return db.rows(
        f"""
        SELECT o.*, e.title, b.email, b.name,
            (SELECT count(*) {seated}) AS tickets,
            (SELECT sum(t.discount) {seated}) AS discount,
            (SELECT sum(p.amount) FROM payments p
             WHERE p.order_id = o.id AND p.status = 'succeeded') AS paid,
            (SELECT sum(r.amount) FROM refunds r JOIN payments p ON p.id = r.payment_id
             WHERE p.order_id = o.id AND r.status IN ('due', 'sent', 'failed')) AS refunded
        FROM orders o
        JOIN events e ON e.id = o.event_id
        JOIN buyers b ON b.id = o.buyer_id
        WHERE o.status != 'failed' AND (?1 IS NULL OR o.event_id = ?1)
        ORDER BY o.id
        """,
        event_id,
    )


def order_rows(event_id: int | None) -> Iterator[tuple[object, ...]]:
    for order in _orders(event_id):
        yield (
            order["id"],
            clock.date_of(order["created_at"]).isoformat(),
            order["title"],
            order["email"].lower(),
            order["name"],
            order["channel"],
            order["status"],
            order["tickets"],
            money.units(order["discount"] or 0),
            money.units(order["total"]),
            money.units(order["paid"] or 0),
            money.units(order["refunded"] or 0),
        )
