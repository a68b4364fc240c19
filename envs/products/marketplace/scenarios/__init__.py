"""The marketplace's scenarios: one module for each area of its handbook."""

from stripe_gym.envs.products.marketplace.scenarios import (
    advances,
    catalog,
    coupons,
    disputes,
    earnings,
    first_api,
    labels,
    offers,
    old_records,
    paying,
    payouts,
    people,
    pricing,
    pro_plan,
    protection,
    refunds,
    repeat_orders,
    reports,
    reserves,
    returns,
    shipping,
    small_features,
    support,
    tips,
    vouchers,
    wallet,
)
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Scenarios

_CORE = (
    people,
    catalog,
    pricing,
    paying,
    shipping,
    returns,
    refunds,
    earnings,
    payouts,
    disputes,
    reports,
    support,
    first_api,
    old_records,
)
_OPTIONAL = (
    coupons,
    vouchers,
    wallet,
    pro_plan,
    labels,
    offers,
    protection,
    repeat_orders,
    advances,
    reserves,
    tips,
    small_features,
)

GRADER = MarketGrader
SCENARIOS = Scenarios[MarketGrader](*(each.SCENARIOS for each in (*_CORE, *_OPTIONAL)))
