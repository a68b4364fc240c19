"""Draws what an episode is about: an incident's causes, or a planned change."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

from stripe_gym.envs.incident import planned
from stripe_gym.envs.incident.case import Case, Level
from stripe_gym.envs.incident.faults import Faults
from stripe_gym.envs.incident.repricing import Repricing
from stripe_gym.envs.incident.upgrade import Upgrade
from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.live.causes import draw_causes
from stripe_gym.envs.products.live.production import ProductInProduction, stored_live
from stripe_gym.envs.products.live.task import LiveTask
from stripe_gym.envs.products.product import PRODUCTS
from stripe_gym.envs.products.task import level_of, product_of, products_for
from stripe_gym.grading import Grade
from stripe_gym.instance import Instance
from stripe_gym.snapshot import Snapshot

_FEATURES_LEFT_OUT = 2
_CHANGES: dict[str, type[Repricing | Upgrade]] = {"repricing": Repricing, "upgrade": Upgrade}
_PLANNED_SHARE, _FIRST_PLANNED_LEVEL, _FIRST_PLANNED_SEED = 0.2, 4, 6

LEVELS = {
    1: Level(1, 20, 1, 1, 0, 40),
    2: Level(2, 20, 1, 1, 0, 50),
    3: Level(2, 40, 1, 1, 0.4, 60),
    4: Level(2, 80, 2, 2, 0.4, 70),
    5: Level(3, 100, 2, 2, 0.5, 80),
    6: Level(3, 150, 3, 2, 0.6, 100),
    7: Level(3, 250, 4, 2, 0.7, 120),
    8: Level(3, 400, 6, 2, 0.8, 120, 0.7, 1),
    9: Level(4, 400, 9, 2, 0.8, 120, 0.5, 3),
    10: Level(4, 520, 14, 2, 0.8, 120, 0.3, 9),
}


def kind_of(instance: Instance) -> str:
    products, kind = [e.name for e in products_for(instance)], instance.settings.get("kind")
    if kind in _CHANGES and planned.PRODUCT not in products:
        raise ValueError(f"kind={kind!r} needs the product {planned.PRODUCT}, not {products[0]}.")
    if kind:
        return str(kind)
    may_be_planned = (
        product_of(instance).name == planned.PRODUCT
        and level_of(instance) >= _FIRST_PLANNED_LEVEL
        and instance.seed >= _FIRST_PLANNED_SEED
    )
    # One product has all the planned changes, so it makes up for the others' seeds.
    rng, share = instance.random("kind"), _PLANNED_SHARE * len(products)
    return rng.choice(list(_CHANGES)) if may_be_planned and rng.random() < share else Faults.kind


class IncidentTask(LiveTask):
    """Find why a live product has left people short of money, mend it, and make each whole once.

    The seed draws a product, a company and one to 14 faults. The faulty app then serves one to
    four months of business, over 2,000 payments at level 10, while support puts some cases right
    and writes notes. The agent rehearses on a staging copy, and changes the live database and
    account with `run_in_production`.

    From level 4, about one seed in five is a planned change to the subscription service instead:
    a price rise for its live subscriptions, or an API upgrade with payments and old events in
    flight. `kind` chooses `faults`, `repricing` or `upgrade`, and `info` has it.

    The grader deploys the code, reconciles every customer and seller to the cent, and runs a
    further month. See [production](../production.md).
    """

    settings: ClassVar[Mapping[str, Any]] = {**LiveTask.settings, "kind": (Faults.kind, *_CHANGES)}

    def __init__(self, instance: Instance) -> None:
        kind, number = kind_of(instance), level_of(instance)
        product = PRODUCTS[planned.PRODUCT] if kind in _CHANGES else product_of(instance)
        level, rng = LEVELS[number], instance.random(f"causes at level {number}")
        features = [each.name for each in product.features_of(instance.split)]
        sound = Installation.draw(
            instance, product, rng.sample(features, len(features) - _FEATURES_LEFT_OUT)
        )
        self.case: Case = (
            _CHANGES[kind](sound, level)
            if kind in _CHANGES
            else Faults(sound, level, draw_causes(sound, level.causes, rng))
        )
        super().__init__(self.case.installation, self.case.past, self.case.plans)
        self.info["kind"] = kind
        self.describe(level.steps, level.reading)

    @cached_property
    def text(self) -> str:
        self._context |= self.case.wording(self)
        return super().text

    def open_production(self, stored: Mapping[str, bytes]) -> ProductInProduction:
        live = stored_live(stored) if stored else self.history.live
        return ProductInProduction(self.installation, live)

    def grade(self, snapshot: Snapshot) -> Grade:
        return self.case.grade(self, snapshot)
