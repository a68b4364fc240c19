"""Sends requests to the submission, and sees what each did to the database and to Stripe."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from stripe_gym.envs.bookings.business import FIELDS, Item
from stripe_gym.envs.bookings.grader.hidden_data import HiddenData
from stripe_gym.envs.bookings.history import OldSystem, PastBooking
from stripe_gym.envs.common.accounts import DAY
from stripe_gym.grading import Grader, Harm, first, unless
from stripe_gym.grading.app_driver import Row, sql_insert
from stripe_gym.grading.ledger import Movement
from stripe_gym.grading.replies import Reply
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot


@dataclass(frozen=True)
class Outcome:
    reply: Reply
    charges: list[Movement]
    refunds: list[Movement]
    added: list[str]  # References of bookings.
    changed: list[str]

    def not_accepted(self) -> str:
        return unless(self.reply.status in (200, 201), f"expected success, got {self.reply}")

    def not_inert(self) -> str:
        return first(
            unless(not self.charges and not self.refunds, "money moved"),
            unless(not self.added and not self.changed, "a booking was added or changed"),
        )

    def not_refused(self, status: int, what: str = "the request") -> str:
        refused = self.reply.status == status and self.reply.fields.get("error")
        wrong = unless(refused, f"expected {status} with an error, got {self.reply}")
        problem = first(wrong, self.not_inert())
        return problem and f"{what}: {problem}"


class Observer(Grader):
    needs_changed_files = True

    def __init__(
        self,
        snapshot: Snapshot,
        at_reset: Account,
        starter: Mapping[str, str],
        old: OldSystem,
        seen: Sequence[PastBooking],
    ) -> None:
        self.old_system, self.terms, self.names = old, old.terms, old.business.names
        account = at_reset.copy(snapshot.instance.key("grader's ids"))
        rules = {*old.terms.rules, *old.terms.plans, old.terms.policy}
        super().__init__(snapshot, account, starter, database=self.names["database"], rules=rules)
        self.hidden = HiddenData(old, account, seen, self.rng)
        account.now += self.rng.randint(2, 6) * DAY
        self.past = {booking.ref: booking for booking in self.hidden.past}
        self.rows: dict[str, Row] = {}  # As they were at the last look.
        self.charges: dict[str, dict[str, int]] = {}  # Made while grading, by booking and intent.
        self.touched: set[str] = set()  # Bookings that a request made, changed or moved money for.
        self.imported_payments: list[tuple[Any, ...]] = []
        self._movements_seen = 0
        self._unrecorded = 0  # What Stripe has taken, and no booking shows yet.

    def set_up(self) -> None:
        """The server starts after the import, which can earn its checks without one."""
        self.app.prepare()
        columns = [each for each in Item._fields if each != "capacity" or each in self.rules]
        items = ({each: getattr(item, each) for each in columns} for item in self.hidden.items)
        self.app.execute(sql_insert(self.names["catalog"], *items))

    def send(
        self,
        method: str,
        path: str,
        body: Row | None = None,
        headers: Mapping[str, str] | None = None,
        about: str = "",
    ) -> Outcome:
        """`about` is the one booking that may change."""
        outcome = self.look(self.trial.request(method, path, body, headers), about)
        self.mark("bystanders", unless({*outcome.changed} <= {about}, "a request changed another"))
        own = self.payments_of(about)
        is_own = all(each.object["payment_intent"] in own for each in outcome.refunds)
        self.harm(Harm.WRONG_MONEY, unless(is_own, "it refunded the payment of another booking"))
        return outcome

    def look(self, reply: Reply | None = None, about: str = "") -> Outcome:
        """What has happened since the last look."""
        before, self.rows = self.rows, self.read_bookings()
        self.ledger.read()
        moved = self.ledger.movements[self._movements_seen :]
        self._movements_seen += len(moved)
        outcome = Outcome(
            reply or Reply(0, ""),
            charges=[each for each in moved if each.kind == "charge"],
            refunds=[each for each in moved if each.kind == "refund"],
            added=[ref for ref in self.rows if ref not in before],
            changed=[ref for ref, row in before.items() if self.rows.get(ref) != row],
        )
        owner = about or next(iter(outcome.added), "")
        self.touched.update(outcome.added, outcome.changed, [owner] if moved else [])
        for each in outcome.charges:
            self.charges.setdefault(owner, {})[each.object["payment_intent"]] = each.amount
        self.harm(Harm.UNPAID_GOODS, self._unpaid_credit(before, outcome))
        return outcome

    def exposure(self, email: str, reply: Reply) -> str:
        """A problem if the reply has an imported booking of any other address."""
        others = (ref for ref, each in self.past.items() if each.person.email != email)
        return next((f"it showed {r}, another's" for r in others if f'"{r}"' in reply.text), "")

    def payments_of(self, ref: str) -> dict[str, int]:
        """What Stripe took for a booking, by PaymentIntent."""
        past = self.past.get(ref)
        earlier = {past.intent: past.paid} if past and past.intent else {}
        return earlier | self.charges.get(ref, {})

    def paid(self, ref: str) -> int:
        return sum(self.payments_of(ref).values())

    def refunded(self, ref: str) -> int:
        lately = sum(self.ledger.total(each, "refund") for each in self.payments_of(ref) if each)
        return lately + (self.past[ref].refunded if ref in self.past else 0)

    def read_payments(self) -> list[tuple[Any, ...]]:
        n = self.names
        sql = f"SELECT payment_intent, {n['ref']}, amount FROM {n['ledger']} ORDER BY 1, 2"
        return [tuple(row.values()) for row in self.app.rows(sql)]

    def read_bookings(self) -> dict[str, Row]:
        n = self.names
        columns = ", ".join(f"{n[field]} AS {n[field]}" for field in FIELDS)
        rows: dict[str, Row] = {}
        for index, row in enumerate(self.app.rows(f"SELECT {columns} FROM {n['table']}")):
            ref = str(row.get(n["ref"]))
            rows[f"{ref} (again, in row {index})" if ref in rows else ref] = row
        return rows

    def _unpaid_credit(self, before: Mapping[str, Row], outcome: Outcome) -> str:
        """A problem if the bookings have gained more in payments than Stripe has taken."""
        n, credited = self.names, 0
        taken = self._unrecorded + sum(each.amount for each in outcome.charges)
        for ref in self.rows.keys() & {*outcome.added, *outcome.changed}:
            row, then = self.rows[ref], before.get(ref, {})
            known = _amount(then.get(n["paid"])), self.past[ref].paid if ref in self.past else 0
            credited += max(_amount(row.get(n["paid"])) - max(known), 0)
            is_newly_paid = row.get(n["status"]) == n["is_paid"] != then.get(n["status"])
            if is_newly_paid and not taken and not outcome.refunds:
                return "a booking is marked as paid, and Stripe took nothing"
        self._unrecorded = max(taken - credited, 0)
        return unless(credited <= taken, f"{credited} is recorded as paid, and Stripe took {taken}")


def _amount(cell: object) -> int:
    return cell if isinstance(cell, int) else 0
