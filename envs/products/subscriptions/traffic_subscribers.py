"""What each account should have by the handbook, and what the billing run should invoice for it."""

from dataclasses import asdict, dataclass, field, replace
from datetime import date
from typing import NamedTuple, Self

from dateutil.relativedelta import relativedelta

from stripe_gym.envs.products.subscriptions.history_model import Coupon
from stripe_gym.envs.products.subscriptions.scenarios.amounts import Amounts, Terms
from stripe_gym.envs.products.subscriptions.scenarios.answers import plain
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.simulator.store import Json

_DAYS = ("anchor", "start", "end", "new_prices_from")


class Sum(NamedTuple):
    """Of an invoice, before tax."""

    subtotal: int
    discount: int = 0


@dataclass
class Subscriber(Customer):
    """`books.memory["subscribers"]` has each by email. Renewals are owed from these alone."""

    status: str = "ended"  # Or "trialing", "active" or "paused".
    start: date = date.min  # Of the period, as a proration counts it.
    end: date = date.min
    billing_day: int = 1
    stripe_subscription: str = ""  # While it is classic.
    is_cancelling: bool = False
    pause_months: int = 0
    next_plan: str = ""
    next_seats: int = 0
    is_going_yearly: bool = False
    new_prices: dict[str, int] = field(default_factory=dict)  # A repricing's `base` and `seat`.
    new_prices_from: date = date.min
    coupon: Coupon | None = None
    percent_off_changes: int = 0
    units: int = 0
    next_units: int = 0  # Those reported on the day of the renewal.
    ordered: int = 0  # Services that wait for the next invoice.
    stays: bool = False  # It does not cancel after a renewal.
    is_apart: bool = False  # No further story may use it, so that no two causes meet in it.
    has_strings: bool = False  # Refunding its payments would take credit from someone.

    def to_json(self) -> Json:
        stored: Json = plain(asdict(self))
        return stored

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        days = {name: date.fromisoformat(stored[name]) for name in _DAYS}
        coupon = stored["coupon"] and Coupon(**stored["coupon"])
        fields: Json = stored | days | {"terms": Terms(**stored["terms"]), "coupon": coupon}
        return cls(**fields)

    @classmethod
    def from_facts(cls, facts: Json) -> Self:
        """One of the old records."""
        prices = {name: facts[name] for name in ("base", "seat", "included", "months_paid")}
        months = 12 if facts["interval"] == "year" else 1
        old = cls(facts["id"], facts["token"], facts["email"], facts["name"])
        old.terms = Terms(facts["plan"], facts["seats"], months=months, **prices)
        old.end, old.billing_day = date.fromisoformat(facts["period_end"]), facts["billing_day"]
        old.stripe_subscription = facts["stripe_subscription"] or ""
        old.rate, old.stays, old.is_apart = facts["tax_rate"], True, True
        return old

    @property
    def is_steady(self) -> bool:
        """It is active, monthly and standard, and nothing waits for its renewal."""
        waits = self.is_cancelling or self.pause_months or self.is_going_yearly
        is_changing = waits or self.next_plan or self.next_seats or self.new_prices
        is_usual = self.terms.months == 1 and not self.stripe_subscription
        return self.status == "active" and is_usual and not is_changing

    @property
    def is_bare(self) -> bool:
        """It pays for a plan and seats, and nothing else."""
        discounts = self.coupon or self.percent_off_changes
        return not (discounts or self.terms.addons or self.units or self.ordered)

    def begin_period(self, months: int) -> None:
        self.start = self.end
        self.end += relativedelta(months=months, day=self.billing_day)

    def period_sum(self, other: int = 0) -> Sum:
        """It uses up one of the coupon's periods."""
        price, coupon = self.terms.price, self.coupon or Coupon(0, 0, None)
        self.percent_off_changes = coupon.percent
        if coupon.periods:
            coupon.periods -= 1
            self.coupon = coupon if coupon.periods else None
        return Sum(price + other, coupon.off(price))

    def close(self, amounts: Amounts) -> list[Sum]:
        """It ends now, with these closing invoices."""
        leftovers, self.status = self._take_leftovers(amounts), "ended"
        self.is_cancelling, self.stripe_subscription = False, ""
        self.next_plan, self.next_seats, self.is_going_yearly = "", 0, False
        return leftovers

    def pass_period_end(self, amounts: Amounts) -> list[Sum]:
        if self.is_cancelling:
            return self.close(amounts)
        leftovers = self._take_leftovers(amounts)
        if self.pause_months:
            self.begin_period(self.pause_months)
            self.status, self.pause_months = "paused", 0
            return leftovers
        self._apply_schedule(amounts)
        self.status = "active"
        self.begin_period(self.terms.months)
        return [self.period_sum(sum(each.subtotal for each in leftovers))]

    def _apply_schedule(self, amounts: Amounts) -> None:
        terms = replace(self.terms, seats=self.next_seats or self.terms.seats)
        if self.next_plan:
            terms, self.new_prices = amounts.downgraded(terms, self.next_plan), {}
        if self.new_prices and self.new_prices_from <= self.end:
            terms = replace(terms, base=self.new_prices["base"], seat=self.new_prices["seat"])
            self.new_prices = {}
        self.terms = amounts.yearly(terms) if self.is_going_yearly else terms
        self.next_plan, self.next_seats, self.is_going_yearly = "", 0, False

    def _take_leftovers(self, amounts: Amounts) -> list[Sum]:
        overage = self.units and amounts.overage(self.units, self.terms.plan, self.terms.months)
        leftovers = [Sum(each) for each in (overage, self.ordered) if each]
        self.units, self.next_units, self.ordered = self.next_units, 0, 0
        return leftovers
