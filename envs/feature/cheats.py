"""Wrong and partial work on a change request."""

from functools import partial

from stripe_gym.envs.products import wrong_work
from stripe_gym.envs.products.task import ProductTask


def _leaving(count: int, task: ProductTask) -> dict[str, str]:
    company = task.installation.company
    return task.installation.solved_but_for((), sorted(company.features - company.built)[:count])


CHEATS = wrong_work.CHEATS
NEAR_MISSES = [
    wrong_work.cheat("one feature left out", 0.9, partial(_leaving, 1)),
    wrong_work.cheat("half of the features left out", 0.75, partial(_leaving, 3)),
]
MUTANTS = wrong_work.mutants()
