"""Draws the features that a company asks for."""

import itertools
import random
from functools import cache
from typing import NamedTuple

from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.product import Feature, Product
from stripe_gym.envs.products.task import ProductTask, level_of, product_of, products_for
from stripe_gym.instance import Instance


class Level(NamedTuple):
    large: int  # How many features, of each size.
    small: range
    steps: int
    reading: float = 0
    names_files: bool = False


LEVELS = {
    1: Level(0, range(1, 2), 20, names_files=True),
    2: Level(0, range(1, 2), 40),
    3: Level(1, range(1), 60, names_files=True),
    4: Level(1, range(1), 80),
    5: Level(2, range(1), 100),
    6: Level(3, range(1), 120),
    7: Level(4, range(1), 140),
    8: Level(4, range(2), 140, 0.6),
    9: Level(5, range(3), 140, 0.4),
    10: Level(6, range(4), 140, 0.23),
}


class FeatureTask(ProductTask):
    """Carry out a change request in a product of over 8,000 lines, on a database in use.

    The seed draws a product, a company with its own settings and policies, and the features that
    its code lacks: one small one at level 1, and at level 10 six large ones that interact, with
    up to three small ones. The handbook has their rules and routes. The jobs, reports and refunds
    that must follow are not listed. From level 8 there is a limit on how much the tools can show.

    The grader runs the submission's migrations on the old database, and plays the features'
    scenarios; each one that passes earns the same. It then plays all the others and two random
    histories, which can only cost. See [the products](../products.md).
    """

    def __init__(self, instance: Instance) -> None:
        product, level = product_of(instance), LEVELS[level_of(instance)]
        sets = _sets(product, instance.split, level)
        self.wanted = sets[instance.seed // len(products_for(instance)) % len(sets)]
        features = [each.name for each in product.features_of(instance.split)]
        missing = [each.name for each in self.wanted]
        super().__init__(Installation.draw(instance, product, features, missing))
        self.describe(
            level.steps,
            level.reading,
            requests=[(each, self.installation.render(each.request)) for each in self.wanted],
            files=[path for path in self.changes if path in self.files] * level.names_files,
        )


@cache
def _sets(product: Product, split: str, level: Level) -> list[tuple[Feature, ...]]:
    """In a fixed order, so that consecutive seeds use them all before one comes again."""
    large, small = (
        [each for each in product.features_of(split) if each.small == is_small]
        for is_small in (False, True)
    )
    sets = [
        (*some, *more)
        for some in itertools.combinations(large, level.large)
        for count in level.small
        for more in itertools.combinations(small, count)
    ]
    if split == "test" and not product.held_out:
        sets = [features for features in sets if any(each.held_out for each in features)]
    random.Random(f"{product.name} {split} {level.large}").shuffle(sets)
    return sets
