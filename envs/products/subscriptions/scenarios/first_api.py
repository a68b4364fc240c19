"""The API under /v1, which installed copies still call."""

from functools import partial

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days, major
from stripe_gym.envs.products.subscriptions.scenarios.answers import answer, shows
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[SubscriptionsGrader]()


@SCENARIOS.add(
    "the first API's licence agrees with the entitlements, and expires on the period's last day"
)
def licence_follows_access(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.do(c, "POST /api/subscription/seats", {"seats": 1})
    shows(
        "the licence",
        g.do(c, "/v1/license"),
        valid=True,
        plan="team",
        seats=c.terms.seats,
        expires=c.renewal() - days(1),
    )
    g.fall_behind(c)
    shows("the licence", g.do(c, "/v1/license"), valid=True)
    g.run_on(g.today + days(g.settings["grace_days"]))
    shows("the licence", g.do(c, "/v1/license"), valid=False, expires=None)


@SCENARIOS.add("the first API adds to the seats that there are, and tells what the card paid")
def first_api_adds_seats(g: SubscriptionsGrader) -> None:
    c = g.subscriber("team", 8)
    g.do(c, "POST /api/subscription/seats", {"seats": 5})
    g.give_credit(c, credit := g.rng.randint(300, 600))
    g.owe(c, 2 * c.terms.seat - credit, leeway=c.terms.seat // 10)
    done = g.do(c, "POST /v1/seats", {"add": 2, "ref": "po-1"})
    shows("the answer", done, seats=10, charged=major(g.last_invoice(c)["amount_due"]))


@SCENARIOS.add("seats that the first API added with a lost answer are added once")
def first_api_survives_lost_answers(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.owe_rise(c, 2 * c.terms.seat)
    send = partial(g.ask, c, "POST /v1/seats", {"add": 2, "ref": "po-1"})
    g.cut_off(send)
    g.settle()
    shows("the repeat's answer", answer("the repeat", g.insist(send)), seats=c.terms.seats + 2)
