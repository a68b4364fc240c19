"""The Ray actors that envs live in."""

import contextlib
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from stripe_gym.errors import InfraError
from stripe_gym.host.forks import OwningProcess
from stripe_gym.rollout import connection, placement
from stripe_gym.rollout.recipe import Recipe, Slots

_CLOSE_SECONDS = 20
_LOOK_SECONDS = 2  # Between two looks at which nodes there are.


class WorkerLost(InfraError):
    """A worker died, and the episodes in it with it. A new one has taken its place."""


class Call:
    """A function that is running in a slot."""

    def __init__(self, reference: Any, on_loss: Callable[[], None]) -> None:
        self.reference = reference
        self._on_loss = on_loss

    def result(self) -> Any:
        """What the function returned. It raises what the function raised, or `WorkerLost`."""
        try:
            return ray.get(self.reference)
        except RayTaskError as error:
            raise error.cause from error
        except RayError as error:
            self._on_loss()
            raise WorkerLost(f"A Ray worker was lost: {error}") from error


@dataclass(eq=False)
class _Worker:
    node: placement.Node
    actor: Any


class Workers:
    """Slots dealt out over actors. Each slot has a thread, so none waits for another."""

    def __init__(
        self, count: int | None, slots: int, actor_options: Mapping[str, Any] | None = None
    ) -> None:
        """`count` actors, or one for each of the cluster's CPUs, and no more than `slots`."""
        connection.connect(self)
        self.owner = OwningProcess("This group of Ray workers")
        self._given, self._can_grow = dict(actor_options or {}), count is None
        self._look_at_nodes()
        count = min(count or sum(self._capacity.values()), slots)
        self._most_slots = -(-slots // count)  # On one actor.
        self._workers: list[_Worker] = []
        for _ in range(count):
            node = self._node_for_another()
            self._workers.append(_Worker(node, self._start(node)))
        self._by_slot = [self._workers[slot % count] for slot in range(slots)]

    def call(
        self, slot: int, recipe: Recipe, function: Callable[..., Any], *arguments: Any
    ) -> Call:
        """Starts `function(env, *arguments)` on the slot's env, which is built if need be."""
        return self.send(slot, "apply", recipe, function, *arguments)

    def send(self, slot: int, method: str, *arguments: Any) -> Call:
        """Starts a method of `Slots`, for this slot."""
        self.owner.require()
        worker = self._by_slot[slot]
        actor = worker.actor

        def replace() -> None:
            if worker in self._workers and worker.actor is actor:
                ray.kill(actor)
                self._look_at_nodes()
                worker.node = self._node_for_another(but=worker)
                worker.actor = self._start(worker.node)

        return Call(getattr(actor, method).remote(slot, *arguments), replace)

    def rebalance(self, slot: int) -> None:
        """Moves a slot that is between episodes to an emptier node, such as one that has joined."""
        if not (self._can_grow and self._workers):
            return
        if time.monotonic() - self._looked > _LOOK_SECONDS:
            self._look_at_nodes()
        old, others = self._by_slot[slot], self._by_slot[:slot] + self._by_slot[slot + 1 :]
        node = placement.emptiest(self._capacity, Counter(each.node for each in others), old.node)
        if node == old.node:
            return
        held = Counter(others)
        there = sorted((each for each in self._workers if each.node == node), key=held.__getitem__)
        if len(there) < self._capacity[node] or held[there[0]] >= self._most_slots:
            there = [_Worker(node, self._start(node))]
            self._workers += there
        self._by_slot[slot] = there[0]
        if held[old]:
            old.actor.clear.remote(slot)
        else:
            self._workers.remove(old)
            ray.kill(old.actor)

    def glimpse(self, slot: int, steps_seen: int | None) -> Any:
        """For a thread that only looks on, and so replaces no worker."""
        with connection.changing:  # On a Ray that has been shut down, a call would start another.
            asked = self._workers and self.send(slot, "glimpse", steps_seen).reference.future()
        return asked and asked.result(_CLOSE_SECONDS)

    def close(self, wait: bool = True) -> None:
        """Without `wait`, running episodes are cut off. Their sandboxes die with the actors."""
        if not self.owner.is_this_one:
            return
        actors, self._workers = [each.actor for each in self._workers], []
        if actors and ray.is_initialized():
            if wait:
                with contextlib.suppress(RayError):
                    ray.get([actor.close.remote() for actor in actors], timeout=_CLOSE_SECONDS)
            for actor in actors:
                ray.kill(actor)
        connection.disconnect(self)

    def _look_at_nodes(self) -> None:
        self._capacity, self._looked = placement.capacities(self._given), time.monotonic()

    def _node_for_another(self, but: _Worker | None = None) -> placement.Node:
        taken = Counter(each.node for each in self._workers if each is not but)
        return placement.emptiest(self._capacity, taken)

    def _start(self, node: placement.Node) -> Any:
        options = {
            "num_cpus": 0,  # Episodes mostly wait, and a reserved CPU could block a trainer.
            "memory": 1,  # Ray ignores the strategy of an actor that asks for nothing at all.
            "scheduling_strategy": placement.strategy_for(node),
            **self._given,
            "max_concurrency": self._most_slots + 1,
        }
        return ray.remote(Slots).options(**options).remote()
