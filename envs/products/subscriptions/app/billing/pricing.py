"""What a subscription costs."""

import copy
from datetime import date
from typing import Any

from addons import pricing as addons  # <feature addons/>
from billing import plans
from billing.lines import Line, sum_of
from billing.models import (
    CONTRACT,  # <feature contracts/>
    Invoice,
    Subscription,
)
from core.dates import days_between, today
from core.money import share
from coupons import discounts as coupons  # <feature coupons/>


def plan_lines(subscription: Subscription) -> list[Line]:
    months = subscription.months_charged
    name = plans.get(subscription.plan).name
    term = "yearly" if subscription.is_yearly else "monthly"
    lines = [Line("plan", f"{name} plan, {term}", 1, subscription.base_price * months)]
    further = subscription.seats - subscription.included_seats
    if further > 0:
        amount = further * subscription.seat_price * months
        lines.append(Line("seats", "Further seats", further, amount))
    return lines


def recurring_lines(subscription: Subscription) -> list[Line]:
    return [
        *plan_lines(subscription),
        *addons.lines(subscription),  # <feature addons/>
    ]


def recurring_price(subscription: Subscription) -> int:
    # <feature contracts>
    if subscription.kind == CONTRACT:
        return subscription.contract.amount
    # </feature>
    return sum_of(recurring_lines(subscription))


def monthly_value(subscription: Subscription) -> int:
    price = recurring_price(subscription)
    price -= coupons.lasting_discount(subscription, price)  # <feature coupons/>
    return share(price, 1, subscription.months)


def as_if(subscription: Subscription, **changes: Any) -> Subscription:
    """A copy to work out prices on. Never save it."""
    other = copy.copy(subscription)
    for name, value in changes.items():
        setattr(other, name, value)
    return other


def rise(subscription: Subscription, **changes: Any) -> int:
    return recurring_price(as_if(subscription, **changes)) - recurring_price(subscription)


def prorate(amount: int, start: date, end: date) -> int:
    days_left = days_between(today(), end)
    return share(amount, days_left, days_between(start, end))


def proration(subscription: Subscription, amount: int) -> int:
    start = subscription.cycle_start or subscription.period_start
    return prorate(amount, start, subscription.period_end)


def unused_value(invoice: Invoice) -> int:
    if invoice.period_end is None or invoice.period_end <= today():
        return 0
    days = days_between(invoice.period_start, invoice.period_end)
    unused = min(days_between(today(), invoice.period_end), days)
    return share(invoice.recurring_net, unused, days)
