"""An episode on a thread of its own, for a coroutine that may be cancelled at any time."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from stripe_gym.env import Info
from stripe_gym.episode import OVER, observation_text
from stripe_gym.errors import InfraError
from stripe_gym.mcp.served_episode import Reply
from stripe_gym.rollout.recipe import Recipe
from stripe_gym.task import Action, call

T = TypeVar("T")


class ThreadedEpisode:
    """What is asked runs in order. What has begun runs to its end, even if nobody waits for it."""

    def __init__(self, recipe: Recipe) -> None:
        self._env = recipe.make()
        self._thread = ThreadPoolExecutor(1, "stripe-gym-episode")
        self._failure: Exception | None = None
        self._has_shown_task = False
        self.tools: list[Info] = self._env.get_wrapper_attr("tools")
        self.info: Info = {}

    @property
    def is_over(self) -> bool:
        return "score" in self.info

    async def open(self, seed: int) -> str:
        """Returns the task."""
        seen, self.info = await self._run(lambda: self._env.reset(seed=seed))
        self._has_shown_task = True
        return observation_text(seen)

    async def step(self, action: Action) -> Reply:
        """Raises `InfraError` if the episode ends with no score."""
        return await self._run(self._step, action)

    async def finish(self) -> Info:
        """Submits, unless the episode has ended. Returns the last `info`, which has a score."""
        if not self._has_shown_task:
            raise InfraError("The sample was stopped before its episode had opened.")
        await self.step(call("submit"))
        return self.info

    async def close(self) -> None:
        closed = self._thread.submit(self._env.close)
        self._thread.shutdown(wait=False)
        await asyncio.shield(asyncio.wrap_future(closed))

    async def _run(self, function: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.wrap_future(self._thread.submit(function, *arguments))

    def _step(self, action: Action) -> Reply:
        # Kept, since the caller that met it may have been cancelled, or may have caught it.
        if self._failure:
            raise self._failure
        if self.is_over:
            return Reply(OVER, failed=True)
        try:
            seen, *_, self.info = self._env.step(action)
            if self.info.get("outcome") == "infra_error":
                raise InfraError("The episode ended as an infra_error, and has no score.")
        except Exception as error:
            self._failure = error
            raise
        text = observation_text(seen) + (f"\n{OVER}" if self.is_over else "")
        return Reply(text, bool(seen["error"]), self.info.get("screenshot"))
