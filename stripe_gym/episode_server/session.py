"""A client's connection, which plays one episode at a time, and the places that all share."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import AsyncIterator

from stripe_gym.env import Info, whole_number
from stripe_gym.episode_server.hosted_episode import HostedEpisode, not_open
from stripe_gym.episode_server.offer import Offer, invalid
from stripe_gym.episode_server.refusal import Refusal
from stripe_gym.errors import TaskError
from stripe_gym.rollout.pool import EpisodePool
from stripe_gym.task import Observation

MAX_ID_CHARACTERS = 255  # As in OpenEnv.


class Sessions:
    def __init__(self, pool: EpisodePool, offer: Offer) -> None:
        self.pool = pool
        self.offer = offer
        self.tools = pool.tools_for(offer.recipes)
        self.by_id: dict[str, Session] = {}
        # The pool would wait for room, so its places are counted here.
        self.with_a_place: set[Session] = set()

    def give_place(self, session: "Session") -> None:
        if session not in self.with_a_place and len(self.with_a_place) >= self.pool.size:
            full = f"The server is full, with {self.pool.size} open episodes. Reset again later."
            raise Refusal("CAPACITY_REACHED", full)
        self.with_a_place.add(session)

    def to_fork(self, key: object) -> HostedEpisode:
        for session in self.with_a_place:
            if session.episode and session.episode.fork_key == key:
                return session.episode
        raise not_open()


class Session:
    def __init__(self, sessions: Sessions) -> None:
        self.episode: HostedEpisode | None = None
        self._sessions = sessions
        self._turn = asyncio.Lock()
        self.is_closed = False
        self._last_heard = time.monotonic()

    @property
    def tools(self) -> list[Info]:
        """Before a reset, those that any env of the server's has."""
        return self.episode.tools if self.episode else self._sessions.tools

    @property
    def idle_seconds(self) -> float:
        return 0.0 if self._turn.locked() else time.monotonic() - self._last_heard

    def note_message(self) -> None:
        self._last_heard = time.monotonic()

    async def reset(self, asked: object) -> HostedEpisode:
        if not isinstance(asked, dict):
            raise invalid("The data of a reset is a JSON object.")
        # A dataset's row has None for a setting that only other envs have.
        given = {name: value for name, value in asked.items() if value is not None}
        name = given.pop("episode_id", secrets.token_hex(16))
        if not isinstance(name, str) or len(name) > MAX_ID_CHARACTERS:
            raise invalid(f"episode_id must be text of at most {MAX_ID_CHARACTERS} characters.")
        async with self._taking_a_turn():
            start = self._fork if "fork" in given else self._open
            self.episode = await start(given, name)
            return self.episode

    async def act(self, action: object) -> tuple[HostedEpisode, Observation]:
        async with self._taking_a_turn():
            if not self.episode:
                raise Refusal(
                    "SESSION_ERROR",
                    "There is no episode. Call reset. An episode ends with its connection, so "
                    "one is lost if the client is idle for too long or gives up on an answer.",
                )
            return self.episode, await self.episode.act(action)

    async def close(self) -> None:
        """Frees the episode without grading it, after any call that is running."""
        self.is_closed = True
        async with self._turn:
            await self._end_episode()
            self._sessions.with_a_place.discard(self)

    @contextlib.asynccontextmanager
    async def _taking_a_turn(self) -> AsyncIterator[None]:
        async with self._turn:
            if self.is_closed:
                raise Refusal("SESSION_ERROR", "This session is closed.")
            try:
                yield
            finally:
                self.note_message()
                if not self.episode or self.episode.is_over:
                    self._sessions.with_a_place.discard(self)

    async def _open(self, given: Info, name: str) -> HostedEpisode:
        sessions = self._sessions
        try:
            # A drawn seed stays exact in clients whose numbers are floats.
            seed = whole_number("seed", given.pop("seed", secrets.randbits(53)), range(2**63))
        except ValueError as error:
            raise invalid(str(error)) from error
        recipe = sessions.offer.recipe_for(given)
        sessions.give_place(self)
        await self._end_episode()
        try:
            pooled = await sessions.pool.open(recipe.env_id, seed, **recipe.arguments)
        except TaskError as error:
            raise invalid(str(error)) from error
        return HostedEpisode(pooled, recipe, sessions.offer, name)

    async def _fork(self, given: Info, name: str) -> HostedEpisode:
        sessions = self._sessions
        if others := sorted(given.keys() - {"fork"}):
            raise invalid(f"A fork keeps its original's arguments. Leave {others[0]!r} out.")
        original = sessions.to_fork(given["fork"])
        sessions.give_place(self)
        snapshot = await original.snapshot()
        await self._end_episode()
        pooled = await sessions.pool.fork(snapshot, **original.recipe.arguments)
        return HostedEpisode(pooled, original.recipe, sessions.offer, name)

    async def _end_episode(self) -> None:
        episode, self.episode = self.episode, None
        if episode:
            await episode.close()
