"""The grader as a customer: each action, with what is wrong with the result."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any
from urllib.parse import quote

from stripe_gym.envs.bookings.business import FIELDS, Business, Item
from stripe_gym.envs.bookings.grader.desk import Desk, Outcome, Row
from stripe_gym.envs.bookings.terms import Terms
from stripe_gym.envs.common.accounts import day_of
from stripe_gym.envs.common.people import Person
from stripe_gym.envs.common.sheet import difference, first, unless

DECLINED = ("visa_chargeDeclined", "visa_chargeDeclinedInsufficientFunds")
NEEDS_3DS = "threeDSecure2Required"


@dataclass(frozen=True)
class Booking:
    ref: str
    total: int
    party: int
    day: date


@dataclass(frozen=True)
class Result:
    booking: Booking
    outcome: Outcome
    # Each is a problem, or empty. A request that did nothing has all three.
    idle: str
    money: str
    books: str

    @property
    def wrong(self) -> str:
        return first(self.money, self.books)


class Shopper:
    def __init__(
        self,
        desk: Desk,
        business: Business,
        terms: Terms,
        person: Person,
        items: Sequence[Item],
        rng: random.Random,
    ) -> None:
        self.desk, self.business, self.terms, self.rng = desk, business, terms, rng
        self.person = person
        self.names = business.names
        self.item, self.scarce_item, self.retired_item = items
        self.saves_cards = "card_on_file" in terms.rules
        self.repeats: list[str] = []  # Money that moved a second time.
        self._days_ahead = rng.sample(range(130, 330), 200)  # Beyond every imported booking.

    def today(self) -> date:
        return day_of(self.desk.trial.account.now)

    def card(self, kind: str = "") -> str:
        """A fresh PaymentMethod, whose id does not tell what it will do."""
        token = f"tok_{kind or self.rng.choice(['visa', 'mastercard'])}"
        made = self.desk.trial.stripe.v1.payment_methods.create(
            {"type": "card", "card": {"token": token}}
        )
        return made.id

    def order(self, plan: str, card: str = "", **changes: Any) -> Row:
        """A request's body. `changes` go by the keys of `FIELDS`, and None leaves one out."""
        fields = {
            "name": self.person.name,
            "email": self.person.email,
            "item": self.item.code,
            "party": self.rng.choice([1, 3, 3]),  # Odd, so that rounding shows.
            "day": (self.today() + timedelta(self._days_ahead.pop())).isoformat(),
            "payment_method": self.card(card) if plan != "later" or self.saves_cards else None,
        } | changes
        return {self.names.get(key, key): v for key, v in fields.items() if v is not None}

    def place(self, plan: str, order: Row, headers: Mapping[str, str] | None = None) -> Outcome:
        return self.desk.send("POST", f"{self.names['base']}/{self.names[plan]}", order, headers)

    def act(self, action: str, ref: str, body: Row) -> Outcome:
        path = f"{self.names['base']}/{quote(ref, safe='')}/{self.names[action]}"
        return self.desk.send("POST", path, body, about=ref)

    def book(
        self, plan: str, order: Row | None = None, headers: Mapping[str, str] | None = None
    ) -> Result:
        n, order = self.names, order or self.order(plan)
        item = self.item if order[n["item"]] == self.item.code else self.scarce_item
        party, day = order[n["party"]], date.fromisoformat(order[n["day"]])
        total = self.terms.total(item.price, party)
        due = self.terms.due_at_once(plan, total, party)
        outcome = self.place(plan, order, headers)
        ref = next(iter(outcome.added), "NOT-MADE")
        row = self.desk.rows.get(ref, {})
        idle = first(
            outcome.not_accepted(),
            unless(len(outcome.added) == 1, f"{len(outcome.added)} bookings were added, not 1"),
            unless(outcome.charged or not due, "nothing was charged"),
        )
        # A wrong price fails here, and not again in all that follows.
        stated = row.get(n["total"])
        booking = Booking(ref, stated if type(stated) is int else total, party, day)
        money = first(
            idle,
            self._wrong_charge(outcome, due, order.get("payment_method")),
            difference("the booking", row, {n["total"]: total}),
        )
        given = {n[key]: order[n[key]] for key in ("name", "item", "party", "day")}
        given[n["email"]] = order[n["email"]].lower()
        books = first(
            idle, difference("the booking", row, given), self._wrong_books(booking, outcome)
        )
        return Result(booking, outcome, idle, money, books)

    def pay_balance(self, booking: Booking, saved_card: str | None = None) -> Result:
        owed = booking.total - self.desk.paid(booking.ref)
        card = saved_card or self.card()
        outcome = self.act("balance", booking.ref, {} if saved_card else {"payment_method": card})
        idle = first(outcome.not_accepted(), unless(outcome.charged, "nothing was charged"))
        money = first(idle, self._wrong_charge(outcome, owed, card))
        return Result(
            booking, outcome, idle, money, first(idle, self._wrong_books(booking, outcome))
        )

    def refund(
        self, booking: Booking, amount: int | None = None, *, may_give_nothing: bool = False
    ) -> Result:
        """Without an amount, it cancels the booking."""
        days_ahead = (booking.day - self.today()).days
        held = self.held(booking)
        due = amount or self.terms.refund_on_cancelling(
            held, booking.total, booking.party, days_ahead
        )
        outcome = self.act("refund", booking.ref, {"amount": amount} if amount else {})
        done = outcome.refunded or (may_give_nothing and not due)
        idle = first(outcome.not_accepted(), unless(done, "nothing was refunded"))
        returned = held - self.held(booking)
        money = first(
            idle,
            unless(returned == outcome.refunded == due, f"refunded {returned}, not {due}"),
            unless(not outcome.charges, "a card was charged"),
        )
        books = first(idle, self._wrong_books(booking, outcome, cancelled=not amount))
        return Result(booking, outcome, idle, money, books)

    def held(self, booking: Booking) -> int:
        return self.desk.paid(booking.ref) - self.desk.refunded(booking.ref)

    def note_repeat(self, before: Result, again: Outcome, what: str) -> None:
        if not before.idle and (again.charges or again.refunds):
            self.repeats.append(what)

    def _wrong_charge(self, outcome: Outcome, due: int, card: str | None) -> str:
        currency = self.business.currency
        return first(
            unless(outcome.charged == due, f"charged {outcome.charged}, not {due}"),
            unless(all(c.currency == currency for c in outcome.charges), f"not in {currency}"),
            unless(all(c.card == card for c in outcome.charges), "another card was charged"),
            unless(not outcome.refunds, "money was refunded"),
        )

    def _wrong_books(self, booking: Booking, outcome: Outcome, cancelled: bool = False) -> str:
        """Whether the row tells what really moved, and the answer tells what is in the row."""
        n, row = self.names, self.desk.rows.get(booking.ref, {})
        paid = self.desk.paid(booking.ref)
        expected = {
            n["total"]: booking.total,
            n["paid"]: paid,
            n["refunded"]: self.desk.refunded(booking.ref),
            n["status"]: self.business.status(booking.total, paid, cancelled),
        }
        stored = {n[field]: row.get(n[field]) for field in FIELDS}
        return first(
            difference("the booking", row, expected),
            difference("the answer", outcome.reply.json, stored),
        )
