"""A busy machine must not lower a score: graders take turns, and a late one gets a second try."""

import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from filelock import FileLock, Timeout

from stripe_gym.cache import built_once
from stripe_gym.grading.checks import Check, score

_missed_deadline: ContextVar[bool] = ContextVar("missed_deadline", default=False)


def note_missed_deadline() -> None:
    _missed_deadline.set(True)


def grade_fairly(grade: Callable[[], list[Check]]) -> list[Check]:
    with _turn():
        _missed_deadline.set(False)
        checks = grade()
        return max(checks, grade(), key=score) if _missed_deadline.get() else checks


@contextmanager
def _turn() -> Iterator[None]:
    """One of as many locks as the machine has CPUs, shared by every process that has our cache."""
    folder = built_once("grading-turns", lambda _: None)
    for number in itertools.cycle(range(os.cpu_count() or 1)):
        with suppress(Timeout):
            held = FileLock(folder / f"{number}.lock").acquire(timeout=0.01, poll_interval=0.01)
            break
    with held:
        yield
