"""The handbook's arithmetic, in both forms of each policy."""

import calendar
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import NamedTuple, Self

from stripe_gym.envs.products.company import Company


def rounded(numerator: int, denominator: int) -> int:
    """A half goes up."""
    return (2 * numerator + denominator) // (2 * denominator)


def percent(amount: int, share: int) -> int:
    return rounded(amount * share, 100)


def with_tax(amount: int, rate: int) -> int:
    return amount + rounded(amount * rate, 10_000)


def major(amount: int) -> str:
    return f"{'-' * (amount < 0)}{abs(amount) // 100}.{abs(amount) % 100:02}"


def days(count: int) -> timedelta:
    return timedelta(days=count)


def months_after(day: date, count: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def unused(amount: int, start: date, end: date, today: date) -> int:
    return rounded(amount * max((end - today).days, 0), (end - start).days)


@dataclass(frozen=True)
class Terms:
    """What a subscription has, with its prices for a month."""

    plan: str = ""
    seats: int = 0
    base: int = 0
    seat: int = 0
    included: int = 0
    months: int = 1
    months_paid: int = 1
    # What its add-ons cost together: whatever the seats, and for each seat.
    addons: Mapping[str, tuple[int, int]] = field(default_factory=dict)

    @property
    def price(self) -> int:
        addons = sum(flat + self.seats * each for flat, each in self.addons.values())
        further = max(self.seats - self.included, 0)
        return (self.base + further * self.seat + addons) * self.months_paid

    def plus_seats(self, count: int) -> Self:
        return replace(self, seats=self.seats + count)


class Bill(NamedTuple):
    subtotal: int
    discount: int
    tax: int
    total: int
    credit_applied: int
    waived: int
    amount_due: int


class Amounts:
    def __init__(self, company: Company) -> None:
        self._settings, self._rules = company.settings, company.rules

    def terms(self, plan: str, seats: int = 0, interval: str = "month") -> Terms:
        """At list prices. Without `seats`, those that the plan includes."""
        listed = self._settings["plans"][plan]
        included = listed["included_seats"]
        terms = Terms(plan, seats or included, listed["base"], listed["seat"], included)
        return self.yearly(terms) if interval == "year" else terms

    def yearly(self, terms: Terms) -> Terms:
        return replace(terms, months=12, months_paid=self._settings["year_months"])

    def downgraded(self, terms: Terms, plan: str) -> Terms:
        new = self.terms(plan)
        return replace(terms, plan=plan, base=new.base, seat=new.seat, included=new.included)

    def upgraded(self, terms: Terms, plan: str) -> Terms:
        new = self.downgraded(terms, plan)
        return replace(new, seat=terms.seat) if "upgrade_keeps_seat_price" in self._rules else new

    def with_addons(self, terms: Terms, **quantities: int) -> Terms:
        addons = dict(terms.addons)
        for code, quantity in quantities.items():
            addon = self._settings["addons"][code]
            cost = addon["price"] * quantity
            addons[code] = (0, cost) if addon["per_seat"] else (cost, 0)
        return replace(terms, addons=addons)

    def days_left(self, today: date, end: date) -> int:
        return (end - today).days - ("change_day_is_free" in self._rules)

    def proration(self, rise: int, today: date, start: date, end: date) -> int:
        share, length = rise * self.days_left(today, end), (end - start).days
        return share // length if "proration_rounds_down" in self._rules else rounded(share, length)

    def rate(self, country: str) -> int:
        return int(self._settings["tax_rates"].get(country, 0))

    def tax(self, amount: int, rate: int) -> int:
        if "tax_rounds_down" in self._rules:
            return amount * rate // 10_000
        return rounded(amount * rate, 10_000)

    def bill(self, subtotal: int, rate: int = 0, discount: int = 0, credit: int = 0) -> Bill:
        tax = self.tax(subtotal - discount, rate)
        total = subtotal - discount + tax
        applied = min(credit, total)
        rest = total - applied
        waived = rest if rest < self._settings["minimum_charge"] else 0
        return Bill(subtotal, discount, tax, total, applied, waived, rest - waived)

    def way_back(self, amount: int, money_left: int, credit_left: int) -> tuple[int, int]:
        """What a credit note refunds and what it credits, given what earlier notes have left."""
        if "credit_returned_first" in self._rules:
            credited = min(amount, credit_left)
            return amount - credited, credited
        refunded = min(amount, money_left)
        return refunded, amount - refunded

    def overage(self, units: int, plan: str, months: int = 1) -> int:
        beyond = max(units - self.allowance(plan) * months, 0)
        return int(
            -(-beyond // self._settings["usage_block"]) * self._settings["usage_block_price"]
        )

    def allowance(self, plan: str) -> int:
        return int(self._settings["plans"][plan]["included_units"])

    def bonus(self, amount: int) -> int:
        steps = (share for least, share in self._settings["topup_bonuses"] if amount >= least)
        return int(amount * max(steps, default=0) // 100)
