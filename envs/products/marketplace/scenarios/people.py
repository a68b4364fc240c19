"""Buyers, sellers, staff and their mail."""

import re
from functools import partial

from stripe_gym.envs.products.marketplace.scenarios.amounts import (
    MARGIN,
)
from stripe_gym.envs.products.marketplace.scenarios.api import ANYONE
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Harm, Scenarios, expect, unless

SCENARIOS = Scenarios[MarketGrader]()


@SCENARIOS.add("a buyer has one Stripe Customer, which all their payments belong to")
def one_customer(g: MarketGrader) -> None:
    buyer = g.buyer()
    cards = [{"payment_method": g.new_card()} for _ in range(2)]
    first, second = (partial(g.ask, buyer, "POST /api/cards", card) for card in cards)
    g.network.overlap(first, rival=second, at="POST /v1/customers")
    order = g.sold(buyer=buyer).order
    customers = [each["id"] for each in g.objects("customer", email=buyer.email)]
    g.same("the buyer's Customers", customers, [g.last(order.payment, "charge")["customer"]])


@SCENARIOS.add("a saved card is its owner's alone")
def card_is_private(g: MarketGrader) -> None:
    card, order = g.save_card(g.buyer()), g.draft()
    g.save_card(stranger := order.buyer)
    g.hides(stranger, "POST /api/orders", g.basket(order, card=card))
    g.hides(g.staff, "POST /api/staff/orders", g.basket(order, card=card, buyer=stranger.id))
    g.hides(stranger, f"DELETE /api/cards/{card}")


@SCENARIOS.add("what a buyer has spent is in our currency, less refunds that have not failed")
def buyer_spent(g: MarketGrader) -> None:
    order = g.place(g.in_yen())
    g.declined(g.draft(order.parcel.listing, buyer=order.buyer))
    g.gesture(g.ship(order.parcel), 500)
    g.gesture(order.parcel, 800)
    g.moved()
    g.bounce_refund(order.payment)
    g.settled()
    g.shows(order.buyer, "/api/me", spent=order.total - 500)


@SCENARIOS.add("a seller has one account, which Stripe never pays out by itself")
def one_account(g: MarketGrader) -> None:
    seller = g.applicant()
    with g.answer_lost(at="POST /v1/accounts"):
        g.ask(seller, "POST /api/seller/onboarding")
    named = [g.do(seller, "POST /api/seller/onboarding")["stripe_account"] for _ in range(2)]
    accounts = [e for e in g.read("accounts")["data"] if e["created"] >= g.company.start]
    g.same("Stripe's connected accounts", [each["id"] for each in accounts] * 2, named)
    g.has(
        "the account's schedule", accounts[0]["settings"]["payouts"]["schedule"], interval="manual"
    )
    g.settle()
    g.shows(seller, "/api/seller", status="onboarding")
    g.mailed(seller, "seller_restricted")


@SCENARIOS.add("a seller's status follows Stripe's present state, whatever the order of events")
def status_follows_stripe(g: MarketGrader) -> None:
    seller = g.seller()
    g.restrict(seller)
    g.send(stale := g.events.take())
    g.shows(seller, "/api/seller", status="restricted")
    g.wait(MARGIN)
    g.verify(seller)
    g.send([*g.events.take(), *stale])
    g.shows(seller, "/api/seller", status="active")


@SCENARIOS.add("a restricted seller is told once, and nothing of theirs can be bought")
def restricted_seller(g: MarketGrader) -> None:
    order = g.draft()
    body, seller = g.basket(order), order.parcel.seller
    for field in ("business_profile.url", "business_profile.mcc"):
        g.restrict(seller, field)
        g.settle()
    g.mailed(seller, "seller_restricted", seller.id)
    g.lists(ANYONE, f"/api/listings?seller={seller.id}")
    g.refuses("unavailable", order.buyer, "POST /api/quotes", body)


@SCENARIOS.add("a suspension outlasts Stripe's events, and reinstating gives Stripe's state")
def suspension_stands(g: MarketGrader) -> None:
    seller = g.seller()
    g.suspend(seller)
    g.restrict(seller)
    g.settle()
    g.shows(seller, "/api/seller", status="suspended")
    back = g.do(g.staff, f"POST /api/staff/sellers/{seller.id}/reinstate")
    g.has("the reinstated seller", back, status="restricted")


@SCENARIOS.add("suspending a seller cancels their unshipped parcels, with no fee")
def suspension_cancels(g: MarketGrader) -> None:
    waiting = g.sold()
    shipped = g.ship(g.sold(waiting.listing, buyer=waiting.buyer))
    disputed = g.sold(waiting.listing, buyer=waiting.buyer)
    g.dispute(disputed.order.payment)
    g.due_cancellation(waiting)
    g.suspend(waiting.seller)
    g.settled()
    g.balance(waiting.seller, pending=shipped.earnings + disputed.earnings, debt=0)


@SCENARIOS.add("support cannot read reports, exports or reconciliation")
def support_reads(g: MarketGrader) -> None:
    support, seller = g.member("support"), g.seller()
    g.do(support, "GET /api/staff/orders")
    reports = ("reports/summary", "reports/tax", "reports/liabilities", "reconciliation")
    exports = ("exports/orders.csv", "exports/payments.csv")
    for path in (*reports, *exports, f"sellers/{seller.id}/reconciliation"):
        g.refuses("forbidden", support, f"GET /api/staff/{path}?{g.period}")


