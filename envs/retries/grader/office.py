"""The grader's dealings with a submission's database and with Stripe."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import stripe

from stripe_gym.envs.common.people import Person
from stripe_gym.envs.retries.business import Business
from stripe_gym.envs.retries.grader.network import MOST_CALLS, Network
from stripe_gym.envs.retries.members import GOOD, Member, enrol, insert, save_card
from stripe_gym.grading import Check
from stripe_gym.grading.trial import Trial

RESET = "sh scripts/reset_db.sh"
START = "python app.py"

_MAX_DETAIL = 300


def first(*problems: str) -> str:
    return next(filter(None, problems), "")


def unless(condition: object, problem: str) -> str:
    return "" if condition else problem


def first_named(problems: Mapping[str, str]) -> str:
    return first(*(f"{name}: {problem}" for name, problem in problems.items() if problem))


class Office:
    def __init__(
        self,
        trial: Trial,
        network: Network,
        business: Business,
        people: Sequence[Person],
        rng: random.Random,
    ) -> None:
        self.trial, self.network, self.business, self.rng = trial, network, business, rng
        self.n, self.rules = business.names, business.rules
        self.checks: list[Check] = []
        self.broken: list[str] = []  # What worked before, and no longer does.
        self.owed: dict[str, list[int]] = {}  # All that each customer may be charged.
        self._unsaved: list[str] = []
        self._newcomers = zip(rng.sample(range(100, 10_000), len(people)), people, strict=True)

    def check(self, name: str, weight: float, *problems: str) -> str:
        """It passes if every problem is empty. Returns a problem for checks that depend on it."""
        problem = first(*problems)
        self.checks.append(Check(name, weight, not problem, problem[:_MAX_DETAIL]))
        return problem and f"it needs the check '{name}'"

    def sql(self, statement: str) -> list[dict[str, Any]]:
        return self.trial.query(self.n["database"], statement) or []

    def add(self, table: str, row: dict[str, object]) -> None:
        """Rows wait for `save`, since each use of the database starts a program."""
        self._unsaved.append(insert(self.n[table], row))

    def save(self) -> None:
        self.sql("".join(self._unsaved))
        self._unsaved.clear()

    def new_member(self, card: str = GOOD) -> Member:
        member = enrol(self.trial.stripe, *next(self._newcomers), card)
        self.add("people", member.row)
        self.owed[member.customer] = []
        return member

    def new_card(self, member: Member, card: str = GOOD) -> str:
        try:
            return save_card(self.trial.stripe, member.customer, card)
        except stripe.StripeError:  # The submission has deleted the customer.
            return member.card

    def wait(self, seconds: int) -> None:
        self.trial.set_time(self.trial.account.now + seconds)

    def charges(self, member: Member | None = None) -> list[stripe.Charge]:
        """Failed ones too."""
        api = self.trial.stripe.v1.charges
        try:
            found = api.list({"customer": member.customer, "limit": 100} if member else {})
            return list(found.auto_paging_iter())
        except stripe.StripeError:
            return []

    def payments(self, member: Member) -> list[stripe.Charge]:
        return [charge for charge in self.charges(member) if _took_money(charge)]

    def unpaid(self, member: Member, records: Sequence[dict[str, Any]]) -> str:
        """What is wrong, unless Stripe has just what is owed and `records` say so, one for each."""
        payments, owed = self.payments(member), sorted(self.owed[member.customer])
        kept = sorted(each.amount_captured - each.amount_refunded for each in payments)
        if kept != owed or any(each.currency != self.business.currency for each in payments):
            return f"Stripe should have charged {owed} {self.business.currency}, not {kept}"
        expected = [(self.n["is_paid"], each.amount, each.payment_intent) for each in payments]
        found = [(r.get("status"), r.get("amount"), r.get(self.n["intent"])) for r in records]
        agree = len(found) == len(expected) and all(each in found for each in expected)
        return unless(agree, f"expected {expected} on record, not {found}")

    def hammered(self, member: Member) -> str:
        calls = self.network.failed_calls[member.customer]
        return unless(calls <= MOST_CALLS, f"it made over {MOST_CALLS} calls during the outage")

    def overcharges(self) -> tuple[list[str], list[str]]:
        """The charges that repeat one that was owed, and those that were never owed."""
        taken = Counter((str(c.customer), c.amount) for c in self.charges() if _took_money(c))
        twice, not_owed = [], []
        for (customer, amount), times in taken.items():
            allowed = self.owed.get(customer, []).count(amount)
            if not allowed:
                not_owed.append(f"a charge of {amount} was not owed")
            elif times > allowed:
                twice.append(f"{amount} was charged {times} times, not {allowed}")
        return sorted(twice), sorted(not_owed)


def _took_money(charge: stripe.Charge) -> bool:
    """A hold counts until it is released, and a charge even after its refund."""
    return charge.paid and (charge.captured or not charge.refunded)
