"""Buyer protection."""

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.marketplace.scenarios.amounts import MARGIN, units
from stripe_gym.envs.products.marketplace.scenarios.expected import Order, Parcel
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[MarketGrader]()


def protected(g: MarketGrader, order: Order) -> Parcel:
    order.is_protected = True
    return g.place(order, protection=True).parcel


def claim(g: MarketGrader, parcel: Parcel) -> str:
    return str(
        g.do(parcel.buyer, f"POST /api/parcels/{parcel.id}/claims", {"reason": "lost"})["id"]
    )


@SCENARIOS.add("protection is a buyer fee, in every order and report", when="protection")
def protection_is_a_fee(g: MarketGrader) -> None:
    order = g.draft((g.item(), 2), buyer=g.buyer("DE"))
    small = g.draft(g.item(order.parcel.seller, price=600), buyer=order.buyer)
    g.has("the quote", g.quotes(small), protection_fee=0)
    small.is_protected = True
    g.by_telephone(small, protection=True)
    protected(g, order)
    g.receipt(order, g.company.money(order.protection_fee))
    fees = [small.protection_fee, order.service_fee + order.protection_fee]
    g.summary(buyer_fees=sum(fees))
    g.exports(
        g.staff, f"/api/staff/exports/orders.csv?{g.period}", *({"fees": units(n)} for n in fees)
    )


@SCENARIOS.add("cancelling the whole order returns the protection fee", when="protection")
def protection_comes_back(g: MarketGrader) -> None:
    order = g.draft()
    order.is_protected = True
    g.by_telephone(order, protection=True)
    g.due_refund(order, order.total)
    g.do(order.buyer, f"POST /api/parcels/{order.parcel.id}/cancel")
    g.settled()
    g.summary(buyer_fees=0)


@SCENARIOS.add("the protection fee stays while any parcel is not cancelled", when="protection")
def protection_stays(g: MarketGrader) -> None:
    order = g.ship(protected(g, g.draft(g.item(), g.item()))).order
    g.due_refund(order, order.parcels[1].total)
    g.do(order.buyer, f"POST /api/parcels/{order.parcels[1].id}/cancel")
    g.settled()


@SCENARIOS.add("a parcel with protection has one claim, in time from shipping", when="protection")
def claim_terms(g: MarketGrader) -> None:
    timely = protected(g, g.draft())
    buyer, body = timely.buyer, {"reason": "damaged"}
    late, bare = (
        protected(g, g.draft(timely.listing, buyer=buyer)),
        g.sold(timely.listing, buyer=buyer),
    )
    g.refuses("not_protected", buyer, f"POST /api/parcels/{g.ship(bare).id}/claims", body)
    g.wait(DAY)
    limit = g.ship(late).shipped_at + g.days("protection_days")
    g.ship(timely)
    g.wait(DAY)
    g.deliver(late)
    g.jump(limit - MARGIN)
    g.do(g.staff, f"POST /api/staff/claims/{(rejected := claim(g, timely))}/reject")
    g.refuses("wrong_state", buyer, f"POST /api/parcels/{timely.id}/claims", body)
    g.jump(limit + MARGIN)
    g.refuses("too_late", buyer, f"POST /api/parcels/{late.id}/claims", body)
    g.mailed(buyer, "claim_rejected", rejected)


@SCENARIOS.add("a claim at the seller's cost is a faulty return of the rest", when="protection")
def claim_on_seller(g: MarketGrader) -> None:
    parcel = g.deliver(protected(g, g.draft((g.item(), 3), buyer=g.buyer("GB"))))
    g.send_back(parcel, 1)
    g.ask_return(parcel, 1)
    route = f"POST /api/staff/claims/{claim(g, parcel)}/approve"
    g.due_units(parcel, 2)
    g.do(g.member("support"), route, {"funded_by": "seller"})
    g.settled()
    g.parcel_shows(parcel, earnings=parcel.earnings)
    g.lists(parcel.buyer, "/api/returns", {"status": "withdrawn"}, {"status": "approved"})
    g.summary(tax=0, subsidies=0)


@SCENARIOS.add("a claim holds up the release, and we can bear it alone", when="protection")
def claim_on_company(g: MarketGrader) -> None:
    parcel = g.deliver(protected(g, g.draft(buyer=g.buyer("GB"))))
    route = f"POST /api/staff/claims/{claim(g, parcel)}/approve"
    g.after(g.release_time(parcel))
    g.due_refund(parcel.order, parcel.total)
    g.do(g.staff, route, {"funded_by": "company"})
    g.release(parcel)
    g.summary(tax=0, subsidies=parcel.total, commission=parcel.commission + parcel.fee)
    g.stock(parcel.listing, 1)


@SCENARIOS.add("a dispute stops a claim, and rejects it when it is lost", when="protection")
def claim_and_dispute(g: MarketGrader) -> None:
    first = protected(g, g.draft(g.item(), g.item()))
    second = g.ship(first.order.parcels[1])
    route = f"POST /api/staff/claims/{claim(g, g.ship(first))}/approve"
    dispute = g.dispute(first.order.payment)
    g.refuses("disputed", g.staff, route, {"funded_by": "company"})
    g.refuses("disputed", first.buyer, f"POST /api/parcels/{second.id}/claims", {"reason": "lost"})
    g.decide(dispute, won=False)
    g.lists(first.buyer, "/api/claims", {"status": "rejected"})
    g.mailed(first.buyer, "claim_rejected")
