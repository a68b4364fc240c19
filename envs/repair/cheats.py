"""Wrong and partial repairs."""

from functools import partial

from stripe_gym.envs.products import wrong_work
from stripe_gym.envs.products.task import ProductTask


def _leaving(one_in: int, task: ProductTask) -> dict[str, str]:
    return task.installation.with_faults(task.installation.faults[::one_in]).start


CHEATS = wrong_work.CHEATS
NEAR_MISSES = [
    wrong_work.cheat("one fault left", 0.9, partial(_leaving, 100)),
    wrong_work.cheat("every other fault left", 0.6, partial(_leaving, 2)),
]
MUTANTS = wrong_work.mutants()
