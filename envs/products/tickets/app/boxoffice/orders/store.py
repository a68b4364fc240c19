"""Orders in the database."""

import logging

from boxoffice import clock, db
from boxoffice.db import Row
from boxoffice.errors import NotFound
from boxoffice.extras import selling  # <feature extras/>
from boxoffice.members import benefits  # <feature memberships/>
from boxoffice.orders import tickets
from boxoffice.pricing.basket import Basket
from boxoffice.promos import redemption  # <feature promo_codes/>
from boxoffice.settings import business

log = logging.getLogger(__name__)

OPEN = (
    "pending",
    "processing",  # <feature bank_debits/>
    "paying",  # <feature instalments/>
    "paid",
)


def get(order_id: int) -> Row:
    order = db.one("SELECT * FROM orders WHERE id = ?", order_id)
    if order is None:
        raise NotFound("order")
    return order


def owned(buyer_id: int, order_id: int) -> Row:
    order = get(order_id)
    if order["buyer_id"] != buyer_id:
        raise NotFound("order")
    return order


def is_open(order: Row) -> bool:
    return order["status"] in OPEN


def of_buyer(buyer_id: int) -> list[Row]:
    return db.rows(
        "SELECT * FROM orders WHERE buyer_id = ? AND status != 'failed' ORDER BY id", buyer_id
    )


def search(event_id: int | None = None, email: str | None = None) -> list[Row]:
    return db.rows(
        """
        SELECT o.* FROM orders o JOIN buyers b ON b.id = o.buyer_id
        WHERE o.status != 'failed'
          AND (?1 IS NULL OR o.event_id = ?1)
          AND (?2 IS NULL OR lower(b.email) = ?2)
        ORDER BY o.id
        """,
        event_id,
        email,
    )


def create(basket: Basket, reference: str | None = None) -> int:
    """A pending order with reserved tickets."""
    order_id = db.insert(
        "orders",
        buyer_id=basket.buyer["id"],
        event_id=basket.event["id"],
        channel=basket.channel,
        status="pending",
        order_fee=basket.order_fee,
        total=basket.total,
        return_fee=business.return_fee,
        event_revision=basket.event["revision"],
        reference=reference,
        created_at=clock.now(),
    )
    for line in basket.lines:
        tickets.issue(order_id, basket.buyer["id"], line, "reserved")
    benefits.record_discount(order_id, basket)  # <feature memberships/>
    redemption.record_use(order_id, basket)  # <feature promo_codes/>
    selling.record(order_id, basket)  # <feature extras/>
    log.info("order %s placed: %s, total %s", order_id, basket.channel, basket.total)
    return order_id
