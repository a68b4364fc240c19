"""An episode of a pool as every trainer's adapter plays it: from a dataset's row to one reward."""

import asyncio
from collections.abc import Mapping
from typing import Self

from stripe_gym.env import INFRA_ERROR
from stripe_gym.errors import InfraError
from stripe_gym.registry import task_of
from stripe_gym.rollout.pool import EpisodePool, PooledEpisode
from stripe_gym.runs.trajectory import Transcript
from stripe_gym.task import Action, Observation, call, load_task
from stripe_gym.wrappers.conversation import Conversation, Json


class TrainingEpisode:
    def __init__(self, episode: PooledEpisode) -> None:
        self.first: Observation = episode.observation
        self.tools = episode.tools
        self.transcript = Transcript(episode.tools, episode.observation, episode.info)
        self.ended = False
        self._episode = episode
        self._fault: Exception | None = None
        self._turn = asyncio.Lock()

    @classmethod
    async def open(cls, pool: EpisodePool, row: Mapping[str, object]) -> Self:
        """`row` has the columns of `tasks()`. Any others are the trainer's own, and are ignored."""
        env, seed = row.get("env"), row.get("seed")
        if not isinstance(env, str) or seed is None:
            raise ValueError(f"A row needs env and seed, as tasks() gives. It has {sorted(row)}.")
        names = ("seed", "split", "difficulty", *load_task(task_of(env)).settings)
        arguments: Json = {name: row[name] for name in names if row.get(name) is not None}
        return cls(await pool.open(env, **arguments))

    @property
    def info(self) -> Json:
        return self.transcript.info

    async def step(self, action: Action | str) -> Observation | None:
        """What the call shows, or None if the episode is over.

        A trainer may show the model what a tool raises, and train on. So `finish` raises it.
        """
        # A step outlives a caller that runs out of time, and its reward still has to be counted.
        return await asyncio.shield(self._step(action, by_agent=True))

    async def finish(self) -> float | None:
        """The return, or None after an `infra_error`. It submits for a model that did not."""
        await asyncio.shield(self._step(call("submit"), by_agent=False))
        if self._fault:
            raise self._fault
        # Rounded, so that repaid shaping leaves no trace for GRPO to rank equal scores by.
        return None if self.info["score"] is None else round(self.transcript.total_reward, 9)

    async def fail(self, error: InfraError) -> None:
        """Ends it as an `infra_error` whose cause is outside the env, such as a server."""
        self.transcript.end_unpaid(INFRA_ERROR | {"error": str(error)})
        await self.close()

    async def close(self) -> None:
        """Frees its place in the pool, without grading."""
        self.ended = True
        await self._episode.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _step(self, action: Action | str, by_agent: bool) -> Observation | None:
        async with self._turn:
            if self.ended:
                return None
            try:
                _, reward, terminated, truncated, info = await self._episode.step(action)
            except Exception as error:
                self._fault = error
                await self.close()
                return None
            seen: Observation = self._episode.observation
            self.transcript.record(action, seen, reward, info, by_agent)
            self.ended |= terminated or truncated
            return seen


class ChatEpisode(TrainingEpisode):
    """It takes a model's replies, with the prompt and the reminders of evaluation."""

    def __init__(self, episode: PooledEpisode) -> None:
        super().__init__(episode)
        self.conversation = Conversation(self.first)

    @property
    def wants_reply(self) -> bool:
        return not (self.ended or self.conversation.stopped)

    async def reply(self, message: Json) -> list[Json]:
        """Runs the calls of an assistant message, and returns the messages that follow it."""
        conversation = self.conversation
        known = len(conversation.messages)
        conversation.add_reply(message)
        while conversation.waiting and (seen := await self.step(conversation.next_action())):
            conversation.add_result(seen)
        return conversation.messages[known + 1 :]
