"""Pausing a subscription."""

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days, percent
from stripe_gym.envs.products.subscriptions.scenarios.answers import lists, shows
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.envs.products.subscriptions.scenarios.coupons import with_coupon
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.envs.products.subscriptions.scenarios.usage import use_beyond
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[SubscriptionsGrader]()


def pause(g: SubscriptionsGrader, c: Customer, months: int = 2) -> None:
    """It starts at the first renewal, and the clock goes there."""
    g.do(c, "POST /api/subscription/pause", {"months": months})
    g.run_on(c.renewal())
    g.subscription(c, status="paused", period_end=c.renewal(1 + months))


@SCENARIOS.add(
    "paused time is free and gives no access, and what was scheduled comes on resuming",
    when="pauses",
)
def pauses_are_free(g: SubscriptionsGrader) -> None:
    g.go_to(g.next_date(1, 31))
    c = g.subscriber("team", 7)
    g.do(c, "POST /api/subscription/seats", {"seats": 5})
    pause(g, c)
    g.no_access(c)
    g.run_on(c.renewal(2))
    g.subscription(c, status="paused", seats=7)
    c.terms = c.terms.plus_seats(-2)
    g.renew(c, 3)
    g.subscription(c, status="active", pause=None)
    g.mailed(c, "paused", None)


@SCENARIOS.add(
    "a paused subscription is live, and counts in no licence, forecast or MRR", when="pauses"
)
def paused_is_seen_everywhere(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.do(c, "POST /api/subscription/pause", {"months": 1})
    shows("the answer", g.do(c, "/api/subscription/upcoming"), upcoming=None)
    pause(g, c)
    shows("the licence", g.do(c, "/v1/license"), valid=False)
    g.mrr(mrr=0, subscriptions=0, deferred=0)
    lists(
        "the exported accounts",
        g.export("accounts.csv"),
        "status monthly_value",
        ("paused", "0.00"),
    )
    g.refuse(c, "POST /api/subscription/seats", {"seats": 9}, "not_active")
    g.refuse(c, "POST /api/subscription", g.order(c), "already_subscribed")


@SCENARIOS.add("unpausing renews today, which becomes the billing day", when="pauses")
def unpausing_moves_the_billing_day(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    pause(g, c)
    g.do(c, "POST /api/subscription/cancel")
    g.go_to(g.today + days(g.rng.randint(5, 20)))
    g.owe_bill(c, c.terms.price)
    g.do(c, "POST /api/subscription/unpause")
    g.settle()
    c.anchor = g.today
    g.subscription(
        c, status="active", cancel_at_period_end=False, period_end=c.renewal(), pause=None
    )
    g.renew(c)


@SCENARIOS.add(
    "a cancellation ends a subscription in place of its pause, or when the pause is over",
    when="pauses",
)
def pauses_and_cancellations(g: SubscriptionsGrader) -> None:
    before, during = g.subscriber(), g.subscriber()
    g.do(before, "POST /api/subscription/pause", {"months": 1})
    g.do(before, "POST /api/subscription/cancel")
    pause(g, during, 1)
    g.subscription(before, status="ended", pause=None)
    g.do(during, "POST /api/subscription/cancel")
    g.run_on(during.renewal(2))
    g.subscription(during, status="ended", ended_on=g.today)


@SCENARIOS.add(
    "only a pause that has started keeps an account from the next, on any subscription",
    when="pauses",
)
def pauses_keep_their_distance(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.do(c, "POST /api/subscription/pause", {"months": 2})
    g.do(c, "POST /api/subscription/unpause")
    g.refuse(c, "POST /api/subscription/unpause", None, "not_paused")
    pause(g, c, 1)
    g.terminate(c)
    g.start(c, g.order(c))
    g.refuse(c, "POST /api/subscription/pause", {"months": 1}, "not_eligible")


@SCENARIOS.add(
    "overage is invoiced when a pause starts, and its payment does not end the pause",
    when="pauses usage",
)
def pauses_close_usage(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    overage = use_beyond(g, c)
    g.decline(c)
    pause(g, c)
    g.work()
    g.subscription(c, status="paused")
    g.pay(c, g.last_invoice(c, kind="closing", total=overage))
    g.subscription(c, status="paused")
    g.refuse(c, "POST /api/usage", {"id": "a", "units": 1}, "no_access")


@SCENARIOS.add("a pause uses up none of a coupon's periods", when="pauses coupons")
def pauses_keep_coupons(g: SubscriptionsGrader) -> None:
    c = with_coupon(g, 30, periods=2)
    pause(g, c, 1)
    g.renew(c, 2, discount=percent(c.terms.price, 30))
