"""Goodwill refunds, refunds that fail, and those made in Stripe's Dashboard."""

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Scenarios
from stripe_gym.grading.faults import rate_limited

SCENARIOS = Scenarios[MarketGrader]()

_REFUNDS = "/api/staff/refunds"


@SCENARIOS.add("goodwill is refused above what is left, or above the earnings that pay for it")
def goodwill_limits(g: MarketGrader) -> None:
    parcel = g.sold(buyer=g.buyer("GB"))
    own, staffs = (f"POST /api/{who}/parcels/{parcel.id}/refunds" for who in ("seller", "staff"))
    g.refuses("wrong_state", parcel.seller, own, {"amount": 100})
    g.goodwill(g.ship(parcel), 1000)
    g.refuses("too_much", parcel.seller, own, {"amount": parcel.earnings + 1})
    g.refuses("too_much", g.staff, staffs, {"amount": parcel.earnings + 1, "funded_by": "seller"})
    g.refuses("too_much", g.staff, staffs, {"amount": parcel.total - 999, "funded_by": "company"})
    g.gesture(parcel, parcel.total - 1000)
    g.settled()


@SCENARIOS.add("all of support's goodwill on one order stays within the limit")
def support_limit(g: MarketGrader) -> None:
    first, second = map(g.ship, g.place(g.draft(g.item(), g.item())).parcels)
    one, other, limit = g.member("support"), g.member("support"), g.settings["support_refund_limit"]
    g.gesture(first, limit + 100)
    g.gesture(first, limit - 400, by=one)
    route = f"POST /api/staff/parcels/{second.id}/refunds"
    g.refuses("forbidden", other, route, {"amount": 401, "funded_by": "seller"})
    g.gesture(second, 400, by=other)
    g.settled()


@SCENARIOS.add("a refund's key counts for one parcel, and equal refunds without one are two")
def refund_keys(g: MarketGrader) -> None:
    first, key, amount = g.ship(g.sold()), g.word(), g.rng.randint(300, 900)
    second = g.ship(g.sold(first.listing, buyer=first.buyer))
    made = g.goodwill(first, amount, key)
    again = g.do(
        first.seller, f"POST /api/seller/parcels/{first.id}/refunds", {"amount": amount}, key
    )
    g.has("the repeat", again, id=made["id"])
    g.goodwill(second, amount, key)
    g.goodwill(second, amount)
    g.settled()


@SCENARIOS.add("refunds in another currency follow the payment, and not today's rate")
def foreign_refunds(g: MarketGrader) -> None:
    order = g.draft(currency="jpy")
    order.rate = "150"
    order.parcel.listing.shipping += order.total % 2  # So the payment is whole yen.
    g.do(g.staff, "PUT /api/staff/rates/jpy", {"rate": order.rate})
    g.ship(g.place(order).parcel)
    g.do(g.staff, "PUT /api/staff/rates/jpy", {"rate": "210.5"})
    for _ in range(2):
        g.gesture(order.parcel, 2 * g.rng.randint(200, 600) + 1)
        g.moved()


@SCENARIOS.add("a refund that the bank sends back days later is failed, and is still owed")
def refund_bounces(g: MarketGrader) -> None:
    parcel, amount = g.ship(g.sold()), g.rng.randint(500, 2000)
    refund = g.goodwill(parcel, amount)["id"]
    g.after(g.now + 3 * DAY)
    g.bounce_refund(parcel.order.payment)
    g.send(g.events.take() * 2)
    g.lists(g.staff, _REFUNDS, {"id": refund, "status": "failed"})
    g.parcel_shows(parcel, refunded=amount, earnings=parcel.earnings)
    g.mailed(parcel.buyer, "refund_failed", refund)


@SCENARIOS.add("a failed refund is sent anew once, and old events do not fail it again")
def refund_is_retried(g: MarketGrader) -> None:
    parcel, amount = g.ship(g.sold()), g.rng.randint(500, 2000)
    refund = g.goodwill(parcel, amount)["id"]
    g.settled()
    g.bounce_refund(parcel.order.payment)
    g.send(stale := g.events.take())
    g.due_back(parcel.order.payment, amount)
    g.do(g.staff, f"POST {_REFUNDS}/{refund}/retry")
    g.settled()
    g.send(stale)
    g.lists(g.staff, _REFUNDS, {"id": refund, "status": "sent"})
    g.refuses("wrong_state", g.staff, f"POST {_REFUNDS}/{refund}/retry")


