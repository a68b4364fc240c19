"""Episodes on Ray that a trainer opens, steps and closes, each without waiting for the others."""

import asyncio
import contextlib
import logging
import threading
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, Self, TypeVar

from gymnasium.error import ResetNeeded
from ray.exceptions import RayError

from stripe_gym.agent import Env
from stripe_gym.env import Info, whole_number
from stripe_gym.errors import InfraError
from stripe_gym.host.forks import OwningProcess
from stripe_gym.registry import env_ids, task_of
from stripe_gym.rollout.dispatch import ATTEMPTS
from stripe_gym.rollout.recipe import Recipe, Wrapper
from stripe_gym.rollout.rewards_paid import RewardsPaid
from stripe_gym.rollout.vector import Transition, step_in_slot
from stripe_gym.rollout.workers import WorkerLost, Workers
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import load_task
from stripe_gym.task.production import production_tools
from stripe_gym.tools import PRODUCTION_TOOLS, TOOLS, choose_tools

T = TypeVar("T")

MAX_SIZE = 10_000

_log = logging.getLogger(__name__)


class EpisodePool:
    """Holds up to `size` open episodes, of any envs. Any thread and any event loop may use it.

    `workers` is the number of Ray actors. Arguments that are not named here go to `gym.make`.
    """

    def __init__(
        self,
        size: int = 64,
        *,
        workers: int | None = None,
        env_wrappers: Sequence[Wrapper] = (),
        actor_options: Mapping[str, Any] | None = None,
        **arguments: Any,
    ) -> None:
        self.size = whole_number("size", size, range(1, MAX_SIZE + 1))
        if workers is not None:
            workers = whole_number("workers", workers, range(1, MAX_SIZE + 1))
        self._tools = choose_tools(arguments.get("tools"), PRODUCTION_TOOLS)
        self.tools = self.tools_for([])  # Those that every env has.
        self._arguments = arguments
        self._wrappers = tuple(env_wrappers)
        # Lowest first, because neighbouring slots are on different actors.
        self._free: asyncio.PriorityQueue[int] = asyncio.PriorityQueue()
        for slot in range(self.size):
            self._free.put_nowait(slot)
        self._workers = Workers(workers, self.size, actor_options)
        self._loop = _Loop()

    def tools_for(self, envs: str | Iterable[str]) -> list[Info]:
        """The tools that any of these envs has. `envs` may be or hold "all"."""
        names = [envs] if isinstance(envs, str) else list(envs)
        classes = [load_task(task_of(env)) for env in (env_ids() if "all" in names else names)]
        had = set(TOOLS).union(*map(production_tools, classes))
        return [tool.spec() for name, tool in self._tools.items() if name in had]

    async def open(self, env: str, seed: int, **arguments: Any) -> "PooledEpisode":
        """Starts an episode, once there is room. `await pool.open(**row)` takes a `tasks()` row."""
        seed = whole_number("seed", seed, range(2**63))
        # A row has None for a setting that only other envs have.
        given = {k: v for k, v in arguments.items() if v is not None or k in self._arguments}
        return await self._open(env, seed, given, None)

    async def fork(self, snapshot: Snapshot, **arguments: Any) -> "PooledEpisode":
        """Starts an episode from where `snapshot` was taken, once there is room."""
        instance = snapshot.instance
        return await self._open(instance.env_id, instance.seed, arguments, {"snapshot": snapshot})

    def close(self) -> None:
        """Cuts off the episodes that are still open, and stops the workers."""
        if self._workers.owner.is_this_one and self._loop.stop():
            self._workers.close(wait=self._free.qsize() == self.size)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def _open(
        self, env: str, seed: int, arguments: Info, options: Info | None
    ) -> "PooledEpisode":
        task, own = task_of(env), {"tools": [tool["name"] for tool in self.tools_for(env)]}
        recipe = Recipe(env, task, self._arguments | own | arguments, self._wrappers)
        episode = PooledEpisode(self, recipe)
        try:
            await self._loop.run(episode._open(seed, options))
        except BaseException:
            self._loop.start(episode._close())
            raise
        return episode


