"""A plan that ends early: paid off, or given up."""

from boxoffice import db, money
from boxoffice.accounts import cards
from boxoffice.db import Row
from boxoffice.disputes import standing
from boxoffice.errors import Busy, Refused, TryAgain
from boxoffice.instalments import plans
from boxoffice.mail import letters
from boxoffice.orders import lifecycle, store
from boxoffice.payments import charging, records
from boxoffice.refunds import grants, sending
from boxoffice.settings import business


def forfeit(order: Row) -> int:
    return money.percent_of(order["total"], business.forfeit_percent)


def lapse(order: Row) -> None:
    lifecycle.end(order["id"], "lapsed")
    amount = grants.on_order(
        order["id"], grants.left_of_order(order["id"]) - forfeit(order), "lapsed plan"
    )
    text = "Your instalment plan has ended, and your seats are back on sale."
    if amount:
        text += f" We are refunding {money.spoken(amount)}."
    letters.about_order(order, "plan_lapsed", "Your plan has ended", text, amount)


def _require_running(order: Row) -> None:
    if order["status"] != "paying":
        raise Refused("no_plan", "This order has no instalments to come.")
    if standing.order_in_dispute(order["id"]):
        raise Refused("disputed", "This order is in dispute.")


def _under_way(order_id: int) -> Row | None:
    return db.one(
        """
        SELECT * FROM payments
        WHERE order_id = ? AND purpose IN ('instalment', 'payoff') AND status = 'pending'
        """,
        order_id,
    )


def _start_payoff(order: Row, payment_method: str | None) -> int:
    rest = plans.unpaid(order["id"])
    payment_id = records.start(
        order["buyer_id"],
        "payoff",
        sum(instalment["amount"] for instalment in rest),
        cards.choose(order["buyer_id"], payment_method),
        order_id=order["id"],
        event_id=order["event_id"],
    )
    for instalment in rest:
        db.update("instalments", instalment["id"], payment_id=payment_id)
    return payment_id


def _finish_instalment(order_id: int) -> None:
    payment = _under_way(order_id)
    if payment is None or payment["purpose"] != "instalment":
        return
    if charging.attempt(payment["id"])["status"] == "pending":
        raise TryAgain()


def pay_off(buyer_id: int, order_id: int, payment_method: str | None) -> None:
    _finish_instalment(store.owned(buyer_id, order_id)["id"])
    with db.transaction():
        order = store.get(order_id)
        if order["status"] == "paid" and plans.exists(order_id):
            return
        _require_running(order)
        payment = _under_way(order_id)
        if payment is not None and payment["purpose"] == "instalment":
            raise Busy()
        payment_id = payment["id"] if payment else _start_payoff(order, payment_method)
    charging.collect(payment_id)


def quit_plan(buyer_id: int, order_id: int) -> None:
    with db.transaction():
        order = store.owned(buyer_id, order_id)
        if order["status"] != "lapsed":
            _require_running(order)
            if _under_way(order_id):
                raise Busy()
            lapse(order)
    sending.send_for_order(order_id)
