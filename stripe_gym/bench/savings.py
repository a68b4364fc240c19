"""Work that a training run need not do in full: a group's resets, and grading what cannot earn."""

import itertools
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import gymnasium

from stripe_gym.bench.episodes import solve
from stripe_gym.bench.figure import Figure, in_turns, seconds
from stripe_gym.bench.products import REPAIR
from stripe_gym.bench.sandboxes import CHECKOUT
from stripe_gym.snapshot import Snapshot, pack
from stripe_gym.task import call

_GROUP = 8
_ENVS = ("StripeBookings-v0", "StripePartialPayments-v0", REPAIR)  # One of each kind of app.
_CODE = re.compile(r"\.(py|js)$")


def group_resets() -> list[Figure]:
    return [_group_reset(env_id) for env_id in (CHECKOUT, *_ENVS)]


def hopeless_submissions() -> list[Figure]:
    return [figure for env_id in _ENVS for figure in _hopeless(env_id)]


def _group_reset(env_id: str) -> Figure:
    seeds = itertools.count()
    with closing(gymnasium.make_vec(env_id, _GROUP)) as envs:

        def reset(seed: Any) -> float:
            return seconds(partial(envs.reset, seed=seed))

        one, different = in_turns(
            lambda: reset([next(seeds)] * _GROUP),
            lambda: reset(list(itertools.islice(seeds, _GROUP))),
            rounds=4,
        )
    name, against = f"resetting {_GROUP} envs to one seed, {env_id}", "different seeds"
    return Figure(name, "s", one, against, different, "times as long", 1 / 2)


def _hopeless(env_id: str) -> Iterator[Figure]:
    with gymnasium.make(env_id) as env:
        env.reset(seed=0)
        env.step(call("submit"))
        untouched = env.get_wrapper_attr("final_state")
        solve(env, 0)
        task, right = env.get_wrapper_attr("task"), env.get_wrapper_attr("final_state")
        baseline = seconds(partial(task.grade, right))
        for name, state in (("the start", untouched), ("an app that fails", _broken(right))):
            taken = seconds(partial(task.grade, state))
            title, against = f"grading {name}, {env_id}", "grading a right one"
            yield Figure(title, "s", taken, against, baseline, "times as long", 1 / 5)


def _broken(state: Snapshot) -> Snapshot:
    """With a syntax error in every source file."""
    files = {str(path): data for path, data in state.files().items() if isinstance(data, bytes)}
    broken = {path: data + b"\n)" for path, data in files.items() if _CODE.search(path)}
    return replace(state, workspace=pack(files | broken))
