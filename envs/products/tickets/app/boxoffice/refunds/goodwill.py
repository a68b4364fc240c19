"""Refunds that staff give by way of an apology."""

from boxoffice import audit, clock, db, money
from boxoffice.accounts import staff
from boxoffice.db import Row
from boxoffice.disputes import standing
from boxoffice.errors import Forbidden, Refused
from boxoffice.mail import letters
from boxoffice.orders import store
from boxoffice.refunds import grants, sending
from boxoffice.settings import business

_REFUNDABLE = (
    "paid",
    "paying",  # <feature instalments/>
)


def given_so_far(order_id: int) -> int:
    return sum(
        refund["amount"]
        for refund in grants.of_order(order_id)
        if refund["reason"] in ("goodwill", "dashboard") and refund["status"] in grants.GRANTED
    )


def _check(actor: Row, order: Row, amount: int) -> None:
    if order["status"] not in _REFUNDABLE:
        raise Refused("not_refundable", f"This order is {order['status']}.")
    if standing.order_in_dispute(order["id"]):
        raise Refused("disputed", "This order is in dispute.")
    left = grants.left_of_order(order["id"])
    if amount > left:
        raise Refused("exceeds_paid", f"Only {money.spoken(left)} is left of this order.")
    if staff.has_role(actor, "manager"):
        return
    if given_so_far(order["id"]) + amount > business.clerk_refund_limit:
        limit = money.spoken(business.clerk_refund_limit)
        raise Forbidden(f"More than {limit} on one order needs a manager.")


def give(actor: Row, order_id: int, amount: int, reference: str) -> int:
    with db.transaction():
        order = store.get(order_id)
        granted = db.value(
            "SELECT amount FROM goodwill WHERE order_id = ? AND reference = ?", order_id, reference
        )
        if granted is None:
            _check(actor, order, amount)
            granted = grants.on_order(order_id, amount, "goodwill")
            db.insert(
                "goodwill",
                order_id=order_id,
                reference=reference,
                amount=granted,
                granted_by=actor["name"],
                created_at=clock.now(),
            )
            letters.goodwill(order, granted)
            audit.record(actor, "gave goodwill", f"order {order_id}", amount=granted)
    sending.send_for_order(order_id)
    return granted
