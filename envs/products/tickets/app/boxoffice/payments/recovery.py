"""The job that settles payments whose request ended without Stripe's answer."""

import logging

import stripe

from boxoffice import clock, db
from boxoffice.db import Row
from boxoffice.payments import charging, outcomes, records

log = logging.getLogger(__name__)

_GRACE = 2 * clock.MINUTE


def _settle(payment: Row) -> bool:
    if payment["presence"] == "absent":
        return charging.attempt(payment["id"])["status"] != "pending"
    intent = charging.find_intent(payment)
    if intent is not None:
        outcomes.apply(payment["id"], intent)
        return True
    with db.transaction():
        current = records.get(payment["id"])
        if (current["last_sent_at"] or current["created_at"]) > clock.now() - _GRACE:
            return False
        outcomes.abandon(payment["id"])
    return True


def settle_pending() -> int:
    settled = 0
    for payment in db.rows("SELECT * FROM payments WHERE status = 'pending' ORDER BY id"):
        try:
            settled += _settle(payment)
        except stripe.StripeError as error:
            log.warning("payment %s not settled: %s", payment["id"], type(error).__name__)
    return settled
