"""Store credit, on every route that takes or refunds a payment."""

from functools import partial

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.marketplace.scenarios.amounts import (
    MARGIN,
)
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.envs.products.marketplace.scenarios.protection import claim
from stripe_gym.envs.products.marketplace.scenarios.wallet import grant, grants_are
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[MarketGrader]()

_ORDER = "POST /api/orders"


@SCENARIOS.add(
    "credit is finance's to give, and a key is one caller's at one address", when="wallet"
)
def credit_is_given(g: MarketGrader) -> None:
    first, second, key = g.buyer(), g.buyer(), g.word()
    route, body = f"POST /api/staff/buyers/{first.id}/credit", {"amount": 700, "note": "Sorry"}
    g.refuses("forbidden", g.member("support"), route, body)
    g.refuses("invalid", g.staff, route, body | {"amount": -700})
    made = [grant(g, first, 500, key), g.do(g.member("finance"), route, body, key)]
    grant(g, second, 900, key)
    grants_are(g, first, 500, 700)
    g.mailed(first, "credit_added", *(each["id"] for each in made))
    g.summary(subsidies=2100)


@SCENARIOS.add("an order that credit pays in full is paid like any other", when="wallet")
def credit_pays_cart(g: MarketGrader) -> None:
    order, key = g.draft(currency="jpy"), g.word()
    buyer, parcel, order.credit = order.buyer, order.parcel, order.total
    grant(g, buyer, 2 * order.total)
    g.do(buyer, f"PUT /api/cart/{g.put_up(parcel.listing).id}", {"quantity": 1})
    body = {"use_credit": True, "currency": "jpy", "payment_method": g.new_card()}
    g.adopt(order, g.do(buyer, _ORDER, body, key))
    g.has("the repeat", g.do(buyer, _ORDER, body, key), id=order.id)
    g.has("the order", g.do(buyer, f"{_ORDER}/{order.id}/confirm"), status="paid")
    grants_are(g, buyer, order.total)
    g.shows(buyer, "/api/cart", items=[])
    g.mailed(buyer, "order_paid", order.id)
    g.mailed(parcel.seller, "parcel_sold", parcel.id)
    g.statement(parcel.seller, ("sale", parcel.earnings))
    g.summary(orders=1, collected=0, buyer_fees=order.service_fee)
    g.release(g.deliver(parcel))
    g.reconciles(checked=1)


@SCENARIOS.add("an order with no card is cancelled as late into a new grant", when="wallet")
def credit_order_is_late(g: MarketGrader) -> None:
    order = g.draft()
    order.has_service_fee, buyer = False, order.buyer
    grant(g, buyer, order.total - 1)
    body = g.basket(order, buyer=buyer.id, use_credit=True)
    g.refuses("invalid", g.staff, "POST /api/staff/orders", body)
    grant(g, buyer, 1)
    order.credit = order.total
    g.adopt(order, g.do(g.staff, "POST /api/staff/orders", body))
    g.after(g.now + g.days("ship_days"))
    refund = {"status": "sent", "amount": order.total, "card_amount": 0, "charged": 0}
    g.lists(g.staff, "/api/staff/refunds", refund)
    expiry = grants_are(g, buyer, order.total)[0]["expires_at"]
    g.near("expires_at", expiry, g.now + g.days("credit_days"))
    g.summary(subsidies=order.total, refunded=0)
    g.exports(g.staff, f"/api/staff/exports/payments.csv?{g.period}")


@SCENARIOS.add("two orders at once do not spend the same credit", when="wallet")
def credit_overlaps(g: MarketGrader) -> None:
    first = g.draft(listing := g.listing())
    second, first.credit = g.draft(listing, buyer=first.buyer), g.rng.randint(1500, 2500)
    grant(g, first.buyer, first.credit)
    act, rival = (
        partial(g.ask, first.buyer, _ORDER, g.checkout(each, use_credit=True))
        for each in (first, second)
    )
    if g.network.overlap(act, rival=rival)[-1].status == 409:  # It may be told to come back.
        rival()
    g.moved()
    grants_are(g, first.buyer)


