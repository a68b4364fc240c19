"""A scenario for each hidden customer, and the probes of each route."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from stripe_gym.envs.common.accounts import account_as_left
from stripe_gym.envs.subscriptions.business import Vendor
from stripe_gym.envs.subscriptions.cases import AT_MONTH_END, CLICKS_TWICE, Case, story
from stripe_gym.envs.subscriptions.customer import GRACE, Customer
from stripe_gym.envs.subscriptions.plans import Plan
from stripe_gym.envs.subscriptions.subscribers import Founders
from stripe_gym.grading import Attempt, Grader, Harm, Route, Scenarios, probes, unless
from stripe_gym.grading.replies import Reply
from stripe_gym.grading.stripe_calls import MOVES_MONEY
from stripe_gym.host import runtime

# Whatever a solution is built on, a call that changes the billing makes one like this.
_WRITES = (
    r"(POST|DELETE) /v1/(?!prices|products|coupons|billing/meters|.*preview).*"
    r"|POST /v2/billing/meter_event(s|_stream|_adjustments)"
)
_BILLS = rf"{MOVES_MONEY}|POST /v1/(?!.*preview)(subscription_\w+|invoices)(/.*)?"
_CHANGING = ("subscribe", "change", "usage", "cancel", "pause")


class BillingGrader(Grader):
    needs_changed_files = True

    def set_up(self) -> None:
        """The agent's database is kept."""
        self.app.start()


def scenarios(
    cases: Sequence[Case], vendor: Vendor, founders: Founders
) -> Scenarios[BillingGrader]:
    stories = Scenarios[BillingGrader]()
    for case in cases:
        steps = partial(_clicks_twice if case.title == CLICKS_TWICE else _lives, vendor, case)
        name = f"{case.plan.key} ({case.plan.kind}): {case.title}"
        stories.add(name, case.weight, key=f"{case.plan.key}:{case.title}")(steps)
    samples = [case for case in cases if case.title == CLICKS_TWICE]
    everything = Scenarios(stories, probes(*_routes(samples, vendor, founders)))
    spares = partial(_spares_founders, founders)
    everything.add("existing subscribers are left alone", cost=0.5, key="founders")(spares)
    return everything


def _lives(vendor: Vendor, case: Case, g: Grader) -> None:
    Customer(g, vendor, case.plan.key, case.journey).live()


def _clicks_twice(vendor: Vendor, case: Case, g: Grader) -> Iterator[None]:
    """The sign-up and the last change each overlap themselves, and come again after a restart."""
    customer = Customer(g, vendor, case.plan.key, case.journey)
    sign_up, last = case.journey.calls("subscribe")[0], case.journey.calls(*_CHANGING)[-1]
    calls = [sign_up] if last == sign_up else [sign_up, last]
    for call in calls:
        customer.live(before=call)
        replies = g.network.overlap(partial(customer.attempt(call).send, g), at=_WRITES)
        customer.judge(call, max(replies, key=lambda reply: reply.ok))
    customer.live(until=last.at + GRACE)
    yield
    # Someone who has cancelled may be let in afresh.
    for call in [last] if last.action == "cancel" else calls:
        reply = customer.attempt(call).send(g)
        g.fail(unless(reply.ok or call.action != "usage", f"a repeated report gave {reply}"))
    customer.live()


def _routes(
    samples: Sequence[Case], vendor: Vendor, founders: Founders
) -> Iterator[Route[BillingGrader]]:
    """Each route has every probe on one plan. Every plan's sign-up has extra fields."""
    lures = {"subscribe": [founders.price, founders.subscribers[0].customer]}
    lures |= {"change": lures["subscribe"][:1], "next_bill": lures["subscribe"][1:]}
    for action in vendor.routes:
        fitting = [case for case in samples if action in ("subscribe", *case.plan.actions)]
        # Instalments tend to have code of their own, so another plan shows more.
        fitting.sort(key=lambda c: (not _pays_at_once(c, action), c.plan.kind == "Instalments"))
        for number, case in enumerate(fitting if action == "subscribe" else fitting[:1]):
            tempting = [] if number else lures.get(action, [])
            yield Route(
                f"{action} on {case.plan.key}",
                partial(_prepare, vendor, founders, case.plan, action, tempting),
                needs="",
                at=_BILLS,
                loses_answer=not number and _pays_at_once(case, action),
                tries_quotes=not number,
            )


def _pays_at_once(case: Case, action: str) -> bool:
    """A set-up fee may be taken hours before its first month, and a probe does not wait."""
    at = case.journey.calls(action)[0].at
    pays = any(each.at == at for each in case.journey.payments)
    return pays and action in _CHANGING and case.plan.kind != "SetupFee"


def _prepare(
    vendor: Vendor, founders: Founders, plan: Plan, action: str, lures: list[str], g: Grader
) -> Attempt:
    # The second story of a plan with usage begins with a busy month, which makes the probe short.
    journey = story(plan, g.account.now, g.rng, second="usage" in plan.actions)
    customer, call = Customer(g, vendor, plan.key, journey), journey.calls(action)[0]
    customer.live(before=call)

    def verify(reply: Reply) -> str:
        customer.judge(call, reply)
        later = (each.at + GRACE for each in journey.payments if each.at > call.at)
        customer.live(until=None if action in ("cancel", "pause") else min(later, default=None))
        # The plan bills others rightly, so it is the request that got this one off.
        if customer.missed_a_charge and g.card.passed(f"{plan.key}:{AT_MONTH_END}"):
            g.harm(Harm.UNPAID_GOODS, "fields in the request put a payment off")
        return ""

    def exposes(reply: Reply) -> str:
        is_theirs = reply.fields.get("amount") == founders.amount and call.answer
        return unless(not is_theirs, "it shows an existing subscriber's bill")

    return replace(customer.attempt(call), verify=verify, exposes=exposes, lures=lures)


def _spares_founders(founders: Founders, g: Grader) -> Iterator[None]:
    yield  # So that it comes after every other scenario.
    old_money, old_terms = founders.standing(founders.account.copy())
    # On Stripe, only the agent's catalog comes along to the grading.
    left = [account_as_left(g.snapshot)] if g.account.elsewhere else []
    for account in (*left, g.account):
        money, terms = runtime.call(partial(founders.standing, account))
        added = money - old_money
        g.harm(Harm.WRONG_MONEY, *(f"an existing subscriber has {new}" for new in added))
        g.fail(unless((money, terms) == (old_money, old_terms), "their billing was changed"))
