"""The list of plans."""

from dataclasses import dataclass

from core.business import setting

ON_SALE = ("starter", "team", "business")
INTERVALS = ("month", "year")

_RANKS = ("starter", "pro", "team", "business")
_RETIRED = {"pro": ("Pro", "team")}


@dataclass(frozen=True)
class Plan:
    code: str
    name: str
    base: int
    seat: int
    included_seats: int
    max_seats: int
    included_units: int
    features: list[str]


def get(code: str) -> Plan:
    if code in _RETIRED:
        name, successor = _RETIRED[code]
        return Plan(code=code, **setting("plans")[successor] | {"name": name})
    return Plan(code=code, **setting("plans")[code])


def on_sale() -> list[Plan]:
    return [get(code) for code in ON_SALE]


def rank(code: str) -> int:
    return _RANKS.index(code)


def list_prices(code: str) -> dict[str, int]:
    """As a subscription stores them."""
    plan = get(code)
    return {
        "base_price": plan.base,
        "seat_price": plan.seat,
        "included_seats": plan.included_seats,
    }


def all_features() -> list[str]:
    return sorted({feature for plan in on_sale() for feature in plan.features})
