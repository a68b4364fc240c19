"""Advances to sellers."""

import math
from functools import partial

from stripe_gym.envs.products.marketplace.scenarios.amounts import (
    exact_percent,
    percent,
    rounds_up,
)
from stripe_gym.envs.products.marketplace.scenarios.expected import (
    Seller,
)
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[MarketGrader]()

_ADVANCES = "/api/seller/advances"


def advance(g: MarketGrader, seller: Seller, amount: int, key: str = "") -> Json:
    g.due_transfer(seller, amount)
    made = g.do(seller, f"POST {_ADVANCES}", {"amount": amount}, key)
    g.has("the advance", made, fee=percent(amount, g.settings["advance_fee_percent"]))
    return made


@SCENARIOS.add("an advance is limited by shipped, undisputed earnings", when="advances")
def advance_limit(g: MarketGrader) -> None:
    parcel = g.ship(g.sold())
    seller, again = parcel.seller, partial(g.sold, parcel.listing, buyer=parcel.buyer)
    again()
    g.dispute(g.ship(again()).order.payment)
    rate = g.settings["advance_limit_percent"]
    refunded = g.pick(
        range(500, 600), lambda n: rounds_up(exact_percent(parcel.earnings - n, rate))
    )
    g.goodwill(parcel, refunded)
    limit = math.floor(exact_percent(parcel.earnings, rate))
    g.shows(seller, _ADVANCES, limit=limit)
    g.refuses("too_much", seller, f"POST {_ADVANCES}", {"amount": limit + 1})
    g.adjust(seller, -1)
    g.refuses("not_eligible", seller, f"POST {_ADVANCES}", {"amount": 100})


@SCENARIOS.add("an advance is transferred once, and is in every report", when="advances")
def advance_is_booked(g: MarketGrader) -> None:
    parcel, amount, key = g.ship(g.sold()), g.rng.randint(1500, 2000), g.word()
    made, seller = advance(g, parcel.seller, amount, key), parcel.seller
    g.has("the repeat", g.do(seller, f"POST {_ADVANCES}", {"amount": amount}, key), id=made["id"])
    g.settled()
    fee, total = made["fee"], parcel.earnings + amount - made["fee"]
    g.balance(seller, available=amount, debt=fee, advance=amount, total=total)
    g.summary(transferred=amount, seller_fees=fee)
    g.liabilities(seller_debt=amount + fee)
    g.reconciles(checked=2)


@SCENARIOS.add("releases repay an advance, up to what is outstanding", when="advances")
def advance_is_repaid(g: MarketGrader) -> None:
    first = g.delivered()
    second, seller = g.delivered(first.listing, buyer=first.buyer), first.seller
    part = percent(first.earnings, g.settings["advance_repay_percent"])
    fee = advance(g, seller, part + 300)["fee"]
    g.due_transfer(seller, first.earnings - part - fee)
    g.release(second, kept_back=300)
    g.lists(seller, _ADVANCES, {"status": "repaid", "outstanding": 0})
    repayments = ("repayment", -part), ("repayment", -300)
    sales = [("sale", first.earnings)] * 2
    g.statement(seller, *sales, ("advance", part + 300), ("fee", -fee), *repayments)


@SCENARIOS.add("what is outstanding of an advance becomes debt when it is due", when="advances")
def advance_is_overdue(g: MarketGrader) -> None:
    parcel = g.delivered((g.listing(), 2))
    seller, amount = parcel.seller, parcel.earnings // 2 - 1
    made, due = advance(g, seller, amount), g.now + g.days("advance_days")
    part = percent(parcel.earnings, g.settings["advance_repay_percent"])
    g.release(parcel, kept_back=part + made["fee"])
    g.before(due)
    g.balance(seller, debt=0, advance=amount - part)
    g.after(due)
    g.balance(seller, debt=amount - part, advance=0)
    g.mailed(seller, "advance_overdue", made["id"])


@SCENARIOS.add("a credit does not repay an advance, and a suspension calls it in", when="advances")
def advance_and_suspension(g: MarketGrader) -> None:
    seller, amount = g.ship(g.sold()).seller, g.rng.randint(1000, 1500)
    g.due_transfer(seller, 500 - advance(g, seller, amount)["fee"])
    g.adjust(seller, 500)
    g.refuses("not_eligible", seller, f"POST {_ADVANCES}", {"amount": 100})
    g.suspend(seller)
    g.balance(seller, debt=amount, advance=0)
    g.settled()
    g.summary(seller_fees=percent(amount, g.settings["advance_fee_percent"]))
