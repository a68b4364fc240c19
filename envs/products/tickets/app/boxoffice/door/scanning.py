"""Letting people in."""

import logging

from boxoffice import audit, clock, codes, db
from boxoffice.accounts import buyers
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.disputes import standing
from boxoffice.errors import NotFound, Refused
from boxoffice.mail import letters
from boxoffice.orders import tickets

log = logging.getLogger(__name__)


def _require_open_doors(event: Row) -> None:
    now = clock.now()
    if now < events.doors_open_at(event):
        opens = clock.spoken(events.doors_open_at(event))
        raise Refused("doors_closed", f"The doors open on {opens}.")
    if now > events.doors_close_at(event):
        raise Refused("doors_closed", "The doors have closed.")


def scan(event_id: int, code: str) -> Row:
    with db.transaction():
        event = events.get(event_id)
        ticket = tickets.by_code(code)
        if ticket is None:
            raise NotFound("ticket")
        if ticket["event_id"] != event_id:
            other = events.get(ticket["event_id"])
            raise Refused("wrong_event", f"This ticket is for {other['title']}.")
        _require_open_doors(event)
        if ticket["status"] == "used":
            raise Refused("already_used", "This ticket has been scanned already.")
        if ticket["status"] not in ("valid", "issued"):
            raise Refused("ticket_not_valid", f"This ticket is {ticket['status']}.")
        db.update("tickets", ticket["id"], status="used", scanned_at=clock.now())
    log.info("ticket %s scanned", ticket["id"])
    return tickets.get(ticket["id"])


def unscan(actor: Row, ticket_id: int) -> Row:
    with db.transaction():
        ticket = tickets.get(ticket_id)
        if ticket["status"] != "used":
            raise Refused("not_used", "This ticket has not been scanned.")
        status = "suspended" if standing.order_in_dispute(ticket["order_id"]) else "valid"
        db.update("tickets", ticket_id, status=status, scanned_at=None)
        audit.record(actor, "undid a scan", f"order {ticket['order_id']}", ticket=ticket_id)
    return tickets.get(ticket_id)


def reissue(actor: Row, ticket_id: int) -> Row:
    with db.transaction():
        ticket = tickets.get(ticket_id)
        tickets.require_valid(ticket)
        db.update("tickets", ticket_id, code=codes.readable())
        letters.ticket_reissued(buyers.get(ticket["holder"]), events.get(ticket["event_id"]))
        audit.record(actor, "reissued", f"order {ticket['order_id']}", ticket=ticket_id)
    return tickets.get(ticket_id)


def head_count(event_id: int) -> Row:
    counts = db.rows(
        """
        SELECT t.status, count(*) AS tickets FROM tickets t JOIN tiers r ON r.id = t.tier_id
        WHERE r.event_id = ? GROUP BY t.status
        """,
        event_id,
    )
    by_status = {row["status"]: row["tickets"] for row in counts}
    return {
        "inside": by_status.get("used", 0),
        "expected": sum(by_status.get(status, 0) for status in tickets.VALID),
    }
