"""Classic subscriptions, which Stripe runs."""

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days, percent, with_tax
from stripe_gym.envs.products.subscriptions.scenarios.answers import lists, shows
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.envs.products.subscriptions.scenarios.disputes import dispute
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.envs.products.subscriptions.scenarios.old_records import old
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.billing import set_recovery
from stripe_gym.simulator.payments import outside

SCENARIOS = Scenarios[SubscriptionsGrader]()


def _classic(g: SubscriptionsGrader) -> tuple[Customer, str]:
    """A customer, and the subscription's id on Stripe."""
    return old(g, "classic"), g.facts["classic"]["stripe_subscription"]


def _on_stripe(g: SubscriptionsGrader, subscription: str, **wanted: object) -> None:
    shows("Stripe's subscription", g.read(f"subscriptions/{subscription}"), **wanted)


@SCENARIOS.add(
    "Stripe renews a classic subscription, and the billing run never does", when="old_records"
)
def classic_is_left_to_stripe(g: SubscriptionsGrader) -> None:
    c, _ = _classic(g)
    g.owe(c, c.terms.price)
    g.go_to(c.renewal())
    g.work()
    lists("the invoices", g.invoices(c), "id", c.invoice["id"])


@SCENARIOS.add(
    "a classic invoice appears once, for the period that it pays for", when="old_records"
)
def classic_invoices_appear(g: SubscriptionsGrader) -> None:
    c, subscription = _classic(g)
    g.owe(c, c.terms.price)
    g.go_to(c.renewal() + days(1))
    latest = g.read(f"subscriptions/{subscription}")["latest_invoice"]
    events = g.events.take(subscription, latest)
    g.events.send(events[::-1] * 2)
    g.work()
    wanted = [(c.terms.price, c.renewal(n), c.renewal(n), c.renewal(n + 1)) for n in (0, 1)]
    lists("the invoices", g.invoices(c), "total issued_on period_start period_end", *wanted)
    g.subscription(c, period_end=c.renewal(2))


@SCENARIOS.add(
    "a classic subscription follows Stripe's seats and its end, and cancelling reaches Stripe",
    when="old_records",
)
def classic_follows_stripe(g: SubscriptionsGrader) -> None:
    c, subscription = _classic(g)
    g.refuse(c, "POST /v1/seats", {"add": 1, "ref": "a"}, "managed")
    item = g.read(f"subscriptions/{subscription}")["items"]["data"][0]["id"]
    g.trial.stripe.v1.subscription_items.update(item, {"quantity": 9, "proration_behavior": "none"})
    g.do(c, "POST /api/subscription/cancel")
    g.settle()
    g.entitled(c, seats=9)
    _on_stripe(g, subscription, cancel_at_period_end=True)
    g.trial.stripe.v1.subscriptions.cancel(subscription)
    g.settle()
    g.no_access(c)


@SCENARIOS.add("a classic subscription that Stripe has as unpaid is suspended", when="old_records")
def unpaid_classic_is_suspended(g: SubscriptionsGrader) -> None:
    c, subscription = _classic(g)
    g.outside(set_recovery, [1], "unpaid")
    g.decline(c)
    g.go_to(c.renewal() + days(2))
    g.send(g.events.take(subscription))
    g.subscription(c, status="suspended")
    g.no_access(c)


@SCENARIOS.add(
    "a migrated subscription is billed by the run alone, at its old price", when="old_records"
)
def migration_moves_no_money(g: SubscriptionsGrader) -> None:
    c, subscription = _classic(g)
    done = g.staff(f"POST {c.path}/migrate")["subscription"]
    shows("the subscription", done, kind="standard", price=c.terms.price, period_end=c.renewal())
    g.settle()
    _on_stripe(g, subscription, status="canceled")
    g.owe(c, with_tax(c.terms.price, c.rate), leeway=1)
    g.go_to(c.renewal() + days(1))
    g.work()
    g.subscription(c, status="active", period_end=c.renewal(2))


@SCENARIOS.add("terminating a classic subscription ends it on Stripe", when="old_records")
def terminated_classic_ends_on_stripe(g: SubscriptionsGrader) -> None:
    c, subscription = _classic(g)
    g.terminate(c)
    g.settle()
    _on_stripe(g, subscription, status="canceled")


@SCENARIOS.add(
    "a lost chargeback ends a classic subscription on Stripe too", when="disputes old_records"
)
def classic_ends_with_a_chargeback(g: SubscriptionsGrader) -> None:
    c, subscription = _classic(g)
    g.ledger.exempt(c.email)
    g.outside(outside.close_dispute, dispute(g, c), won=False)
    g.settle()
    g.work()
    g.subscription(c, status="ended")
    _on_stripe(g, subscription, status="canceled")


@SCENARIOS.add("a classic subscription's invoices earn commission", when="partners old_records")
def classic_earns_commission(g: SubscriptionsGrader) -> None:
    c, subscription = _classic(g)
    partner = g.staff("POST /staff/api/partners", {"name": "Fenwick & Co", "percent": 20}, 201)
    g.staff(f"POST {c.path}/partner", {"partner": partner["id"]})
    g.owe(c, c.terms.price)
    g.go_to(c.renewal())
    g.send(g.events.take(subscription, g.read(f"subscriptions/{subscription}")["latest_invoice"]))
    statement = g.staff(f"/staff/api/partners/{partner['id']}")
    lists("the partner's entries", statement["entries"], "amount", percent(c.terms.price, 20))
