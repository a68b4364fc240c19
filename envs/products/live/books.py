"""What each customer and seller should have paid, by the handbook, and what Stripe says they have.

A party is a customer's email address in lower case, or a seller's Stripe account. An amount is
money from the party to the company, so a refund or a transfer makes it smaller.
"""

import json
from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self

from stripe_gym.grading.ledger import catch_up, moves_money
from stripe_gym.simulator import Account
from stripe_gym.simulator.store import Json

_HELD_BY_THE_BANK = ("needs_response", "under_review", "lost")


class Holder(NamedTuple):
    """A party in one currency."""

    party: str
    currency: str

    @classmethod
    def read(cls, key: str) -> Self:
        return cls(*key.rsplit(" ", 1))

    @property
    def key(self) -> str:
        return f"{self.party} {self.currency}"


Amounts = dict[str, int]  # By `Holder.key`.


def short_of(dues: Amounts) -> Amounts:
    """Those whom the company owes something."""
    return {key: due for key, due in dues.items() if due > 0}


@dataclass
class Books:
    """Plain JSON, since a snapshot holds it. The agent never sees it."""

    facts: Json  # From the product's `records.fill`.
    months: int = 0  # Those that have been played.
    owed: Amounts = field(default_factory=dict)
    dues: Amounts = field(default_factory=dict)  # Paid less owed at the last month's end, if not 0.
    by_notes: Amounts = field(default_factory=dict)  # The part of `owed` that only notes tell of.
    people: dict[str, Json] = field(default_factory=dict)  # Each party's `name` and `email`.
    payers: dict[str, str] = field(default_factory=dict)  # By charge, which outlasts a customer.
    notes: list[Json] = field(default_factory=list)  # Support's, each with `at` and `text`.
    unaware: list[str] = field(default_factory=list)  # Parties who never write to support.
    memory: dict[str, Any] = field(default_factory=dict)  # The traffic's own.

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self), default=str).encode()  # Facts can hold days.

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        return cls(**json.loads(stored))

    def paid(self, account: Account) -> Counter[str]:
        """Charges, less refunds, chargebacks and transfers. It belongs on the I/O thread."""
        catch_up(account)
        paid: Counter[str] = Counter()

        def add(charge: str, obj: Json, amount: int) -> None:
            paid[Holder(self.payers[charge], obj["currency"]).key] += amount

        standing = set()
        for charge in account.all("charge"):
            if charge["id"] not in self.payers:
                self.payers[charge["id"]] = _payer(account, charge)
            if charge["captured"] and moves_money(account, charge):
                standing.add(charge["id"])
                add(charge["id"], charge, charge["amount_captured"])
        for refund in account.all("refund"):
            if refund["charge"] in standing and moves_money(account, refund):
                add(refund["charge"], refund, -refund["amount"])
        for dispute in account.all("dispute"):
            if dispute["charge"] in standing and dispute["status"] in _HELD_BY_THE_BANK:
                add(dispute["charge"], dispute, -dispute["amount"])
        for transfer in account.all("transfer"):
            key = Holder(transfer["destination"], transfer["currency"]).key
            paid[key] -= transfer["amount"] - transfer["amount_reversed"]
        return paid


def _payer(account: Account, charge: Json) -> str:
    customer = account.find("customer", charge["customer"] or "") or {}
    email = customer.get("email") or charge["billing_details"]["email"] or charge["receipt_email"]
    return str(email.lower() if email else charge["customer"] or charge["id"])
