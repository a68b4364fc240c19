"""Charges a pending payment through Stripe. Nothing here may be called inside a transaction."""

import logging

import stripe

from boxoffice import clock, db
from boxoffice.accounts import buyers, cards
from boxoffice.bank import debits  # <feature bank_debits/>
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.disputes import standing
from boxoffice.errors import PaymentFailed, TryAgain
from boxoffice.instalments import plans  # <feature instalments/>
from boxoffice.members import billing  # <feature memberships/>
from boxoffice.orders import store
from boxoffice.payments import gateway, outcomes, records
from boxoffice.settings import business

log = logging.getLogger(__name__)


def _description(payment: Row) -> str:
    if payment["order_id"]:
        return f"{business.name}: order {payment['order_id']}"
    return f"{business.name}: {payment['purpose']}"


def _intent_params(payment: Row, customer: str) -> Row:
    params: Row = {
        "amount": payment["amount"],
        "currency": business.currency,
        "customer": customer,
        "payment_method": payment["payment_method"],
        "allowed_payment_method_types": ["card"],
        "confirm": True,
        "description": _description(payment),
        "metadata": {"payment": payment["token"], "purpose": payment["purpose"]},
    }
    if payment["presence"] == "absent":
        params["off_session"] = True
    elif payment["presence"] == "present":
        params["error_on_requires_action"] = True
    # <feature bank_debits>
    if payment["method"] == "bank":
        params |= debits.intent_params(payment)
    # </feature>
    return params


def find_intent(payment: Row) -> Row | None:
    customer = buyers.get(payment["buyer_id"])["stripe_customer"]
    if not customer:
        return None
    listing = gateway.api().payment_intents.list(
        {"customer": customer, "created": {"gte": payment["created_at"] - clock.HOUR}, "limit": 100}
    )
    for intent in gateway.every(listing):
        if intent["metadata"].get("payment") == payment["token"]:
            return intent
    return None


def _is_wanted(payment: Row) -> bool:
    if payment["event_id"] and events.is_cancelled(events.get(payment["event_id"])):
        return False
    # <feature memberships>
    if payment["purpose"] == "membership":
        return billing.is_wanted(payment)
    # </feature>
    # <feature instalments>
    if payment["purpose"] == "instalment" and plans.card_was_replaced(payment):
        return False
    # </feature>
    if payment["order_id"]:
        order = store.get(payment["order_id"])
        return store.is_open(order) and not standing.order_in_dispute(order["id"])
    return True


def _send(payment: Row) -> None:
    intent = find_intent(payment) if payment["sends"] else None
    if intent is None:
        if not _is_wanted(payment):
            outcomes.abandon(payment["id"])
            return
        params = _intent_params(payment, cards.customer_id(payment["buyer_id"]))
        try:
            intent = gateway.create_once(
                gateway.api().payment_intents.create,
                params,
                key=payment["token"],
                find=lambda: find_intent(payment),
            )
        except gateway.REFUSALS as error:
            outcomes.refuse(payment["id"], error.code or "refused")
            return
    outcomes.apply(payment["id"], intent)


def attempt(payment_id: int) -> Row:
    """Returns the payment as it then stands. It is still pending if Stripe did not answer."""
    with db.transaction():
        payment = records.get(payment_id)
        if payment["status"] != "pending":
            return payment
        db.update("payments", payment_id, sends=payment["sends"] + 1, last_sent_at=clock.now())
    try:
        _send(payment)
    except stripe.StripeError as error:
        log.warning("payment %s has no answer: %s", payment_id, type(error).__name__)
    return records.get(payment_id)


def collect(payment_id: int) -> Row:
    payment = attempt(payment_id)
    if payment["status"] == "pending":
        raise TryAgain()
    if payment["status"] == "failed":
        raise PaymentFailed()
    return payment


def collect_for_order(order_id: int) -> None:
    unsent = db.value(
        "SELECT id FROM payments WHERE order_id = ? AND purpose = 'order' AND status = 'pending'",
        order_id,
    )
    if unsent is not None and attempt(unsent)["status"] == "pending":
        raise TryAgain()
    if store.get(order_id)["status"] == "failed":
        raise PaymentFailed()
