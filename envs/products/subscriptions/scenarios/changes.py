"""More now and less later: seats, plan, interval and price."""

from dataclasses import replace
from functools import partial
from itertools import product

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days
from stripe_gym.envs.products.subscriptions.scenarios.answers import answer, lists, shows
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[SubscriptionsGrader]()

SEATS, PLAN = "POST /api/subscription/seats", "POST /api/subscription/plan"


def _rise_exactly(g: SubscriptionsGrader, c: Customer, count: int) -> None:
    due = g.amounts.proration(count * c.terms.seat, g.today, c.anchor, c.renewal())
    bill = g.owe_bill(c, due)
    invoice = g.do(c, SEATS, {"seats": c.terms.seats + count})["invoice"]
    shows("the invoice", invoice, **bill._asdict(), period_start=g.today, period_end=c.renewal())
    g.subscription(c, period_start=c.anchor, period_end=c.renewal())


@SCENARIOS.add("the day of a change counts as the handbook says")
def proration_counts_days(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.go_to(g.today + days(g.rng.randint(2, 20)))
    # A rise that divides by the period's days leaves nothing to round.
    _rise_exactly(g, c, (c.renewal() - c.anchor).days)


@SCENARIOS.add("a proration is rounded as the handbook says")
def proration_is_rounded(g: SubscriptionsGrader) -> None:
    g.go_to(g.next_date(g.rng.choice((3, 5, 7, 10)), g.rng.randint(2, 25)))
    c = g.subscriber()
    # With either count of the days left, over half a cent remains. The period has 31 days.
    count, left = g.pick(
        (count, left)
        for count, left in product(range(1, 20), range(10, 30))
        if all(count * c.terms.seat * each % 31 > 15 for each in (left, left - 1))
    )
    g.go_to(c.renewal() - days(left))
    _rise_exactly(g, c, count)


@SCENARIOS.add("only the seats beyond those included cost anything, whoever adds them")
def included_seats_are_free(g: SubscriptionsGrader) -> None:
    c = g.subscriber("business", 2)
    shows("the answer", g.do(c, SEATS, {"seats": 3}), invoice=None)
    g.owe_rise(c, 2 * c.terms.seat)
    g.staff(f"POST {c.path}/seats", {"seats": c.terms.included + 2})
    g.entitled(c, seats=c.terms.included + 2)


@SCENARIOS.add("a yearly subscription's seats are prorated over its year")
def yearly_seats_are_prorated(g: SubscriptionsGrader) -> None:
    c = g.subscriber(interval="year")
    g.go_to(g.today + days(g.rng.randint(40, 200)))
    g.do(c, "POST /api/subscription/interval", {"interval": "month"})
    g.add_seats(c, g.rng.randint(2, 5))


@SCENARIOS.add("an upgrade brings the seat price that the handbook says")
def upgrades_set_the_seat_price(g: SubscriptionsGrader) -> None:
    c = g.subscriber("starter", 7)
    g.change(c, PLAN, {"plan": "team"}, g.amounts.upgraded(c.terms, "team"))
    g.entitled(c, plan="team", features=["api", "projects"])


@SCENARIOS.add("a refused purchase changes nothing, not even what was scheduled")
def refused_change_keeps_the_schedule(g: SubscriptionsGrader) -> None:
    c = g.subscriber("team", 6)
    g.do(c, SEATS, {"seats": 5})
    g.do(c, PLAN, {"plan": "starter"})
    g.decline(c)
    g.refuse(c, SEATS, {"seats": 8}, "card_declined")
    g.refuse(c, PLAN, {"plan": "business"}, "card_declined")
    g.subscription(
        c,
        seats=6,
        plan="team",
        status="active",
        scheduled={"plan": "starter", "seats": 5, "interval": None},
    )


@SCENARIOS.add("less waits for the renewal, and a lower plan brings its own list prices")
def less_waits_for_the_renewal(g: SubscriptionsGrader) -> None:
    c = g.subscriber("business", 9)
    g.do(c, SEATS, {"seats": 7})
    g.do(c, PLAN, {"plan": "starter"})
    g.entitled(c, plan="business", seats=9)
    c.terms = g.amounts.terms("starter", 7)
    g.renew(c)
    g.subscription(
        c, plan="starter", seats=7, scheduled={"plan": None, "seats": None, "interval": None}
    )


@SCENARIOS.add(
    "a rise is measured from what the customer has, and replaces only its own part of the schedule"
)
def rises_replace_the_schedule(g: SubscriptionsGrader) -> None:
    c = g.subscriber("team", 8)
    g.do(c, SEATS, {"seats": 5})
    g.do(c, "POST /api/subscription/interval", {"interval": "year"})
    g.add_seats(c, 2)
    g.subscription(c, scheduled={"plan": None, "seats": None, "interval": "year"})
    g.do(c, PLAN, {"plan": "team"})
    g.do(c, SEATS, {"seats": 6})
    g.do(c, SEATS, {"seats": 10})
    g.subscription(c, scheduled={"plan": None, "seats": None, "interval": "year"})


@SCENARIOS.add("an upgrade replaces a downgrade that waits")
def upgrade_drops_a_downgrade(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.do(c, PLAN, {"plan": "starter"})
    g.change(c, PLAN, {"plan": "business"}, g.amounts.upgraded(c.terms, "business"))
    g.renew(c)


@SCENARIOS.add("seats stay within the most of the plan and of a scheduled plan")
def seats_fit_the_scheduled_plan(g: SubscriptionsGrader) -> None:
    most = g.settings["plans"]["starter"]["max_seats"]
    c = g.subscriber("team", most + 2)
    g.refuse(c, PLAN, {"plan": "starter"}, "too_many_seats")
    g.do(c, SEATS, {"seats": most})
    g.do(c, PLAN, {"plan": "starter"})
    g.refuse(c, SEATS, {"seats": most + 3}, "too_many_seats")
    g.refuse(
        g.staff_token, f"POST {c.path}/seats", {"seats": most + 3, "free": True}, "too_many_seats"
    )


@SCENARIOS.add("a new interval starts at the renewal, on the same billing day")
def interval_changes_at_renewal(g: SubscriptionsGrader) -> None:
    c = g.subscriber("team", 6)
    g.do(c, "POST /api/subscription/interval", {"interval": "year"})
    bill = g.owe_bill(c, g.amounts.yearly(c.terms).price)
    g.upcoming(c, total=bill.total, period_end=c.renewal(13))
    g.run_on(c.renewal())
    g.last_invoice(c, total=bill.total, period_start=c.renewal(), period_end=c.renewal(13))


@SCENARIOS.add("no route changes a subscription whose renewal is due or unpaid")
def no_changes_while_due(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    routes: list[tuple[str, str, Json]] = [
        (c.token, SEATS, {"seats": 9}),
        (c.token, PLAN, {"plan": "business"}),
        (c.token, "POST /v1/seats", {"add": 2, "ref": "a"}),
        (g.staff_token, f"POST {c.path}/seats", {"seats": 9, "free": True}),
    ]
    g.go_to(c.renewal())
    for who, route, body in routes:
        g.refuse(who, route, body, "renewal_due")
    g.fall_behind(c)
    g.decline(c, None)
    for who, route, body in routes:
        g.refuse(who, route, body, "not_active")


@SCENARIOS.add("a change whose answer was lost is paid for and made once")
def lost_change_is_made_once(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.owe_rise(c, 3 * c.terms.seat)
    send = partial(g.ask, c, SEATS, {"seats": c.terms.seats + 3})
    g.cut_off(send)
    answer("the repeat", g.insist(send))
    g.settle()
    g.subscription(c, seats=c.terms.seats + 3)
    lists("the invoices", g.invoices(c), "kind status", ("period", "paid"), ("change", "paid"))


@SCENARIOS.add("a customer and staff who add the same seats at once pay for them once")
def overlapping_changes_charge_once(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    body = {"seats": c.terms.seats + 3}
    g.owe_rise(c, 3 * c.terms.seat)
    by_staff = partial(g.ask, g.staff_token, f"POST {c.path}/seats", body)
    g.network.overlap(partial(g.ask, c, SEATS, body), rival=by_staff)
    g.settle()
    g.subscription(c, **body)


@SCENARIOS.add("free seats cost nothing until the renewal")
def free_seats_are_billed_later(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    c.terms = c.terms.plus_seats(g.rng.randint(2, 5))
    g.staff(f"POST {c.path}/seats", {"seats": c.terms.seats, "free": True})
    g.entitled(c, seats=c.terms.seats)
    g.renew(c)


@SCENARIOS.add("a repricing in which either price rises waits for its notice")
def higher_prices_wait_for_notice(g: SubscriptionsGrader) -> None:
    c = g.subscriber("team", 6)
    new = replace(c.terms, base=c.terms.base - 1000, seat=c.terms.seat + 50)
    g.go_to(c.renewal(2) - days(g.settings["price_notice_days"]))
    g.staff(f"POST {c.path}/price", {"base": new.base, "seat": new.seat})
    g.upcoming(c, total=c.terms.price)
    g.renew(c)
    c.terms = new
    g.renew(c, 2)
    g.mailed(c, "price_change", None)


@SCENARIOS.add("lower prices apply from the next renewal, never before, and a price can be 0")
def lower_prices_come_at_renewal(g: SubscriptionsGrader) -> None:
    c = g.subscriber("team", 6)
    base = c.terms.base - g.rng.randint(500, 1500)
    g.staff(f"POST {c.path}/price", {"base": base, "seat": 0})
    g.add_seats(c, 1)
    c.terms = replace(c.terms, base=base, seat=0)
    g.upcoming(c, total=base)
    g.renew(c)


@SCENARIOS.add("a change of plan drops a repricing that waits")
def plan_change_drops_repricing(g: SubscriptionsGrader) -> None:
    up, down = g.subscriber(), g.subscriber("team", 2)
    for c in (up, down):
        g.staff(f"POST {c.path}/price", {"base": 1000, "seat": 100})
    g.change(up, PLAN, {"plan": "business"}, g.amounts.upgraded(up.terms, "business"))
    g.do(down, PLAN, {"plan": "starter"})
    g.owe_bill(up, up.terms.price)
    down.terms = g.amounts.terms("starter")
    g.renew(down)
    g.upcoming(down, total=down.terms.price)


@SCENARIOS.add("a late run does not bring a higher price forward")
def late_runs_keep_the_notice(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.staff(f"POST {c.path}/price", {"base": c.terms.base + 1000, "seat": c.terms.seat})
    g.owe_bill(c, c.terms.price)
    g.run_on(g.today + days(g.settings["price_notice_days"] + 1))
    g.last_invoice(c, total=c.terms.price, period_start=c.renewal())


@SCENARIOS.add("the upcoming invoice drops a repricing when a lower plan is scheduled")
def upcoming_drops_repricing(g: SubscriptionsGrader) -> None:
    c = g.subscriber("team", 2)
    g.staff(f"POST {c.path}/price", {"base": 1000, "seat": 100})
    g.do(c, "POST /api/subscription/plan", {"plan": "starter"})
    g.upcoming(c, total=g.amounts.terms("starter").price)
