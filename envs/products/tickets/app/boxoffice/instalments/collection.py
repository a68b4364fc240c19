"""Collecting instalments. One whose `payment_id` is set is being charged, or has been."""

import logging

from boxoffice import clock, db, money
from boxoffice.accounts import buyers
from boxoffice.db import Row
from boxoffice.disputes import standing
from boxoffice.instalments import endings, plans
from boxoffice.mail import letters
from boxoffice.orders import lifecycle, store
from boxoffice.payments import charging, outcomes, records
from boxoffice.settings import business

log = logging.getLogger(__name__)


def _covered_by(payment: Row) -> list[Row]:
    return [
        each for each in plans.unpaid(payment["order_id"]) if each["payment_id"] == payment["id"]
    ]


def paid(payment: Row) -> bool:
    order = store.get(payment["order_id"])
    covered = _covered_by(payment)
    if order["status"] != "paying" or not covered:
        return False
    for instalment in covered:
        db.update("instalments", instalment["id"], status="paid")
    db.run("UPDATE plans SET retry_at = NULL WHERE order_id = ?", order["id"])
    if payment["purpose"] == "instalment":
        text = f"We have charged your instalment of {money.spoken(payment['amount'])}."
        letters.about_order(order, "instalment_paid", "Instalment paid", text, payment["amount"])
    if not plans.unpaid(order["id"]):
        lifecycle.mark_paid(order["id"])
    return True


def _count_refusal(order: Row, instalment: Row) -> None:
    refusals = instalment["refusals"] + 1
    retry_at = clock.now() + business.plan_retry_days * clock.DAY
    db.update("instalments", instalment["id"], refusals=refusals)
    db.run("UPDATE plans SET retry_at = ? WHERE order_id = ?", retry_at, order["id"])
    is_last = refusals >= business.plan_attempts
    text = f"Your card was refused for the instalment of {money.spoken(instalment['amount'])}."
    if not is_last:
        text += f" We will try your saved card again on {clock.spoken_date(retry_at)}."
    letters.about_order(order, "instalment_failed", "Card refused", text, instalment["amount"])
    log.info("order %s: instalment %s refused", order["id"], instalment["number"])
    if is_last:
        endings.lapse(order)


def failed(payment: Row) -> None:
    covered = _covered_by(payment)
    for instalment in covered:
        db.update("instalments", instalment["id"], payment_id=None)
    if covered and payment["purpose"] == "instalment" and payment["failure"] != outcomes.ABANDONED:
        _count_refusal(store.get(payment["order_id"]), covered[0])


def _claim_next(order_id: int) -> int | None:
    now = clock.now()
    with db.transaction():
        order, plan = store.get(order_id), plans.find(order_id)
        if plan is None or order["status"] != "paying" or standing.order_in_dispute(order_id):
            return None
        instalment = plans.unpaid(order_id)[0]
        if instalment["due_at"] > now or (plan["retry_at"] or 0) > now:
            return None
        if instalment["payment_id"] is not None:
            return instalment["payment_id"]
        card = plan["card_id"] or buyers.get(order["buyer_id"])["card_id"]
        if not card:
            _count_refusal(order, instalment)
            return None
        payment_id = records.start(
            order["buyer_id"],
            "instalment",
            instalment["amount"],
            card,
            order_id=order_id,
            event_id=order["event_id"],
            presence="absent",
        )
        db.update("instalments", instalment["id"], payment_id=payment_id)
        return payment_id


def collect_due() -> int:
    collected = 0
    owing = db.column(
        "SELECT DISTINCT order_id FROM instalments WHERE status = 'scheduled' AND due_at <= ?",
        clock.now(),
    )
    for order_id in sorted(owing):
        while (payment_id := _claim_next(order_id)) is not None:
            if charging.attempt(payment_id)["status"] != "succeeded":
                break
            collected += 1
    return collected
