"""What Stripe tells us about payments."""

from boxoffice import db
from boxoffice.db import Row
from boxoffice.links import orders  # <feature payment_links/>
from boxoffice.payments import gateway, outcomes, records


def intent_succeeded(event: Row) -> None:
    intent = event["data"]["object"]
    payment = records.for_intent(intent)
    if payment is None:
        return
    with db.transaction():
        outcomes.apply(payment["id"], intent)
        db.update("payments", payment["id"], paid_at=event["created"])


def intent_changed(event: Row) -> None:
    payment = records.for_intent(event["data"]["object"])
    if payment is None or payment["status"] not in records.UNSETTLED:
        return
    intent = gateway.api().payment_intents.retrieve(event["data"]["object"]["id"])
    outcomes.apply(payment["id"], intent.to_dict())


def payment_behind(subject: Row) -> Row | None:
    """Our payment that one of Stripe's refunds, disputes or the like is about."""
    intent_id = subject.get("payment_intent")
    payment = records.by_stripe_ids(intent_id, subject.get("charge"))
    if not intent_id or (payment and payment["status"] == "succeeded"):
        return payment
    intent = gateway.api().payment_intents.retrieve(intent_id).to_dict()
    payment = records.for_intent(intent)
    if payment is not None:
        outcomes.apply(payment["id"], intent)
    # <feature payment_links>
    else:
        orders.catch_up(intent)
    # </feature>
    return records.by_stripe_ids(intent_id, subject.get("charge"))
