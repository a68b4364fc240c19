"""Add-ons."""

from dataclasses import replace

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days, major, rounded, unused
from stripe_gym.envs.products.subscriptions.scenarios.answers import lists, shows
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[SubscriptionsGrader]()


def with_addons(
    g: SubscriptionsGrader, plan: str = "team", interval: str = "month", **quantities: int
) -> Customer:
    c = g.sign_up()
    body = g.order(c, plan, interval=interval) | {"addons": quantities}
    c.terms = g.amounts.with_addons(c.terms, **quantities)
    return g.start(c, body)


def addon_route(code: str) -> str:
    return f"PUT /api/subscription/addons/{code}"


@SCENARIOS.add(
    "more of an add-on is prorated at once, gives its feature, and renews on a line of its own",
    when="addons",
)
def addons_are_bought_and_renewed(g: SubscriptionsGrader) -> None:
    c, count = g.subscriber(), g.rng.randint(2, 6)
    g.go_to(g.today + days(g.rng.randint(2, 15)))
    new = g.amounts.with_addons(c.terms, storage=count)
    g.owe_bill(c, g.amounts.proration(new.price - c.terms.price, g.today, c.anchor, c.renewal()))
    g.do(c, addon_route("storage"), {"quantity": count})
    g.entitled(c, features=["api", "extra_storage", "projects"])
    c.terms = new
    g.renew(c)
    g.revenue(g.today, by_kind={"plan": new.base, "addon": new.price - new.base})


@SCENARIOS.add(
    "less of an add-on waits for the renewal, and a refused purchase leaves that in place",
    when="addons",
)
def addons_shrink_at_renewal(g: SubscriptionsGrader) -> None:
    c = with_addons(g, storage=4, audit=1)
    g.do(c, addon_route("storage"), {"quantity": 2})
    g.do(c, addon_route("audit"), {"quantity": 0})
    g.decline(c)
    g.refuse(c, addon_route("storage"), {"quantity": 6}, "card_declined")
    g.decline(c, None)
    g.entitled(c, features=["api", "audit_log", "extra_storage", "projects"])
    c.terms = g.amounts.with_addons(c.terms, storage=2, audit=0)
    g.upcoming(c, total=c.terms.price)
    g.renew(c)
    g.subscription(c, addons=[{"code": "storage", "quantity": 2, "scheduled_quantity": None}])


@SCENARIOS.add("an add-on for every seat follows the seats, included ones too", when="addons")
def addons_follow_the_seats(g: SubscriptionsGrader) -> None:
    c = with_addons(g, priority=1)
    g.add_seats(c, 2)
    g.do(c, "POST /api/subscription/seats", {"seats": 1})
    c.terms = replace(c.terms, seats=1)
    g.upcoming(c, total=c.terms.price)
    g.renew(c)


@SCENARIOS.add("an add-on goes when a plan below its lowest takes effect", when="addons")
def addons_need_their_plan(g: SubscriptionsGrader) -> None:
    c = with_addons(g, audit=1, storage=1)
    g.do(c, "POST /api/subscription/plan", {"plan": "starter"})
    c.terms = g.amounts.with_addons(g.amounts.downgraded(c.terms, "starter"), audit=0)
    g.upcoming(c, total=c.terms.price)
    g.renew(c)
    g.entitled(c, features=["extra_storage", "projects"])
    g.refuse(c, addon_route("audit"), {"quantity": 1}, "plan_too_low")


@SCENARIOS.add("in a trial add-ons change at once, and go with a lower plan", when="addons")
def addons_in_a_trial(g: SubscriptionsGrader) -> None:
    c = g.on_trial(addons={"audit": 1, "storage": 3})
    g.do(c, addon_route("storage"), {"quantity": 1})
    g.do(c, "POST /api/subscription/plan", {"plan": "starter"})
    c.terms = g.amounts.with_addons(g.amounts.downgraded(c.terms, "starter"), storage=1)
    g.subscription(
        c,
        price=c.terms.price,
        addons=[{"code": "storage", "quantity": 1, "scheduled_quantity": None}],
    )


@SCENARIOS.add(
    "add-ons are part of the yearly price, of MRR and of what terminating refunds", when="addons"
)
def addons_recur_everywhere(g: SubscriptionsGrader) -> None:
    c = with_addons(g, interval="year", storage=g.rng.randint(2, 6))
    g.go_to(g.today + days(g.rng.randint(20, 200)))
    value = unused(c.terms.price, c.anchor, c.renewal(), g.today)
    g.mrr(mrr=rounded(c.terms.price, 12), deferred=value)
    g.owe_refund(g.last_charge(c), value)
    g.terminate(c, refund=True)
    g.settle()
    g.start(c, g.order(c))
    g.entitled(c, features=["api", "projects"])


@SCENARIOS.add(
    "an add-on for every seat is paid for on every route to more seats, and follows the interval",
    when="addons",
)
def addons_on_every_route(g: SubscriptionsGrader) -> None:
    c = with_addons(g, priority=1)
    for who, route, body in (
        (c, "POST /v1/seats", {"add": 3, "ref": "a"}),
        (g.staff_token, f"POST {c.path}/seats", {"seats": c.terms.seats + 6}),
    ):
        new = c.terms.plus_seats(3)
        g.owe_bill(
            c, g.amounts.proration(new.price - c.terms.price, g.today, c.anchor, c.renewal())
        )
        g.do(who, route, body)
        c.terms = new
    g.do(c, "POST /api/subscription/interval", {"interval": "year"})
    g.upcoming(c, total=g.amounts.yearly(c.terms).price)
    lists("the export", g.export("accounts.csv"), "monthly_value", major(c.terms.price))


@SCENARIOS.add(
    "more of an add-on is measured from what there is, and replaces only its own schedule",
    when="addons",
)
def addon_schedules_are_replaced(g: SubscriptionsGrader) -> None:
    c = with_addons(g, storage=4, audit=1)
    g.do(c, addon_route("audit"), {"quantity": 0})
    g.do(c, addon_route("storage"), {"quantity": 1})
    g.change(c, addon_route("storage"), {"quantity": 7}, g.amounts.with_addons(c.terms, storage=7))
    fields = "code quantity scheduled_quantity"
    lists("the add-ons", g.subscription(c)["addons"], fields, ("audit", 1, 0), ("storage", 7, None))
    shows("the answer", g.do(c, addon_route("audit"), {"quantity": 1}), invoice=None)
    g.upcoming(c, total=c.terms.price)
