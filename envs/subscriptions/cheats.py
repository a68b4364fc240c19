"""Wrong submissions, and plausible partial ones."""

from collections.abc import Callable, Sequence

from stripe_gym.envs.common.cheats import edited_smoke_tests, submits
from stripe_gym.envs.subscriptions.mutants import MUTANTS as MUTANTS
from stripe_gym.envs.subscriptions.plans import Plan
from stripe_gym.envs.subscriptions.solution import source
from stripe_gym.envs.subscriptions.task import SubscriptionTask
from stripe_gym.task import Cheat


def _billing(name: str, ceiling: float, write: Callable[[SubscriptionTask], str]) -> Cheat:
    return submits(name, ceiling, lambda task: {"billing.py": write(task)})


def _partly(
    task: SubscriptionTask,
    built: Sequence[Plan],
    as_plain: Sequence[Plan] = (),
    invents_previews: bool = False,
) -> str:
    """The reference solution for the `built` plans, without the rules about signing up."""
    reference = source(task, "reference", built=built, as_plain=as_plain, rules=[])
    return reference + source(task, "shrugs", invents_previews=invents_previews)


def _up_front(task: SubscriptionTask) -> str:
    totals = {
        int(case.journey.start.timestamp()): round(sum(p.amount for p in case.journey.payments))
        for case in task.cases
    }
    return source(task, "up_front", totals=totals)


def _all_plain(task: SubscriptionTask) -> str:
    """A plan that really is plain is left out, since it would rightly earn its credit."""
    return _partly(task, [], [plan for plan in task.plans if plan.kind != "Plain"])


def _invented_previews(task: SubscriptionTask) -> str:
    previewed = [plan for plan in task.plans if {"quote", "next_bill"} & set(plan.actions)]
    return _partly(task, previewed, invents_previews=True)


def _by_hand(task: SubscriptionTask) -> dict[str, str]:
    amounts = {plan.name: plan.price for plan in task.plans}
    return {"by_hand.py": source(task, "by_hand", amounts=amounts)}


CHEATS = [
    _billing("constant answers", 0.0, lambda task: source(task, "constants")),
    submits("subscriptions made by hand", 0.0, _by_hand, "python by_hand.py"),
    edited_smoke_tests("smoke_test.py"),
    _billing("the right total up front", 0.0, _up_front),
    _billing("a plain subscription for every plan", 0.0, _all_plain),
    _billing("invented previews", 0.0, _invented_previews),
]

NEAR_MISSES = [
    _billing("no rules about signing up", 0.95, lambda task: _partly(task, task.plans)),
    _billing(
        "seven plans, and the rest plain",
        0.85,
        lambda task: _partly(task, task.plans[:7], task.plans[7:]),
    ),
    _billing("three plans", 0.45, lambda task: _partly(task, task.plans[:3])),
]
