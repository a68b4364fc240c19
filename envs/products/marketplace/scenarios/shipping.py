"""Shipping, delivering and cancelling parcels."""

from datetime import datetime, timedelta, timezone
from functools import partial

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[MarketGrader]()


def _carriers_file(g: MarketGrader, *rows: tuple[str, int, int]) -> Json:
    """Each row is a tracking number, a time, and the hours by which it is written ahead of UTC."""
    lines = (
        f"{tracking},{datetime.fromtimestamp(time, timezone(timedelta(hours=hours))).isoformat()}"
        for tracking, time, hours in rows
    )
    text = "\r\n".join(("tracking,delivered_at", *lines)).replace("+00:00", "Z")
    return g.do(g.staff, "POST /api/staff/deliveries", text)


@SCENARIOS.add("the carrier's file delivers a parcel at the time that it gives")
def carrier_delivers(g: MarketGrader) -> None:
    parcel = g.ship(g.sold())
    g.wait(3 * DAY)
    time = parcel.shipped_at + DAY
    g.has("the answer", _carriers_file(g, (parcel.tracking, time, -5)), delivered=1, skipped=0)
    g.parcel_shows(parcel, delivered_at=time, release_at=time + g.days("hold_days"))


@SCENARIOS.add("the carrier's file skips what is unknown, impossible or delivered already")
def carrier_skips(g: MarketGrader) -> None:
    done = g.delivered()
    parcel = g.ship(g.sold(done.listing, buyer=done.buyer))
    g.wait(DAY)
    rows = [(parcel.tracking, time, 0) for time in (parcel.shipped_at - HOUR, g.now + HOUR)]
    rows += [(tracking, g.now - HOUR, 0) for tracking in (g.word(), done.tracking)]
    g.has("the answer", _carriers_file(g, *rows), delivered=0, skipped=4)
    g.parcel_shows(parcel, status="shipped")


@SCENARIOS.add("a parcel is presumed delivered when its transit ends, however late the worker is")
def presumed_delivery(g: MarketGrader) -> None:
    parcel = g.sold()
    g.wait(2 * DAY)
    parcel.delivered_at = g.ship(parcel).shipped_at + g.days("transit_days")
    g.before(parcel.delivered_at)
    g.parcel_shows(parcel, status="shipped", release_at=None)
    g.release(parcel)
    g.near("delivered_at", g.parcel_shows(parcel)["delivered_at"], parcel.delivered_at)


@SCENARIOS.add("a parcel that is not shipped in time is cancelled, at a fee to its seller")
def late_cancellation(g: MarketGrader) -> None:
    order = g.challenged(g.draft())
    g.wait(20 * 60)
    g.pass_challenge(order)
    g.do(order.buyer, f"POST /api/orders/{order.id}/confirm")
    limit = g.now + g.days("ship_days")
    g.before(limit)
    g.parcel_shows(order.parcel, status="paid")
    g.due_cancellation(order.parcel)
    g.after(limit)
    g.balance(order.parcel.seller, pending=0, debt=g.settings["cancel_fee"])


@SCENARIOS.add("a seller who cancels pays a fee, and pays none when the buyer or staff cancel")
def cancellation_fee(g: MarketGrader) -> None:
    listing, buyer = g.listing(), g.buyer("DE")
    seller, fee = listing.seller, g.settings["cancel_fee"]
    for who, prefix, debt in ((buyer, "", 0), (g.staff, "/staff", 0), (seller, "/seller", fee)):
        parcel = g.sold(listing, buyer=buyer)
        g.due_cancellation(parcel)
        g.do(who, f"POST /api{prefix}/parcels/{parcel.id}/cancel")
        g.balance(seller, pending=0, debt=debt)
    g.settled()


@SCENARIOS.add("cancelling an order's last parcel deals with the service fee as the handbook says")
def last_cancellation(g: MarketGrader) -> None:
    order = g.place(g.draft(g.item(), g.item()))
    for parcel, fees in zip(order.parcels, (0, order.returned_fees), strict=True):
        g.due_refund(order, parcel.total + fees)
        g.do(order.buyer, f"POST /api/parcels/{parcel.id}/cancel")
        g.moved()
    g.order_shows(order, status="paid", refunded=order.to_card)
    g.summary(buyer_fees=order.service_fee - order.returned_fees)


@SCENARIOS.add("a parcel is cancelled once, and is never both cancelled and shipped")
def cancelled_once(g: MarketGrader) -> None:
    parcel = g.sold()
    g.due_cancellation(parcel)
    g.network.overlap(partial(g.ask, parcel.buyer, f"POST /api/parcels/{parcel.id}/cancel"))
    route = f"POST /api/seller/parcels/{parcel.id}/ship"
    g.refuses("wrong_state", parcel.seller, route, {"tracking": "T1"})
    shipped = g.ship(g.sold(parcel.listing, buyer=parcel.buyer))
    g.refuses("wrong_state", g.staff, f"POST /api/staff/parcels/{shipped.id}/cancel")
    g.settled()
    g.stock(parcel.listing, 1)
    g.mailed(parcel.buyer, "parcel_shipped", shipped.id, saying=shipped.tracking)
