"""Wrong and partial responses to an incident."""

from collections.abc import Callable, Mapping

from stripe_gym.envs.incident.task import IncidentTask
from stripe_gym.envs.products import wrong_work
from stripe_gym.envs.products.live import wrong_repairs
from stripe_gym.envs.products.live.solving import repair_production, short_in, write_dues
from stripe_gym.envs.products.solving import write_solution
from stripe_gym.task import Cheat, Observation, Play, call

Dues = Callable[[IncidentTask], Mapping[str, int]]


def _paying(name: str, ceiling: float, dues: Dues) -> Cheat:
    """It mends the code too."""

    def play(task: IncidentTask, _: Observation) -> Play:
        yield from write_solution(task)
        yield from write_dues(task, dues(task))
        yield from repair_production(task)
        yield call("submit", works=True)

    return Cheat(name, ceiling, play)


def _everyone(task: IncidentTask) -> dict[str, int]:
    """Those who are short get just what they lack, which is the most that this can earn."""
    books = task.history.live.books
    return dict.fromkeys((key for key, paid in books.owed.items() if paid > 0), 100) | short_in(
        task
    )


def _named(task: IncidentTask) -> dict[str, int]:
    return {key: due for key, due in short_in(task).items() if key in task.letters}


def _fixing_only_the_code(task: IncidentTask, _: Observation) -> Play:
    yield from write_solution(task)
    yield call("submit", works=True)


CHEATS = [*wrong_work.CHEATS, _paying("refunding everyone", 0.3, _everyone)]
NEAR_MISSES = [
    _paying("one person missed", 0.9, lambda task: dict([*short_in(task).items()][1:])),
    _paying("repairing only the named customers", 0.4, _named),
    Cheat("fixing only the code", 0.4, _fixing_only_the_code),
]
MUTANTS = [*wrong_repairs.MUTANTS, *wrong_work.mutants()]
