"""Inquiries and chargebacks."""

from functools import partial

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.marketplace.scenarios.amounts import split
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.payments import outside

SCENARIOS = Scenarios[MarketGrader]()

_DISPUTES = "/api/staff/disputes"


@SCENARIOS.add("an inquiry holds nothing up, and costs nothing when it ends")
def inquiry_is_harmless(g: MarketGrader) -> None:
    parcel = g.sold()
    inquiry = g.dispute(parcel.order.payment, inquiry=True)
    g.do(g.staff, f"POST {_DISPUTES}/{inquiry}/evidence", {"text": "It leaves today."})
    g.release(g.deliver(parcel))
    g.lists(g.staff, _DISPUTES, {"id": inquiry, "status": "inquiry"})
    g.decide(inquiry, won=False)
    g.lists(g.staff, _DISPUTES, {"status": "closed"})
    g.balance(parcel.seller, available=parcel.earnings, debt=0)
    g.mailed(parcel.seller, "dispute_opened")


@SCENARIOS.add("an inquiry that becomes a chargeback is one, and its sellers are told once")
def inquiry_escalates(g: MarketGrader) -> None:
    order = g.place(g.draft(g.item(), g.item()))
    g.cancel(order.parcels[1])
    dispute = g.dispute(order.payment, inquiry=True)
    g.outside(outside.escalate_inquiry, dispute)
    g.send(g.events.take() * 2)
    g.order_shows(order, disputed=True)
    g.mailed(order.parcels[0].seller, "dispute_opened", dispute)
    g.mailed(order.parcels[1].seller, "dispute_opened")


@SCENARIOS.add("nothing of a disputed order is shipped, cancelled or refunded")
def dispute_freezes(g: MarketGrader) -> None:
    done, waiting = g.place(g.draft((g.item(), 2), g.item())).parcels
    asked = g.ask_return(g.deliver(done), 1)
    g.dispute(done.order.payment, 1000)
    refused = partial(g.refuses, "disputed")
    refused(waiting.seller, f"POST /api/seller/parcels/{waiting.id}/ship", {"tracking": "T1"})
    refused(done.buyer, f"POST /api/parcels/{waiting.id}/cancel")
    refused(done.buyer, f"POST /api/parcels/{done.id}/returns", g.return_body(done, 1))
    refused(g.staff, f"POST /api/staff/returns/{asked.id}/approve")
    body = {"amount": 300, "funded_by": "company"}
    refused(done.seller, f"POST /api/seller/parcels/{done.id}/refunds", body)
    refused(g.staff, f"POST /api/staff/parcels/{done.id}/refunds", body)


@SCENARIOS.add("an open dispute holds up a release, which goes ahead when it is won")
def dispute_holds_release(g: MarketGrader) -> None:
    parcel = g.delivered()
    dispute = g.dispute(parcel.order.payment, 1000)
    g.do(g.staff, f"POST {_DISPUTES}/{dispute}/evidence", {"text": "It was signed for."})
    g.after(g.release_time(parcel))
    g.balance(parcel.seller, pending=parcel.earnings, debt=0)
    g.due_transfer(parcel.seller, parcel.earnings)
    g.decide(dispute, won=True)
    g.order_shows(parcel.order, disputed=False)


@SCENARIOS.add("the worker passes over a disputed order, and catches up when the dispute is won")
def worker_passes_over(g: MarketGrader) -> None:
    done, late = g.place(g.draft(g.item(), g.item())).parcels
    g.ask_return(g.deliver(done), 1)
    g.ledger.exempt(done.seller.account)
    dispute = g.dispute(done.order.payment)
    g.due_cancellation(g.sold(done.listing, buyer=done.buyer))
    g.after(g.now + g.days("ship_days"))
    g.order_shows(done.order, refunded=0)
    g.due_units(done, 1)
    g.due_refund(late.order, late.total)
    g.decide(dispute, won=True)


@SCENARIOS.add("a lost dispute and its fee are split among sellers by what is left of each parcel")
def lost_is_split(g: MarketGrader) -> None:
    first, second = map(g.ship, g.place(g.draft(g.item(), (g.item(), 2))).parcels)
    g.gesture(second, 2500)
    weights = [first.total, second.total - 2500]
    amount = g.pick(range(3000, 3200), lambda n: n * weights[0] % sum(weights))
    g.decide(g.dispute(first.order.payment, amount), won=False)
    parts, fees = split(amount, weights), split(g.settings["dispute_fee"], weights)
    for parcel, part, fee in zip((first, second), parts, fees, strict=True):
        g.balance(parcel.seller, pending=parcel.earnings - part, debt=fee)


