"""A sale at the counter or by telephone."""

from boxoffice import audit, clock, db, fields
from boxoffice.accounts import buyers, cards, staff
from boxoffice.catalogue import events, seats
from boxoffice.db import Row
from boxoffice.errors import Forbidden, Refused
from boxoffice.extras import selling  # <feature extras/>
from boxoffice.fields import Body
from boxoffice.holds import holding
from boxoffice.orders import lifecycle, store
from boxoffice.payments import charging, records
from boxoffice.pricing import discounts, fees
from boxoffice.pricing.basket import Basket, Line, lines_of
from boxoffice.promos import redemption  # <feature promo_codes/>

TENDERS = ("cash", "card", "comp")


class CounterSale:
    """One press of the till's button."""

    def __init__(self, clerk: Row, data: Body) -> None:
        self.clerk = clerk
        self.data = data
        self.reference = fields.reference(data)
        self.email = fields.email(data)
        self.name = fields.optional_text(data, "name")
        self.tender = fields.choice(data, "tender", TENDERS)
        self.payment_method = fields.optional_text(data, "payment_method")
        self.percent_off = fields.optional_integer(data, "discount_percent", 1, 50) or 0

    def ring_up(self) -> int:
        """Returns the order's id."""
        with db.transaction():
            order_id = self._earlier_order() or self._new_order()
        charging.collect_for_order(order_id)
        return order_id

    def _earlier_order(self) -> int | None:
        return db.value(
            """
            SELECT id FROM orders
            WHERE channel = 'box_office' AND reference = ? AND status != 'failed'
            """,
            self.reference,
        )

    def _new_order(self) -> int:
        self._check_authority()
        event, wanted = holding.read_items(self.data)
        self._check_counter_is_open(event)
        buyer = buyers.find_or_create(self.email, self.name)
        buyers.require_unblocked(buyer["id"])
        basket = Basket(event, buyer, "box_office", self._seats(wanted))
        self._price(basket)
        order_id = store.create(basket, self.reference)
        self._take_payment(store.get(order_id))
        audit.record(self.clerk, "sold", f"order {order_id}", tender=self.tender)
        return order_id

    def _check_authority(self) -> None:
        if staff.has_role(self.clerk, "manager"):
            return
        if self.tender == "comp":
            raise Forbidden("Complimentary tickets need a manager.")
        if self.percent_off:
            raise Forbidden("A discount needs a manager.")

    def _check_counter_is_open(self, event: Row) -> None:
        if events.is_cancelled(event) or clock.now() > events.doors_close_at(event):
            raise Refused("not_on_sale", "Sales for this event have closed.")

    def _seats(self, wanted: list[tuple[Row, int]]) -> list[Line]:
        lines = []
        for tier, quantity in wanted:
            seats.require_free(tier, quantity)
            lines += lines_of(tier["id"], tier["price"], tier["refundable"], quantity)
        return lines

    def _price(self, basket: Basket) -> None:
        if self.tender == "comp":
            for line in basket.lines:
                line.discount = line.price
        else:
            discounts.apply(basket, self.percent_off)
            redemption.apply(basket, self.data)  # <feature promo_codes/>
        fees.add_tax(basket)
        selling.add(basket, self.data)  # <feature extras/>

    def _take_payment(self, order: Row) -> None:
        if order["total"] and self.tender == "card":
            records.start(
                order["buyer_id"],
                "order",
                order["total"],
                cards.choose(order["buyer_id"], self.payment_method),
                order_id=order["id"],
                event_id=order["event_id"],
            )
            return
        if order["total"]:
            records.received(order, "cash", order["total"])
        lifecycle.mark_paid(order["id"])
