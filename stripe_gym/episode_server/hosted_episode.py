"""One episode as its client sees it: what it is paid, and how it ended."""

import asyncio
import logging
import reprlib
import secrets

from gymnasium.error import ResetNeeded

from stripe_gym.env import INFRA_ERROR, Info
from stripe_gym.episode import OVER, observation
from stripe_gym.episode_server.offer import Offer
from stripe_gym.episode_server.refusal import Refusal, infra_error
from stripe_gym.errors import SnapshotError
from stripe_gym.rollout.pool import PooledEpisode
from stripe_gym.rollout.recipe import Recipe
from stripe_gym.runs.trajectory import json_object
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Observation

_log = logging.getLogger(__name__)


class HostedEpisode:
    def __init__(self, pooled: PooledEpisode, recipe: Recipe, offer: Offer, name: str) -> None:
        self.recipe = recipe
        self.tools = pooled.tools
        self.fork_key = secrets.token_urlsafe(16)
        self._pooled = pooled
        self._offer = offer
        self._name = name
        self._info = pooled.info
        self._unpaid: float | None = None
        self._snapshot: Snapshot | None = None  # Until the next step, so that a group shares one.
        self._turn = asyncio.Lock()

    @property
    def is_over(self) -> bool:
        return "score" in self._info

    @property
    def screenshot(self) -> str | None:
        """The last step's, as a PNG in base64."""
        return self._info.get("screenshot")

    def opening(self) -> Info:
        result = self.result(self._pooled.observation)
        return result | {"metadata": self.state() | {"tools": self.tools}}

    def state(self) -> Info:
        own = {"episode_id": self._name, "step_count": self._info["steps"]}
        return self._offer.shown(self._info) | own | {"fork_key": self.fork_key}

    def result(self, seen: Info) -> Info:
        """An observation, with the reward that no earlier result has paid."""
        reward, self._unpaid = self._unpaid, None
        metadata = self._offer.shown(self._info)
        return {"observation": seen, "reward": reward, "done": self.is_over, "metadata": metadata}

    async def act(self, action: object) -> Observation:
        if self.is_over:
            return self._after_the_end()
        # What is nested too deeply to reach a worker is the model's mistake, and costs a step.
        if not isinstance(action, str) and json_object(action) is None:
            action = reprlib.repr(action)
        async with self._turn:
            self._snapshot = None
            try:
                seen, reward, _, _, self._info = await self._pooled.step(action)
            except Exception:
                _log.exception("Seed %d of %s failed.", self._info["seed"], self._info["env"])
                self._info = self._info | INFRA_ERROR
                await self._pooled.close()
        # An error, because trainers read a reward of None as 0.
        if self._info.get("outcome") == "infra_error":
            raise infra_error()
        if self._offer.step_rewards:
            self._unpaid = (self._unpaid or 0.0) + reward
        elif self.is_over:
            self._unpaid = self._info["score"]
        return dict(seen)

    async def snapshot(self) -> Snapshot:
        async with self._turn:
            try:
                self._snapshot = self._snapshot or await self._pooled.snapshot()
            except ResetNeeded:
                raise not_open() from None
            except SnapshotError as error:
                raise Refusal("EXECUTION_ERROR", f"The episode was not forked. {error}") from error
            return self._snapshot

    async def close(self) -> None:
        await self._pooled.close()

    def _after_the_end(self) -> Observation:
        if self._info["score"] is None:
            raise infra_error()
        # An MCP call carries no reward, so an ending that came by one is paid by the next step.
        if self._unpaid is None:
            raise Refusal("SESSION_ERROR", OVER)
        return observation(error=OVER)


def not_open() -> Refusal:
    return Refusal("VALIDATION_ERROR", "fork must be the fork_key of an episode that is open.")
