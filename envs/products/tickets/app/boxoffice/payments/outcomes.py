"""Records how a payment went, whichever way the news came."""

import logging

from boxoffice import clock, db
from boxoffice.bank import debits  # <feature bank_debits/>
from boxoffice.db import Row
from boxoffice.mail import letters
from boxoffice.payments import fulfilment, records
from boxoffice.refunds import grants

log = logging.getLogger(__name__)

ABANDONED = "abandoned"


def apply(payment_id: int, intent: Row) -> None:
    with db.transaction():
        db.update("payments", payment_id, intent_id=intent["id"])
        payment = records.get(payment_id)
        status = intent["status"]
        if status == "succeeded":
            _succeed(payment, intent)
        elif status == "requires_action":
            _wait_for_challenge(payment, intent)
        # <feature bank_debits>
        elif status == "processing":
            debits.processing(payment)
        # </feature>
        elif status in ("requires_payment_method", "canceled"):
            refuse(payment_id, (intent.get("last_payment_error") or {}).get("code") or status)


def _succeed(payment: Row, intent: Row) -> None:
    if payment["status"] == "succeeded":
        return
    db.update(
        "payments",
        payment["id"],
        status="succeeded",
        charge_id=intent["latest_charge"],
        client_secret=None,
        paid_at=clock.now(),
    )
    log.info("payment %s succeeded: %s, %s", payment["id"], payment["purpose"], payment["amount"])
    was_given_up = payment["status"] == "failed"
    if was_given_up or not fulfilment.deliver(records.get(payment["id"])):
        send_back(payment["id"])


def _wait_for_challenge(payment: Row, intent: Row) -> None:
    if payment["status"] != "pending":
        return
    if payment["presence"] == "browser":
        db.update("payments", payment["id"], status="action", client_secret=intent["client_secret"])
    else:
        refuse(payment["id"], "authentication_required")


def send_back(payment_id: int) -> None:
    payment = records.get(payment_id)
    amount = grants.on_payment(payment, payment["amount"], "undeliverable")
    letters.payment_returned(payment, amount)
    log.warning("payment %s cannot be delivered, and is being returned", payment_id)


def refuse(payment_id: int, why: str) -> None:
    with db.transaction():
        payment = records.get(payment_id)
        if payment["status"] not in records.UNSETTLED:
            return
        db.update("payments", payment_id, status="failed", failure=why, client_secret=None)
        log.info("payment %s failed: %s", payment_id, why)
        fulfilment.release(records.get(payment_id))


def abandon(payment_id: int) -> None:
    """For a payment that never reached Stripe."""
    with db.transaction():
        if records.get(payment_id)["status"] == "pending":
            refuse(payment_id, ABANDONED)
