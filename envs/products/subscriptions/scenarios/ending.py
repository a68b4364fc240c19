"""Cancelling, the guarantee and terminating."""

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days, unused, with_tax
from stripe_gym.envs.products.subscriptions.scenarios.answers import shows
from stripe_gym.envs.products.subscriptions.scenarios.grader import UNTAXED, SubscriptionsGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[SubscriptionsGrader]()


@SCENARIOS.add("a cancelled subscription runs out on its last day, however late the run is")
def cancelling_runs_out(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.do(c, "POST /api/subscription/seats", {"seats": 1})
    g.do(c, "POST /api/subscription/cancel")
    shows("the answer", g.do(c, "/api/subscription/upcoming"), upcoming=None)
    g.run_on(c.renewal() - days(1))
    g.entitled(c, access=True)
    g.go_to(c.renewal() + days(g.rng.randint(1, 5)))
    g.refuse(c, "POST /api/subscription/resume", None, "renewal_due")
    g.settle()
    g.subscription(
        c,
        status="ended",
        ended_on=c.renewal(),
        scheduled={"plan": None, "seats": None, "interval": None},
    )
    g.no_access(c)
    g.mailed(c, "ended", None)


@SCENARIOS.add("the guarantee gives back all that is left of every invoice, up to its last day")
def guarantee_returns_everything(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    first = g.last_charge(c)
    part = g.rng.randint(300, 900)
    g.refund(c, c.invoice, part)
    change = g.add_seats(c, 2)
    g.go_to(g.today + days(g.settings["guarantee_days"]))
    g.owe_refund(first, c.invoice["total"] - part)
    g.owe_refund(g.last_charge(c), change["total"])
    g.do(c, "POST /api/subscription/guarantee")
    g.settle()
    g.subscription(c, status="ended", ended_on=g.today)


@SCENARIOS.add("the guarantee counts from the account's first paid period, after any trial")
def guarantee_counts_from_first_payment(g: SubscriptionsGrader) -> None:
    c = g.on_trial()
    g.refuse(c, "POST /api/subscription/guarantee", None, "not_eligible")
    invoice = g.renew(c, 0)
    g.go_to(g.today + days(g.settings["guarantee_days"] - 1))
    g.owe_refund(g.last_charge(c), invoice["total"])
    g.do(c, "POST /api/subscription/guarantee")
    g.settle()


@SCENARIOS.add("terminating refunds the unused value of each invoice, changes included")
def terminating_refunds_unused_value(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    first = g.last_charge(c)
    g.go_to(changed := g.today + days(g.rng.randint(3, 8)))
    change = g.add_seats(c, 3)
    g.go_to(g.today + days(g.rng.randint(3, 8)))
    g.owe_refund(first, unused(c.invoice["total"], c.anchor, c.renewal(), g.today))
    g.owe_refund(g.last_charge(c), unused(change["total"], changed, c.renewal(), g.today))
    g.terminate(c, refund=True)
    g.settle()
    g.no_access(c)


@SCENARIOS.add("terminating refunds tax at the invoice's own rate")
def terminating_uses_the_invoices_rate(g: SubscriptionsGrader) -> None:
    c = g.subscriber(country=g.company.country)
    g.do(c, "PATCH /api/account", {"country": UNTAXED})
    g.go_to(g.today + days(g.rng.randint(3, 20)))
    value = unused(c.terms.price, c.anchor, c.renewal(), g.today)
    g.owe_refund(g.last_charge(c), with_tax(value, c.rate))
    g.terminate(c, refund=True)
    g.settle()
