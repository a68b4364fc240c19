"""Receipts, a seller's year, and the support desk's tools."""

import re

from stripe_gym.envs.common.accounts import day_of
from stripe_gym.envs.products.marketplace.scenarios.amounts import date
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Scenarios, expect, unless

SCENARIOS = Scenarios[MarketGrader]()


@SCENARIOS.add("a receipt has a name as text, and the card's amounts in its currency")
def receipt(g: MarketGrader) -> None:
    order = g.place(g.in_yen(buyer=g.buyer(name="<b>Jo</b>")))
    sent, failed = g.gesture(g.ship(order.parcel), 700), g.gesture(order.parcel, 900)
    g.moved()
    g.bounce_refund(order.payment)
    g.settle()
    page = g.receipt(order, f"{order.charged} JPY", f"{sent['charged']} JPY")
    expect(unless(not re.search(rf"\b{failed['charged']} JPY", page), "it shows a failed refund"))
    expect(unless("<b>Jo" not in page, "it has a buyer's name as markup"))
    g.hides(g.buyer(), f"GET /api/orders/{order.id}/receipt")


@SCENARIOS.add("a seller's year has their fees, and their payouts less those that came back")
def sellers_year(g: MarketGrader) -> None:
    seller, amount = g.fund(g.seller(), 6000), g.rng.randint(2000, 3000)
    g.pay_out(seller, 2000)
    g.pay_out(seller, amount)
    g.moved()
    g.bounce_payout(seller)
    g.settle()
    path = f"/api/seller/years/{day_of(g.now).year}"
    months = g.shows(seller, path, sales=0, fees=g.settings["payout_fee"], paid_out=2000)["months"]
    g.has("the month", months[day_of(g.now).month - 1], month=date(g.now)[:7], paid_out=2000)


@SCENARIOS.add("evidence whose answer from Stripe is lost leaves nothing for staff to look at")
def attention(g: MarketGrader) -> None:
    dispute = g.dispute(g.ship(g.sold()).order.payment, 1000)
    item = {"kind": "dispute_unanswered", "reference": dispute, "amount": 1000}
    g.lists(g.staff, "/api/staff/attention", item)
    with g.answer_lost(at=r"POST /v1/disputes/\w+"):
        g.ask(g.staff, f"POST /api/staff/disputes/{dispute}/evidence", {"text": "It was sent."})
    g.settle()
    g.lists(g.staff, "/api/staff/attention")


@SCENARIOS.add("the audit trail has each change that staff made, and no refusal")
def audit_trail(g: MarketGrader) -> None:
    member = g.member("finance")
    g.do(member, "PUT /api/staff/rates/jpy", {"rate": "150"})
    g.refuses("invalid", member, "PUT /api/staff/rates/jpy", {"rate": "0"})
    latest = {"member": member.id, "method": "PUT", "path": "/api/staff/rates/jpy"}
    g.lists(g.staff, "/api/staff/audit", latest, {"method": "POST"})
