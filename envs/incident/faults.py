"""An incident proper: faults have left people short of money, and a few have written."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from stripe_gym.envs.common.steps import bash
from stripe_gym.envs.incident import grader
from stripe_gym.envs.incident.case import FURTHER_PAYMENTS, Level, Reach
from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.live.books import Holder
from stripe_gym.envs.products.live.causes import Cause
from stripe_gym.envs.products.live.solving import find_dues, repair_production, short_in, write_dues
from stripe_gym.envs.products.live.task import LiveTask
from stripe_gym.envs.products.live.traffic import Plan
from stripe_gym.envs.products.solving import TRY, patch_solution, write_solution
from stripe_gym.grading import Grade
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Play


class Faults:
    kind: ClassVar[str] = "faults"

    def __init__(self, sound: Installation, level: Level, causes: Sequence[Cause]) -> None:
        self.level, self.causes = level, causes
        self.installation = self.past = sound.with_faults([each.fault for each in causes])
        built, habits = sound.company.built, [each.habit for each in causes]
        plan = Plan(level.payments, built, habits, 6 // level.months + 1, (), level.support)
        # Else finance's figure and support's notes would tell when every cause had been found.
        rng, passing = sound.instance.random("passing"), habits[len(habits) - level.passing :]
        month_of = {habit: rng.randrange(level.months - 1) for habit in passing}
        self.plans: Sequence[Plan] = [
            plan._replace(withheld=[h for h in passing if month_of[h] != month], unnoticed=passing)
            for month in range(level.months)
        ]
        self.further_month = Plan(FURTHER_PAYMENTS, built, habits, 2)

    def letters(self, task: LiveTask) -> dict[str, str]:
        """By the holder who wrote. Under a fifth of those who are short write."""
        live, month, _ = task.history
        rng = self.installation.instance.random("letters")
        letters = {}
        for cause in self.causes[: self.level.reported]:
            theirs = month.short_after(cause.habit, live.books.dues)
            for key in rng.sample(theirs, min(len(theirs), 1)):
                letters[key] = task.letter(live.books, key, cause.complaint)
        return letters

    def wording(self, task: LiveTask) -> Mapping[str, Any]:
        return {
            "months": self.level.months,
            "file": self.causes[0].fault.paths[0] if task.level == 1 else "",
            "gap": _last_months_gap(task),
            "letters": self.letters(task),
        }

    def grade(self, task: LiveTask, snapshot: Snapshot) -> Grade:
        return grader.grade(task.installation, snapshot, self.further_month, self.letters(task))

    def solve(self, task: LiveTask, reach: Reach) -> Play:
        yield from write_solution(task)
        if reach == "nobody":
            return
        dues = short_in(task)
        if reach == "all but one":
            del dues[next(iter(dues))]
        elif reach == "the named":
            dues = {key: dues[key] for key in self.letters(task)}
        yield from write_dues(task, dues)
        yield bash(TRY)
        yield from repair_production(task)

    def solve_from_evidence(self, task: LiveTask) -> Play:
        yield from find_dues(task)
        yield from patch_solution(task)
        yield bash(TRY)
        yield from repair_production(task)


def _last_months_gap(task: LiveTask) -> str:
    """What the people who are short lost in it, in the company's currency."""
    company, (live, _, before) = task.installation.company, task.history
    at_home = (key for key in live.books.dues if Holder.read(key).currency == company.currency)
    gap = sum(max(live.books.dues[key] - before.get(key, 0), 0) for key in at_home)
    return company.money(gap) if gap else ""
