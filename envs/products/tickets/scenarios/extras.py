"""Programmes, parking and the like, sold with tickets."""

from stripe_gym.envs.common.accounts import HOUR
from stripe_gym.envs.products.tickets.scenarios.callers import Sale, Tier, check
from stripe_gym.envs.products.tickets.scenarios.gift_credit import expect_balance, grant
from stripe_gym.envs.products.tickets.scenarios.grader import TicketGrader
from stripe_gym.envs.products.tickets.scenarios.tariff import share
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[TicketGrader]()


def make_extra(g: TicketGrader, tier: Tier, price: int = 600, stock: int = 10) -> int:
    return int(
        g.manager.do(f"{tier.staff_event}/extras", name="Programme", price=price, stock=stock)["id"]
    )


def units_of(extra: int, quantity: int) -> list[Json]:
    return [{"extra": extra, "quantity": quantity}]


def _sell_two(g: TicketGrader, extra: int, *seats: Tier) -> Sale:
    bill = g.bill(*seats, channel="box_office")._replace(others=1200)
    return g.sell(g.buyer(), *seats, bill=bill, tender="card", extras=units_of(extra, 2))


def _expect_stock(g: TicketGrader, tier: Tier, available: int) -> None:
    check("the extra", g.public.rows(f"/api/events/{tier.event}/extras")[0], available=available)


@SCENARIOS.add("an extra is taxed for each unit, and brings no fee", when="extras")
def extras_priced(g: TicketGrader) -> None:
    tier, price = g.tier(0, tax_bps=1000), g.rng.randrange(405, 900, 10)
    extras, total = units_of(make_extra(g, tier, price), 2), 2 * (price + share(price, 1000))
    sale = g.buy(g.buyer(), tier, bill=g.bill(tier)._replace(others=total), extras=extras)
    check("the order's extra", sale.order["extras"][0], quantity=2, total=total, status="ordered")
    check("the statement", g.statement(tier), extras=2 * price, face=0, tax=0, taken=total)


@SCENARIOS.add("the extras of a comp are paid in cash", when="extras")
def extras_with_comp(g: TicketGrader) -> None:
    tier = g.tier()
    bill = g.bill(tier, channel="box_office", discounts=[tier.price])._replace(others=600)
    sale = g.sell(
        g.buyer(), tier, bill=bill, tender="comp", extras=units_of(make_extra(g, tier), 1)
    )
    g.expect_payments(sale.buyer, [(600, "cash", 0, sale.id)])


@SCENARIOS.add(
    "extras are limited by the tickets and the stock, and are of the order's event", when="extras"
)
def extras_limits(g: TicketGrader) -> None:
    tier, buyer, most = g.tier(), g.buyer(), g.settings["extras_limit"]
    extra, foreign = make_extra(g, tier, stock=most + 1), make_extra(g, g.tier())
    hold = g.hold(buyer, tier)
    buyer.refused("too_many_extras", "/api/quotes", hold=hold, extras=units_of(extra, most + 1))
    buyer.refused("invalid not_found", "/api/quotes", hold=hold, extras=units_of(foreign, 1))
    _sell_two(g, extra, tier)
    buyer.refused("extra_sold_out", "/api/quotes", hold=hold, extras=units_of(extra, most))
    g.manager.refused("stock_taken", f"PATCH /api/staff/extras/{extra}", stock=1)


@SCENARIOS.add("an unpaid order keeps its extras, and one that ends frees them", when="extras")
def extras_of_ended_orders(g: TicketGrader) -> None:
    tier = g.tier()
    extra = make_extra(g, tier)
    pending, sale = (
        g.challenged(g.buyer(), tier, extras=units_of(extra, 1)),
        _sell_two(g, extra, tier),
    )
    _expect_stock(g, tier, 7)
    check("the statement", g.statement(tier), extras=1200)
    g.manager.refused("nothing_to_collect", f"{pending.staff_path}/collect")
    with g.refunding((sale.charge, sale.total)):
        check("the extra", g.manager.do(f"{sale.staff_path}/cancel")["extras"][0], status="void")
    g.wait(HOUR)
    g.settle()
    _expect_stock(g, tier, 10)


@SCENARIOS.add(
    "extras go back at their old price with the last ticket of a buyer's return", when="extras"
)
def extras_returned(g: TicketGrader) -> None:
    tier = g.tier()
    sale = _sell_two(g, extra := make_extra(g, tier), tier, tier)
    g.manager.do(f"PATCH /api/staff/extras/{extra}", price=300)
    g.take_back(sale, 0)
    with g.refunding((sale.charge, amount := g.tariff.returned(sale.bill.tickets[1]) + 1200)):
        check(
            "the return",
            sale.buyer.do(f"{sale.path}/returns", tickets=sale.tickets[1:]),
            refund=amount,
        )
    _expect_stock(g, tier, 10)
    check("the statement", g.statement(tier), extras=0)


@SCENARIOS.add(
    "a manager's return takes extras back too, unless they were collected", when="extras"
)
def extras_collected(g: TicketGrader) -> None:
    tier = g.tier()
    extra = make_extra(g, tier)
    collected, waiting = _sell_two(g, extra, tier), _sell_two(g, extra, tier)
    g.employee("door").do(f"{collected.staff_path}/collect")
    g.manager.refused("nothing_to_collect", f"{collected.staff_path}/collect")
    g.take_back(collected, 0)
    with g.refunding((waiting.charge, waiting.total)):
        g.manager.do(f"{waiting.staff_path}/returns", tickets=waiting.tickets)
    _expect_stock(g, tier, 8)


@SCENARIOS.add("extras cannot be collected during a dispute", when="extras")
def extras_in_dispute(g: TicketGrader) -> None:
    tier = g.tier()
    sale = _sell_two(g, make_extra(g, tier), tier)
    g.dispute(sale.charge)
    g.manager.refused("nothing_to_collect disputed", f"{sale.staff_path}/collect")


@SCENARIOS.add("credit pays for extras too", when="extras gift_credit")
def extras_with_credit(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    bill, extras = g.bill(tier)._replace(others=600), units_of(make_extra(g, tier), 1)
    grant(g, buyer, bill.total + 70)
    g.buy(buyer, tier, bill=bill, due=0, use_credit=True, extras=extras)
    expect_balance(buyer, 70)
