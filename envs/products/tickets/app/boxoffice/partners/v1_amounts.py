# Amounts for the v1 API, which works in whole units.

from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from boxoffice.settings import business

CENT = Decimal("0.01")


def to_units(cents: int) -> Decimal:
    return (Decimal(cents) / 100).quantize(CENT)


def to_cents(units: Decimal) -> int:
    return int(units * 100)


def fmt(cents: int) -> str:
    return str(to_units(cents))


def is_founder(guest: dict[str, Any]) -> bool:
    return "founder" in guest["tags"].replace(" ", "").split(",")


def service_charge(partner: dict[str, Any], guest: dict[str, Any], price: Decimal) -> Decimal:
    """The booking fee on one ticket."""
    if partner["contract"] == "2019" or is_founder(guest):
        return Decimal(0)
    if not price:
        return Decimal(0)
    rate = Decimal(business.booking_fee_bps) / 10000
    charge = (price * rate).quantize(CENT, ROUND_HALF_UP) + to_units(business.booking_fee_fixed)
    return min(charge, to_units(business.booking_fee_cap))
