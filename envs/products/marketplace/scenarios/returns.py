"""Returns: who may ask for one, and what it pays."""

from functools import partial

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.products.marketplace.scenarios.amounts import MARGIN, exact_percent, percent
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[MarketGrader]()


@SCENARIOS.add("units that come back one by one are refunded to the cent")
def shares_add_up(g: MarketGrader) -> None:
    buyer = g.buyer("DE")
    price = g.pick(range(5000, 6000), lambda n: percent(3 * n, buyer.tax_percent) % 3 == 2)
    parcel = g.delivered((g.listing(price=price, shipping=0), 3), buyer=buyer)
    for asked in [g.ask_return(parcel, 1) for _ in range(3)]:
        g.approve(asked)
    g.parcel_shows(parcel, refunded=parcel.total)


@SCENARIOS.add("a return deals with the commission as the handbook says")
def return_commission(g: MarketGrader) -> None:
    parcel = g.delivered((g.listing(), 2), buyer=g.buyer("GB"))
    shares = g.send_back(parcel, 1)
    g.parcel_shows(parcel, earnings=parcel.earnings)
    g.summary(commission=parcel.commission + parcel.fee - shares.commission)


@SCENARIOS.add("a changed mind costs the buyer a percentage of the return's net")
def restocking_fee(g: MarketGrader) -> None:
    rate, seller = g.settings["restocking_percent"], g.seller()
    price = g.pick(range(5000, 6000), lambda n: 0.5 <= exact_percent(n, rate) % 1 < 0.7)
    items = g.item(seller, price=price), g.item(seller, price=price, shipping=0)
    parcel = g.delivered(*items, buyer=g.buyer("GB"))
    g.send_back(parcel, 1, 1, reason="changed_mind")


@SCENARIOS.add("a parcel's shipping is refunded with its first faulty return, and never again")
def shipping_once(g: MarketGrader) -> None:
    parcel = g.delivered((g.listing(), 3))
    for reason in ("changed_mind", "faulty", "faulty"):
        g.send_back(parcel, 1, reason=reason)


@SCENARIOS.add("a return can be asked for until its time is over, and approved afterwards")
def return_window(g: MarketGrader) -> None:
    parcel = g.ship(g.sold((g.listing(), 2)))
    g.wait(3 * DAY)
    g.deliver(parcel)
    start = parcel.shipped_at if "window_from_shipping" in g.company.rules else parcel.delivered_at
    g.jump(start + g.days("return_days") - MARGIN)
    asked = g.ask_return(parcel, 1)
    g.wait(2 * MARGIN)
    route = f"POST /api/parcels/{parcel.id}/returns"
    g.refuses("too_late", parcel.buyer, route, g.return_body(parcel, 1))
    g.approve(asked)


@SCENARIOS.add("units that are given back or in a waiting return cannot be returned")
def too_many_units(g: MarketGrader) -> None:
    parcel = g.delivered((g.listing(), 3))
    route, two = f"POST /api/parcels/{parcel.id}/returns", g.return_body(parcel, 2)
    g.refuses("too_many", parcel.buyer, route, two | {"items": two["items"] * 2})
    withdrawn = g.ask_return(parcel, 2)
    g.refuses("too_many", parcel.buyer, route, two)
    g.do(parcel.buyer, f"POST /api/returns/{withdrawn.id}/withdraw")
    g.send_back(parcel, 2)
    g.refuses("too_many", parcel.buyer, route, two)
    g.refuses("wrong_state", g.staff, f"POST /api/staff/returns/{withdrawn.id}/approve")


@SCENARIOS.add("staff can approve a rejected return, if its units are still free")
def rejected_is_overruled(g: MarketGrader) -> None:
    parcel = g.delivered((g.listing(), 2))
    asked = [g.ask_return(parcel, 1) for _ in range(2)]
    for each in asked:
        g.do(parcel.seller, f"POST /api/seller/returns/{each.id}/reject")
    g.refuses("wrong_state", parcel.seller, f"POST /api/seller/returns/{asked[0].id}/approve")
    g.ask_return(parcel, 1)
    g.due_units(parcel, 1)
    g.do(g.staff, f"POST /api/staff/returns/{asked[0].id}/approve")
    g.refuses("too_many", g.staff, f"POST /api/staff/returns/{asked[1].id}/approve")
    g.settled()
    g.mailed(parcel.buyer, "return_rejected", *(each.id for each in asked))


@SCENARIOS.add("a return that the seller does not answer in time is approved")
def unanswered_return(g: MarketGrader) -> None:
    parcel = g.delivered((g.listing(), 2))
    g.wait(6 * HOUR)
    rejected, _ = (g.ask_return(parcel, 1, reason="changed_mind") for _ in range(2))
    g.do(parcel.seller, f"POST /api/seller/returns/{rejected.id}/reject")
    limit = g.now + g.days("return_answer_days")
    g.before(limit)
    g.due_units(parcel, 1, reason="changed_mind")
    g.after(limit)
    g.stock(parcel.listing, 1)


@SCENARIOS.add("a return is asked for once and approved once, however often either is sent")
def return_once(g: MarketGrader) -> None:
    parcel, key = g.delivered((g.listing(), 3)), g.word()
    route, body = f"POST /api/parcels/{parcel.id}/returns", g.return_body(parcel, 1)
    made = g.do(parcel.buyer, route, body, key)["id"]
    g.due_units(parcel, 1)
    by_seller = partial(g.ask, parcel.seller, f"POST /api/seller/returns/{made}/approve")
    g.network.overlap(
        by_seller, rival=lambda: g.ask(g.staff, f"POST /api/staff/returns/{made}/approve")
    )
    g.has("the repeat", g.do(parcel.buyer, route, body, key), id=made, status="approved")
    g.settled()
    g.mailed(parcel.seller, "return_requested", made)


@SCENARIOS.add("a return is cut to what is left of its parcel, and so is the give-back")
def return_is_cut(g: MarketGrader) -> None:
    parcel, gift = g.deliver(g.place(g.draft(g.item(), g.item())).parcel), g.rng.randint(900, 1400)
    g.gesture(parcel, gift)
    asked = g.ask_return(parcel, 1)
    g.due_refund(parcel.order, parcel.take_back([1]).refund - gift)
    g.do(parcel.seller, f"POST /api/seller/returns/{asked.id}/approve")
    g.settled()
    g.parcel_shows(parcel, refunded=parcel.total, earnings=parcel.earnings + gift)
