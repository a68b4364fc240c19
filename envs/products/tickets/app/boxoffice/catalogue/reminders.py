"""The job that reminds people of their events."""

from boxoffice import clock, db
from boxoffice.catalogue import events
from boxoffice.mail import letters
from boxoffice.orders import tickets
from boxoffice.settings import business


def _remind(event_id: int) -> int:
    sent = 0
    with db.transaction():
        event = events.get(event_id)
        for holder in tickets.holders(event_id):
            is_first = db.run(
                "INSERT OR IGNORE INTO reminders (event_id, revision, buyer_id) VALUES (?, ?, ?)",
                event_id,
                event["revision"],
                holder["id"],
            )
            if is_first:
                letters.reminder(holder, event)
                sent += 1
    return sent


def send_due() -> int:
    now = clock.now()
    soon = db.column(
        "SELECT id FROM events WHERE status = 'scheduled' AND starts_at > ? AND starts_at <= ?",
        now,
        now + business.reminder_hours * clock.HOUR,
    )
    return sum(_remind(event_id) for event_id in soon)