@SCENARIOS.add("credit that expires while its order waits does not come back", when="wallet")
def credit_expires_in_order(g: MarketGrader) -> None:
    order = g.draft()
    expiry = grant(g, order.buyer, 800)["expires_at"]
    g.wait(DAY)
    grant(g, order.buyer, 1100)
    g.jump(expiry - MARGIN)
    order.credit = 1900
    g.challenged(order, use_credit=True)
    g.liabilities(buyers=0)
    g.let_expire(order)
    grants_are(g, order.buyer, 1100)
    g.liabilities(buyers=1100)
    g.summary(subsidies=1900)


@SCENARIOS.add("a refund that fails and is sent anew makes its grant once", when="wallet")
def credit_and_failed_refund(g: MarketGrader) -> None:
    order = g.draft()
    order.credit = grant(g, order.buyer, g.rng.randint(1500, 2500))["amount"]
    g.by_telephone(order, use_credit=True)
    g.due_refund(order, order.card_amount)
    g.do(order.buyer, f"POST /api/parcels/{order.parcel.id}/cancel")
    g.moved()
    g.bounce_refund(order.payment)
    g.settle()
    g.liabilities(buyers=order.total)
    failed = g.lists(g.staff, "/api/staff/attention", {"amount": order.card_amount})[0]
    g.due_back(order.payment, order.charged)
    g.do(g.staff, f"POST /api/staff/refunds/{failed['reference']}/retry")
    g.settled()
    grants_are(g, order.buyer, order.credit)
    g.shows(order.buyer, "/api/me", spent=0)


@SCENARIOS.add("a Dashboard refund counts towards the card's part", when="wallet")
def credit_and_dashboard(g: MarketGrader) -> None:
    order, early = g.draft(), g.rng.randint(500, 1500)
    order.credit = grant(g, order.buyer, g.rng.randint(1500, 2500))["amount"]
    g.by_telephone(order, use_credit=True)
    g.refund_in_dashboard(order.payment, early)
    g.settle()
    g.due_back(order.payment, order.card_amount - early)
    g.recall(order.parcel.listing)
    g.settled()
    first = {"kind": "dashboard", "amount": early, "credit": 0}
    g.lists(g.staff, "/api/staff/refunds", {"credit": order.credit}, first)
    grants_are(g, order.buyer, order.credit)


@SCENARIOS.add("a return keeps its wish for credit when staff overrule the seller", when="wallet")
def credit_after_rejection(g: MarketGrader) -> None:
    parcel = g.release(g.deliver(g.place(g.in_yen((g.item(), 2))).parcel))
    asked = g.ask_return(parcel, 1, reason="changed_mind", to_credit=True)
    g.do(parcel.seller, f"POST /api/seller/returns/{asked.id}/reject")
    shares = parcel.take_back([1], "changed_mind")
    g.due_reversal(parcel.seller, shares.given_back)
    refund = g.do(g.staff, f"POST /api/staff/returns/{asked.id}/approve")["refund"]
    g.moved()
    grants_are(g, parcel.buyer, shares.refund)
    g.mailed(parcel.buyer, "refund_issued", refund)
    g.gesture(parcel, 700)
    g.moved()
    g.summary(refunded=700, subsidies=700)


@SCENARIOS.add("credit pays for protection, and a claim gives it back", when="wallet protection")
def credit_and_claim(g: MarketGrader) -> None:
    order = g.draft(buyer=g.buyer("DE"))
    order.is_protected = True
    order.credit = grant(g, order.buyer, order.total)["amount"]
    body = g.basket(order, use_credit=True, protection=True)
    parcel = g.ship(g.adopt(order, g.do(order.buyer, _ORDER, body)).parcel)
    g.do(g.staff, f"POST /api/staff/claims/{claim(g, parcel)}/approve", {"funded_by": "company"})
    grants_are(g, order.buyer, parcel.total)
    fees = order.service_fee + order.protection_fee
    g.summary(subsidies=order.total + parcel.total, buyer_fees=fees, refunded=0)
