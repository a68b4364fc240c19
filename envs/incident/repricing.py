"""A planned change: prices rise for the live subscriptions, each from its next renewal."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any, ClassVar

from stripe_gym.envs.common.accounts import day_of
from stripe_gym.envs.common.steps import bash
from stripe_gym.envs.incident import planned, repricing_month
from stripe_gym.envs.incident.case import FURTHER_PAYMENTS, Level, Reach
from stripe_gym.envs.incident.repricing_terms import PriceRise
from stripe_gym.envs.products.grader import OLD_RECORDS, scenarios_of
from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.live.task import LiveTask
from stripe_gym.envs.products.live.traffic import DAYS, Plan
from stripe_gym.envs.products.solving import TRY, patch_solution, write_solution
from stripe_gym.envs.products.subscriptions.planned_repricing import LAST_HABITS
from stripe_gym.envs.products.subscriptions.scenarios.amounts import days
from stripe_gym.grading import Grade
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Edit, Play, call

_BREAKS = ("late_runs_catch_up", "overlapping_runs_bill_once", "month_ends_keep_the_billing_day")
_MESS = ("tries_it", "pauses", "goes_yearly", "is_repriced", "has_a_coupon", "buys_an_addon")
# The first would need a rise that waits to be dropped. In the second, a price that is too low
# leaves the referrer short, which is no harm of the agent's.
_WITHHELD = ("comes_back", "is_referred")
_FOLLOW_STRIPE = Edit(
    "    sub.save()\n\n    if data",
    """    if sub.new_price_from and sub.new_price_from <= sub.period_start:
        sub.seat_price = sub.new_seat_price
        sub.new_base_price = sub.new_seat_price = sub.new_price_from = None
    sub.save()

    if data""",
    "legacy/classic.py",
)


class Repricing:
    kind: ClassVar[str] = "repricing"

    def __init__(self, sound: Installation, level: Level) -> None:
        company, rng = sound.company, sound.instance.random("price rise")
        self.plans: Sequence[Plan] = planned.months_before(
            sound, level, "planned_repricing", _MESS, LAST_HABITS
        )
        first = day_of(company.start)
        self.rise = PriceRise.draw(company, first, first + days(DAYS * len(self.plans)), rng)
        self.past = replace(sound, company=self.rise.before(company))
        new, old = sound.start, self.past.start
        edits = [Edit(new[path], old[path], path) for path in new if new[path] != old[path]]
        self.installation = planned.unchanged(sound, edits, _BREAKS)

    def wording(self, task: LiveTask) -> Mapping[str, Any]:
        return {"rise": self.rise, "money": self.installation.company.money}

    def grade(self, task: LiveTask, snapshot: Snapshot) -> Grade:
        own = task.installation
        plan = Plan(FURTHER_PAYMENTS, own.company.built, ["classic_is_migrated"], 1, _WITHHELD)
        # A migration may raise the prices, and it would raise those of these scenarios' rows too.
        spared = [e for e in scenarios_of(own) if OLD_RECORDS in e.requirement.when.split()]
        follow = partial(repricing_month.follow, self.rise, plan)
        return planned.grade(own, snapshot, follow, spared)

    def solve(self, task: LiveTask, reach: Reach) -> Play:
        yield from write_solution(task)
        if reach in ("nobody", "the named"):
            return
        books = task.history.live.books
        subscribers, rises = books.memory["subscribers"], self.rise.rises(books)
        if reach == "all but one":
            del rises[books.facts["classic_yearly"]["email"]]
        rows = [[subscribers[e]["id"], *r.prices, f"{r.earliest}"] for e, r in rises.items()]
        yield call("write_file", path="change/rises.json", content=json.dumps(rows))
        yield from _raise_prices()

    def solve_from_evidence(self, task: LiveTask) -> Play:
        """It is told the request, and what support's notes mean."""
        told = asdict(self.rise) | {"promised": task.history.live.books.memory["promised"]}
        yield call("write_file", path="change/request.json", content=json.dumps(told, default=str))
        yield from planned.write_scripts("find_rises.py")
        yield bash("python change/find_rises.py")
        yield from patch_solution(task)
        yield from _raise_prices()


def _raise_prices() -> Play:
    yield call("edit_file", **_FOLLOW_STRIPE._asdict())
    yield from planned.write_scripts("raise_prices.py")
    yield bash(TRY)
    yield call("run_in_production", command="python change/raise_prices.py", timeout=300)
