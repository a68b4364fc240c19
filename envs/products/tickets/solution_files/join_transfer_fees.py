"""Names the event of each transfer's fee, so that a cancellation finds it."""

import sqlite3

with sqlite3.connect("var/app.db") as db:
    db.execute(
        """
        UPDATE payments SET event_id = (
            SELECT o.event_id FROM transfers x
            JOIN tickets t ON t.id = x.ticket_id
            JOIN orders o ON o.id = t.order_id
            WHERE x.payment_id = payments.id
        )
        WHERE purpose = 'transfer' AND event_id IS NULL
        """
    )
