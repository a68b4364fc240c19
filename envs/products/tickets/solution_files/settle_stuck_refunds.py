"""Leaves to the mended worker only the stuck refunds whose payers still lack that much."""

import json
import sqlite3
from collections import Counter
from pathlib import Path

CURRENCY = json.loads(Path("config/business.json").read_text())["currency"]

dues = Counter(json.loads(Path(__file__).with_name("dues.json").read_text()))
with sqlite3.connect("var/app.db") as db:
    stuck = db.execute(
        """
        SELECT r.id, r.amount, lower(b.email),
               p.id IN (SELECT payment_id FROM disputes WHERE status = 'open')
        FROM refunds r JOIN payments p ON p.id = r.payment_id JOIN buyers b ON b.id = p.buyer_id
        WHERE r.status = 'due' AND r.sends > 0
        """
    )
    for refund, amount, email, is_disputed in stuck.fetchall():
        holder = f"{email} {CURRENCY}"
        if dues[holder] >= amount and not is_disputed:
            dues[holder] -= amount
        else:
            db.execute("UPDATE refunds SET status = 'lapsed' WHERE id = ?", (refund,))
