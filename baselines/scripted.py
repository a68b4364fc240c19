"""The top and the bottom of every env's scale."""

import copy
from typing import Any

from stripe_gym.agent import Agent, Env, ScriptedAgent
from stripe_gym.task import Action, Observation, call, load_solution


def oracle(env: Env) -> Agent:
    """Plays the env's reference solution, through the same tools as any agent."""
    return ScriptedAgent(load_solution(env.get_wrapper_attr("task_class")), env)


def noop(env: Env) -> Agent:
    """Submits at once."""
    return _Noop()


def random(env: Env) -> Agent:
    """Makes well-formed calls at random, the same ones for the same seed."""
    return _Random(env)


class _Noop:
    def act(self, observation: Observation) -> Action:
        return call("submit")


class _Random:
    def __init__(self, env: Env) -> None:
        self._calls = copy.deepcopy(env.action_space)
        self._calls.seed(env.np_random_seed)

    def act(self, observation: Observation) -> Action:
        return dict(self._calls.sample())

    def saved(self) -> dict[str, Any]:
        return dict(self._calls.np_random.bit_generator.state)

    def restore(self, saved: dict[str, Any]) -> None:
        self._calls.np_random.bit_generator.state = saved
