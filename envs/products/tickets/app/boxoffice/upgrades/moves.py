"""Carrying out an upgrade: `paying`, and then `done` or `dropped`."""

import logging

from boxoffice import clock, db, money
from boxoffice.accounts import cards
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.errors import Busy, Refused
from boxoffice.mail import letters
from boxoffice.orders import store, tickets
from boxoffice.payments import charging, records
from boxoffice.pricing.basket import Line
from boxoffice.upgrades import terms

log = logging.getLogger(__name__)


def seats_kept(tier_id: int) -> int:
    return db.number(
        "SELECT count(*) FROM upgrades WHERE tier_id = ? AND status = 'paying'", tier_id
    )


def _by_payment(payment_id: int) -> Row:
    upgrade = db.one("SELECT * FROM upgrades WHERE payment_id = ?", payment_id)
    if upgrade is None:
        raise LookupError(f"Payment {payment_id} has no upgrade.")
    return upgrade


def _start(ticket: Row, tier: Row, payment_method: str | None) -> int:
    agreed = terms.work_out(ticket, tier)
    payment_id = records.start(
        ticket["buyer_id"],
        "upgrade",
        agreed.charged,
        cards.choose(ticket["buyer_id"], payment_method),
        event_id=ticket["event_id"],
    )
    db.insert(
        "upgrades",
        ticket_id=ticket["id"],
        tier_id=tier["id"],
        price=agreed.line.price,
        tax=agreed.line.tax,
        refundable=agreed.line.refundable,
        charged=agreed.charged,
        payment_id=payment_id,
        created_at=clock.now(),
    )
    return payment_id


def upgrade(buyer_id: int, ticket_id: int, tier_id: int, payment_method: str | None) -> Row:
    with db.transaction():
        ticket, tier = tickets.held(buyer_id, ticket_id), events.tier(tier_id)
        earlier = db.one(
            "SELECT * FROM upgrades WHERE ticket_id = ? AND status != 'dropped'", ticket_id
        )
        if earlier is not None and earlier["tier_id"] == tier_id:
            if earlier["status"] == "paying":
                tickets.require_valid(ticket)
            payment_id = earlier["payment_id"]
        elif earlier is not None and earlier["status"] == "paying":
            raise Busy()
        else:
            payment_id = _start(ticket, tier, payment_method)
    charging.collect(payment_id)
    finished = _by_payment(payment_id)
    if finished["status"] != "done":
        raise Refused("ticket_not_valid", "The ticket changed meanwhile. You will be refunded.")
    return finished


def paid(payment: Row) -> bool:
    move = _by_payment(payment["id"])
    old = tickets.get(move["ticket_id"])
    if old["status"] not in tickets.VALID or old["holder"] != payment["buyer_id"]:
        db.update("upgrades", move["id"], status="dropped")
        return False
    order = store.get(old["order_id"])
    line = Line(
        move["tier_id"],
        move["price"],
        bool(move["refundable"]),
        discount=old["discount"],
        fee=old["fee"],
        tax=move["tax"],
    )
    db.update("tickets", old["id"], status="upgraded")
    new_id = tickets.issue(order["id"], old["holder"], line, "valid")
    db.update("upgrades", move["id"], status="done", new_ticket_id=new_id)
    db.update("payments", payment["id"], order_id=order["id"])
    db.update("orders", order["id"], total=order["total"] + move["charged"])
    text = (
        f"Your ticket is now for {events.tier(move['tier_id'])['name']}, and has a new code. "
        f"We have charged {money.spoken(move['charged'])}."
    )
    letters.about_order(order, "ticket_upgraded", "Ticket upgraded", text, move["charged"])
    log.info("ticket %s upgraded to ticket %s", old["id"], new_id)
    return True


def failed(payment: Row) -> None:
    db.update("upgrades", _by_payment(payment["id"])["id"], status="dropped")
