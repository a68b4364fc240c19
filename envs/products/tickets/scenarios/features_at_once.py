"""Two requests, or a request and the worker, that want the same thing at the same moment."""

from functools import partial

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.tickets.scenarios.callers import (
    check,
    column,
    same,
)
from stripe_gym.envs.products.tickets.scenarios.extras import make_extra, units_of
from stripe_gym.envs.products.tickets.scenarios.feature_steps import (
    expect_held,
)
from stripe_gym.envs.products.tickets.scenarios.gift_credit import (
    expect_balance,
    grant,
)
from stripe_gym.envs.products.tickets.scenarios.grader import TicketGrader
from stripe_gym.envs.products.tickets.scenarios.instalments import due_at, start_plan
from stripe_gym.envs.products.tickets.scenarios.memberships import member
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[TicketGrader]()


@SCENARIOS.add("a payoff and the worker at once take what is owed once", when="instalments")
def payoff_meets_worker(g: TicketGrader) -> None:
    _, sale, each = start_plan(g)
    g.jump(due_at(sale, 1))
    with g.charging(sale.buyer, 2 * each):
        g.network.overlap(partial(sale.buyer.send, f"{sale.path}/payoff"), rival=g.work)
    g.settle()
    g.expect_order(sale, "paid", "valid", paid=sale.total, refunded=0)


@SCENARIOS.add(
    "joining after a term's end is its renewal, made once though the worker is at it too",
    when="memberships",
)
def joining_meets_renewal(g: TicketGrader) -> None:
    (buyer, _, ends_at), price = member(g), g.settings["membership_price"]
    g.jump(ends_at + 3 * DAY)
    with g.charging(buyer, price):
        g.network.overlap(partial(buyer.send, "/api/membership"), rival=g.work)
    ends_at += g.settings["membership_days"] * DAY
    check(
        "the cancelled membership", buyer.do("DELETE /api/membership"), member=True, ends_at=ends_at
    )
    g.expect_mail(buyer, "membership_renewed", price)
    g.expect_mail(buyer, "membership_started", price)


@SCENARIOS.add("a ticket that is sent to two tiers at once is upgraded once", when="upgrades")
def upgrade_two_ways(g: TicketGrader) -> None:
    low, middle, top = g.tiers(price := g.price(), price + 2000, price + 4400)
    sale = g.sell(g.buyer(), low)
    g.save_card(sale.buyer)
    ask = partial(sale.buyer.send, f"/api/tickets/{sale.tickets[0]}/upgrade")
    with g.charging(sale.buyer, 2000 + g.settings["upgrade_fee"]):
        g.network.overlap(partial(ask, tier=middle.id), rival=partial(ask, tier=top.id))
    expect_held(sale.buyer, middle)
    g.expect_available(top, 20)


@SCENARIOS.add("credit is spent once by two orders at once", when="gift_credit")
def credit_spent_at_once(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    grant(g, buyer, 1500)
    g.save_card(buyer)
    first, second = (
        partial(buyer.send, "/api/orders", hold=g.hold(buyer, tier), use_credit=True)
        for _ in range(2)
    )
    with g.charging(buyer, (total := g.bill(tier).total) - 1500, total):
        g.network.overlap(first, rival=second)
        same("the orders' credit", column([first().fields, second().fields], "credit"), [1500, 0])
    expect_balance(buyer, 0)


@SCENARIOS.add("the last unit of an extra is sold once to two who ask at once", when="extras")
def extra_sold_at_once(g: TicketGrader) -> None:
    tier, buyers = g.tier(), (g.buyer(), g.buyer())
    extras = units_of(make_extra(g, tier, stock=1), 1)
    first, second = (
        partial(
            g.manager.send,
            "/api/staff/sales",
            **g.counter(each, tier, tender="card", extras=extras),
        )
        for each in buyers
    )
    with g.charging(buyers[0], tier.price + 600):
        replies = g.network.overlap(first, rival=second)
    same("the statuses of the two sales", [each.status for each in replies], [200, 409])
