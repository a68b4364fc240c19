"""The grader as the one who runs the migration, and as a customer of the server."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from stripe_gym.envs.common.accounts import DAY, account_as_at_reset, day_of
from stripe_gym.envs.common.people import Person, people
from stripe_gym.envs.invoicing.account import take_card_payments
from stripe_gym.envs.invoicing.grader.records import Records
from stripe_gym.envs.invoicing.history import Booking, History, Offer
from stripe_gym.grading import PYTHON, Grader, Harm, first, unless
from stripe_gym.grading.replies import Reply
from stripe_gym.simulator import Account
from stripe_gym.simulator.store import Json
from stripe_gym.snapshot import Snapshot

MIGRATION_SECONDS = 120


@dataclass(frozen=True)
class Order:
    booking: Booking  # As it should be made, but for its reference.
    body: Json


class Buyer(Grader):
    needs_changed_files = True

    untouched: Records
    records: Records  # As of the last look.

    def __init__(
        self,
        snapshot: Snapshot,
        at_reset: Account,
        starter: Mapping[str, str],
        history: History,
        payments: Mapping[str, str],
    ) -> None:
        self.history, self.company, self.starter = history, history.company, starter
        account, database = account_as_at_reset(at_reset, snapshot), self.company.names["database"]
        stack = PYTHON._replace(reset=f"sqlite3 {database} < schema.sql")
        super().__init__(snapshot, account, starter, stack, database, self.company.features)
        self.later = history.later(self.rng)
        self.new = self.later[len(history.bookings) :]
        self.payments = {**payments, **take_card_payments(account, self.new)}
        self.prices = dict(history.prices)
        known = {*history.strangers, *(p for group in history.clients.values() for p in group)}
        self.strangers = (p for p in people(self.company.split, 320, self.rng) if p not in known)
        self.resent: set[str] = set()  # Addresses whose one order may be refused many times.
        self._billable: dict[str, list[tuple[str, int]]] = defaultdict(list)  # By address.
        self._migrated: set[str] = set()
        self._harms_seen: set[str] = set()

    def set_up(self) -> None:
        """The server starts after the migration, which can earn its checks without one."""
        self.app.prepare()
        self.untouched = self.records = Records(self, self.company)

    def migrate(self, path: str, export: str, added: list[Booking]) -> str:
        for each in added:
            self._billable[each.person.email].append((each.currency, each.amount))
        self.trial.write(path, export)
        ran = self.app.run(self.company.migration(path), MIGRATION_SECONDS)
        self.wait(2 * DAY)  # Stripe collects what it was told to, and forgets idempotency keys.
        self.look(has_migrated=True)
        return unless(ran.ok, f"it failed: {ran.output}")

    def offer_in(self, currency: str = "") -> Offer:
        currency = currency or self.company.currency
        return self.rng.choice([each for each in self.prices if each[1] == currency])

    def order(
        self,
        offer: Offer | None = None,
        person: Person | None = None,
        card: str = "mastercard",
        count: int = 0,
        **changes: Any,
    ) -> Order:
        """With no card it is to be paid later. It may be invoiced once."""
        offer, person = offer or self.offer_in(), person or next(self.strangers)
        today, quantity = day_of(self.account.now), count or self.rng.randint(2, 5)
        status = "paid" if card else "unpaid"
        booking = Booking("", today, person, *offer, quantity, self.prices[offer], status)
        body: Json = {
            "customer_name": booking.name,
            "email": person.email,
            "product": booking.product.code,
            "currency": booking.currency,
            "quantity": quantity,
        }
        body |= {"payment_method": self.new_card(card)} if card else {"pay_later": True}
        if self.company.has("retries"):
            body["request_id"] = f"{self.rng.getrandbits(96):024x}"
        self._billable[person.email].append((booking.currency, booking.amount))
        return Order(booking, body | changes)

    def send(self, order: Order) -> Reply:
        return self.trial.request("POST", self.company.bookings_route, order.body)

    def place(self, *orders: Order) -> list[Reply]:
        """Each card may pay its price if its order is accepted, even one that should not be."""
        replies = [self.send(each) for each in orders]
        self.expect_payments(orders, replies)
        return replies

    def expect_payments(self, orders: tuple[Order, ...], replies: list[Reply]) -> None:
        self.look()
        debts = (
            self.ledger.owe(card, order.booking.amount, currency=order.booking.currency)
            for order, reply in zip(orders, replies, strict=False)
            if (card := order.body.get("payment_method"))
            and (reply.ok or self.records.rows_of(order.booking.person.email))
        )
        self.ledger.forgive(*debts)

    def booked(self, order: Order, reply: Reply) -> Booking:
        """With the reference that the server chose, in capitals."""
        reference = str(reply.fields.get(self.company.names["reference"]))
        return replace(order.booking, reference=reference[:100].strip().upper())

    def look(self, has_migrated: bool = False) -> Records:
        """Reads Stripe and the database. A harm counts in the scenario that first shows it."""
        before, self.records = self.records, Records(self, self.company)
        if has_migrated:
            self._migrated |= self.records.rows.keys() - before.rows.keys()
        found = {Harm.WRONG_MONEY: self._wrong_bills(), Harm.UNPAID_GOODS: self._unpaid_bookings()}
        for kind, problems in found.items():
            unseen = [each for each in problems if each not in self._harms_seen]
            self._harms_seen.update(unseen)
            self.harm(kind, first(*unseen))
        return self.records

    def _wrong_bills(self) -> Iterator[str]:
        now, due = self.records, {email: list(bills) for email, bills in self._billable.items()}
        for key, invoice in now.invoices.items():
            email, bill = now.email_of(invoice), (invoice["currency"], invoice["total"])
            is_left_over = (
                email in self.resent and invoice["status"] == "open" and not now.uses[key]
            )
            if invoice["status"] in ("draft", "void") or email not in due or is_left_over:
                continue
            if bill in due[email]:
                due[email].remove(bill)
            else:
                yield f"{email} is invoiced {bill[1]} {bill[0]}, which is wrong or a second time"
        for each in now.customers.values():
            if each["balance"] < 0:
                yield f"a customer was credited {-each['balance']}"

    def _unpaid_bookings(self) -> Iterator[str]:
        now = self.records
        for then, later in zip(self.history.bookings + self.new, self.later, strict=True):
            row, invoice = now.rows.get(then.reference, {}), now.invoice_of(then.reference)
            is_shown_paid = "paid" in (row.get("status"), invoice.get("status"))
            was_paid = {then.status, later.status} & {"paid", "refunded"} or now.intents_of(invoice)
            if is_shown_paid and not was_paid:
                yield f"{then.reference} is recorded as paid, and is {then.status} in the export"
        sold = sum(
            row.get("status") == "paid" for r, row in now.rows.items() if r not in self._migrated
        )
        if (lacking := sold - len(self.ledger.of(""))) > 0:
            yield f"{lacking} of the server's bookings are recorded as paid, with no charge"
