"""A product's reset, grading and memory. Times are set against starting its app once."""

import itertools
from collections.abc import Iterator
from functools import partial

import gymnasium

from stripe_gym.agent import Env
from stripe_gym.bench.episodes import solve
from stripe_gym.bench.figure import Figure, in_turns, seconds
from stripe_gym.bench.sandboxes import idle_megabytes
from stripe_gym.registry import task_of
from stripe_gym.task import call, load_task

REPAIR = "StripeRepair-v0"
_OPEN_AT_ONCE = 8


def products() -> list[Figure]:
    names = load_task(task_of(REPAIR)).settings["product"]
    return [figure for name in names for figure in _figures(str(name))]


def _figures(product: str) -> Iterator[Figure]:
    make = partial(gymnasium.make, REPAIR, split="test", product=product)
    against = "starting its app"
    with make() as env:
        start, seeds = partial(_start_seconds, env), itertools.count(1)
        ours, baseline = in_turns(lambda: seconds(partial(env.reset, seed=next(seeds))), start, 3)
        yield Figure(f"reset, {product}", "s", ours, against, baseline, "times as long", 2)
        solve(env, 0)
        task, state = env.get_wrapper_attr("task"), env.get_wrapper_attr("final_state")
        ours, baseline = in_turns(lambda: seconds(partial(task.grade, state)), start, 1)
        yield Figure(f"grading, {product}", "s", ours, against, baseline, "times as long", 25)
    each = idle_megabytes(make, _OPEN_AT_ONCE)
    yield Figure(f"an idle episode, {product}", "MB", each, "", None, "at most", 60)


def _start_seconds(env: Env) -> float:
    env.reset(seed=0)
    command = env.get_wrapper_attr("task").start_app
    return seconds(partial(env.step, call("bash", command=command)))
