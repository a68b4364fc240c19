"""Arithmetic in whole cents."""

from boxoffice.settings import business

MINIMUM_CHARGE = 50

_SYMBOLS = {"usd": "$", "eur": "€"}


def bps_of(amount: int, bps: int) -> int:
    return (amount * bps + 5_000) // 10_000


def percent_of(amount: int, percent: int) -> int:
    return bps_of(amount, percent * 100)


def units(amount: int) -> str:
    """4150 is `41.50`."""
    whole, cents = divmod(abs(amount), 100)
    return f"{'-' if amount < 0 else ''}{whole}.{cents:02d}"


def spoken(amount: int) -> str:
    symbol = _SYMBOLS.get(business.currency, business.currency.upper() + " ")
    whole, cents = divmod(abs(amount), 100)
    return f"{'-' if amount < 0 else ''}{symbol}{whole:,}.{cents:02d}"
