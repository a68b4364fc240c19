"""Discounts on tickets."""

from boxoffice.members import benefits  # <feature memberships/>
from boxoffice.pricing.basket import Basket, Line
from boxoffice.settings import business  # <feature group_discount/>


def take_percent(lines: list[Line], percent: int) -> int:
    """Returns how much came off."""
    given = 0
    for line in lines:
        cut = line.net * percent // 100
        line.discount += cut
        given += cut
    return given


def apply(basket: Basket, staff_percent: int = 0) -> None:
    take_percent(basket.lines, staff_percent)
    # <feature memberships>
    basket.member_discount = take_percent(basket.lines, benefits.percent_off(basket.buyer["id"]))
    # </feature>
    # <feature group_discount>
    party = [line for line in basket.lines if line.price > 0]
    if len(party) >= business.group_size:
        take_percent(party, business.group_percent)
    # </feature>
