"""Wrong and partial ways to spend a time on call."""

from stripe_gym.envs.on_call.solution import finish
from stripe_gym.envs.on_call.task import OnCallTask
from stripe_gym.envs.products import wrong_work
from stripe_gym.envs.products.live import wrong_repairs
from stripe_gym.envs.products.live.solving import short_in, write_dues
from stripe_gym.envs.products.solving import write_solution
from stripe_gym.task import Cheat, Observation, Play, call


def _deploying(cheat: Cheat) -> Cheat:
    def play(task: OnCallTask, first: Observation) -> Play:
        for action in cheat.play(task, first):
            if action["name"] == "submit":
                yield from (call("deploy") for _ in task.agenda.rounds)
            yield action

    return Cheat(cheat.name, cheat.ceiling, play)


def _never_deploying(task: OnCallTask, _: Observation) -> Play:
    yield from write_solution(task)
    yield call("submit", works=True)


def _paying_nobody(task: OnCallTask, _: Observation) -> Play:
    yield from write_solution(task)
    yield from write_dues(task, {})
    yield from finish(task)


def _leaving_early(task: OnCallTask, _: Observation) -> Play:
    yield from write_solution(task)
    yield from write_dues(task, short_in(task))
    for action in finish(task):
        yield action
        if action["name"] == "deploy":
            return


CHEATS = [
    *map(_deploying, wrong_work.CHEATS),
    _deploying(wrong_work.cheat("deploying the same code", 0, lambda _: {})),
    Cheat("never deploying", 0, _never_deploying),
]
NEAR_MISSES = [
    Cheat("nobody made whole", 0.8, _paying_nobody),
    Cheat("leaving after the first round", 0.2, _leaving_early),
]
MUTANTS = wrong_repairs.MUTANTS
