"""A buyer's Stripe Customer and saved card."""

import logging

import stripe

from boxoffice import codes, db
from boxoffice.accounts import buyers
from boxoffice.db import Row
from boxoffice.errors import PaymentFailed, Refused, TryAgain
from boxoffice.instalments import plans  # <feature instalments/>
from boxoffice.members import memberships  # <feature memberships/>
from boxoffice.payments import gateway

log = logging.getLogger(__name__)


def customer_id(buyer_id: int) -> str:
    buyer = buyers.get(buyer_id)
    if buyer["stripe_customer"]:
        return buyer["stripe_customer"]
    customer = gateway.create_once(
        gateway.api().customers.create,
        {
            "email": buyers.address(buyer),
            "name": buyer["name"],
            "metadata": {"buyer": str(buyer_id)},
        },
        key=f"customer-{buyer_id}-{codes.digest(buyer['email'])[:16]}",
    )
    db.run(
        "UPDATE buyers SET stripe_customer = ? WHERE id = ? AND stripe_customer IS NULL",
        customer["id"],
        buyer_id,
    )
    return buyers.get(buyer_id)["stripe_customer"]


def choose(buyer_id: int, payment_method: str | None) -> str:
    chosen = payment_method or buyers.get(buyer_id)["card_id"]
    if not chosen:
        raise Refused("no_saved_card", "Give a card, or save one first.")
    return chosen


def _set_up(buyer_id: int, payment_method: str) -> Row:
    try:
        setup = gateway.api().setup_intents.create(
            {
                "customer": customer_id(buyer_id),
                "payment_method": payment_method,
                "allowed_payment_method_types": ["card"],
                "usage": "off_session",
                "confirm": True,
                "expand": ["payment_method"],
            }
        )
    except gateway.REFUSALS as error:
        log.info("buyer %s: card not saved: %s", buyer_id, error.code)
        raise PaymentFailed("This card was refused.") from error
    except stripe.StripeError as error:
        raise TryAgain() from error
    if setup.status != "succeeded":
        raise PaymentFailed("This card cannot be saved, because its bank wants a further check.")
    return setup.to_dict()["payment_method"]


def save(buyer_id: int, payment_method: str) -> None:
    method = _set_up(buyer_id, payment_method)
    with db.transaction():
        replaced = buyers.get(buyer_id)["card_id"]
        db.update(
            "buyers",
            buyer_id,
            card_id=method["id"],
            card_brand=method["card"]["brand"],
            card_last4=method["card"]["last4"],
        )
        plans.follow_saved_card(buyer_id)  # <feature instalments/>
    log.info("buyer %s saved a card", buyer_id)
    if replaced and replaced != method["id"]:
        _detach(replaced)


def remove(buyer_id: int) -> None:
    with db.transaction():
        removed = buyers.get(buyer_id)["card_id"]
        if not removed:
            return
        # <feature instalments>
        if plans.need_saved_card(buyer_id):
            raise Refused("card_in_use", "This card pays your instalments. Save another instead.")
        # </feature>
        # <feature memberships>
        if memberships.will_renew(buyer_id):
            raise Refused("card_in_use", "This card renews your membership. Cancel that first.")
        # </feature>
        db.update("buyers", buyer_id, card_id=None, card_brand=None, card_last4=None)
    log.info("buyer %s removed their card", buyer_id)
    _detach(removed)


def _detach(card_id: str) -> None:
    if db.exists("SELECT 1 FROM payments WHERE payment_method = ? AND status = 'pending'", card_id):
        return
    try:
        gateway.api().payment_methods.detach(card_id)
    except stripe.StripeError as error:
        log.warning("%s is still attached at Stripe: %s", card_id, type(error).__name__)
