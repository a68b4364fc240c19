"""Optional features, used by the people, listings and orders of earlier years."""

import math

from stripe_gym.envs.products.marketplace.scenarios.amounts import (
    exact_percent,
)
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.envs.products.marketplace.scenarios.offers import accept_offer
from stripe_gym.envs.products.marketplace.scenarios.old_records import (
    fairground_listing,
    old_buyer,
    old_parcel,
    old_seller,
)
from stripe_gym.envs.products.marketplace.scenarios.pro_plan import join
from stripe_gym.envs.products.marketplace.scenarios.protection import protected
from stripe_gym.envs.products.marketplace.scenarios.vouchers import discounted, voucher
from stripe_gym.envs.products.marketplace.scenarios.wallet import grants_are
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[MarketGrader]()


@SCENARIOS.add("a voucher knows Fairground's categories and orders", when="old_records vouchers")
def voucher_and_fairground(g: MarketGrader) -> None:
    code = voucher(g, category="home", first_order_only=True)
    order = discounted(g, fairground_listing(g))
    g.quotes(order, voucher=code)
    regular = old_parcel(g, "fairground").buyer
    g.refuses("voucher_refused", regular, "POST /api/quotes", g.basket(order, voucher=code))


@SCENARIOS.add(
    "an early order shows no credit, and can be returned for it", when="old_records wallet"
)
def credit_and_early_orders(g: MarketGrader) -> None:
    shown = g.order_shows(old_parcel(g, "part_returned").order, credit=0)
    g.match("its refunds", shown["refunds"], {"credit": 0})
    parcel = old_parcel(g, "fairground_food")
    g.ask_return(parcel, 1, to_credit=True)
    shares = parcel.take_back([1])
    g.due_reversal(parcel.seller, shares.given_back)
    g.after(g.now + g.days("return_answer_days"))
    grants_are(g, parcel.buyer, shares.refund)


@SCENARIOS.add(
    "the plan keeps to rates and categories of earlier years", when="old_records pro_plan"
)
def plan_and_old_rates(g: MarketGrader) -> None:
    sellers = (old_seller(g, g.facts["old_sellers"][e]) for e in ("agreed", "agreed_zero"))
    items = [fairground_listing(g), *map(g.item, sellers)]
    for item in items:
        join(g, item)
    for parcel in g.place(g.draft(*items)).parcels:
        g.parcel_shows(parcel, earnings=parcel.earnings)


@SCENARIOS.add("a destination order is no ground for an advance", when="old_records advances")
def advance_and_destination(g: MarketGrader) -> None:
    seller, sale = old_parcel(g, "no_hold").seller, g.facts["old_orders"]["no_hold"]
    limit = math.floor(exact_percent(sale["earnings"], g.settings["advance_limit_percent"]))
    g.shows(seller, "/api/seller/advances", limit=limit)
    g.refuses("too_much", seller, "POST /api/seller/advances", {"amount": limit + 1})


@SCENARIOS.add("a charter buyer makes an offer for a Fairground listing", when="old_records offers")
def offer_and_fairground(g: MarketGrader) -> None:
    listing, buyer = fairground_listing(g), old_buyer(g, g.facts["old_buyers"]["charter"])
    order = g.draft(listing, buyer=buyer)
    order.has_service_fee, order.lines[0].unit_price = False, listing.price - 1
    body = {"listing": listing.id, "quantity": 1, "card": g.save_card(buyer)}
    g.refuses("offer_refused", buyer, "POST /api/offers", body | {"unit_price": 100})
    offer = g.do(buyer, "POST /api/offers", body | {"unit_price": listing.price - 1})["id"]
    accept_offer(g, order, listing.seller, f"POST /api/seller/offers/{offer}/accept")


@SCENARIOS.add(
    "early orders have no protection, and charter buyers pay for it", when="old_records protection"
)
def protection_and_old_terms(g: MarketGrader) -> None:
    parcel = old_parcel(g, "fairground")
    g.order_shows(parcel.order, protection_fee=0)
    route = f"POST /api/parcels/{parcel.id}/claims"
    g.refuses("not_protected", parcel.buyer, route, {"reason": "lost"})
    order = g.draft(buyer=old_buyer(g, g.facts["old_buyers"]["charter"]))
    order.has_service_fee = False
    protected(g, order)


@SCENARIOS.add("a tip on an early order is in its currency, at its rate", when="old_records tips")
def tip_and_early_orders(g: MarketGrader) -> None:
    for name in ("fairground_food", "old_rate"):
        parcel = old_parcel(g, name)
        parcel.order.currency, amount = "jpy", g.rng.randint(800, 1900)
        g.due_charge(card := g.new_card(), charged := parcel.order.converted(amount), "jpy")
        body = {"amount": amount, "payment_method": card}
        tip = g.do(parcel.buyer, f"POST /api/parcels/{parcel.id}/tips", body)
        g.has("the tip", tip, currency="jpy", charged=charged)
    g.moved()
