"""Sends requests to the submission, and sees what each did to the database and to Stripe."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from stripe_gym.envs.bookings.business import FIELDS
from stripe_gym.envs.bookings.history import PastBooking
from stripe_gym.envs.common.sheet import first, unless
from stripe_gym.grading.trial import Reply, Trial

Row = dict[str, Any]


class Move(NamedTuple):
    """Money that Stripe took or gave back."""

    intent: str
    amount: int
    currency: str
    card: str | None = None


@dataclass(frozen=True)
class Outcome:
    reply: Reply
    charges: list[Move]
    refunds: list[Move]
    added: list[str]  # References of bookings.
    changed: list[str]

    @property
    def charged(self) -> int:
        return sum(move.amount for move in self.charges)

    @property
    def refunded(self) -> int:
        return sum(move.amount for move in self.refunds)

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


class Desk:
    def __init__(self, trial: Trial, names: Mapping[str, str], past: Sequence[PastBooking]) -> None:
        self.trial = trial
        self.rows: dict[str, Row] = {}  # As they were after the last request.
        self.charges: dict[str, list[Move]] = {}  # Made while grading, by booking.
        self.refunds: list[Move] = []
        self.touched: set[str] = set()  # Bookings that a request made, changed or moved money for.
        self.bystanders: list[str] = []
        self._names = names
        self._past = {booking.ref: booking for booking in past}
        self._since = trial.account.now
        self._seen: set[str] = set()

    def send(
        self,
        method: str,
        path: str,
        body: Any = None,
        headers: Mapping[str, str] | None = None,
        about: str | None = None,
    ) -> Outcome:
        """`about` is the one booking that may change."""
        outcome = self.observe(self.trial.request(method, path, body, headers))
        if any(ref != about for ref in outcome.changed):
            self.bystanders.append("a request changed a booking that it was not about")
        owner = about or next(iter(outcome.added), "")
        self.touched.update(outcome.added, outcome.changed, [owner] if outcome.refunds else [])
        if outcome.charges:
            self.touched.add(owner)
            self.charges.setdefault(owner, []).extend(outcome.charges)
        if any(move.intent not in self.payments_of(owner) for move in outcome.refunds):
            self.bystanders.append("a request refunded the payment of another booking")
        return outcome

    def observe(self, reply: Reply) -> Outcome:
        """What has happened since the last look."""
        before, self.rows = self.rows, self._read_bookings()
        charges = [
            Move(c["payment_intent"], c["amount_captured"], c["currency"], c["payment_method"])
            for c in self._unseen("charges")
        ]
        refunds = [
            Move(r["payment_intent"], r["amount"], r["currency"]) for r in self._unseen("refunds")
        ]
        self.refunds += refunds
        added = [ref for ref in self.rows if ref not in before]
        changed = [ref for ref, row in before.items() if self.rows.get(ref) != row]
        return Outcome(reply, charges, refunds, added, changed)

    def payments_of(self, ref: str) -> dict[str, int]:
        """What Stripe took for a booking, by PaymentIntent."""
        past = self._past.get(ref)
        earlier = {past.intent: past.paid} if past and past.intent else {}
        return earlier | {move.intent: move.amount for move in self.charges.get(ref, [])}

    def paid(self, ref: str) -> int:
        return sum(self.payments_of(ref).values())

    def refunded(self, ref: str) -> int:
        intents, past = self.payments_of(ref), self._past.get(ref)
        lately = sum(move.amount for move in self.refunds if move.intent in intents)
        return lately + (past.refunded if past else 0)

    def read_payments(self) -> list[tuple[Any, Any, Any]]:
        n = self._names
        sql = f"SELECT payment_intent, {n['ref']}, amount FROM {n['ledger']} ORDER BY 1, 2"
        rows = self.trial.query(n["database"], sql) or []
        return [(row.get("payment_intent"), row.get(n["ref"]), row.get("amount")) for row in rows]

    def _read_bookings(self) -> dict[str, Row]:
        n = self._names
        columns = ", ".join(f"{n[field]} AS {n[field]}" for field in FIELDS)
        found = self.trial.query(n["database"], f"SELECT {columns} FROM {n['table']}") or []
        rows: dict[str, Row] = {}
        for index, row in enumerate(found):
            ref = str(row.get(n["ref"]))
            rows[f"{ref} (again, in row {index})" if ref in rows else ref] = row
        return rows

    def _unseen(self, resource: str) -> Iterator[Row]:
        """Charges or refunds that have newly moved money. Raw, as the SDK's objects are slow."""
        params: Row = {"limit": 100, "created": {"gte": self._since}}
        while True:
            page = self.trial.stripe.raw_request("get", f"/v1/{resource}", **params).data
            for each in page["data"]:
                moved = each["status"] in ("succeeded", "pending") and each.get("captured", True)
                if moved and each["id"] not in self._seen:
                    self._seen.add(each["id"])
                    yield each
            if not page["has_more"]:
                return
            params["starting_after"] = page["data"][-1]["id"]
