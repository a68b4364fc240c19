from collections.abc import Iterable
from typing import NamedTuple


class Line(NamedTuple):
    """A line of an invoice that has not been issued."""

    kind: str
    description: str
    quantity: int
    amount: int


def sum_of(lines: Iterable[Line]) -> int:
    return sum(line.amount for line in lines)
