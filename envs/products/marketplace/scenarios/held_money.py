"""Advances and reserves, when give-backs, disputes and payouts meet them."""

from functools import partial

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.marketplace.scenarios.advances import advance
from stripe_gym.envs.products.marketplace.scenarios.amounts import MARGIN, percent
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.envs.products.marketplace.scenarios.labels import buy_label
from stripe_gym.envs.products.marketplace.scenarios.protection import claim, protected
from stripe_gym.envs.products.marketplace.scenarios.reserves import (
    release_with_reserve,
)
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[MarketGrader]()

_ADVANCES, _RESERVES = "/api/seller/advances", "/api/seller/reserves"


@SCENARIOS.add("two requests at once make one advance, and so does a lost answer", when="advances")
def advance_once(g: MarketGrader) -> None:
    first, second = map(g.ship, g.place(g.draft(g.item(), g.item())).parcels)
    amount, key = g.rng.randint(1000, 2000), g.word()
    g.due_transfer(first.seller, amount)
    g.network.overlap(partial(g.ask, first.seller, f"POST {_ADVANCES}", {"amount": amount}, key))
    g.refuses("not_eligible", first.seller, f"POST {_ADVANCES}", {"amount": amount})
    with g.answer_lost():
        advance(g, second.seller, amount, key)
    g.after(g.now + 2 * DAY)
    g.balance(second.seller, available=amount, advance=amount)
    g.reconciles(checked=3)


@SCENARIOS.add("an advance falls overdue before the same run's releases", when="advances")
def advance_before_release(g: MarketGrader) -> None:
    parcel, amount = g.delivered(), g.rng.randint(600, 1000)
    made, seller = advance(g, parcel.seller, amount), parcel.seller
    g.due_transfer(seller, parcel.earnings - amount - made["fee"])
    g.after(made["due_at"])
    g.lists(seller, _ADVANCES, {"status": "overdue", "outstanding": 0})
    entries = ("advance", amount), ("fee", -made["fee"]), ("repayment", -amount)
    g.statement(seller, ("sale", parcel.earnings), *entries)
    g.liabilities(sellers=0, seller_debt=0)


@SCENARIOS.add("a give-back undoes no repayment, and reverses no advance", when="advances")
def advance_and_give_back(g: MarketGrader) -> None:
    parcel = g.delivered()
    seller, amount, whole = parcel.seller, parcel.earnings // 2 - 1, parcel.earnings
    part = percent(whole, g.settings["advance_repay_percent"])
    kept = part + advance(g, seller, amount)["fee"]
    g.release(parcel, kept_back=kept)
    g.due_reversal(seller, whole - kept)
    g.goodwill(parcel, whole)
    g.moved()
    g.balance(seller, available=amount, debt=kept, advance=amount - part)
    g.liabilities(seller_debt=kept + amount - part)


@SCENARIOS.add("a release repays an advance first, and debt from what remains", when="advances")
def advance_before_debt(g: MarketGrader) -> None:
    parcel = g.delivered((g.listing(), 2))
    seller, amount = parcel.seller, parcel.earnings // 2 - 1
    debt = 20000 + advance(g, seller, amount)["fee"]
    g.adjust(seller, -20000)
    g.goodwill(parcel, g.rng.randint(500, 900))
    part = percent(parcel.earnings, g.settings["advance_repay_percent"])
    rest = parcel.earnings - part
    taken = rest // 2 if "debt_takes_half" in g.company.rules else rest
    g.release(parcel, kept_back=part + taken)
    g.balance(seller, advance=amount - part, debt=debt - taken)


@SCENARIOS.add(
    "a suspension calls an advance in before labels are credited", when="advances labels"
)
def advance_and_label(g: MarketGrader) -> None:
    shipped = g.ship(g.sold())
    seller, waiting = shipped.seller, g.sold(shipped.listing, buyer=shipped.buyer)
    made = advance(g, seller, 2000)
    g.adjust(seller, made["fee"] + (price := buy_label(g, waiting)["price"]))
    g.due_cancellation(waiting)
    g.suspend(seller)
    g.settled()
    g.balance(seller, debt=2000 - price, advance=0)
    g.mailed(seller, "advance_overdue", made["id"])


