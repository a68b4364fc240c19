"""Paying for an order with credit."""

from boxoffice import db, fields, money
from boxoffice.fields import Body
from boxoffice.gifts import credit
from boxoffice.orders import store
from boxoffice.payments import records
from boxoffice.pricing.basket import Basket


def usable(balance: int, total: int) -> int:
    if balance >= total:
        return total
    return max(min(balance, total - money.MINIMUM_CHARGE), 0)


def offer(basket: Basket, data: Body) -> None:
    if fields.flag(data, "use_credit"):
        basket.credit = usable(credit.balance(basket.buyer["id"]), basket.total)


def spend(order_id: int, basket: Basket) -> None:
    if not basket.credit:
        return
    payment_id = records.received(store.get(order_id), "credit", basket.credit)
    owed = basket.credit
    for lot in credit.lots(basket.buyer["id"]):
        part = min(owed, lot["remaining"])
        db.update("credit_lots", lot["id"], remaining=lot["remaining"] - part)
        db.insert("credit_spends", lot_id=lot["id"], payment_id=payment_id, amount=part)
        owed -= part
        if not owed:
            return
    raise RuntimeError(f"Order {order_id} is {owed} short of credit.")


def put_back(order_id: int) -> None:
    payment_id = db.value(
        "SELECT id FROM payments WHERE order_id = ? AND method = 'credit' AND status = 'succeeded'",
        order_id,
    )
    if payment_id is None:
        return
    for part in db.rows("SELECT * FROM credit_spends WHERE payment_id = ?", payment_id):
        db.run(
            "UPDATE credit_lots SET remaining = remaining + ? WHERE id = ?",
            part["amount"],
            part["lot_id"],
        )
    db.update("payments", payment_id, status="reversed")


def used_by(order_id: int) -> int:
    return db.number(
        """
        SELECT sum(amount) FROM payments
        WHERE order_id = ? AND method = 'credit' AND status = 'succeeded'
        """,
        order_id,
    )
