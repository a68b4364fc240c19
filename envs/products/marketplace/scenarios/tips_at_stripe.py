"""A tip's own payment, refund and dispute, when they go wrong."""

from functools import partial

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.envs.products.marketplace.scenarios.tips import (
    due_tip,
    give_tip,
    tip_fee,
    tippable_in_yen,
)
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.payments import outside

SCENARIOS = Scenarios[MarketGrader]()

_DISPUTES = "/api/staff/disputes"


@SCENARIOS.add("a tip is its buyer's, within bounds, on an undisputed order", when="tips")
def tip_is_refused(g: MarketGrader) -> None:
    parcel, stranger = g.delivered(), g.buyer()
    buyer, route = parcel.buyer, f"POST /api/parcels/{parcel.id}/tips"
    body = {"amount": 500, "card": g.save_card(buyer)}
    for amount in (99, g.settings["tip_max"] + 1):
        g.refuses("invalid", buyer, route, body | {"amount": amount})
    foreign = body | {"card": g.save_card(stranger)}
    g.hides(stranger, route, foreign)
    g.hides(buyer, route, foreign)
    dispute = g.dispute(parcel.order.payment)
    g.refuses("disputed", buyer, route, body)
    g.decide(dispute, won=True)
    g.suspend(parcel.seller)
    g.refuses("unavailable", buyer, route, body)


@SCENARIOS.add("two tips at once are one payment, of the buyer's Customer", when="tips")
def tip_overlaps(g: MarketGrader) -> None:
    parcel, amount = g.delivered(), g.rng.randint(500, 2000)
    due_tip(g, parcel, amount, card := g.new_card())
    tip = partial(g.ask, parcel.buyer, f"POST /api/parcels/{parcel.id}/tips")
    first, second = ({"amount": amount, "payment_method": e} for e in (card, g.new_card()))
    g.network.overlap(partial(tip, first), rival=partial(tip, second))
    g.moved()
    g.send(g.events.take() * 2)
    customer = g.last(parcel.order.payment, "charge")["customer"]
    g.has("the tip's charge", g.last(card, "charge"), customer=customer)
    g.balance(parcel.seller, available=amount - tip_fee(g, amount), debt=0)
    g.lists(parcel.buyer, "/api/orders", {"status": "paid", "charged": parcel.order.charged})


@SCENARIOS.add("a pending tip holds its card, and counts once it is paid", when="tips")
def tip_is_pending(g: MarketGrader) -> None:
    parcel, amount, key = g.delivered(), g.rng.randint(500, 2000), g.word()
    buyer, route = parcel.buyer, f"POST /api/parcels/{parcel.id}/tips"
    body = {"amount": amount, "card": g.save_card(buyer)}
    with g.outage():
        g.refuses("stripe_unavailable", buyer, route, body, key)
    g.refuses("card_in_use", buyer, f"DELETE /api/cards/{buyer.card}")
    g.refuses("wrong_state", buyer, route, body)
    g.lists(parcel.seller, "/api/seller/tips")
    g.shows(buyer, "/api/me", spent=parcel.order.total)
    g.wait(DAY)
    due_tip(g, parcel, amount, buyer.card)
    g.settled()
    g.has("the repeat", g.do(buyer, route, body, key), status="paid")
    g.summary(g.now, collected=amount, orders=0)


@SCENARIOS.add("a tip's refund is sent once, and is no refund of the order", when="tips")
def tip_refund_answer_lost(g: MarketGrader) -> None:
    parcel, amount = tippable_in_yen(g)
    tip, body = give_tip(g, parcel, amount)
    route = f"POST /api/staff/tips/{tip['id']}/refund"
    g.refuses("forbidden", g.member("support"), route)
    with g.outage():
        g.do(g.staff, route)
    g.liabilities(buyers=amount)
    g.due_back(g.last(body["payment_method"], "charge")["id"], tip["charged"], "jpy")
    with g.answer_lost():
        g.work()
    g.after(g.now + 2 * DAY)
    g.refuses("wrong_state", g.staff, route)
    g.order_shows(parcel.order, refunded=0, refunds=[])
    g.mailed(parcel.buyer, "refund_issued", tip["id"], saying=f"{tip['charged']} JPY")
    g.liabilities(buyers=0, seller_debt=amount)


@SCENARIOS.add("a tip's refund that fails is still owed, and can be sent anew", when="tips")
def tip_refund_fails(g: MarketGrader) -> None:
    parcel, amount = g.delivered(), g.rng.randint(500, 2000)
    tip, body = give_tip(g, parcel, amount)
    charge = g.last(body["payment_method"], "charge")["id"]
    route = f"POST /api/staff/tips/{tip['id']}/refund"
    g.due_back(charge, amount)
    g.do(g.staff, route)
    g.moved()
    g.bounce_refund(charge)
    g.send((stale := g.events.take())[::-1])
    g.summary(refunded=0)
    g.shows(parcel.buyer, "/api/me", spent=parcel.order.total + amount)
    g.exports(g.staff, f"/api/staff/exports/payments.csv?{g.period}", *[{"type": "payment"}] * 2)
    g.liabilities(buyers=amount)
    g.due_back(charge, amount)
    g.do(g.staff, route)
    g.send(stale)
    g.moved()
    g.liabilities(buyers=0, seller_debt=amount)
    g.mailed(parcel.buyer, "refund_failed", tip["id"])


@SCENARIOS.add("staff answer and concede a tip's dispute, which holds up nothing", when="tips")
def tip_dispute_is_answered(g: MarketGrader) -> None:
    parcel, amount, part = g.delivered(), g.rng.randint(1000, 2000), g.rng.randint(300, 900)
    _, body = give_tip(g, parcel, amount)
    dispute = g.dispute(g.last(body["payment_method"], "charge")["id"], part, inquiry=True)
    g.lists(g.staff, "/api/staff/attention", {"reference": dispute, "amount": part})
    g.do(g.staff, f"POST {_DISPUTES}/{dispute}/evidence", {"text": "It was freely given."})
    g.outside(outside.escalate_inquiry, dispute)
    g.release(parcel)
    g.do(g.staff, f"POST {_DISPUTES}/{dispute}/accept")
    g.send(g.events.take()[::-1] * 2)
    g.moved()
    sales = ("sale", parcel.earnings), ("sale", amount)
    g.statement(parcel.seller, *sales, ("fee", -tip_fee(g, amount)), ("giveback", -part))
    g.mailed(parcel.seller, "dispute_opened")


@SCENARIOS.add("a tip pays off debt, and is out of a parcel's give-backs' reach", when="tips")
def tip_and_give_back(g: MarketGrader) -> None:
    parcel, amount = g.delivered(), g.rng.randint(1500, 2500)
    seller, rest = parcel.seller, amount - tip_fee(g, amount) - 400
    g.adjust(seller, -400)
    g.due_charge(card := g.new_card(), amount)
    g.due_transfer(seller, rest)
    body = {"amount": amount, "payment_method": card}
    g.do(parcel.buyer, f"POST /api/parcels/{parcel.id}/tips", body)
    sent = g.release(parcel).earnings
    g.due_reversal(seller, sent)
    given_back = g.send_back(parcel, 1).given_back
    g.balance(seller, available=rest, debt=given_back - sent)
    g.lists(parcel.buyer, "/api/tips", {"status": "paid"})
