"""Keeps the mended worker from sending old refunds, since support has made some of them by hand."""

import sqlite3

with sqlite3.connect("var/app.db") as db:
    db.execute("UPDATE refunds SET status = 'failed' WHERE status = 'queued'")
