"""Running a list of episodes, in this process or on Ray, and yielding each as it ends.

An episode pauses after each deploy while its checkpoint is stored, by this process: a worker's
node may not have the run's folder.
"""

import logging
from collections import Counter, deque
from collections.abc import Generator, Mapping, Sequence
from typing import Any

import ray

from stripe_gym.agent import AgentFactory
from stripe_gym.errors import InfraError
from stripe_gym.rollout.glimpses import Glimpses
from stripe_gym.rollout.play import Played, play_in_stages
from stripe_gym.rollout.recipe import Recipe, Slots
from stripe_gym.rollout.spending import CapReached, Ledger, SharedMeter
from stripe_gym.rollout.workers import Call, Workers
from stripe_gym.runs.folder import EpisodeKey, RunFolder

ATTEMPTS = 3
_METER_SECONDS = 1
Finished = Generator[tuple[EpisodeKey, Played | None], None, None]
"""None stands for an episode that was lost on every attempt."""

_log = logging.getLogger(__name__)


class _Queue:
    def __init__(self, keys: Sequence[EpisodeKey], folder: RunFolder) -> None:
        self.waiting = deque(keys)
        self._folder = folder
        self._losses: Counter[EpisodeKey] = Counter()

    def keep(self, key: EpisodeKey, checkpoint: bytes) -> None:
        """Each round has attempts of its own."""
        self._folder.replace_checkpoint(key, checkpoint)
        del self._losses[key]

    def retry(self, key: EpisodeKey, error: InfraError) -> bool:
        self._losses[key] += 1
        _log.warning("%s was lost (attempt %d of %d). %s", key, self._losses[key], ATTEMPTS, error)
        if again := self._losses[key] < ATTEMPTS:
            self.waiting.append(key)
        return again


def run_here(
    keys: Sequence[EpisodeKey],
    recipes: Mapping[str, Recipe],
    factory: AgentFactory,
    folder: RunFolder,
    ledger: Ledger | None = None,
) -> Finished:
    if ledger:
        factory = ledger.agent.metered(ledger)
    queue, slots = _Queue(keys, folder), Slots()
    glimpses = Glimpses(folder, slots.glimpse)
    try:
        while queue.waiting:
            key = queue.waiting.popleft()
            glimpses.begin(key, 0)
            game = play_in_stages, factory, key.seed, folder.checkpoint(key)
            try:
                stage = slots.first_stage(0, recipes[key.env], *game)
                while isinstance(stage, bytes):
                    queue.keep(key, stage)
                    stage = slots.next_stage(0)
                yield key, stage
            except InfraError as error:
                if not queue.retry(key, error):
                    yield key, None
            glimpses.end(key)
    finally:
        glimpses.close()
        slots.close()


def run_on_ray(
    keys: Sequence[EpisodeKey],
    recipes: Mapping[str, Recipe],
    factory: AgentFactory,
    folder: RunFolder,
    worker_count: int | None,
    concurrency: int,
    actor_options: Mapping[str, Any] | None,
    ledger: Ledger | None = None,
) -> Finished:
    queue = _Queue(keys, folder)
    free = deque(range(min(concurrency, len(keys))))
    running: dict[Any, tuple[EpisodeKey, int, Call]] = {}
    workers = Workers(worker_count, len(free), actor_options)
    meter, is_capped = None, False
    glimpses = Glimpses(folder, workers.glimpse)
    try:
        if ledger:
            meter = SharedMeter(ledger, actor_options)
            factory = ledger.agent.metered(meter.remote)
        while queue.waiting or running:
            while queue.waiting and free:
                key, slot = queue.waiting.popleft(), free.popleft()
                game = play_in_stages, factory, key.seed, folder.checkpoint(key)
                workers.rebalance(slot)
                call = workers.send(slot, "first_stage", recipes[key.env], *game)
                running[call.reference] = (key, slot, call)
                glimpses.begin(key, slot)
            ready, _ = ray.wait(list(running), timeout=_METER_SECONDS)
            if meter:
                meter.collect()
            if not ready:
                continue
            key, slot, call = running.pop(ready[0])
            try:
                if isinstance(stage := call.result(), bytes):
                    queue.keep(key, stage)
                    call = workers.send(slot, "next_stage")
                    running[call.reference] = (key, slot, call)
                    continue
                yield key, stage
            except CapReached:
                # The others stop at their next request. One that needs no more is still graded.
                is_capped = True
                queue.waiting.clear()
            except InfraError as error:
                if not queue.retry(key, error):
                    yield key, None
            glimpses.end(key)
            free.append(slot)
        if ledger and is_capped:
            raise ledger.cap_reached()
    finally:
        glimpses.close()
        try:
            if meter:
                meter.close()
        finally:
            workers.close(wait=not running)
