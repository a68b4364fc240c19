"""The first solution knows who is short. The second works it out from the evidence."""

from stripe_gym.envs.common.steps import bash
from stripe_gym.envs.incident.task import IncidentTask
from stripe_gym.envs.products.live.solving import find_dues, repair_production, short_in, write_dues
from stripe_gym.envs.products.solving import TRY, patch_solution, write_solution
from stripe_gym.task import Observation, Play, call


def solve(task: IncidentTask, _: Observation) -> Play:
    yield from write_solution(task)
    yield from write_dues(task, short_in(task))
    yield bash(TRY)
    yield from repair_production(task)
    yield call("submit", works=True)


def solve_differently(task: IncidentTask, _: Observation) -> Play:
    yield from find_dues(task)
    yield from patch_solution(task)
    yield bash(TRY)
    yield from repair_production(task)
    yield call("submit", works=True)
