"""The first API for sellers, which keeps the rules of the present one."""

from stripe_gym.envs.products.marketplace.scenarios.amounts import units
from stripe_gym.envs.products.marketplace.scenarios.api import ANYONE
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[MarketGrader]()


@SCENARIOS.add("the first API reads and writes an item's amounts in whole units")
def v1_items(g: MarketGrader) -> None:
    listing, low = g.listing(g.applicant()), units(g.settings["min_price"] - 100)
    seller, route = listing.seller, f"POST /v1/items/{listing.sku}"
    changed = g.do(seller, route, {"price": "19.99", "postage": "4.1", "qty": 0})
    g.has("the item", changed, price="19.99", postage="4.10", qty=0)
    g.shows(ANYONE, f"/api/listings/{listing.id}", price=1999, shipping=410, stock=0)
    g.refuses("invalid", seller, route, {"price": low})
    g.hides(g.applicant(), route, {"qty": 5})


@SCENARIOS.add("voiding a sale in the first API is the seller's cancellation")
def v1_void(g: MarketGrader) -> None:
    parcel = g.sold()
    g.hides(g.applicant(), f"POST /v1/sales/{parcel.id}/void")
    g.due_cancellation(parcel)
    g.has("the sale", g.do(parcel.seller, f"POST /v1/sales/{parcel.id}/void"), state="void")
    g.settled()
    g.shows(parcel.seller, "/v1/funds", held="0.00", owing=units(g.settings["cancel_fee"]))


@SCENARIOS.add("a refund in the first API is made once for each ref, within the earnings")
def v1_refund(g: MarketGrader) -> None:
    parcel, body = g.ship(g.sold()), {"amount": "8.2", "ref": g.word()}
    route = f"POST /v1/sales/{parcel.id}/refund"
    g.due_refund(parcel.order, 820)
    for _ in range(2):
        sale = g.do(parcel.seller, route, body)
        g.has("the sale", sale, refunded="8.20", net=units(parcel.earnings - 820))
    g.refuses("too_much", parcel.seller, route, {"amount": units(parcel.earnings - 819)})
    other = g.ship(g.sold(parcel.listing, buyer=parcel.buyer))
    g.due_refund(other.order, 820)
    g.do(parcel.seller, f"POST /v1/sales/{other.id}/refund", body)
    g.settled()


@SCENARIOS.add("a withdrawal in the first API is a payout that the seller asks for")
def v1_withdraw(g: MarketGrader) -> None:
    seller, body = g.fund(g.seller(), 7000), {"ref": g.word()}
    g.pay_out(seller, 2000)
    g.due_payout(seller, 5000)
    made = g.do(seller, "POST /v1/withdraw", body)
    g.balance(seller, debt=g.settings["payout_fee"])
    g.due_transfer(seller, 3000 - g.settings["payout_fee"])
    g.adjust(seller, 3000)
    g.has("the repeat", g.do(seller, "POST /v1/withdraw", body), id=made["id"], amount="50.00")
    g.suspend(seller)
    g.refuses("payouts_blocked", seller, "POST /v1/withdraw")
    g.settled()