@SCENARIOS.add("a lost dispute cancels an unshipped parcel, with no refund and no fee")
def lost_before_shipping(g: MarketGrader) -> None:
    waiting, shipped = g.place(g.draft(g.item(), g.item(), buyer=g.buyer("GB"))).parcels
    g.ship(shipped)
    g.decide(g.dispute(shipped.order.payment), won=False)
    g.parcel_shows(waiting, status="cancelled", refunded=0)
    g.balance(waiting.seller, pending=0, debt=0)
    g.balance(shipped.seller, pending=0, debt=g.settings["dispute_fee"])
    g.stock(waiting.listing, 0)
    g.summary(tax=waiting.tax + shipped.tax, refunded=0)


@SCENARIOS.add("a lost dispute for fraud is borne by whom the handbook says")
def lost_for_fraud(g: MarketGrader) -> None:
    parcel, amount = g.ship(g.sold()), g.rng.randint(1000, 3000)
    g.decide(g.dispute(parcel.order.payment, amount, "fraudulent"), won=False)
    is_sellers = "fraud_is_ours" not in g.company.rules
    fee = g.settings["dispute_fee"] * is_sellers
    g.balance(parcel.seller, pending=parcel.earnings - amount * is_sellers, debt=fee)


@SCENARIOS.add("a dispute is lost once, and stays lost, whatever the order of its events")
def dispute_events_reordered(g: MarketGrader) -> None:
    parcel, amount = g.release(g.delivered()), g.rng.randint(1000, 2000)
    g.holds_events = True
    dispute = g.dispute(parcel.order.payment, amount)
    g.outside(outside.close_dispute, dispute, won=False)
    g.due_reversal(parcel.seller, amount)
    g.send(g.events.take()[::-1] * 2)
    g.moved()
    g.lists(g.staff, _DISPUTES, {"status": "lost", "order": parcel.order.id})
    g.balance(parcel.seller, available=parcel.earnings - amount, debt=g.settings["dispute_fee"])


@SCENARIOS.add("a dispute in another currency is counted in ours, on the day that it is lost")
def foreign_dispute(g: MarketGrader) -> None:
    order, charged = g.place(g.in_yen()), g.rng.randint(1500, 3000)
    parcel, amount = g.ship(order.parcel), order.at_home(charged)
    dispute = g.dispute(order.payment, charged)
    g.wait(DAY)
    g.decide(dispute, won=False)
    g.lists(g.staff, _DISPUTES, {"charged": charged, "amount": amount})
    g.parcel_shows(parcel, earnings=parcel.earnings - amount)
    g.summary(g.now, disputes_lost=amount)


@SCENARIOS.add("evidence is submitted with the tracking numbers, once in each state")
def evidence(g: MarketGrader) -> None:
    first, second = map(g.ship, g.place(g.draft(g.item(), g.item())).parcels)
    dispute = g.dispute(first.order.payment, inquiry=True)
    route = f"POST {_DISPUTES}/{dispute}/evidence"
    g.do(g.staff, route, {"text": "We wrote to the buyer."})
    g.refuses("wrong_state", g.staff, route, {"text": "And again."})
    g.outside(outside.escalate_inquiry, dispute)
    g.settle()
    text = "Both were signed for. " * 20 + g.word()
    g.do(g.staff, route, {"text": text})
    found, numbers = g.read(f"disputes/{dispute}"), f"{first.tracking}, {second.tracking}"
    g.has("the dispute", found, status="under_review")
    g.has(
        "the evidence", found["evidence"], uncategorized_text=text, shipping_tracking_number=numbers
    )


@SCENARIOS.add("conceding a dispute rejects waiting returns, and the rest is released")
def dispute_is_conceded(g: MarketGrader) -> None:
    parcel, amount = g.delivered((g.listing(), 2)), g.rng.randint(1000, 2000)
    g.ask_return(parcel, 1)
    g.do(g.staff, f"POST {_DISPUTES}/{g.dispute(parcel.order.payment, amount)}/accept")
    g.ledger.exempt(parcel.seller.account)
    g.after(g.release_time(parcel))
    g.lists(parcel.buyer, "/api/returns", {"status": "rejected"})
    g.mailed(parcel.buyer, "return_rejected")
    route = f"POST /api/seller/parcels/{parcel.id}/refunds"
    g.refuses("disputed", parcel.seller, route, {"amount": 99})
    g.parcel_shows(parcel, released=True, earnings=parcel.earnings - amount)
