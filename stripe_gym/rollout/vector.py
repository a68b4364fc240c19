"""A Gymnasium vector env whose envs run in Ray actors."""

import logging
import math
import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space, concatenate, create_empty_array, iterate
from numpy.typing import NDArray

from stripe_gym.agent import Env
from stripe_gym.env import Info, whole_number
from stripe_gym.registry import task_of
from stripe_gym.rollout.recipe import Recipe, Wrapper
from stripe_gym.rollout.rewards_paid import RewardsPaid
from stripe_gym.rollout.workers import Call, WorkerLost, Workers

Transition = tuple[Any, float, bool, bool, Info]

_log = logging.getLogger(__name__)


class RayVectorEnv(VectorEnv[Any, Any, NDArray[Any]]):
    """Make one with `gym.make_vec`. Arguments that are not named here go to each env."""

    def __init__(
        self,
        env_id: str,
        num_envs: int = 1,
        *,
        workers: int | None = None,
        env_wrappers: Sequence[Wrapper] = (),
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
        actor_options: Mapping[str, Any] | None = None,
        task: str | None = None,
        **arguments: Any,
    ) -> None:
        self.closed = True  # Until there is something to close.
        self.num_envs = whole_number("num_envs", num_envs, range(1, 100_001))
        workers = None if workers is None else whole_number("workers", workers, range(1, 100_001))
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            raise ValueError("autoreset_mode must be NextStep or Disabled.")
        self._recipe = Recipe(env_id, task or task_of(env_id), arguments, tuple(env_wrappers))

        model = self._recipe.make()  # It starts nothing, and finds bad arguments before Ray does.
        self.metadata = {**model.metadata, "autoreset_mode": self.autoreset_mode}
        self.render_mode = model.render_mode
        self.tools = model.get_wrapper_attr("tools")
        self.single_observation_space = model.observation_space
        self.single_action_space = model.action_space
        model.close()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

        self._last: dict[int, Transition] = {}
        self._paid: dict[int, RewardsPaid] = {}
        self._workers = Workers(workers, self.num_envs, actor_options)
        self.closed = False

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, Info]:
        """A list of seeds may repeat one, for a group. `options["reset_mask"]` picks the envs."""
        if seed is None or isinstance(seed, numbers.Integral | int):
            seed = [None if seed is None else int(seed) + i for i in range(self.num_envs)]
        seeds = self._one_each("seeds", seed)
        options = dict(options or {})
        mask = self._one_each("reset_mask", options.pop("reset_mask", [True] * self.num_envs))
        chosen = [index for index, wanted in enumerate(mask) if wanted]
        if len({*chosen, *self._last}) < self.num_envs:
            raise ResetNeeded("The first reset must include every env.")
        calls = {index: self._call(index, _reset, seeds[index], options) for index in chosen}
        refusals = []
        for index, call in calls.items():
            try:
                self._last[index] = call.result()
            except WorkerLost:
                self._last[index] = self._call(index, _reset, seeds[index], options).result()
            except ValueError as error:  # Ray prints a traceback for each that is left unread.
                refusals.append(error)
                continue
            self._paid[index] = RewardsPaid()
        if refusals:
            raise refusals[0]
        return self._observations(), self._infos(chosen)

    def step(self, actions: Any) -> tuple[Any, NDArray[Any], NDArray[Any], NDArray[Any], Info]:
        """With autoreset disabled, an env that has ended ignores its action until it is reset."""
        if not self._last:
            raise ResetNeeded("Call reset() before step().")
        if not isinstance(actions, list | tuple):
            if isinstance(actions, str | dict) and self.single_action_space.shape is None:
                raise ValueError(f"step() takes a list of {self.num_envs} actions.")
            actions = list(iterate(self.action_space, actions))
        calls: dict[int, Call] = {}
        for index, action in enumerate(self._one_each("actions", actions)):
            observation, _, terminated, truncated, _ = self._last[index]
            if not (terminated or truncated):
                calls[index] = self._call(index, step_in_slot, action)
            elif self.autoreset_mode is AutoresetMode.NEXT_STEP:
                calls[index] = self._call(index, _reset, None, None)
                self._paid[index] = RewardsPaid()
            else:
                self._last[index] = (observation, 0.0, terminated, truncated, {})
        for index, call in calls.items():
            try:
                self._last[index] = call.result()
            # ResetNeeded is the new worker's answer, if a reset or a call met the loss first.
            except (WorkerLost, ResetNeeded) as error:
                _log.warning("Env %d ends as an infra_error. %s", index, error)
                observation, *_, info = self._last[index]
                self._last[index] = (observation, *self._paid[index].lost(info))
            self._paid[index].add(self._last[index][1], self._last[index][4])
        everyone = range(self.num_envs)
        rewards, terminations, truncations = (
            np.array([self._last[index][column] for index in everyone]) for column in (1, 2, 3)
        )
        return self._observations(), rewards, terminations, truncations, self._infos(everyone)

    def call(self, name: str, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        """Each env's attribute of this name, or what it returns if it is a method."""
        calls = [self._call(i, _attribute, name, arguments, keywords) for i in range(self.num_envs)]
        return tuple(call.result() for call in calls)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """A list or tuple has a value for each env. A worker that is replaced forgets it."""
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        each = enumerate(self._one_each("values", values))
        for call in [self._call(index, _set_attribute, name, value) for index, value in each]:
            call.result()

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    def close_extras(self, **_: Any) -> None:
        self._workers.close()

    def _call(self, index: int, function: Any, *arguments: Any) -> Call:
        if self.closed:
            raise RuntimeError("This vector env is closed.")
        return self._workers.call(index, self._recipe, function, *arguments)

    def _one_each(self, name: str, values: Sequence[Any]) -> list[Any]:
        if len(values) != self.num_envs:
            raise ValueError(f"There are {self.num_envs} envs, but {len(values)} {name}.")
        return list(values)

    def _observations(self) -> Any:
        space = self.single_observation_space
        each = [self._last[index][0] for index in range(self.num_envs)]
        batch: Any = create_empty_array(space, self.num_envs)
        return concatenate(space, each, batch)

    def _infos(self, indices: Sequence[int]) -> Info:
        infos: Info = {}
        for index in indices:
            info = self._last[index][4]
            # The batch takes its type from the first value, which None would spoil.
            unscored = {"score": math.nan} if info.get("score", 0.0) is None else {}
            infos = self._add_info(infos, info | unscored, index)
        return infos


def _reset(env: Env, seed: int | None, options: dict[str, Any] | None) -> Transition:
    observation, info = env.reset(seed=seed, options=options or None)
    return observation, 0.0, False, False, info


def step_in_slot(env: Env, action: Any) -> Transition:
    env.get_wrapper_attr("task")  # On a new worker this raises, before any wrapper is stepped.
    observation, reward, terminated, truncated, info = env.step(action)
    return observation, float(reward), terminated, truncated, info


def _attribute(env: Env, name: str, arguments: tuple[Any, ...], keywords: Info) -> Any:
    found = env.get_wrapper_attr(name)
    return found(*arguments, **keywords) if callable(found) else found


def _set_attribute(env: Env, name: str, value: Any) -> None:
    env.set_wrapper_attr(name, value)
