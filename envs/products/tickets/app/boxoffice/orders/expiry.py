"""The job that gives up on payments whose 3-D Secure check was never answered."""

import logging

import stripe

from boxoffice import clock, db
from boxoffice.db import Row
from boxoffice.payments import gateway, outcomes

log = logging.getLogger(__name__)


def _overdue() -> list[Row]:
    return db.rows(
        """
        SELECT p.* FROM payments p
        JOIN orders o ON o.id = p.order_id
        JOIN holds h ON h.order_id = o.id
        WHERE p.status = 'action' AND (h.expires_at <= ? OR o.status != 'pending')
        ORDER BY p.id
        """,
        clock.now(),
    )


def _stop(payment: Row) -> None:
    intents = gateway.api().payment_intents
    try:
        intent = intents.cancel(payment["intent_id"], {"cancellation_reason": "abandoned"})
    except stripe.InvalidRequestError:
        intent = intents.retrieve(payment["intent_id"])
    outcomes.apply(payment["id"], intent.to_dict())


def drop_unanswered() -> int:
    dropped = 0
    for payment in _overdue():
        try:
            _stop(payment)
        except stripe.StripeError as error:
            log.warning("payment %s not stopped: %s", payment["id"], type(error).__name__)
        else:
            dropped += 1
    return dropped
