"""The booking fee, the order fee and tax."""

from boxoffice import money
from boxoffice.accounts import buyers
from boxoffice.catalogue import events
from boxoffice.db import Row
from boxoffice.pricing.basket import Basket, Line
from boxoffice.settings import business


def booking_fee(line: Line) -> int:
    if line.net == 0:
        return 0
    fee = money.bps_of(line.net, business.booking_fee_bps) + business.booking_fee_fixed
    return min(fee, business.booking_fee_cap)


def pays_booking_fee(buyer: Row) -> bool:
    return "founder" not in buyers.tags(buyer)


def tax(event: Row, line: Line) -> int:
    return money.bps_of(line.net, events.tax_bps(event))


def add_booking_fees(basket: Basket) -> None:
    if pays_booking_fee(basket.buyer):
        for line in basket.lines:
            line.fee = booking_fee(line)


def add_tax(basket: Basket) -> None:
    for line in basket.lines:
        line.tax = tax(basket.event, line)


def add_order_fee(basket: Basket) -> None:
    if any(line.net > 0 for line in basket.lines):
        basket.order_fee = business.order_fee
