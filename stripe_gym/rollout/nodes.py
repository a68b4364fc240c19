"""Trying an episode on every node of a Ray cluster."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from stripe_gym.agent import Env
from stripe_gym.errors import InfraError
from stripe_gym.rollout.recipe import Recipe
from stripe_gym.rollout.workers import Call, Workers

_SECONDS = 900  # Enough for a node to build its toolchain.


def on_every_node(
    recipe: Recipe, function: Callable[[Env], str]
) -> Iterator[tuple[str, Callable[[], str]]]:
    """Starts `function` on each node. Yields the node's name, and what waits for its result."""
    with ExitStack() as parts:
        parts.enter_context(closing(Workers(1, 1)))  # It connects.
        calls = {}
        for node in (each for each in ray.nodes() if each["Alive"]):  # type: ignore[no-untyped-call]
            there = NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)
            worker = parts.enter_context(closing(Workers(1, 1, {"scheduling_strategy": there})))
            name = f"{node['NodeManagerHostname']} ({node['NodeID'][:8]})"
            calls[name] = worker.call(0, recipe, function)
        for name, call in calls.items():
            yield name, _waiter(call)


def _waiter(call: Call) -> Callable[[], str]:
    def wait() -> str:
        if not ray.wait([call.reference], timeout=_SECONDS)[0]:
            raise InfraError(f"It did not answer within {_SECONDS} s.")
        return str(call.result())

    return wait
