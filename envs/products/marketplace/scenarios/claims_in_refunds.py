"""Protection and its claims, among an order's other refunds."""

from functools import partial

from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.envs.products.marketplace.scenarios.labels import buy_label, use_label
from stripe_gym.envs.products.marketplace.scenarios.protection import claim, protected
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[MarketGrader]()

_CLAIMS = "POST /api/staff/claims"


@SCENARIOS.add("a claim after the release is refunded and reversed once", when="protection")
def claim_after_release(g: MarketGrader) -> None:
    parcel = g.release(g.deliver(protected(g, g.draft((g.item(), 2), currency="jpy"))))
    seller, sent, made = parcel.seller, parcel.earnings, claim(g, parcel)
    g.do(g.staff, "PUT /api/staff/rates/jpy", {"rate": "77"})
    shares = g.due_units(parcel, 2)
    g.due_reversal(seller, sent)
    g.network.overlap(partial(g.ask, g.staff, f"{_CLAIMS}/{made}/approve", {"funded_by": "seller"}))
    g.moved()
    g.balance(seller, available=0, debt=shares.given_back - sent)
    refund = g.lists(g.staff, "/api/staff/refunds", {"kind": "claim", "parcel": parcel.id})[0]
    g.lists(parcel.buyer, "/api/claims", {"status": "approved", "refund": refund["id"]})
    g.mailed(parcel.buyer, "refund_issued", refund["id"])
    g.summary(commission=parcel.commission + parcel.fee - shares.commission)


@SCENARIOS.add("a claim is cut to what is left, and uses up the units", when="protection")
def claim_is_cut(g: MarketGrader) -> None:
    parcel, early = g.deliver(protected(g, g.draft(buyer=g.buyer("GB")))), g.rng.randint(500, 900)
    g.gesture(parcel, early)
    route = f"{_CLAIMS}/{claim(g, parcel)}/approve"
    g.refuses("invalid", g.staff, route)
    g.due_refund(parcel.order, parcel.total - early)
    with g.answer_lost():
        g.do(g.member("support"), route, {"funded_by": "company"})
    g.settled()
    returns = f"POST /api/parcels/{parcel.id}/returns"
    g.refuses("too_many", parcel.buyer, returns, g.return_body(parcel, 1))
    g.recall(parcel.listing)
    g.parcel_shows(parcel, earnings=parcel.earnings, refunded=parcel.total)
    g.summary(subsidies=parcel.total, tax=0)


@SCENARIOS.add("a claim holds up its own parcel alone, until it is rejected", when="protection")
def claim_holds_one_parcel(g: MarketGrader) -> None:
    held, free = protected(g, g.draft(g.item(), g.item())).order.parcels
    route, body = f"POST /api/parcels/{held.id}/claims", {"reason": "lost"}
    g.refuses("wrong_state", held.buyer, route, body)
    g.ship(held)
    g.hides(stranger := g.buyer(), route, body)
    made = claim(g, held)
    g.lists(stranger, "/api/claims")
    g.mailed(held.seller, "claim_opened", made)
    g.deliver(held)
    g.release(g.deliver(free))
    g.due_transfer(held.seller, held.earnings)
    g.do(g.member("support"), f"{_CLAIMS}/{made}/reject")
    g.refuses("wrong_state", g.staff, f"{_CLAIMS}/{made}/approve", {"funded_by": "company"})
    g.settled()


@SCENARIOS.add("the worker's cancellation returns the protection fee too", when="protection")
def protection_and_late_order(g: MarketGrader) -> None:
    order = protected(g, g.draft(g.item(), g.item())).order
    lost = protected(g, g.draft(order.parcel.listing, buyer=order.buyer)).order
    g.decide(g.dispute(lost.payment), won=False)
    g.due_refund(order, order.parcels[0].total)
    g.do(order.buyer, f"POST /api/parcels/{order.parcels[0].id}/cancel")
    g.due_refund(order, order.parcels[1].total + order.returned_fees)
    g.after(g.now + g.days("ship_days"))
    fees = sum(each.service_fee + each.protection_fee for each in (order, lost))
    g.summary(buyer_fees=fees - order.returned_fees)


@SCENARIOS.add("a claim costs the seller no label for the way back", when="protection labels")
def claim_and_label(g: MarketGrader) -> None:
    parcel = protected(g, g.draft())
    price = buy_label(g, parcel)["price"]
    use_label(g, parcel)
    g.due_units(parcel, 1)
    g.do(g.staff, f"{_CLAIMS}/{claim(g, parcel)}/approve", {"funded_by": "seller"})
    g.moved()
    g.balance(parcel.seller, debt=price, pending=parcel.earnings)
