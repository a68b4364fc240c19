"""Gives each event the time of its latest reschedule, which the audit log has."""

import sqlite3

with sqlite3.connect("var/app.db") as db:
    db.execute(
        """
        UPDATE events SET rescheduled_at = (
            SELECT max(created_at) FROM audit_log
            WHERE action = 'rescheduled' AND subject = 'event ' || events.id
        )
        WHERE revision > 1
        """
    )
