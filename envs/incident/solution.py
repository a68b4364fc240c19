"""The first solution knows the answer. The second works it out from the evidence."""

from stripe_gym.envs.incident.task import IncidentTask
from stripe_gym.task import Observation, Play, call


def solve(task: IncidentTask, _: Observation) -> Play:
    yield from task.case.solve(task, "everyone")
    yield call("submit", works=True)


def solve_differently(task: IncidentTask, _: Observation) -> Play:
    yield from task.case.solve_from_evidence(task)
    yield call("submit", works=True)
