"""Mail waits in a table, from which the mail relay takes it."""

import logging

from boxoffice import clock, db
from boxoffice.db import Row
from boxoffice.settings import business

log = logging.getLogger(__name__)


def send(
    to: Row,
    kind: str,
    subject: str,
    text: str,
    *,
    order_id: int | None = None,
    amount: int | None = None,
) -> None:
    """`to` needs an `email` and a `name`."""
    mail_id = db.insert(
        "mail",
        recipient=to["email"].lower(),
        kind=kind,
        subject=subject,
        body=f"Dear {to['name']},\n\n{text}\n\n{business.name}\n",
        order_id=order_id,
        amount=amount,
        created_at=clock.now(),
    )
    log.info("mail %s queued: %s", mail_id, kind)


def view(mail: Row) -> Row:
    return {
        "id": mail["id"],
        "to": mail["recipient"],
        "kind": mail["kind"],
        "subject": mail["subject"],
        "body": mail["body"],
        "order": mail["order_id"],
        "amount": mail["amount"],
        "created_at": mail["created_at"],
    }


def listed(recipient: str | None) -> list[Row]:
    if recipient is None:
        found = db.rows("SELECT * FROM mail ORDER BY id")
    else:
        found = db.rows("SELECT * FROM mail WHERE recipient = ? ORDER BY id", recipient)
    return [view(mail) for mail in found]
