"""Orders and quotes as the API and the pages show them."""

from boxoffice import db
from boxoffice.accounts import buyers
from boxoffice.db import Row
from boxoffice.extras import selling  # <feature extras/>
from boxoffice.gifts import spending  # <feature gift_credit/>
from boxoffice.instalments import plans  # <feature instalments/>
from boxoffice.orders import tickets
from boxoffice.payments import records
from boxoffice.pricing.basket import Basket
from boxoffice.promos import redemption  # <feature promo_codes/>
from boxoffice.refunds import grants


def _client_secret(order: Row) -> str | None:
    if order["status"] != "pending":
        return None
    return db.value(
        "SELECT client_secret FROM payments WHERE order_id = ? AND status = 'action'", order["id"]
    )


def order_view(order: Row, viewer_id: int | None) -> Row:
    """With no `viewer_id`, it is for staff."""
    return {
        "id": order["id"],
        "event": order["event_id"],
        "email": buyers.address(buyers.get(order["buyer_id"])),
        "channel": order["channel"],
        "status": order["status"],
        "created_at": order["created_at"],
        "tickets": [tickets.view(ticket, viewer_id) for ticket in tickets.of_order(order["id"])],
        "order_fee": order["order_fee"],
        "total": order["total"],
        "paid": records.paid_for(order["id"]),
        "refunded": grants.granted_on_order(order["id"]),
        "client_secret": _client_secret(order),
        "promo": redemption.code_of(order["id"]),  # <feature promo_codes/>
        "credit": spending.used_by(order["id"]),  # <feature gift_credit/>
        "plan": plans.view(order["id"]),  # <feature instalments/>
        "extras": selling.of_order(order),  # <feature extras/>
    }


def quote_view(basket: Basket) -> Row:
    return {
        "tickets": [
            {
                "tier": line.tier_id,
                "price": line.price,
                "discount": line.discount,
                "fee": line.fee,
                "tax": line.tax,
                "total": line.total,
            }
            for line in basket.lines
        ],
        "order_fee": basket.order_fee,
        "total": basket.total,
        "promo": basket.promo["code"] if basket.promo else None,  # <feature promo_codes/>
        "credit": basket.credit,  # <feature gift_credit/>
        "plan": plans.quoted(basket),  # <feature instalments/>
        "extras": selling.quoted(basket),  # <feature extras/>
    }