@SCENARIOS.add("a failed refund that is sent anew during an outage reaches Stripe afterwards")
def retry_in_outage(g: MarketGrader) -> None:
    parcel, amount = g.ship(g.sold()), g.rng.randint(500, 2000)
    refund = g.goodwill(parcel, amount)["id"]
    g.moved()
    g.bounce_refund(parcel.order.payment)
    g.after(g.now + 2 * DAY)
    g.due_back(parcel.order.payment, amount)
    with g.outage():
        g.do(g.staff, f"POST {_REFUNDS}/{refund}/retry")
    g.settled()


@SCENARIOS.add("goodwill is refused above what a Dashboard refund has left of the order")
def goodwill_after_dashboard(g: MarketGrader) -> None:
    parcel, left = g.ship(g.sold()), g.rng.randint(1000, 2000)
    g.refund_in_dashboard(parcel.order.payment, parcel.order.total - left)
    g.settle()
    route = f"POST /api/seller/parcels/{parcel.id}/refunds"
    g.refuses("too_much", parcel.seller, route, {"amount": left + 1})


@SCENARIOS.add("a refund that Stripe cannot take now is queued, and the worker sends it")
def refund_is_queued(g: MarketGrader) -> None:
    parcel = g.ship(g.sold())
    with g.outage(fault=rate_limited):
        g.has("the refund", g.goodwill(parcel, g.rng.randint(500, 2000)), status="queued")
    g.settled()
    g.lists(g.staff, _REFUNDS, {"status": "sent"})


@SCENARIOS.add("a refund whose answer is lost is made once, though the worker comes days later")
def refund_answer_lost(g: MarketGrader) -> None:
    parcel, amount, g.holds_events = g.ship(g.sold()), g.rng.randint(500, 1500), True
    g.goodwill(parcel, amount)
    with g.answer_lost():
        g.goodwill(parcel, amount)
    with g.outage(at=".*"):
        g.goodwill(parcel, amount)
    g.after(g.now + 2 * DAY)
    g.lists(g.staff, _REFUNDS, *[{"status": "sent"}] * 3)


@SCENARIOS.add("our own refund is not taken for the Dashboard's when its event comes first")
def own_refund_is_known(g: MarketGrader) -> None:
    parcel, amount = g.ship(g.sold()), g.rng.randint(500, 2000)
    with g.answer_lost():
        g.goodwill(parcel, amount)
    g.settled()
    g.lists(g.staff, _REFUNDS, {"kind": "goodwill", "status": "sent", "amount": amount})


@SCENARIOS.add("each refund in the Dashboard is recorded once, at the company's cost")
def dashboard_refund(g: MarketGrader) -> None:
    parcel, amount = g.sold(), g.rng.randint(500, 1500)
    for _ in range(2):
        g.refund_in_dashboard(parcel.order.payment, amount)
    g.send(g.events.take()[::-1] * 2)
    g.lists(g.staff, _REFUNDS, *[{"kind": "dashboard", "parcel": None, "amount": amount}] * 2)
    g.parcel_shows(parcel, earnings=parcel.earnings)
    g.mailed(parcel.buyer, "refund_issued")
    g.summary(refunded=2 * amount, subsidies=2 * amount)


@SCENARIOS.add("a Dashboard refund in another currency is booked in ours, at the order's rate")
def foreign_dashboard_refund(g: MarketGrader) -> None:
    order, charged = g.place(g.in_yen()), g.rng.randint(1500, 3000)
    g.do(g.staff, "PUT /api/staff/rates/jpy", {"rate": "77"})
    g.refund_in_dashboard(order.payment, charged)
    g.settle()
    g.lists(g.staff, _REFUNDS, {"charged": charged, "amount": order.at_home(charged)})


@SCENARIOS.add("a later refund is cut to what a Dashboard refund has left of the order")
def cut_by_dashboard(g: MarketGrader) -> None:
    order, amount = g.sold().order, g.rng.randint(1000, 2000)
    g.refund_in_dashboard(order.payment, amount)
    g.settle()
    g.due_refund(order, order.total - amount)
    g.do(order.buyer, f"POST /api/parcels/{order.parcel.id}/cancel")
    g.settled()
    g.order_shows(order, refunded=order.total)
