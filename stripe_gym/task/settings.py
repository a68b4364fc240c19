"""A task's own arguments of `gym.make`, such as `level`, and what it says of itself."""

import json
import numbers
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from stripe_gym.errors import TaskError
from stripe_gym.instance import Instance, Setting
from stripe_gym.task.protocol import HasInfo, Task


def checked_settings(task: type[Task], settings: Mapping[str, object]) -> dict[str, Setting]:
    """Without those that are None. An unknown name raises `TypeError`, a bad value `ValueError`."""
    allowed = task.settings
    if unknown := set(settings) - set(allowed):
        raise TypeError(f"Unknown arguments {sorted(unknown)}. This env adds: {list(allowed)}")
    given = {name: value for name, value in sorted(settings.items()) if value is not None}
    return {name: _checked(name, value, allowed[name]) for name, value in given.items()}


def make_task(task: type[Task], instance: Instance) -> Task:
    try:
        return task(instance)
    except ValueError as error:
        raise TaskError(f"{instance.env_id}: {error}") from error


def own_info(task: Task, taken: Collection[str]) -> dict[str, Any]:
    """The task's `info`, as it will be stored. It may not use the names that are `taken`."""
    info = dict(task.info) if isinstance(task, HasInfo) else {}
    if clashes := sorted(info.keys() & set(taken)):
        raise TypeError(f"The info of {type(task).__name__} has the engine's own keys: {clashes}")
    return dict(json.loads(json.dumps(info, allow_nan=False)))


def whole_number(name: str, value: Any, allowed: range) -> int:
    is_whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not is_whole or int(value) not in allowed:
        span = f"from {allowed.start} to {allowed.stop - 1}"
        raise ValueError(f"{name} must be a whole number {span}, not {value!r}")
    return int(value)


def _checked(name: str, value: object, allowed: range | Sequence[str]) -> Setting:
    if isinstance(allowed, range):
        return whole_number(name, value, allowed)
    if not isinstance(value, str) or value not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
    return str(value)
