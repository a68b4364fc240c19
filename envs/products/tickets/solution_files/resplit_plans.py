"""Gives the instalments to come their share of what credit left to pay."""

import sqlite3
from pathlib import Path

ODD_ONE = -1 if "The last one also takes" in Path("handbook/instalments.md").read_text() else 0

with sqlite3.connect("var/app.db") as db:
    plans = db.execute(
        """
        SELECT o.id, o.total - p.amount, (SELECT count(*) FROM instalments WHERE order_id = o.id)
        FROM orders o JOIN payments p ON p.order_id = o.id AND p.method = 'credit'
        WHERE o.status = 'paying'
        """
    )
    for order, rest, count in plans.fetchall():
        parts = [rest // count] * count
        parts[ODD_ONE] += rest % count
        db.executemany(
            "UPDATE instalments SET amount = ? "
            "WHERE order_id = ? AND number = ? AND status = 'scheduled'",
            [(part, order, number) for number, part in enumerate(parts, 1)],
        )
