"""Taking tickets back."""

from boxoffice import audit, clock, db
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.errors import NotFound, Refused
from boxoffice.extras import selling  # <feature extras/>
from boxoffice.mail import letters
from boxoffice.orders import store, tickets
from boxoffice.refunds import grants, sending
from boxoffice.settings import business


def _chosen(order: Row, ticket_ids: list[int]) -> list[Row]:
    by_id = {ticket["id"]: ticket for ticket in tickets.of_order(order["id"])}
    if not set(ticket_ids) <= set(by_id):
        raise NotFound("ticket in this order")
    return [by_id[ticket_id] for ticket_id in ticket_ids]


def _follows_reschedule(order: Row, event: Row) -> bool:
    if order["event_revision"] >= event["revision"] or events.has_started(event):
        return False
    return clock.now() <= event["rescheduled_at"] + business.reschedule_days * clock.DAY


def _return_fee(order: Row) -> int:
    return order["return_fee"] or 0


def buyer_gets(order: Row, event: Row, ticket: Row) -> int:
    """What the buyer would get for a ticket now. Raises if they cannot return it."""
    tickets.require_valid(ticket)
    if ticket["holder"] != order["buyer_id"]:
        raise Refused("not_holder", "This ticket is someone else's now.")
    if order["channel"] != "import" and _follows_reschedule(order, event):
        return tickets.total(ticket)
    if not ticket["refundable"]:
        raise Refused("not_refundable", "This ticket cannot be returned.")
    if clock.now() > event["starts_at"] - business.return_cutoff_hours * clock.HOUR:
        raise Refused("too_late", "It is too close to the event to return tickets.")
    kept = ticket["fee"] + _return_fee(order)
    return max(tickets.total(ticket) - kept, 0)


def _take_back(order: Row, chosen: list[Row], amount: int) -> int:
    for ticket in chosen:
        db.update("tickets", ticket["id"], status="returned")
    amount += selling.return_with_last_ticket(order["id"])  # <feature extras/>
    granted = grants.on_order(order["id"], amount, "return")
    letters.tickets_returned(order, len(chosen), granted)
    return granted


def grant_to_buyer(order: Row, chosen: list[Row]) -> int:
    event = events.get(order["event_id"])
    amount = sum(buyer_gets(order, event, ticket) for ticket in chosen)
    return _take_back(order, chosen, amount)


def by_buyer(buyer_id: int, order_id: int, ticket_ids: list[int]) -> int:
    with db.transaction():
        order = store.owned(buyer_id, order_id)
        granted = grant_to_buyer(order, _chosen(order, ticket_ids))
    sending.send_for_order(order_id)
    return granted


def by_staff(actor: Row, order_id: int, ticket_ids: list[int]) -> int:
    with db.transaction():
        order = store.get(order_id)
        chosen = _chosen(order, ticket_ids)
        for ticket in chosen:
            tickets.require_valid(ticket)
        granted = _take_back(order, chosen, sum(tickets.total(ticket) for ticket in chosen))
        audit.record(actor, "returned", f"order {order_id}", tickets=len(chosen), refund=granted)
    sending.send_for_order(order_id)
    return granted
