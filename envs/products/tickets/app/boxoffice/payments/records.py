"""Payments in the database.

A payment through Stripe is `pending` until we have Stripe's answer, `action` while it waits for
3-D Secure, and in the end `succeeded` or `failed`. Its `presence` says where its payer is: at a
`browser` that can show a challenge, `present` without one, or `absent`.
"""

from boxoffice import clock, codes, db, money
from boxoffice.db import Row
from boxoffice.errors import Refused

UNSETTLED = (
    "pending",
    "action",
    "processing",  # <feature bank_debits/>
)


def get(payment_id: int) -> Row:
    payment = db.one("SELECT * FROM payments WHERE id = ?", payment_id)
    if payment is None:
        raise LookupError(f"Payment {payment_id} does not exist.")
    return payment


def start(
    buyer_id: int,
    purpose: str,
    amount: int,
    payment_method: str,
    *,
    order_id: int | None = None,
    event_id: int | None = None,
    presence: str = "present",
) -> int:
    """Writes down a charge that `charging` is about to make."""
    if amount < money.MINIMUM_CHARGE:
        least = money.spoken(money.MINIMUM_CHARGE)
        raise Refused("amount_too_small", f"We cannot charge less than {least}.")
    return db.insert(
        "payments",
        token=codes.token("pay"),
        buyer_id=buyer_id,
        order_id=order_id,
        event_id=event_id,
        purpose=purpose,
        method="card",
        amount=amount,
        status="pending",
        payment_method=payment_method,
        presence=presence,
        created_at=clock.now(),
    )


def received(order: Row, method: str, amount: int) -> int:
    """A payment for an order that Stripe has no part in."""
    return db.insert(
        "payments",
        buyer_id=order["buyer_id"],
        order_id=order["id"],
        event_id=order["event_id"],
        purpose="order",
        method=method,
        amount=amount,
        status="succeeded",
        created_at=clock.now(),
        paid_at=clock.now(),
    )


def of_order(order_id: int) -> list[Row]:
    return db.rows("SELECT * FROM payments WHERE order_id = ? ORDER BY id", order_id)


def paid_for(order_id: int) -> int:
    return db.number(
        "SELECT sum(amount) FROM payments WHERE order_id = ? AND status = 'succeeded'", order_id
    )


def by_stripe_ids(intent_id: str | None, charge_id: str | None) -> Row | None:
    return db.one(
        "SELECT * FROM payments WHERE intent_id = ? OR charge_id = ?", intent_id, charge_id
    )


def for_intent(intent: Row) -> Row | None:
    token = (intent.get("metadata") or {}).get("payment")
    return db.one(
        "SELECT * FROM payments WHERE intent_id = ? OR (token = ? AND intent_id IS NULL)",
        intent["id"],
        token,
    )
