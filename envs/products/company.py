"""The invented company that runs a product in one task, and its past."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from stripe_gym.simulator.currency import major_units


class Business(NamedTuple):
    """What a product's `business.draw` returns."""

    name: str
    country: str
    currency: str
    settings: Mapping[str, Any]  # It becomes `config/business.json`.


class Records(NamedTuple):
    """What a product's `records.fill` returns."""

    rows: Sequence[tuple[str, Mapping[str, object]]]  # Tables and rows, inserted in this order.
    facts: Mapping[str, Any]  # What scenarios need to know of them.


@dataclass(frozen=True)
class Company:
    name: str
    country: str
    currency: str
    settings: Mapping[str, Any]
    split: str
    start: int  # When the episode and each scenario begin.
    rules: frozenset[str]  # The policies that take their second form here.
    features: frozenset[str]  # The optional features that the handbook describes.
    built: frozenset[str]  # Those of them that the starting code has.

    def money(self, amount: int, currency: str = "") -> str:
        currency = currency or self.currency
        return f"{major_units(amount, currency)} {currency.upper()}"
