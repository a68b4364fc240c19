"""Sends granted refunds to Stripe. Nothing here may be called inside a transaction."""

import logging

import stripe

from boxoffice import codes, db
from boxoffice.db import Row
from boxoffice.disputes import handling, standing
from boxoffice.payments import gateway, records
from boxoffice.refunds import grants, tracking

log = logging.getLogger(__name__)


def _claim(refund_id: int) -> Row | None:
    with db.transaction():
        refund = db.one("SELECT * FROM refunds WHERE id = ? AND status = 'due'", refund_id)
        if refund is None or standing.payment_in_dispute(refund["payment_id"]):
            return None
        db.update("refunds", refund_id, sends=refund["sends"] + 1)
        return refund


def _is_unchanged(refund: Row) -> bool:
    return db.exists(
        "SELECT 1 FROM refunds WHERE id = ? AND token = ? AND status = 'due'",
        refund["id"],
        refund["token"],
    )


def _cut_down(refund: Row, payment: Row, excess: int) -> None:
    cut = min(excess, refund["amount"])
    if cut == refund["amount"]:
        db.update("refunds", refund["id"], status="lapsed")
    else:
        db.update("refunds", refund["id"], amount=refund["amount"] - cut, token=codes.token("ref"))
    if payment["order_id"]:
        grants.on_order(payment["order_id"], cut, refund["reason"])
    log.warning("refund %s cut by %s", refund["id"], cut)


def _after_refusal(refund: Row, payment: Row, code: str | None) -> None:
    tracking.refresh(payment)
    handling.refresh(payment)
    with db.transaction():
        if not _is_unchanged(refund):
            return
        excess = grants.granted_on_payment(payment["id"]) - payment["amount"]
        if excess > 0:
            _cut_down(refund, payment, excess)
        elif standing.payment_in_dispute(payment["id"]):
            db.update("refunds", refund["id"], token=codes.token("ref"))
        else:
            log.error("refund %s refused by Stripe: %s", refund["id"], code)
            tracking.mark_failed(refund, payment)


def _send(refund: Row) -> None:
    payment = records.get(refund["payment_id"])
    if refund["sends"]:
        tracking.refresh(payment)
        if not _is_unchanged(refund):
            return
    params = {
        **gateway.payment_filter(payment),
        "amount": refund["amount"],
        "metadata": {"refund": refund["token"], "reason": refund["reason"]},
    }
    try:
        made = gateway.create_once(
            gateway.api().refunds.create,
            params,
            key=refund["token"],
            find=lambda: tracking.at_stripe(payment, refund),
        )
    except gateway.REFUSALS as error:
        _after_refusal(refund, payment, error.code)
    else:
        tracking.record(payment, made)


def _work_off(where: str, *args: object) -> int:
    tried: set[str] = set()
    sql = f"""
        SELECT r.id, r.token FROM refunds r JOIN payments p ON p.id = r.payment_id
        WHERE r.status = 'due' AND {where} ORDER BY r.id
    """
    count = 0
    while waiting := [each for each in db.rows(sql, *args) if each["token"] not in tried]:
        for each in waiting:
            tried.add(each["token"])
            refund = _claim(each["id"])
            if refund is None:
                continue
            try:
                _send(refund)
            except stripe.StripeError as error:
                log.warning("refund %s has no answer: %s", refund["id"], type(error).__name__)
            else:
                count += 1
    return count


def send_for_order(order_id: int) -> None:
    _work_off("p.order_id = ?", order_id)


def send_for_payment(payment_id: int) -> None:
    _work_off("p.id = ?", payment_id)


def send_due() -> int:
    return _work_off("TRUE")
