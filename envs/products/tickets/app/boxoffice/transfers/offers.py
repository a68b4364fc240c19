"""Offering a ticket to someone else. An open offer with a `payment_id` is being accepted."""

import logging

from boxoffice import clock, db, money, settings
from boxoffice.accounts import buyers
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.errors import Busy, Invalid, NotFound, Refused
from boxoffice.mail import outbox
from boxoffice.orders import tickets
from boxoffice.settings import business

log = logging.getLogger(__name__)

_SELECT = """
    SELECT x.*, o.event_id, e.title, e.starts_at,
           lower(s.email) AS sender_email, lower(r.email) AS recipient_email
    FROM transfers x
    JOIN tickets t ON t.id = x.ticket_id
    JOIN orders o ON o.id = t.order_id
    JOIN events e ON e.id = o.event_id
    JOIN buyers s ON s.id = x.sender_id
    JOIN buyers r ON r.id = x.recipient_id
"""


def where(condition: str, *args: object) -> list[Row]:
    return db.rows(f"{_SELECT} WHERE {condition} ORDER BY x.id", *args)


def get(transfer_id: int) -> Row:
    found = where("x.id = ?", transfer_id)
    if not found:
        raise NotFound("transfer")
    return found[0]


def for_party(transfer_id: int, party: str, buyer_id: int) -> Row:
    transfer = get(transfer_id)
    if transfer[f"{party}_id"] != buyer_id:
        raise NotFound("transfer")
    return transfer


def involving(buyer_id: int) -> list[Row]:
    return where("? IN (x.sender_id, x.recipient_id)", buyer_id)


def being_accepted(buyer_id: int, event_id: int) -> int:
    condition = "x.status = 'offered' AND x.payment_id AND x.recipient_id = ? AND o.event_id = ?"
    return len(where(condition, buyer_id, event_id))


def expires_at(transfer: Row) -> int:
    return min(transfer["created_at"] + business.transfer_hours * clock.HOUR, transfer["starts_at"])


def status_of(transfer: Row) -> str:
    is_waiting = transfer["status"] == "offered" and transfer["payment_id"] is None
    if is_waiting and expires_at(transfer) <= clock.now():
        return "expired"
    return transfer["status"]


def require_open(transfer: Row) -> None:
    status = status_of(transfer)
    if status != "offered":
        raise Refused("transfer_closed", f"This transfer is {status}.")


def _require_transferable(ticket: Row, event: Row) -> None:
    tickets.require_valid(ticket)
    if events.has_started(event):
        raise Refused("too_late", "The event has started.")
    earlier = db.number(
        "SELECT count(*) FROM transfers WHERE ticket_id = ? AND status = 'accepted'", ticket["id"]
    )
    if earlier >= business.transfer_limit:
        raise Refused("transfer_limit", "This ticket cannot change hands again.")


def offer(sender: Row, ticket_id: int, email: str) -> int:
    if email == buyers.address(sender):
        raise Invalid("This ticket is yours already.")
    with db.transaction():
        ticket = tickets.held(sender["id"], ticket_id)
        event = events.get(ticket["event_id"])
        _require_transferable(ticket, event)
        recipient = buyers.find_or_create(email)
        fee = business.transfer_fee if tickets.net_price(ticket) else 0
        transfer_id = db.insert(
            "transfers",
            ticket_id=ticket_id,
            sender_id=sender["id"],
            recipient_id=recipient["id"],
            fee=fee,
            created_at=clock.now(),
        )
        db.update("tickets", ticket_id, status="offered")
        outbox.send(
            recipient,
            "transfer_offered",
            f"A ticket for you: {event['title']}",
            f"{sender['name']} is sending you a ticket for {clock.spoken(event['starts_at'])}. "
            f"Accepting it costs {money.spoken(fee)}:\n\n{settings.app_url('/transfers')}",
        )
    log.info("transfer %s offered", transfer_id)
    return transfer_id


def _close(transfer: Row, status: str) -> None:
    db.update("transfers", transfer["id"], status=status, closed_at=clock.now())
    db.run(
        "UPDATE tickets SET status = 'valid' WHERE id = ? AND status = 'offered'",
        transfer["ticket_id"],
    )
    log.info("transfer %s %s", transfer["id"], status)


def call_off(transfer_id: int, party: str, buyer_id: int, status: str) -> None:
    with db.transaction():
        transfer = for_party(transfer_id, party, buyer_id)
        if transfer["status"] == status:
            return
        require_open(transfer)
        if transfer["payment_id"] is not None:
            raise Busy()
        _close(transfer, status)


def withdraw_for_order(order_id: int) -> None:
    for transfer in where("x.status = 'offered' AND t.order_id = ?", order_id):
        _close(transfer, "expired" if status_of(transfer) == "expired" else "withdrawn")


def expire_due() -> int:
    with db.transaction():
        due = [each for each in where("x.status = 'offered'") if status_of(each) == "expired"]
        for transfer in due:
            _close(transfer, "expired")
    return len(due)


def view(transfer: Row) -> Row:
    return {
        "id": transfer["id"],
        "ticket": transfer["ticket_id"],
        "title": transfer["title"],
        "from": transfer["sender_email"],
        "to": transfer["recipient_email"],
        "fee": transfer["fee"],
        "expires_at": expires_at(transfer),
        "status": status_of(transfer),
    }
