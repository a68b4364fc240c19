"""The Pro plan."""

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.marketplace.scenarios.amounts import (
    MARGIN,
    months_after,
    next_long_month_end,
)
from stripe_gym.envs.products.marketplace.scenarios.expected import Listing, Parcel
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[MarketGrader]()

_PLAN = "/api/seller/plan"


def join(g: MarketGrader, listing: Listing) -> int:
    """Returns when."""
    g.do(seller := listing.seller, f"POST {_PLAN}")
    reduced = g.settings["commission_percent"][listing.category] - g.settings["plan_points"]
    seller.percent = reduced if seller.percent is None else min(seller.percent, reduced)
    seller.pays_parcel_fee = False
    return g.now


def hold_is(g: MarketGrader, parcel: Parcel, setting: str) -> None:
    shown = g.parcel_shows(g.deliver(parcel), earnings=parcel.earnings)
    g.near("release_at", shown["release_at"], parcel.delivered_at + g.days(setting))


@SCENARIOS.add("the plan's terms are for orders placed while it runs", when="pro_plan")
def plan_terms(g: MarketGrader) -> None:
    earlier = g.sold()
    join(g, earlier.listing)
    later = g.sold(earlier.listing, buyer=earlier.buyer)
    hold_is(g, earlier, "hold_days")
    hold_is(g, later, "plan_hold_days")
    g.summary(seller_fees=g.settings["plan_fee"])


@SCENARIOS.add("a Pro seller pays the lower of the agreed and the reduced rate", when="pro_plan")
def plan_and_agreed(g: MarketGrader) -> None:
    listing, buyer = g.listing(), g.buyer()
    join(g, listing)
    reduced = listing.seller.percent
    for agreed, rate in ((3.5, 3.5), (30, reduced)):
        g.agree(listing.seller, agreed)
        listing.seller.percent = rate
        parcel = g.sold(listing, buyer=buyer)
        g.parcel_shows(parcel, earnings=parcel.earnings)


@SCENARIOS.add("the plan is charged each month on its day, missed months too", when="pro_plan")
def plan_renews(g: MarketGrader) -> None:
    item, fee = g.item(), g.settings["plan_fee"]
    g.jump(next_long_month_end(g.now))
    joined, seller = join(g, item), item.seller
    g.after(months_after(joined, 1))
    g.near("period_end", g.shows(seller, _PLAN)["period_end"], months_after(joined, 2))
    g.jump(months_after(joined, 3) + MARGIN)
    g.work()
    g.statement(seller, *[("fee", -fee)] * 4)
    g.mailed(seller, "plan_charged", *[seller.id] * 4)


@SCENARIOS.add("an ending plan keeps its terms to the second, with no worker", when="pro_plan")
def plan_ends(g: MarketGrader) -> None:
    listing, buyer = g.listing(), g.buyer()
    end, seller = months_after(join(g, listing), 1), listing.seller
    g.wait(DAY)
    for method in ("DELETE", "POST", "DELETE"):
        g.do(seller, f"{method} {_PLAN}")
    g.jump(end - MARGIN)
    within = g.sold(listing, buyer=buyer)
    g.jump(end + MARGIN)
    seller.percent, seller.pays_parcel_fee = None, True
    hold_is(g, g.sold(listing, buyer=buyer), "hold_days")
    g.shows(seller, _PLAN, status="none", period_end=None)
    g.settle()
    hold_is(g, within, "plan_hold_days")
    g.balance(seller, debt=g.settings["plan_fee"])


@SCENARIOS.add("at its renewal, only a suspended seller's plan ends", when="pro_plan")
def plan_and_suspension(g: MarketGrader) -> None:
    item, fee = g.item(), g.settings["plan_fee"]
    joined, seller = join(g, item), item.seller
    g.restrict(seller)
    g.after(months_after(joined, 1))
    g.suspend(seller)
    g.after(months_after(joined, 2))
    g.shows(seller, _PLAN, status="none")
    g.balance(seller, debt=2 * fee)
