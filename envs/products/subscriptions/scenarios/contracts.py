"""Invoiced contracts."""

from stripe_gym.envs.products.subscriptions.scenarios.amounts import (
    Terms,
    days,
    percent,
    rounded,
    unused,
)
from stripe_gym.envs.products.subscriptions.scenarios.answers import lists, shows
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.envs.products.subscriptions.scenarios.usage import use_beyond
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[SubscriptionsGrader]()


def sign_contract(
    g: SubscriptionsGrader, amount: int, instalments: int, card: bool = True, plan: str = "team"
) -> Customer:
    """For 60 seats. Its terms have a plain instalment as their price."""
    c = g.sign_up(card=card)
    body = {"plan": plan, "seats": 60, "amount": amount, "instalments": instalments}
    c.invoice = g.staff(f"POST {c.path}/contract", body, 201)["invoice"]
    c.terms, c.anchor = Terms(plan, 60, amount // instalments, months=12 // instalments), g.today
    g.settle()
    return c


@SCENARIOS.add(
    "instalments are invoiced on terms, the remainder first, and never charged to the card",
    when="contracts",
)
def instalments_are_invoiced(g: SubscriptionsGrader) -> None:
    amount = g.rng.randrange(400_003, 900_000, 4)
    c = sign_contract(g, amount, 4)
    due = g.today + days(g.settings["contract_net_days"])
    g.invoice(c.invoice, total=amount // 4 + 3, status="open", due_on=due, period_end=c.renewal())
    g.entitled(c, access=True, seats=60)
    g.act_on(c.invoice, "transfer")
    g.run_on(c.renewal())
    g.last_invoice(c, total=amount // 4, status="open", period_end=c.renewal(2))
    g.subscription(c, status="active", kind="contract", price=amount)
    g.mrr(mrr=rounded(amount, 12))


@SCENARIOS.add(
    "an instalment is overdue from the day after it is due, and is never retried or written off",
    when="contracts",
)
def contracts_fall_overdue(g: SubscriptionsGrader) -> None:
    c = sign_contract(g, g.rng.randrange(400_000, 900_000), 1)
    due = g.today + days(g.settings["contract_net_days"])
    g.run_on(due)
    g.subscription(c, status="active")
    g.run_on(due + days(g.settings["grace_days"]))
    g.subscription(c, status="past_due")
    g.save_card(c, "mastercard")
    g.run_on(g.today + days(1))
    g.subscription(c, status="suspended")
    g.run_on(due + days(40))
    g.invoice(c.invoice, status="open")
    g.mailed(c, "payment_overdue", c.invoice["total"])
    g.pay(c, c.invoice)
    g.subscription(c, status="active")


@SCENARIOS.add("a customer cannot change or end a contract, by any route", when="contracts")
def contracts_are_managed(g: SubscriptionsGrader) -> None:
    c = sign_contract(g, 600_000, 1)
    g.act_on(c.invoice, "transfer")
    g.refuse(c, "POST /api/subscription/cancel", None, "managed")
    g.refuse(c, "POST /api/subscription/plan", {"plan": "business"}, "managed")
    g.refuse(c, "POST /v1/seats", {"add": 1, "ref": "a"}, "managed", "too_many_seats")
    g.refuse(c, "POST /api/subscription/guarantee", None, "not_eligible", "managed")
    shows("the answer", g.do(c, "/api/subscription/upcoming"), upcoming=None)
    g.go_to(g.today + days(g.rng.randint(20, 200)))
    g.terminate(c, refund=True)
    g.notes(c, "refunded", unused(600_000, c.anchor, c.renewal(), g.today))
    g.run_on(c.renewal())
    shows("the answer", g.do(c, "/api/contract"), contract=None)
    lists("the invoices", g.invoices(c), "status", "paid")


@SCENARIOS.add(
    "more seats are billed for the rest of the term, and raise only the next term's instalments",
    when="contracts",
)
def contract_seats_are_prorated(g: SubscriptionsGrader) -> None:
    amount, added = g.rng.randrange(400_000, 900_000, 2), g.rng.randint(3, 20)
    c = sign_contract(g, amount, 2, card=False)
    g.act_on(c.invoice, "transfer")
    g.go_to(g.today + days(g.rng.randint(20, 150)))
    extra = rounded(amount * added, 60)
    done = g.staff(f"POST {c.path}/contract/seats", {"seats": 60 + added})
    shows(
        "the change",
        done["invoice"],
        total=g.amounts.proration(extra, g.today, c.anchor, c.renewal(2)),
        period_end=c.renewal(2),
        status="open",
    )
    g.mrr(mrr=rounded(amount + extra, 12))
    g.act_on(done["invoice"], "transfer")
    g.run_on(c.renewal())
    g.act_on(g.last_invoice(c, total=amount // 2), "transfer")
    g.run_on(c.renewal(2))
    raised = amount + extra + percent(amount + extra, g.settings["contract_uplift_percent"])
    g.last_invoice(c, total=raised - raised // 2)


@SCENARIOS.add("notice ends a contract with its term only if it is given in time", when="contracts")
def contract_notice_has_a_deadline(g: SubscriptionsGrader) -> None:
    early, late = (sign_contract(g, 600_000, 1, card=False) for _ in range(2))
    deadline = early.renewal() - days(g.settings["contract_notice_days"])
    for c, day, terms in ((early, deadline, 1), (late, deadline + days(1), 2)):
        g.go_to(day)
        g.act_on(c.invoice, "transfer")
        shows(
            "the contract",
            g.staff(f"POST {c.path}/contract/notice")["contract"],
            ends_on=c.renewal(terms),
        )
    g.staff(f"POST {early.path}/contract/notice")
    g.run_on(early.renewal())
    g.subscription(early, status="ended", ended_on=g.today)
    g.mailed(early, "ended", None)
    g.subscription(late, status="active", period_end=late.renewal(2))


@SCENARIOS.add("usage on a contract costs nothing", when="contracts usage")
def contracts_have_no_overage(g: SubscriptionsGrader) -> None:
    c = sign_contract(g, 600_000, 1)
    use_beyond(g, c)
    shows("the usage", g.do(c, "/api/usage"), overage=0)
    g.terminate(c)
    g.settle()
    lists("the invoices", g.invoices(c), "kind", "period")
