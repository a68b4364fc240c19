"""More now and less later: seats, plan, interval and price."""

from dataclasses import replace
from functools import partial
from itertools import product

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days
from stripe_gym.envs.products.subscriptions.scenarios.answers import shows
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.grading import Scenarios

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


@SCENARIOS.add("an upgrade brings the seat price that the handbook says")
def upgrades_set_the_seat_price(g: SubscriptionsGrader) -> None:
    c = g.subscriber("starter", 7)
    g.change(c, PLAN, {"plan": "team"}, g.amounts.upgraded(c.terms, "team"))
    g.entitled(c, plan="team", features=["api", "projects"])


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


@SCENARIOS.add("a subscription that is set to cancel stays so when it is changed")
def changes_keep_the_cancellation(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.do(c, "POST /api/subscription/cancel")
    g.add_seats(c, 2)
    g.staff(f"POST {c.path}/seats", {"seats": c.terms.seats + 1, "free": True})
    g.run_on(c.renewal())
    g.subscription(c, status="ended")


@SCENARIOS.add("fewer seats stay scheduled through an upgrade")
def upgrades_keep_scheduled_seats(g: SubscriptionsGrader) -> None:
    c = g.subscriber("starter", 3)  # Few enough for `team` to include, at any seat price.
    g.do(c, SEATS, {"seats": 2})
    g.change(c, PLAN, {"plan": "team"}, g.amounts.upgraded(c.terms, "team"))
    g.subscription(c, scheduled={"plan": None, "seats": 2, "interval": None})


@SCENARIOS.add("a repricing can make further seats free")
def seats_can_be_repriced_to_nothing(g: SubscriptionsGrader) -> None:
    c = g.subscriber("team", 7)
    g.staff(f"POST {c.path}/price", {"base": c.terms.base, "seat": 0})
    c.terms = replace(c.terms, seat=0)
    g.renew(c)


@SCENARIOS.add("a customer and staff who add the same seats at once pay for them once")
def overlapping_changes_charge_once(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    body = {"seats": c.terms.seats + 3}
    g.owe_rise(c, 3 * c.terms.seat)
    by_staff = partial(g.ask, g.staff_token, f"POST {c.path}/seats", body)
    g.network.overlap(partial(g.ask, c, SEATS, body), rival=by_staff)
    g.settle()
    g.subscription(c, **body)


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
