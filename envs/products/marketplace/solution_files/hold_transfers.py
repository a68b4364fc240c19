"""Keeps the mended worker from sending old transfers, since some sellers have had the money."""

import sqlite3

with sqlite3.connect("var/app.db") as db:
    db.execute("DELETE FROM transfers WHERE stripe_transfer_id IS NULL")
