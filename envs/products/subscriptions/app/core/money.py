"""Amounts are integers in the currency's minor unit."""

import re

from core.business import currency

_MAJOR = re.compile(r"([0-9]{1,7})(?:\.([0-9]{1,2}))?")


def share(amount: int, part: int, whole: int) -> int:
    """`amount * part / whole`, to the nearest unit."""
    return (2 * amount * part + whole) // (2 * whole)


def percent_of(amount: int, percent: int) -> int:
    return share(amount, percent, 100)


def major(amount: int) -> str:
    units, cents = divmod(abs(amount), 100)
    return f"{'-' if amount < 0 else ''}{units}.{cents:02}"


def from_major(text: str) -> int | None:
    match = _MAJOR.fullmatch(text.strip())
    if match is None:
        return None
    units, cents = match.groups()
    return int(units) * 100 + int((cents or "").ljust(2, "0"))


def display(amount: int) -> str:
    units, cents = divmod(abs(amount), 100)
    return f"{'-' if amount < 0 else ''}{units:,}.{cents:02} {currency().upper()}"
