"""Agreeing to a refund. Each function runs in its caller's transaction; `sending` does the rest.

A refund is `due`, then `sent`, and perhaps `failed`. One that is `retried` has been replaced by a
new row, and one that has `lapsed` will never be sent.
"""

import logging

from boxoffice import clock, codes, db
from boxoffice.db import Row
from boxoffice.disputes import standing
from boxoffice.gifts import credit  # <feature gift_credit/>

log = logging.getLogger(__name__)

GRANTED = ("due", "sent", "failed")


def granted_on_payment(payment_id: int) -> int:
    return db.number(
        f"SELECT sum(amount) FROM refunds WHERE payment_id = ? AND status IN {db.among(GRANTED)}",
        payment_id,
    )


def granted_on_order(order_id: int) -> int:
    return db.number(
        f"""
        SELECT sum(r.amount) FROM refunds r JOIN payments p ON p.id = r.payment_id
        WHERE p.order_id = ? AND r.status IN {db.among(GRANTED)}
        """,
        order_id,
    )


def left_of_payment(payment: Row) -> int:
    if payment["status"] != "succeeded" or standing.was_lost(payment["id"]):
        return 0
    return max(payment["amount"] - granted_on_payment(payment["id"]), 0)


def _sources(order_id: int) -> list[Row]:
    return db.rows("SELECT * FROM payments WHERE order_id = ? ORDER BY id DESC", order_id)


def left_of_order(order_id: int) -> int:
    return sum(left_of_payment(payment) for payment in _sources(order_id))


def on_payment(payment: Row, amount: int, reason: str) -> int:
    """Returns the amount granted."""
    amount = min(amount, left_of_payment(payment))
    if amount <= 0:
        return 0
    refund_id = db.insert(
        "refunds",
        token=codes.token("ref"),
        payment_id=payment["id"],
        amount=amount,
        reason=reason,
        status="due",
        created_at=clock.now(),
    )
    if payment["method"] == "cash":
        db.update("refunds", refund_id, status="sent", sent_at=clock.now())
    # <feature gift_credit>
    elif payment["method"] == "credit":
        credit.give_back(payment["buyer_id"], amount)
        db.update("refunds", refund_id, status="sent", sent_at=clock.now())
    # </feature>
    log.info("refund %s granted on payment %s: %s, %s", refund_id, payment["id"], reason, amount)
    return amount


def on_order(order_id: int, amount: int, reason: str) -> int:
    """Returns the amount granted."""
    granted = 0
    for payment in _sources(order_id):
        granted += on_payment(payment, amount - granted, reason)
    return granted


def of_order(order_id: int) -> list[Row]:
    return db.rows(
        """
        SELECT r.*, p.method FROM refunds r JOIN payments p ON p.id = r.payment_id
        WHERE p.order_id = ? ORDER BY r.id
        """,
        order_id,
    )
