"""The amounts and dates of a plan."""

import calendar

from boxoffice import clock
from boxoffice.db import Row


def split(amount: int, count: int) -> list[int]:
    each, odd = divmod(amount, count)
    amounts = [each] * count
    amounts[0] += odd
    return amounts


def months_after(timestamp: int, months: int) -> int:
    start = clock.moment(timestamp)
    years, month = divmod(start.month - 1 + months, 12)
    year, month = start.year + years, month + 1
    day = min(start.day, calendar.monthrange(year, month)[1])
    return int(start.replace(year=year, month=month, day=day).timestamp())


def build(amount: int, count: int, placed_at: int) -> tuple[Row, ...]:
    return tuple(
        {"amount": part, "due_at": months_after(placed_at, months), "status": "scheduled"}
        for months, part in enumerate(split(amount, count))
    )