@SCENARIOS.add(
    "a reserve is finance's to set, and applies as it is at the release", when="reserves"
)
def reserve_is_set(g: MarketGrader) -> None:
    parcel, support = g.delivered(), g.member("support")
    seller, route = parcel.seller, f"PUT /api/staff/sellers/{parcel.seller.id}/reserve"
    g.refuses("forbidden", support, route, {"percent": 10})
    g.refuses("invalid", g.staff, route, {"percent": 51})
    for rate in (0, 30, 30, 12.5):
        g.do(g.staff, route, {"percent": rate})
    g.mailed(seller, "reserve_changed", seller.id, seller.id)
    g.goodwill(parcel, g.rng.randint(500, 900))
    g.release(parcel, kept_back=(kept := percent(parcel.earnings, 12.5)))
    reserve = g.lists(seller, _RESERVES, {"parcel": parcel.id, "amount": kept})[0]
    g.refuses("forbidden", support, f"POST /api/staff/reserves/{reserve['id']}/release")
    shown = g.do(g.staff, f"GET /api/staff/sellers/{seller.id}")["balance"]
    g.has("the balance", shown, reserved=kept, total=parcel.earnings)


@SCENARIOS.add("a lost dispute draws on the reserve, and its fee on the rest", when="reserves")
def reserve_and_lost_dispute(g: MarketGrader) -> None:
    parcel, amount = g.delivered((g.listing(), 3)), g.rng.randint(200, 400)
    kept, seller, fee = release_with_reserve(g, parcel), parcel.seller, g.settings["dispute_fee"]
    due = g.now + g.days("reserve_days")
    g.decide(g.dispute(parcel.order.payment, amount), won=False)
    g.lists(seller, _RESERVES, {"amount": kept, "remaining": kept - amount, "status": "held"})
    g.liabilities(sellers=kept - amount, seller_debt=fee)
    g.due_transfer(seller, kept - amount - fee)
    g.after(due)
    g.statement(seller, ("sale", parcel.earnings), ("giveback", -amount), ("fee", -fee))


@SCENARIOS.add("a dispute that costs a seller nothing leaves their reserve", when="reserves")
def reserve_after_fraud(g: MarketGrader) -> None:
    paying, spared = map(g.ship, g.place(g.draft(g.item(), g.item())).parcels)
    g.goodwill(spared, spared.earnings)
    g.decide(g.dispute(paying.order.payment, 1500, "fraudulent"), won=False)
    rate = 0 if "fraud_is_ours" in g.company.rules else g.settings["reserve_percent"]
    g.shows(paying.seller, _RESERVES, percent=rate)
    g.shows(spared.seller, _RESERVES, percent=0)


@SCENARIOS.add("a reserve is released once, in time for that run's payout", when="reserves")
def reserve_is_paid_out(g: MarketGrader) -> None:
    parcel = g.delivered()
    kept, seller = release_with_reserve(g, parcel), parcel.seller
    g.do(seller, "PUT /api/seller/payout-schedule", {"schedule": "daily"})
    g.jump(g.now + g.days("reserve_days") + MARGIN)
    g.due_transfer(seller, kept)
    g.due_payout(seller, parcel.earnings)
    g.network.overlap(g.work)
    g.settled()
    g.lists(seller, "/api/seller/payouts", {"amount": parcel.earnings})
    g.summary(transferred=parcel.earnings)


@SCENARIOS.add(
    "an open claim holds up a reserve, which staff can release", when="reserves protection"
)
def reserve_and_claim(g: MarketGrader) -> None:
    parcel = g.deliver(protected(g, g.draft()))
    kept, seller = release_with_reserve(g, parcel), parcel.seller
    claim(g, parcel)
    g.after(g.now + g.days("reserve_days"))
    reserve = g.lists(seller, _RESERVES, {"status": "held"})[0]
    g.due_transfer(seller, kept)
    g.do(g.staff, f"POST /api/staff/reserves/{reserve['id']}/release")
    g.moved()
