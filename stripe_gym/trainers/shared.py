"""What the adapters share. Their frameworks make them from a configuration, many times over."""

import atexit
import functools
import json
import pkgutil
import threading
from collections.abc import Mapping
from typing import Any

from stripe_gym.rollout.pool import EpisodePool
from stripe_gym.wrappers.conversation import Json

_starting = threading.Lock()


def shared_pool(options: Mapping[str, Any]) -> EpisodePool:
    """This process's pool with these arguments. Each of `env_wrappers` is a `module:name`."""
    with _starting:
        return _pool(json.dumps(dict(options), sort_keys=True))


@functools.cache
def _pool(written: str) -> EpisodePool:
    options = json.loads(written)
    names = options.pop("env_wrappers", [])
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ValueError('env_wrappers must be a list such as ["stripe_gym.wrappers:StepPenalty"].')
    pool = EpisodePool(env_wrappers=[pkgutil.resolve_name(name) for name in names], **options)
    atexit.register(pool.close)
    return pool


def measures(info: Json) -> dict[str, float]:
    """What a trainer logs of a graded episode, beside its reward."""
    counts = {name: float(info[name]) for name in ("score", "success", "validated", "steps")}
    return counts | {"harms": float(len(info["harms"]))}


def label(row: Json) -> list[Json]:
    """A dataset's `prompt`. The model never sees it: the task's text comes with the episode."""
    return [{"role": "user", "content": f"{row['env']}, seed {row['seed']}"}]
