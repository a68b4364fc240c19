"""Which payments and orders are in dispute."""

from boxoffice import db
from boxoffice.db import Row


def payment_in_dispute(payment_id: int) -> bool:
    return db.exists("SELECT 1 FROM disputes WHERE payment_id = ? AND status = 'open'", payment_id)


def was_lost(payment_id: int) -> bool:
    return db.exists("SELECT 1 FROM disputes WHERE payment_id = ? AND status = 'lost'", payment_id)


def order_in_dispute(order_id: int) -> bool:
    return db.exists(
        """
        SELECT 1 FROM disputes d JOIN payments p ON p.id = d.payment_id
        WHERE p.order_id = ? AND d.status = 'open'
        """,
        order_id,
    )


def listed() -> list[Row]:
    return db.rows(
        """
        SELECT d.id, lower(b.email) AS email, p.order_id AS "order", d.amount, d.status,
               d.reason, d.opened_at
        FROM disputes d
        JOIN payments p ON p.id = d.payment_id
        JOIN buyers b ON b.id = p.buyer_id
        ORDER BY d.opened_at, d.id
        """
    )
