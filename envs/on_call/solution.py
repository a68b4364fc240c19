"""Both solutions know all the work from the first round, and do it then."""

from stripe_gym.envs.common.steps import bash
from stripe_gym.envs.on_call.task import OnCallTask
from stripe_gym.envs.products.live.solving import find_dues, repair_production, short_in, write_dues
from stripe_gym.envs.products.solving import TRY, patch_solution, write_solution
from stripe_gym.task import Observation, Play, call


def solve(task: OnCallTask, _: Observation) -> Play:
    yield from write_solution(task)
    yield from write_dues(task, short_in(task))
    yield from finish(task)


def solve_differently(task: OnCallTask, _: Observation) -> Play:
    """It finds who is short from the evidence."""
    yield from find_dues(task)
    yield from patch_solution(task)
    yield from finish(task)


def finish(task: OnCallTask) -> Play:
    yield bash(TRY)
    yield from repair_production(task)
    yield from (call("deploy") for _ in task.agenda.rounds)
    yield call("submit", works=True)
