"""Who on the staff did what."""

import json
import logging

from boxoffice import clock, db
from boxoffice.db import Row

log = logging.getLogger(__name__)


def record(actor: Row, action: str, subject: str, **detail: object) -> None:
    """`subject` is a kind and an id, such as `order 12`."""
    db.insert(
        "audit_log",
        actor=actor["name"],
        action=action,
        subject=subject,
        detail=json.dumps(detail, sort_keys=True),
        created_at=clock.now(),
    )
    log.info("%s: %s by %r", subject, action, actor["name"])


def _shown(entry: Row) -> Row:
    detail = json.loads(entry["detail"])
    return entry | {"detail": ", ".join(f"{name} {each}" for name, each in detail.items())}


def about(subject: str) -> list[Row]:
    entries = db.rows("SELECT * FROM audit_log WHERE subject = ? ORDER BY id", subject)
    return [_shown(entry) for entry in entries]


def latest(count: int = 100) -> list[Row]:
    entries = db.rows("SELECT * FROM audit_log ORDER BY id DESC LIMIT ?", count)
    return [_shown(entry) for entry in entries]
