"""What usage costs, and how it gets on an invoice."""

from billing import invoicing, plans
from billing.lines import Line
from billing.models import (
    PAUSED,  # <feature pauses/>
    STANDARD,
    TRIALING,
    Subscription,
)
from core.business import setting
from core.dates import spoken
from core.rows import total

FREE_STATUSES = (
    TRIALING,
    PAUSED,  # <feature pauses/>
)


def units_in_period(subscription: Subscription) -> int:
    reports = subscription.usage_reports.filter(
        on__gte=subscription.period_start,
        on__lt=subscription.period_end,
    )
    return total(reports, "units")


def allowance(subscription: Subscription) -> int:
    return plans.get(subscription.plan).included_units * subscription.months


def blocks(subscription: Subscription, units: int) -> int:
    if subscription.kind != STANDARD or subscription.status in FREE_STATUSES:
        return 0
    beyond = max(units - allowance(subscription), 0)
    return -(-beyond // setting("usage_block"))


def cost(subscription: Subscription, units: int) -> int:
    return blocks(subscription, units) * setting("usage_block_price")


def lines(subscription: Subscription) -> list[Line]:
    units = units_in_period(subscription)
    count = blocks(subscription, units)
    if not count:
        return []
    description = (
        f"Blocks of {setting('usage_block'):,} units beyond the allowance, "
        f"from {spoken(subscription.period_start)}"
    )
    return [Line("usage", description, count, cost(subscription, units))]


def bill_separately(subscription: Subscription) -> None:
    if unbilled := lines(subscription):
        invoicing.issue(invoicing.Draft(subscription.account, "closing", unbilled, subscription))
