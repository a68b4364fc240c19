"""One measurement, its baseline and its target."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Aim = Literal["times faster", "of its rate", "times as long", "at most"]


@dataclass(frozen=True)
class Figure:
    name: str
    unit: str
    measured: float
    against: str  # What the baseline is. It is empty for an absolute limit.
    baseline: float | None  # None also if it could not be measured.
    aim: Aim
    target: float

    @property
    def ratio(self) -> float | None:
        if self.baseline is None:
            return None
        is_speed_up = self.aim == "times faster"
        return self.baseline / self.measured if is_speed_up else self.measured / self.baseline

    @property
    def is_met(self) -> bool | None:
        if self.against and self.baseline is None:
            return None
        reached = self.measured if self.ratio is None else self.ratio
        is_floor = self.aim in ("times faster", "of its rate")
        return reached >= self.target if is_floor else reached <= self.target


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Callable[[], object], rounds: int) -> float:
    """After one round that warms the caches."""
    work()
    return statistics.median(seconds(work) for _ in range(rounds))


def in_turns(
    measure: Callable[[], float], measure_baseline: Callable[[], float], rounds: int
) -> tuple[float, float]:
    """Both medians, after a round that warms the caches. Taking turns evens out a busy spell."""
    _, *pairs = [(measure(), measure_baseline()) for _ in range(rounds + 1)]
    measured, baseline = zip(*pairs, strict=True)
    return statistics.median(measured), statistics.median(baseline)
