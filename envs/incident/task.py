"""Draws an incident's causes, and the tickets about it."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from stripe_gym.envs.incident import grader
from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.live.books import Holder
from stripe_gym.envs.products.live.causes import draw_causes
from stripe_gym.envs.products.live.production import ProductInProduction, stored_live
from stripe_gym.envs.products.live.task import LiveTask
from stripe_gym.envs.products.live.traffic import Plan
from stripe_gym.envs.products.task import level_of, product_of
from stripe_gym.grading import Grade
from stripe_gym.instance import Instance
from stripe_gym.snapshot import Snapshot

_FEATURES_LEFT_OUT = 2
_FURTHER_PAYMENTS = 40


class Level(NamedTuple):
    months: int
    payments: int  # In each.
    causes: int
    reported: int  # The causes that someone has written about.
    support: float
    steps: int
    reading: float = 0


LEVELS = {
    1: Level(1, 20, 1, 1, 0, 40),
    2: Level(2, 20, 1, 1, 0, 50),
    3: Level(2, 40, 1, 1, 0.4, 60),
    4: Level(2, 80, 2, 2, 0.4, 70),
    5: Level(3, 100, 2, 2, 0.5, 80),
    6: Level(3, 150, 3, 2, 0.6, 100),
    7: Level(3, 250, 3, 2, 0.7, 120),
    8: Level(3, 400, 4, 2, 0.8, 120, 0.7),
    9: Level(4, 400, 5, 2, 0.8, 120, 0.5),
    10: Level(4, 520, 6, 2, 0.8, 120, 0.35),
}


class IncidentTask(LiveTask):
    """Find why a live product has left people short of money, mend it, and make each whole once.

    The seed draws a product, a company and one to six faults. The faulty app then serves one to
    four months of business, over 2,000 payments at level 10, while support puts some cases right
    and writes notes. The agent rehearses on a staging copy, and changes the live database and
    account with `run_in_production`.

    The grader deploys the code, reconciles every customer and seller to the cent, and runs a
    further month. See [production](../production.md).
    """

    def __init__(self, instance: Instance) -> None:
        product, number = product_of(instance), level_of(instance)
        level, rng = LEVELS[number], instance.random(f"causes at level {number}")
        features = [each.name for each in product.features_of(instance.split)]
        sound = Installation.draw(
            instance, product, rng.sample(features, len(features) - _FEATURES_LEFT_OUT)
        )
        self.causes = draw_causes(sound, level.causes, rng)
        faulty, habits = (
            sound.with_faults([c.fault for c in self.causes]),
            [c.habit for c in self.causes],
        )
        plan = Plan(
            level.payments, sound.company.built, habits, 6 // level.months + 1, (), level.support
        )
        super().__init__(faulty, faulty, [plan] * level.months)
        self.further_month = Plan(_FURTHER_PAYMENTS, plan.features, habits, 2)
        file = self.causes[0].fault.paths[0] if number == 1 else ""
        self.describe(level.steps, level.reading, months=level.months, file=file)

    @cached_property
    def letters(self) -> dict[str, str]:
        """By the holder who wrote. Under a fifth of those who are short write."""
        live, month, _ = self.history
        short = [key for key, due in live.books.dues.items() if due > 0]
        rng = self.installation.instance.random("letters")
        letters = {}
        for cause in self.causes[: LEVELS[self.level].reported]:
            theirs = [k for k in short if cause.habit in month.habits.get(Holder.read(k).party, ())]
            for key in rng.sample(theirs, min(len(theirs), 1)):
                letters[key] = self.letter(live.books, key, cause.complaint)
        return letters

    @property
    def last_months_gap(self) -> str:
        """What the people who are short lost in it, in the company's currency."""
        company, (live, _, before) = self.installation.company, self.history
        at_home = (key for key in live.books.dues if Holder.read(key).currency == company.currency)
        gap = sum(max(live.books.dues[key] - before.get(key, 0), 0) for key in at_home)
        return company.money(gap) if gap else ""

    def open_production(self, stored: Mapping[str, bytes]) -> ProductInProduction:
        live = stored_live(stored) if stored else self.history.live
        return ProductInProduction(self.installation, live)

    def grade(self, snapshot: Snapshot) -> Grade:
        return grader.grade(self.installation, snapshot, self.further_month, self.letters)
