"""The handbook's arithmetic, for amounts and for dates."""

import calendar
import math
from collections.abc import Sequence
from datetime import UTC, datetime
from fractions import Fraction

from stripe_gym.envs.common.accounts import DAY, day_of
from stripe_gym.simulator.currency import major_units

MARGIN = 300  # Seconds on either side of a time limit.


def nearest(exact: Fraction) -> int:
    return math.floor(exact + Fraction(1, 2))


def exact_percent(amount: int, rate: float) -> Fraction:
    return amount * Fraction(str(rate)) / 100


def percent(amount: int, rate: float) -> int:
    return nearest(exact_percent(amount, rate))


def rounds_up(exact: Fraction) -> bool:
    return nearest(exact) > exact


def split(amount: int, weights: Sequence[int]) -> list[int]:
    parts = [amount * weight // sum(weights) for weight in weights]
    takers = [index for index, weight in enumerate(weights) if weight]
    for index in takers[: amount - sum(parts)]:
        parts[index] += 1
    return parts


def units(amount: int, currency: str = "usd") -> str:
    """As exports and the first API write it. Every company's own currency has two decimals."""
    return str(major_units(amount, currency))


def date(moment: int) -> str:
    return day_of(moment).isoformat()


def months_after(moment: int, months: int) -> int:
    then = datetime.fromtimestamp(moment, UTC)
    year, month = divmod(then.year * 12 + then.month - 1 + months, 12)
    day = min(then.day, calendar.monthrange(year, month + 1)[1])
    return int(then.replace(year=year, month=month + 1, day=day).timestamp())


def next_long_month_end(moment: int) -> int:
    """This time of day on the next 31st that the month after it lacks."""
    moment += DAY
    while day_of(moment).day != 31 or day_of(months_after(moment, 1)).day == 31:
        moment += DAY
    return moment
