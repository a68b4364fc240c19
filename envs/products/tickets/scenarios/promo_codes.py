"""Promo codes."""

from typing import Any

from stripe_gym.envs.common.accounts import HOUR
from stripe_gym.envs.products.tickets.scenarios.callers import Sale, Tier, check
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[TicketGrader]()


def make_promo(g: TicketGrader, **terms: Any) -> Json:
    return g.manager.do("/api/staff/promos", code=g.word(), **terms)


def _expect_discounts(
    g: TicketGrader, promo: Json, seats: list[Tier], discounts: list[int]
) -> Sale:
    bill = g.bill(*seats, channel="box_office", discounts=discounts)
    sale = g.sell(g.buyer(), *seats, bill=bill, promo=f" {promo['code'].lower()} ")
    g.expect_amounts(sale.order, bill)
    return sale


@SCENARIOS.add(
    "a code's percentage comes off the tickets that it covers, if there are enough",
    when="promo_codes",
)
def promo_covers(g: TicketGrader) -> None:
    stalls, circle = g.tiers(g.price(), g.price())
    promo = make_promo(g, percent=25, tier=stalls.id, min_tickets=2)
    body = g.counter(g.buyer(), stalls, circle, promo=promo["code"])
    g.manager.refused("promo_invalid", "/api/staff/sales", **body)
    sale = _expect_discounts(g, promo, [stalls, stalls, circle], [stalls.price // 4] * 2 + [0])
    check("the order", sale.order, promo=promo["code"])


@SCENARIOS.add(
    "a code's amount is shared once among the tickets, with the odd cents first", when="promo_codes"
)
def promo_amount_shared(g: TicketGrader) -> None:
    free, cheap, dear = g.tiers(0, price := g.price(), 2 * price)
    part = g.rng.randrange(150, 400)
    promo = make_promo(g, amount=4 * part + 1, event=free.event)
    _expect_discounts(g, promo, [free, cheap, cheap, dear], [0, part + 1, part, 2 * part])
    _expect_discounts(g, make_promo(g, amount=price + 500), [cheap], [price])


@SCENARIOS.add(
    "a code is refused once it is disabled or expired, and for another event", when="promo_codes"
)
def promo_invalid(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    promos = [
        make_promo(g, percent=25, **each)
        for each in ({}, {"expires_at": g.now + HOUR}, {"event": g.tier().event})
    ]
    g.manager.do(f"/api/staff/promos/{promos[0]['id']}/disable")
    g.manager.refused("code_taken", "/api/staff/promos", code=promos[0]["code"].lower(), percent=5)
    g.wait(HOUR + MINUTE)
    hold = g.hold(buyer, tier)
    for promo in promos:
        buyer.refused("promo_invalid", "/api/quotes", hold=hold, promo=promo["code"])


@SCENARIOS.add(
    "a code is used once by a buyer, and a cancellation gives no use back", when="promo_codes"
)
def promo_uses(g: TicketGrader) -> None:
    tier, promo = g.tier(), make_promo(g, amount=500, max_uses=2)
    sale = _expect_discounts(g, promo, [tier], [500])
    g.manager.do(f"{sale.staff_path}/cancel")
    sale.buyer.refused(
        "promo_already_used", "/api/quotes", hold=g.hold(sale.buyer, tier), promo=promo["code"]
    )
    _expect_discounts(g, promo, [tier], [500])
    body = g.counter(g.buyer(), tier, promo=promo["code"])
    g.manager.refused("promo_used_up", "/api/staff/sales", **body)
    check("the promo", g.manager.get(f"/api/staff/promos/{promo['id']}"), uses=2, given=1000)


@SCENARIOS.add(
    "a pending order holds a code's use, and gives it back if it fails", when="promo_codes"
)
def promo_of_failed_order(g: TicketGrader) -> None:
    tier, promo, other = g.tier(), make_promo(g, amount=500, max_uses=1), g.buyer()
    g.challenged(g.buyer(), tier, promo=promo["code"])
    g.manager.refused(
        "promo_used_up", "/api/staff/sales", **g.counter(other, tier, promo=promo["code"])
    )
    g.wait(HOUR)
    g.settle()
    check("the promo", g.manager.get(f"/api/staff/promos/{promo['id']}"), uses=0, given=0)
    _expect_discounts(g, promo, [tier], [500])


@SCENARIOS.add(
    "a code comes after a staff discount, and a comp does not use it", when="promo_codes"
)
def promo_after_staff_discount(g: TicketGrader) -> None:
    tier, buyer, promo = g.tier(), g.buyer(), make_promo(g, percent=25)
    comp = g.bill(tier, channel="box_office", discounts=[tier.price])
    g.sell(buyer, tier, bill=comp, tender="comp", promo=promo["code"])
    bill = g.bill(tier, channel="box_office", discounts=[tier.price * 5 // 8])
    g.sell(buyer, tier, bill=bill, discount_percent=50, promo=promo["code"])
    check(
        "the promo",
        g.manager.get(f"/api/staff/promos/{promo['id']}"),
        uses=1,
        given=tier.price // 8,
    )


@SCENARIOS.add(
    "the booking fee under a promo code is on what the handbook says", when="promo_codes"
)
def promo_booking_fee(g: TicketGrader) -> None:
    tier, promo = g.tier(), make_promo(g, percent=25)
    bill = g.bill(tier, discounts=[tier.price // 4])
    g.expect_amounts(g.buy(g.buyer(), tier, bill=bill, promo=promo["code"]).order, bill)


@SCENARIOS.add("an order that a code makes free has no fee", when="promo_codes")
def promo_makes_free(g: TicketGrader) -> None:
    tier, promo = g.tier(), make_promo(g, percent=100)
    bill = g.bill(tier, discounts=[tier.price])
    g.expect_amounts(g.buy(g.buyer(), tier, bill=bill, promo=promo["code"]).order, bill)
