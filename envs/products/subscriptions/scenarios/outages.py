"""Outage credits."""

from datetime import date

from stripe_gym.envs.products.subscriptions.scenarios.addons import with_addons
from stripe_gym.envs.products.subscriptions.scenarios.amounts import days, percent, rounded
from stripe_gym.envs.products.subscriptions.scenarios.answers import lists, shows
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.envs.products.subscriptions.scenarios.contracts import sign_contract
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[SubscriptionsGrader]()


def declare_outage(g: SubscriptionsGrader, tier: int = 0, day: date | None = None) -> Json:
    minutes, share = g.settings["outage_tiers"][tier]
    body = {"ref": f"INC-{g.rng.randrange(10**6)}", "day": day or g.today, "minutes": minutes}
    made = g.staff("POST /staff/api/outages", body, 201)
    shows("the outage", made, percent=share)
    return made


def outage_credits(made: Json, *wanted: tuple[Customer, int]) -> None:
    lists(
        "the outage's credits",
        made["credits"],
        "account amount",
        *((c.id, amount) for c, amount in wanted),
    )


@SCENARIOS.add(
    "an outage credits a share of the monthly value to those entitled to a service level",
    when="outages",
)
def outages_credit_the_entitled(g: SubscriptionsGrader) -> None:
    yearly, granted = g.subscriber("business", interval="year"), g.subscriber()
    g.subscriber("starter")
    g.on_trial("business", card=False)
    g.staff(f"POST {granted.path}/grants", {"feature": "sla", "until": g.today}, 201)
    made = declare_outage(g)
    amount = percent(rounded(yearly.terms.price, 12), made["percent"])
    outage_credits(made, (yearly, amount), (granted, percent(granted.terms.price, made["percent"])))
    g.credit_is(yearly, amount)
    g.mailed(yearly, "outage_credit", amount)


@SCENARIOS.add(
    "an outage counts for subscriptions that had begun by its day, overdue ones too", when="outages"
)
def outages_go_by_the_beginning(g: SubscriptionsGrader) -> None:
    c, day = g.on_trial("business"), g.today
    g.decline(c)
    g.run_on(c.anchor)
    g.subscriber("business")
    made = declare_outage(g, day=day)
    outage_credits(made, (c, percent(c.terms.price, made["percent"])))


@SCENARIOS.add(
    "the outages of one calendar month share a limit, whenever they are declared", when="outages"
)
def outages_share_a_monthly_limit(g: SubscriptionsGrader) -> None:
    g.go_to(g.next_date(g.rng.randint(1, 12), 25))
    c, day = g.subscriber("business"), g.today
    first = declare_outage(g, 1)["total"]
    g.go_to(g.today + days(10))
    outage_credits(
        declare_outage(g, 1, day),
        (c, percent(c.terms.price, g.settings["outage_cap_percent"]) - first),
    )
    outage_credits(declare_outage(g, 1), (c, first))


@SCENARIOS.add("withdrawing takes back what there is, once, and frees the limit", when="outages")
def withdrawn_outages(g: SubscriptionsGrader) -> None:
    c = g.subscriber("business")
    body = {"day": g.today, "minutes": g.settings["outage_tiers"][1][0]}
    amount = g.staff("POST /staff/api/outages/preview", body)["total"]
    made = declare_outage(g, 1)
    g.credit_is(c, amount)
    g.do(c, "POST /api/subscription/seats", {"seats": c.terms.seats + 1})
    g.staff(f"POST /staff/api/outages/{made['id']}/withdraw")
    g.credit_is(c, 0)
    g.give_credit(c, 500)
    shows(
        "the outage",
        g.staff(f"POST /staff/api/outages/{made['id']}/withdraw"),
        total=amount,
        withdrawn=True,
    )
    g.credit_is(c, 500)
    g.refuse(g.staff_token, "POST /staff/api/outages", body | {"ref": made["ref"]}, "ref_taken")
    outage_credits(declare_outage(g, 1), (c, percent(c.terms.plus_seats(1).price, made["percent"])))


@SCENARIOS.add("an add-on that brings a service level brings outage credits", when="outages addons")
def outages_and_addons(g: SubscriptionsGrader) -> None:
    c = with_addons(g, priority=1)
    made = declare_outage(g)
    outage_credits(made, (c, percent(c.terms.price, made["percent"])))


@SCENARIOS.add(
    "a contract's outage credit goes by a twelfth of its amount", when="outages contracts"
)
def outages_and_contracts(g: SubscriptionsGrader) -> None:
    c = sign_contract(g, 600_000, 4, card=False, plan="business")
    made = declare_outage(g)
    outage_credits(made, (c, percent(50_000, made["percent"])))
