"""What the planned changes have in common: their starting code, their months and their score."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from stripe_gym.envs.common.steps import write_files
from stripe_gym.envs.incident.case import Level
from stripe_gym.envs.incident.grader import CODE, MONTH, MONTH_GOES_RIGHT, not_deployed
from stripe_gym.envs.products import scoring
from stripe_gym.envs.products.company import Company
from stripe_gym.envs.products.faults import Fault, with_edits
from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.live.books import Amounts, Holder
from stripe_gym.envs.products.live.production import stored_live
from stripe_gym.envs.products.live.system import Session, session
from stripe_gym.envs.products.live.traffic import Habit, Plan
from stripe_gym.grading import Check, Grade, Harm, unless
from stripe_gym.grading.checks import HarmDone
from stripe_gym.grading.scenarios import Scenario
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Edit, Play

PRODUCT = "subscriptions"

_MOST_MONTHS = 2  # They give some 500 live subscriptions at level 10.
_PAYMENTS_A_STORY = 70
_SCRIPTS = Path(__file__).with_name("solution_files")


@dataclass(frozen=True)
class Unchanged(Installation):
    """Its one fault, which is not among the product's, is that a change is yet to be made."""

    @cached_property
    def start(self) -> dict[str, str]:
        return with_edits(self.solved, self.faults)


class Aftermath(NamedTuple):
    """Of a deploy on the live system."""

    people: Sequence[Check]  # With their weights.
    month_problem: str
    harms: Sequence[HarmDone]


def unchanged(sound: Installation, edits: Sequence[Edit], breaks: Sequence[str]) -> Installation:
    """`edits` undo the change. `breaks` are the scenarios that then earn."""
    fault = Fault("planned change", "", breaks, "cross-module", "", "", edits, [Harm.WRONG_MONEY])
    return Unchanged(sound.instance, sound.product, sound.company, [fault])


def months_before(
    sound: Installation, level: Level, module: str, usual: Sequence[str], last: Sequence[Habit]
) -> list[Plan]:
    """Each has some stories of the `usual` habits, and the last one of the `last` too."""
    times = 1 + level.payments // _PAYMENTS_A_STORY
    plan = Plan(level.payments, sound.company.built, usual, times, module=module)
    final = plan._replace(at_least=[*usual, *(each.name for each in last)])
    return [plan] * (min(level.months, _MOST_MONTHS) - 1) + [final]


def misbilled(company: Company, dues: Amounts, email: str) -> str:
    """The problem, if this customer has not paid what the books say."""
    due = dues.get(Holder(email, company.currency).key, 0)
    how = "too much" if due > 0 else "too little"
    return unless(not due, f"{email} has paid {company.money(abs(due))} {how}")


def write_scripts(*names: str) -> Play:
    yield from write_files({f"change/{n}": (_SCRIPTS / n).read_text("utf-8") for n in names})


def grade(
    installation: Installation,
    snapshot: Snapshot,
    follow: Callable[[Session], Aftermath],
    spared: Collection[Scenario[object]] = (),
) -> Grade:
    """`follow` is given the deployed app. The `spared` scenarios cost nothing."""
    with session(installation, stored_live(snapshot.production), snapshot.workspace) as running:
        if problem := running.start():
            return not_deployed(problem)
        people, problem, harms = follow(running)
    verdict = scoring.judge(installation, snapshot, any(each.passed for each in people))
    checks = [
        *scoring.sharing(CODE, verdict.asked.values()),
        Check(MONTH_GOES_RIGHT, MONTH, not problem, problem),
        *people,
    ]
    names = {each.requirement.name for each in spared}
    costs = [c for c in verdict.costs(sum(each.weight for each in checks)) if c.name not in names]
    in_scenarios = (each for each in verdict.harms if each.scenario not in names)
    return Grade([*checks, *costs]).with_harms([*harms, *in_scenarios])
