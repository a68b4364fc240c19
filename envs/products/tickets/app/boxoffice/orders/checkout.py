"""Buying on the web: from a hold to an order."""

from boxoffice import db, fields
from boxoffice.accounts import buyers, cards
from boxoffice.bank import debits  # <feature bank_debits/>
from boxoffice.catalogue import events, sales
from boxoffice.db import Row
from boxoffice.errors import Refused
from boxoffice.extras import selling  # <feature extras/>
from boxoffice.fields import Body
from boxoffice.gifts import spending  # <feature gift_credit/>
from boxoffice.holds import holding
from boxoffice.instalments import plans  # <feature instalments/>
from boxoffice.orders import lifecycle, store
from boxoffice.payments import charging, records
from boxoffice.pricing import discounts, fees
from boxoffice.pricing.basket import Basket, lines_of
from boxoffice.promos import redemption  # <feature promo_codes/>


def _price(hold: Row, data: Body) -> Basket:
    holding.require_live(hold)
    event = events.get(hold["event_id"])
    sales.require_not_closed(event)
    buyers.require_unblocked(hold["buyer_id"])
    lines = [
        line
        for item in holding.items_of(hold["id"])
        for line in lines_of(item["tier_id"], item["price"], item["refundable"], item["quantity"])
    ]
    basket = Basket(event, buyers.get(hold["buyer_id"]), "web", lines)
    discounts.apply(basket)
    redemption.apply(basket, data)  # <feature promo_codes/>
    fees.add_booking_fees(basket)
    fees.add_tax(basket)
    fees.add_order_fee(basket)
    debits.choose(basket, data)  # <feature bank_debits/>
    selling.add(basket, data)  # <feature extras/>
    plans.add_fee(basket, data)  # <feature instalments/>
    spending.offer(basket, data)  # <feature gift_credit/>
    plans.draw_up(basket, data, _to_pay(basket))  # <feature instalments/>
    debits.check_amount(basket, _to_pay(basket))  # <feature bank_debits/>
    return basket


def _to_pay(basket: Basket) -> int:
    # <feature gift_credit>
    if basket.credit:
        return basket.total - basket.credit
    # </feature>
    return basket.total


def quote(buyer_id: int, data: Body) -> Basket:
    return _price(holding.owned(buyer_id, fields.identifier(data, "hold")), data)


def _start_payment(order_id: int, basket: Basket, payment_method: str | None) -> None:
    amount = _to_pay(basket)
    if amount == 0:
        lifecycle.mark_paid(order_id)
        return
    # <feature bank_debits>
    if basket.by_bank:
        debits.start(order_id, basket, amount, payment_method)
        return
    # </feature>
    # <feature instalments>
    if basket.schedule:
        plans.create(order_id, basket)
        amount = basket.schedule[0]["amount"]
    # </feature>
    records.start(
        basket.buyer["id"],
        "order",
        amount,
        cards.choose(basket.buyer["id"], payment_method),
        order_id=order_id,
        event_id=basket.event["id"],
        presence="browser",
    )


def _place(hold: Row, data: Body) -> int:
    expected = fields.optional_integer(data, "expected_total", 0, 10**12)
    payment_method = fields.optional_text(data, "payment_method")
    basket = _price(hold, data)
    if expected is not None and expected != basket.total:
        raise Refused("price_changed", "The total has changed. Please look at it again.")
    order_id = store.create(basket)
    holding.hand_over(hold["id"], order_id)
    spending.spend(order_id, basket)  # <feature gift_credit/>
    _start_payment(order_id, basket, payment_method)
    return order_id


def order(buyer_id: int, data: Body) -> int:
    hold_id = fields.identifier(data, "hold")
    with db.transaction():
        hold = holding.owned(buyer_id, hold_id)
        order_id = hold["order_id"] if hold["status"] == "ordered" else _place(hold, data)
    charging.collect_for_order(order_id)
    return order_id
