"""Joins each upgrade's payment to its order, so that refunds can draw on it."""

import sqlite3

with sqlite3.connect("var/app.db") as db:
    db.execute(
        """
        UPDATE payments SET order_id = (
            SELECT t.order_id FROM upgrades u JOIN tickets t ON t.id = u.ticket_id
            WHERE u.payment_id = payments.id AND u.status = 'done'
        )
        WHERE purpose = 'upgrade' AND order_id IS NULL
        """
    )
