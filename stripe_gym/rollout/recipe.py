"""How to build an env in another process."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gymnasium.wrappers import TimeLimit

from stripe_gym.agent import Env
from stripe_gym.env import StripeEnv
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
            env = TimeLimit(env, time_limit)
        for wrapper in self.wrappers:
            env = wrapper(env)
        return env


class Slots:
    """Envs that are built on first use and kept, so that their browser stays warm."""

    def __init__(self) -> None:
        self._envs: dict[int, tuple[str, Env]] = {}

    def apply(
        self, slot: int, recipe: Recipe, function: Callable[..., Any], *arguments: Any
    ) -> Any:
        """Calls `function` with the slot's env, and then `arguments`."""
        if slot not in self._envs or self._envs[slot][0] != recipe.key:
            self._clear(slot)
            self._envs[slot] = (recipe.key, recipe.make())
        return function(self._envs[slot][1], *arguments)

    def close(self) -> None:
        for slot in list(self._envs):
            self._clear(slot)

    def _clear(self, slot: int) -> None:
        if slot in self._envs:
            self._envs.pop(slot)[1].close()