class PooledEpisode:
    """`observation` and `info` are the latest: those of the reset, and then of each step."""

    def __init__(self, pool: EpisodePool, recipe: Recipe) -> None:
        self.observation: Any = None
        self.info: Info = {}
        own, arguments = production_tools(load_task(recipe.task)), recipe.arguments
        chosen = choose_tools(arguments["tools"], own, arguments.get("screenshots", False))
        self.tools = [tool.spec() for tool in chosen.values()]
        self._paid = RewardsPaid()
        self._pool = pool
        self._recipe = recipe
        self._slot: int | None = None
        self._abandoned = False
        self._turn = asyncio.Lock()

    async def step(self, action: Any) -> Transition:
        """As `env.step`. Steps run in the order asked, even one whose caller is cancelled."""
        return await self._pool._loop.run(self._step(action))

    async def snapshot(self) -> Snapshot:
        """The episode as it is after the steps asked for so far, for `pool.fork`."""
        return await self._pool._loop.run(self._snapshot())

    async def close(self) -> None:
        """Frees the episode's place without grading it. One that has ended is closed already."""
        if closing := self._pool._loop.start(self._close()):
            await asyncio.wait([asyncio.wrap_future(closing)])

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _open(self, seed: int, options: Info | None) -> None:
        async with self._turn:
            self._slot = await self._pool._free.get()
            self._pool._workers.rebalance(self._slot)
            for attempt in range(1, ATTEMPTS + 1):
                if self._abandoned:
                    return
                try:
                    self.observation, self.info = await self._call(_reset, seed, options)
                    return
                except InfraError as error:
                    if attempt == ATTEMPTS:
                        raise
                    _log.warning("Seed %d did not open, and is tried again. %s", seed, error)

    async def _step(self, action: Any) -> Transition:
        async with self._turn:
            if self._slot is None:
                raise ResetNeeded("This episode is over. Open another.")
            transition: Transition
            try:
                transition = await self._call(step_in_slot, action)
            # ResetNeeded: another episode met the loss first, and this is the new worker's answer.
            except (WorkerLost, ResetNeeded):
                _log.warning("Seed %d was lost with its worker.", self.info["seed"])
                transition = (self.observation, *self._paid.lost(self.info))
            self.observation, reward, terminated, truncated, self.info = transition
            self._paid.add(reward, self.info)
            if terminated or truncated:
                await self._release()
            return transition

    async def _snapshot(self) -> Snapshot:
        async with self._turn:
            if self._slot is None:
                raise ResetNeeded("This episode is over. Open another.")
            taken: Snapshot = await self._call(_snapshot)
            return taken

    async def _close(self) -> None:
        self._abandoned = True
        async with self._turn:
            await self._release()

    async def _release(self) -> None:
        if self._slot is None:
            return
        try:
            await self._call(_close)
        except Exception as error:  # It must not hide a score, or the reason why `open` failed.
            if self.info:
                _log.warning("Seed %d did not close cleanly: %s", self.info["seed"], error)
        self._pool._free.put_nowait(self._slot)
        self._slot = None

    async def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        assert self._slot is not None
        call = self._pool._workers.call(self._slot, self._recipe, function, *arguments)
        with contextlib.suppress(RayError):  # `result` raises it in our terms.
            await call.reference
        return call.result()


class _Loop:
    """The pool's own event loop. All its state lives there, whichever loops its callers are on."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._stopping = threading.Lock()
        self._stopped = False
        self._owner = OwningProcess("This pool")

    def start(self, coroutine: Coroutine[Any, Any, T]) -> Future[T] | None:
        """None if the loop has stopped."""
        if not self._owner.is_this_one:
            coroutine.close()
            self._owner.require()
        with self._stopping:
            if not self._stopped:
                return asyncio.run_coroutine_threadsafe(coroutine, self._loop)
        coroutine.close()
        return None

    async def run(self, coroutine: Coroutine[Any, Any, T]) -> T:
        """A cancelled caller leaves the coroutine running, as Ray leaves the call in it."""
        if started := self.start(coroutine):
            await asyncio.wait([outcome := asyncio.wrap_future(started)])
            if not outcome.cancelled():
                return outcome.result()
        raise RuntimeError("This pool is closed.")

    def stop(self) -> bool:
        """Whether it was running."""
        with self._stopping:
            if self._stopped:
                return False
            self._stopped = True
        asyncio.run_coroutine_threadsafe(_cancel_other_tasks(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        return True


async def _cancel_other_tasks() -> None:
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)


def _reset(env: Env, seed: int, options: Info | None) -> tuple[Any, Info]:
    return env.reset(seed=seed, options=options)


def _snapshot(env: Env) -> Any:
    return env.get_wrapper_attr("snapshot")()


def _close(env: Env) -> None:
    env.close()
