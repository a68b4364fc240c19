"""Draws a company's faults, and the tickets about them."""

import random
from collections import Counter
from typing import NamedTuple

from stripe_gym.envs.products.faults import Fault
from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.scoring import asked_for
from stripe_gym.envs.products.task import ProductTask, level_of, product_of
from stripe_gym.instance import Instance

_FEATURES_LEFT_OUT = 2
_SHORT_FILE = 7000  # Level 1 must fit in 6,000 tokens.


class Level(NamedTuple):
    faults: range
    tickets: int
    steps: int
    reading: float = 0
    says_how_many: bool = True


LEVELS = {
    1: Level(range(1, 2), 1, 20),
    2: Level(range(1, 2), 1, 30),
    3: Level(range(2, 3), 2, 40),
    4: Level(range(3, 4), 3, 50),
    5: Level(range(5, 6), 4, 60),
    6: Level(range(8, 9), 5, 80),
    7: Level(range(11, 15), 5, 100, says_how_many=False),
    8: Level(range(17, 23), 4, 120, 0.7, False),
    9: Level(range(26, 33), 4, 120, 0.5, False),
    10: Level(range(38, 45), 4, 120, 0.35, False),
}


class RepairTask(ProductTask):
    """Make a product of over 8,000 lines keep its handbook again.

    The seed draws a product, a company with its own settings and policies, and faults: one at level
    1, whose ticket names the file, and 38 to 44 at level 10, of which four have tickets. From level
    8 there is a limit on how much the tools can show.

    The grader plays the scenarios that the faults break, and each one that passes earns the same.
    It then plays all the others and two random histories, which can only cost. See
    [the products](../products.md).
    """

    def __init__(self, instance: Instance) -> None:
        product, number = product_of(instance), level_of(instance)
        level, rng = LEVELS[number], instance.random(f"faults at level {number}")
        features = [each.name for each in product.features_of(instance.split)]
        kept = rng.sample(features, len(features) - _FEATURES_LEFT_OUT)
        sound = Installation.draw(instance, product, kept)
        pool = [each for each in sound.possible_faults if number > 1 or _is_short(each, sound)]
        faults = _draw(pool, rng.choice(level.faults), rng)
        super().__init__(sound.with_faults(faults))
        reported = rng.sample(faults, level.tickets)
        self.describe(
            level.steps,
            level.reading,
            tickets=[sound.render(each.ticket) for each in reported],
            count=len(faults) if level.says_how_many else 0,
            file=faults[0].paths[0] if number == 1 else "",
            rule=asked_for(self.installation)[0].requirement.name if number == 1 else "",
        )


def _is_short(fault: Fault, sound: Installation) -> bool:
    return len(fault.edits) == 1 and len(sound.solved[fault.paths[0]]) <= _SHORT_FILE


def _draw(pool: list[Fault], count: int, rng: random.Random) -> list[Fault]:
    """Up to half are held-out ones, and no family or file has more than a fifth."""
    pool = rng.sample(pool, len(pool))
    first = [each for each in pool if each.held_out][: (count + 1) // 2]
    chosen: list[Fault] = []
    shares: Counter[str] = Counter()
    for fault in [*first, *(each for each in pool if each not in first)]:
        groups = [fault.family, *fault.paths]
        if len(chosen) < count and all(shares[each] < max(count // 5, 1) for each in groups):
            chosen.append(fault)
            shares.update(groups)
    return chosen
