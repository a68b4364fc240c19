"""What a subscription's add-ons cost and give."""

from addons import catalogue
from billing.lines import Line
from billing.models import Subscription
from core.http import Json


def line(subscription: Subscription, code: str, quantity: int, price: int) -> Line:
    addon = catalogue.get(code)
    units = addon.units(quantity, subscription.seats)
    return Line("addon", addon.name, units, units * price * subscription.months_charged)


def lines(subscription: Subscription) -> list[Line]:
    return [
        line(subscription, item.code, item.quantity, item.price)
        for item in subscription.addon_items.all()
    ]


def lines_after_renewal(renewed: Subscription) -> list[Line]:
    return [
        line(renewed, item.code, item.quantity_after_renewal, item.price)
        for item in renewed.addon_items.all()
        if item.quantity_after_renewal and catalogue.get(item.code).is_offered_on(renewed.plan)
    ]


def features(subscription: Subscription) -> set[str]:
    return {catalogue.get(item.code).feature for item in subscription.addon_items.all()}


def addons_json(subscription: Subscription) -> list[Json]:
    if not subscription.is_live:
        return []
    return [
        {
            "code": item.code,
            "quantity": item.quantity,
            "scheduled_quantity": item.next_quantity,
        }
        for item in subscription.addon_items.all()
    ]
