"""How to build an env in another process."""

import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gymnasium.wrappers import TimeLimit

from stripe_gym.agent import Env
from stripe_gym.env import StripeEnv
from stripe_gym.errors import InfraError
from stripe_gym.instance import Setting
from stripe_gym.task import load_task
from stripe_gym.task.settings import checked_settings

Wrapper = Callable[[Any], Any]


@dataclass(frozen=True)
class Recipe:
    """It names the task itself, because a worker has not seen the caller's registrations."""

    env_id: str
    task: str
    arguments: Mapping[str, Any]
    wrappers: Sequence[Wrapper] = ()
    key: str = field(default_factory=lambda: uuid.uuid4().hex)  # Equal in every copy.

    def settings(self) -> dict[str, Setting]:
        """Those of the arguments that are the task's own."""
        task = load_task(self.task)
        return checked_settings(task, {name: self.arguments.get(name) for name in task.settings})

    def make(self) -> Env:
        arguments = dict(self.arguments)
        time_limit = arguments.pop("max_episode_steps", None)
        env: Env = StripeEnv(self.env_id, self.task, **arguments)
        if time_limit not in (None, -1):  # As `gym.make` does.
            env = _RestorableTimeLimit(env, time_limit)
        for wrapper in self.wrappers:
            env = wrapper(env)
        return env


class _RestorableTimeLimit(TimeLimit[Any, Any]):
    def saved(self) -> dict[str, Any]:
        return {"steps": self._elapsed_steps}

    def restore(self, saved: dict[str, Any]) -> None:
        self._elapsed_steps = saved["steps"]


class Slots:
    """Envs that are built on first use and kept, so that their browser stays warm."""

    def __init__(self) -> None:
        self._envs: dict[int, tuple[str, Env]] = {}
        self._stages: dict[int, Iterator[Any]] = {}

    def apply(
        self, slot: int, recipe: Recipe, function: Callable[..., Any], *arguments: Any
    ) -> Any:
        """Calls `function` with the slot's env, and then `arguments`."""
        if slot not in self._envs or self._envs[slot][0] != recipe.key:
            self.clear(slot)
            self._envs[slot] = (recipe.key, recipe.make())
        return function(self._envs[slot][1], *arguments)

    def first_stage(
        self, slot: int, recipe: Recipe, generator: Callable[..., Iterator[Any]], *arguments: Any
    ) -> Any:
        """As `apply`, up to what `generator` first yields. It waits there for `next_stage`."""
        self._stages[slot] = self.apply(slot, recipe, generator, *arguments)
        return self.next_stage(slot)

    def next_stage(self, slot: int) -> Any:
        if slot not in self._stages:
            raise InfraError("Its worker was replaced.")
        return next(self._stages[slot])

    def glimpse(self, slot: int, steps_seen: int | None) -> Any:
        """`env.glimpse`, while another thread plays."""
        held = self._envs.get(slot)
        return held and held[1].get_wrapper_attr("glimpse")(steps_seen)

    def close(self) -> None:
        for slot in list(self._envs):
            self.clear(slot)

    def clear(self, slot: int) -> None:
        self._stages.pop(slot, None)
        if slot in self._envs:
            self._envs.pop(slot)[1].close()
