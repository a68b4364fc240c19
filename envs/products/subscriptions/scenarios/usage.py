"""Metered usage."""

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days
from stripe_gym.envs.products.subscriptions.scenarios.answers import same, shows
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[SubscriptionsGrader]()


def report_usage(g: SubscriptionsGrader, c: Customer, units: int, name: str = "") -> Json:
    return g.do(
        c, "POST /api/usage", {"id": name or f"batch-{g.rng.random()}", "units": units}, 201
    )


def use_beyond(g: SubscriptionsGrader, c: Customer) -> int:
    """Goes a few blocks and a started one past the allowance. Returns the overage."""
    units = g.amounts.allowance(c.terms.plan) * c.terms.months
    units += g.settings["usage_block"] * g.rng.randint(2, 5) + g.rng.randint(1, 200)
    report_usage(g, c, units)
    return g.amounts.overage(units, c.terms.plan, c.terms.months)


@SCENARIOS.add(
    "overage is billed once, in whole blocks, and is no part of what recurs", when="usage"
)
def overage_is_billed_once(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    overage = use_beyond(g, c)
    g.upcoming(c, total=c.terms.price + overage)
    g.renew(c, extra=overage)
    g.revenue(g.today, by_kind={"plan": c.terms.price, "usage": overage})
    g.mrr(mrr=c.terms.price, deferred=c.terms.price)
    g.upcoming(c, total=c.terms.price)


@SCENARIOS.add(
    "a report counts once for its account, by either API, even in a later period", when="usage"
)
def usage_ids_count_once(g: SubscriptionsGrader) -> None:
    c, other = g.subscriber(), g.on_trial(card=False)
    first = report_usage(g, c, 700, "job-1")
    report_usage(g, other, 300, "job-1")
    shows("the other account's usage", g.do(other, "/api/usage"), units=300)
    shows("the answer", g.do(c, "POST /v1/usage", {"ref": "job-1", "thousands": 5}), units=700)
    g.do(c, "POST /v1/usage", {"ref": "job-2", "thousands": 2})
    shows("the usage", g.do(c, "/api/usage"), units=2700)
    g.renew(c)
    same("the repeat's answer", report_usage(g, c, 900, "job-1"), first)
    shows("the usage", g.do(c, "/api/usage"), units=0)


@SCENARIOS.add(
    "usage belongs to the period of its day, even before the run has started that period",
    when="usage",
)
def usage_goes_by_its_day(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.go_to(c.renewal() - days(1))
    before = use_beyond(g, c)
    g.go_to(c.renewal())
    after = use_beyond(g, c)
    g.renew(c, extra=before)
    shows("the usage", g.do(c, "/api/usage"), overage=after)


@SCENARIOS.add(
    "the allowance goes by the plan and interval that the period had, and a trial has no overage",
    when="usage",
)
def allowance_goes_by_the_period(g: SubscriptionsGrader) -> None:
    c = g.on_trial()
    use_beyond(g, c)
    g.renew(c, 0)
    overage = use_beyond(g, c)
    g.do(c, "POST /api/subscription/plan", {"plan": "starter"})
    g.do(c, "POST /api/subscription/interval", {"interval": "year"})
    new = g.amounts.terms("starter", c.terms.seats, "year")
    g.upcoming(c, total=g.owe_bill(c, new.price + overage).total)
    g.run_on(c.renewal())
    shows("the usage", g.do(c, "/api/usage"), allowance=12 * g.amounts.allowance("starter"))


@SCENARIOS.add(
    "the cap refuses a report whole, by either API, and the alert is sent once", when="usage"
)
def cap_and_alert(g: SubscriptionsGrader) -> None:
    c, block, price = g.subscriber(), g.settings["usage_block"], g.settings["usage_block_price"]
    allowance = g.amounts.allowance("team")
    alert = allowance * g.settings["usage_alert_percent"] // 100
    g.do(c, "PUT /api/usage/cap", {"amount": 0})
    report_usage(g, c, alert)
    g.mailed(c, "usage_alert", None)
    g.refuse(c, "POST /v1/usage", {"ref": "a", "thousands": allowance // 1000}, "cap_reached")
    g.do(c, "PUT /api/usage/cap", {"amount": price})
    report_usage(g, c, allowance - alert + 1, "a")
    g.do(c, "PUT /api/usage/cap", {"amount": 1})
    report_usage(g, c, block - 1)
    g.refuse(c, "POST /api/usage", {"id": "b", "units": 1}, "cap_reached")
    g.mailed(c, "usage_alert", None)


@SCENARIOS.add(
    "overage is invoiced however a subscription ends, except under the guarantee", when="usage"
)
def overage_closes_the_account(g: SubscriptionsGrader) -> None:
    cancelled, terminated, refunded = (g.subscriber("starter") for _ in range(3))
    use_beyond(g, refunded)
    g.owe_refund(g.last_charge(refunded), refunded.terms.price)
    g.do(refunded, "POST /api/subscription/guarantee")
    dues = [g.owe_bill(c, use_beyond(g, c)).total for c in (cancelled, terminated)]
    g.terminate(terminated)
    g.refuse(terminated, "POST /api/usage", {"id": "late", "units": 1}, "no_access")
    g.do(cancelled, "POST /api/subscription/cancel")
    g.go_to(cancelled.renewal())
    use_beyond(g, cancelled)
    g.settle()
    g.work()
    for c, due in zip((cancelled, terminated), dues, strict=True):
        g.last_invoice(c, kind="closing", total=due, status="paid")


@SCENARIOS.add("a write-off invoices the overage of the period that it ends", when="usage")
def overage_survives_a_write_off(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    shows("the usage", g.do(c, "/api/usage"), units=0)
    invoice = g.fall_behind(c)
    overage = use_beyond(g, c)
    g.decline(c, None)
    g.owe_bill(c, overage)
    g.act_on(invoice, "write-off")
    g.settle()
    g.last_invoice(c, kind="closing", total=overage, status="paid")


@SCENARIOS.add("a yearly period has 12 times the allowance", when="usage")
def yearly_allowance(g: SubscriptionsGrader) -> None:
    c = g.subscriber(interval="year")
    overage = use_beyond(g, c)
    shows(
        "the usage",
        g.do(c, "/api/usage"),
        allowance=12 * g.amounts.allowance("team"),
        overage=overage,
    )
