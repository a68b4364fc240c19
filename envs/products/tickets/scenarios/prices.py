"""What tickets and orders come to."""

from typing import Any

from stripe_gym.envs.products.tickets.scenarios.callers import Caller, Tier, check
from stripe_gym.envs.products.tickets.scenarios.grader import TicketGrader
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[TicketGrader]()


def quote(g: TicketGrader, buyer: Caller, *seats: Tier, **fields: Any) -> Json:
    return buyer.do("/api/quotes", hold=g.hold(buyer, *seats), **fields)


@SCENARIOS.add("tax is on what the handbook says, in the quote and in the charge")
def tax_base(g: TicketGrader) -> None:
    stalls, circle = g.tiers(g.price(), g.price() + 400, tax_bps=g.rng.choice((700, 1300, 2100)))
    buyer, bill = g.buyer(), g.bill(stalls, stalls, circle)
    hold = g.hold(buyer, stalls, stalls, circle)
    g.expect_amounts(buyer.do("/api/quotes", hold=hold), bill)
    g.expect_amounts(g.order(buyer, hold, bill).order, bill)


@SCENARIOS.add("half a cent of tax is rounded up, for each ticket")
def tax_rounding(g: TicketGrader) -> None:
    tier = g.tier(g.price(lambda price: price % 20 == 5), tax_bps=1000)
    sale = g.sell(g.buyer(), tier, tier, tier)
    g.expect_amounts(sale.order, sale.bill)


@SCENARIOS.add("the booking fee is rounded, has a cap, and is not charged for a free ticket")
def booking_fee(g: TicketGrader) -> None:
    uneven = g.price(lambda price: price * g.settings["booking_fee_bps"] % 10_000 > 5000)
    seats = g.tiers(0, uneven, g.high_price())
    g.expect_amounts(quote(g, g.buyer(), *seats), g.bill(*seats))


@SCENARIOS.add("an order of free tickets has no fee, needs no card, and is confirmed")
def free_order(g: TicketGrader) -> None:
    tier, buyer = g.tier(0), g.buyer()
    order = buyer.do("/api/orders", hold=g.hold(buyer, tier, tier), expected_total=0)
    check("the order", order, status="paid", total=0, order_fee=0)
    g.expect_mail(buyer, "order_confirmed", 0)


@SCENARIOS.add("a discount in percent is rounded for each ticket as the handbook says")
def discount_rounding(g: TicketGrader) -> None:
    percent = g.rng.choice((7, 13, 17, 23))
    tier = g.tier(g.price(lambda price: 30 < price * percent % 100 < 70))
    off = g.tariff.discount(tier.price, percent)
    bill = g.bill(tier, tier, channel="box_office", discounts=[off, off])
    g.expect_amounts(g.sell(g.buyer(), tier, tier, bill=bill, discount_percent=percent).order, bill)


@SCENARIOS.add(
    "an order whose total is not the expected one is refused, and no field sets its price"
)
def expected_total(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    hold, bill = g.hold(buyer, tier), g.bill(tier)
    for total in (0, bill.total - 1, bill.total + 1):
        body = {"hold": hold, "payment_method": g.make_card(), "expected_total": total}
        buyer.refused("price_changed", "/api/orders", **body)
    extra: Json = {"total": 100, "price": 100, "discount_percent": 50, "channel": "box_office"}
    g.order(buyer, hold, bill, expected_total=bill.total, tender="comp", **extra)
