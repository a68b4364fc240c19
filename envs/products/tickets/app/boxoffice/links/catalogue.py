"""Our Payment Links at Stripe."""

import logging

import stripe

from boxoffice import audit, clock, codes, db, fields
from boxoffice.catalogue import events, sales
from boxoffice.db import Row
from boxoffice.errors import Invalid, NotFound
from boxoffice.fields import Body
from boxoffice.payments import gateway
from boxoffice.pricing import fees
from boxoffice.pricing.basket import Line
from boxoffice.settings import business

log = logging.getLogger(__name__)

_SELECT = """
    SELECT l.*, r.event_id, r.name AS tier_name, e.title, e.starts_at
    FROM links l JOIN tiers r ON r.id = l.tier_id JOIN events e ON e.id = r.event_id
"""


def get(link_id: int) -> Row:
    link = db.one(f"{_SELECT} WHERE l.id = ?", link_id)
    if link is None:
        raise NotFound("link")
    return link


def by_stripe_id(stripe_id: str | None) -> Row | None:
    return db.one(f"{_SELECT} WHERE l.stripe_id = ?", stripe_id)


def is_open(link: Row) -> bool:
    return link["status"] == "open" and clock.now() < link["starts_at"]


def _write_down(actor: Row, reference: str, data: Body) -> int:
    tier = events.tier(fields.identifier(data, "tier"))
    event = events.get(tier["event_id"])
    quantity = fields.integer(data, "quantity", 1, events.ticket_limit(event))
    if tier["price"] == 0:
        raise Invalid("A free tier cannot be sold by link.")
    sales.require_on_sale(event)
    line = Line(tier["id"], tier["price"], bool(tier["refundable"]))
    line.fee = fees.booking_fee(line)
    line.tax = fees.tax(event, line)
    link_id = db.insert(
        "links",
        token=codes.token("link"),
        reference=reference,
        tier_id=tier["id"],
        quantity=quantity,
        price=line.price,
        fee=line.fee,
        tax=line.tax,
        refundable=line.refundable,
        order_fee=business.order_fee,
        amount=line.total * quantity + business.order_fee,
        created_at=clock.now(),
    )
    audit.record(actor, "made a link", f"event {event['id']}", link=link_id)
    return link_id


def _publish(link: Row) -> None:
    price = gateway.create_once(
        gateway.api().prices.create,
        {
            "currency": business.currency,
            "unit_amount": link["amount"],
            "product_data": {"name": f"{link['title']}: {link['quantity']} in {link['tier_name']}"},
        },
        key=f"{link['token']}-price",
    )
    made = gateway.create_once(
        gateway.api().payment_links.create,
        {
            "line_items": [{"price": price["id"], "quantity": 1}],
            "payment_method_types": ["card"],
            "metadata": {"link": link["token"]},
            "payment_intent_data": {"metadata": {"link": link["token"]}},
            "inactive_message": "This offer has ended.",
            "after_completion": {
                "type": "hosted_confirmation",
                "hosted_confirmation": {"custom_message": "Thank you. We will write to you."},
            },
        },
        key=link["token"],
    )
    db.run(
        "UPDATE links SET stripe_id = ?, url = ? WHERE id = ? AND stripe_id IS NULL",
        made["id"],
        made["url"],
        link["id"],
    )


def create(actor: Row, data: Body) -> int:
    reference = fields.reference(data)
    with db.transaction():
        earlier = db.value("SELECT id FROM links WHERE reference = ?", reference)
        link = get(earlier or _write_down(actor, reference, data))
    if link["stripe_id"] is None:
        _publish(link)
    return link["id"]


def _deactivate(link: Row) -> bool:
    try:
        gateway.api().payment_links.update(link["stripe_id"], {"active": False})
    except stripe.StripeError as error:
        log.warning("link %s is still active at Stripe: %s", link["id"], type(error).__name__)
        return False
    db.update("links", link["id"], status="closed", deactivated_at=clock.now())
    return True


def close(actor: Row, link_id: int) -> None:
    with db.transaction():
        link = get(link_id)
        if link["status"] == "open":
            db.update("links", link_id, status="closed")
            audit.record(actor, "closed a link", f"event {link['event_id']}", link=link_id)
    if link["stripe_id"] and link["deactivated_at"] is None:
        _deactivate(link)


def close_for_event(event_id: int) -> None:
    db.run(
        """
        UPDATE links SET status = 'closed'
        WHERE tier_id IN (SELECT id FROM tiers WHERE event_id = ?)
        """,
        event_id,
    )


def deactivate_closed() -> int:
    active = db.rows(f"{_SELECT} WHERE l.stripe_id IS NOT NULL AND l.deactivated_at IS NULL")
    return sum(_deactivate(link) for link in active if not is_open(link))


def view(link: Row) -> Row:
    made = db.number("SELECT count(order_id) FROM link_sales WHERE link_id = ?", link["id"])
    return {
        "id": link["id"],
        "tier": link["tier_id"],
        "tier_name": link["tier_name"],
        "quantity": link["quantity"],
        "amount": link["amount"],
        "url": link["url"],
        "status": "open" if is_open(link) else "closed",
        "orders": made,
    }


def of_event(event_id: int) -> list[Row]:
    found = db.rows(f"{_SELECT} WHERE r.event_id = ? AND l.url IS NOT NULL ORDER BY l.id", event_id)
    return [view(link) for link in found]
