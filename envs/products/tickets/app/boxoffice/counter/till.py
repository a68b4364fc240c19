"""The day's cash, for counting the drawer at closing time."""

from datetime import date

from boxoffice import clock, db
from boxoffice.db import Row


def movements(day: date) -> list[Row]:
    start = clock.midnight(day)
    return db.rows(
        """
        SELECT p.paid_at AS at, p.order_id, b.name, p.amount
        FROM payments p JOIN buyers b ON b.id = p.buyer_id
        WHERE p.method = 'cash' AND p.paid_at >= ?1 AND p.paid_at < ?2
        UNION ALL
        SELECT r.sent_at, p.order_id, b.name, -r.amount
        FROM refunds r
        JOIN payments p ON p.id = r.payment_id
        JOIN buyers b ON b.id = p.buyer_id
        WHERE p.method = 'cash' AND r.sent_at >= ?1 AND r.sent_at < ?2
        ORDER BY 1, 2
        """,
        start,
        start + clock.DAY,
    )


def drawer(day: date) -> Row:
    lines = movements(day)
    cash_in = sum(line["amount"] for line in lines if line["amount"] > 0)
    cash_out = -sum(line["amount"] for line in lines if line["amount"] < 0)
    return {"lines": lines, "in": cash_in, "out": cash_out, "change": cash_in - cash_out}