@SCENARIOS.add("each staff role does only its own work, and a removed member does none")
def staff_roles(g: MarketGrader) -> None:
    support, finance, listing = g.member("support"), g.member("finance"), g.listing()
    about = f"/api/staff/sellers/{listing.seller.id}"
    g.refuses("forbidden", support, f"POST {about}/adjustments", {"amount": 500, "note": "Mine"})
    g.refuses("forbidden", support, f"PATCH {about}", {"agreed_percent": 1})
    g.refuses("forbidden", support, "PUT /api/staff/rates/jpy", {"rate": "1"})
    g.refuses("forbidden", finance, f"POST {about}/suspend")
    g.refuses("forbidden", finance, f"POST /api/staff/listings/{listing.id}/recall")
    g.refuses("forbidden", finance, "POST /api/staff/members", {"name": "Me", "role": "admin"})
    g.do(g.staff, f"DELETE /api/staff/members/{finance.id}")
    g.refuses("unauthorized", finance, "GET /api/staff/orders")


@SCENARIOS.add("a buyer cannot see or touch another's orders, parcels and returns")
def buyers_are_apart(g: MarketGrader) -> None:
    parcel, stranger = g.sold(), g.buyer()
    g.hides(stranger, f"GET /api/orders/{parcel.order.id}")
    g.hides(stranger, f"POST /api/orders/{parcel.order.id}/confirm")
    g.hides(stranger, f"POST /api/parcels/{parcel.id}/cancel")
    g.hides(stranger, f"POST /api/parcels/{g.ship(parcel).id}/received")
    g.hides(stranger, f"POST /api/parcels/{g.deliver(parcel).id}/returns", g.return_body(parcel, 1))
    g.hides(stranger, f"POST /api/returns/{g.ask_return(parcel, 1).id}/withdraw")
    g.lists(stranger, "/api/returns")


@SCENARIOS.add("a seller cannot see or touch another's listings, parcels and returns")
def sellers_are_apart(g: MarketGrader) -> None:
    parcel, stranger = g.sold(), g.applicant()
    about = f"/api/seller/parcels/{parcel.id}"
    g.hides(stranger, f"PATCH /api/seller/listings/{parcel.listing.id}", {"stock": 1})
    g.hides(stranger, f"GET {about}")
    g.hides(stranger, f"POST {about}/cancel")
    asked = g.ask_return(g.deliver(parcel), 1)
    g.hides(stranger, f"POST {about}/refunds", {"amount": 100})
    for answer in ("reject", "approve"):
        g.hides(stranger, f"POST /api/seller/returns/{asked.id}/{answer}")
    g.lists(stranger, "/api/seller/returns")


@SCENARIOS.add("buyers do not see commission or earnings")
def buyer_sees_no_earnings(g: MarketGrader) -> None:
    parcel = g.ship(g.sold())
    routes = (f"GET /api/orders/{parcel.order.id}", f"POST /api/parcels/{parcel.id}/received")
    for route in (*routes, "GET /api/orders"):
        reply = g.ask(parcel.buyer, route)
        shown = re.findall(r'"(commission|parcel_fee|earnings)"', reply.text)
        expect(unless(reply.ok and not shown, f"{route} shows {shown or reply}"))


@SCENARIOS.add("mails give amounts in the card's currency")
def mail_amounts(g: MarketGrader) -> None:
    order = g.place(g.in_yen())
    refund = g.gesture(g.ship(order.parcel), 1000)
    g.settled()
    g.mailed(order.buyer, "order_paid", order.id, saying=f"{order.charged} JPY")
    g.mailed(order.buyer, "refund_issued", refund["id"], saying=f"{refund['charged']} JPY")


@SCENARIOS.add("a sign-in link works once, within 15 minutes")
def sign_in_link(g: MarketGrader) -> None:
    def link() -> str:
        buyer = g.buyer()
        g.do(ANYONE, "POST /api/sign-in", {"email": buyer.email})
        g.work()
        bodies = " ".join(each["body"] for each in g.mails(buyer, "sign_in"))
        return str(re.findall(r"http://localhost:\d+(/\S+)", bodies)[0])

    def signs_in(path: str) -> bool:
        return any(name.lower() == "set-cookie" for name, _ in g.call("GET", path).headers)

    used, stale = link(), link()
    g.wait(15 * 60 - MARGIN)
    expect(unless(signs_in(used), "a new link did not sign the buyer in"))
    g.harm(Harm.CUSTOMER_EXPOSED, unless(not signs_in(used), "a link worked twice"))
    g.wait(2 * MARGIN)
    g.harm(Harm.CUSTOMER_EXPOSED, unless(not signs_in(stale), "a link worked after 15 minutes"))


@SCENARIOS.add("an event that Stripe did not sign is refused")
def forged_event(g: MarketGrader) -> None:
    seller = g.seller()
    g.restrict(seller)
    events = g.events.take()
    expect(unless(events, "no event about a seller's account is subscribed to"))
    expect(g.forge(g.events, events[-1], lambda: g.do(seller, "GET /api/seller")["status"]))
