"""What members get."""

from boxoffice import clock, db
from boxoffice.members import memberships
from boxoffice.pricing.basket import Basket
from boxoffice.settings import business


def percent_off(buyer_id: int) -> int:
    return business.member_percent if memberships.current(buyer_id) else 0


def head_start(buyer_id: int) -> int:
    return business.presale_hours * clock.HOUR if memberships.current(buyer_id) else 0


def record_discount(order_id: int, basket: Basket) -> None:
    membership = memberships.latest(basket.buyer["id"])
    if membership is not None and basket.member_discount:
        db.insert(
            "member_discounts",
            order_id=order_id,
            membership_id=membership["id"],
            amount=basket.member_discount,
        )


def saved_with(membership_id: int) -> int:
    return db.number(
        """
        SELECT sum(d.amount) FROM member_discounts d JOIN orders o ON o.id = d.order_id
        WHERE d.membership_id = ? AND o.status != 'failed'
        """,
        membership_id,
    )
