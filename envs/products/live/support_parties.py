"""Who has paid what, and the ways in which a note can point to one party and no other."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from stripe_gym.envs.common.accounts import DAY, day_of
from stripe_gym.envs.products.live.books import Holder
from stripe_gym.envs.products.live.support_sums import plain
from stripe_gym.envs.products.live.traffic import Traffic
from stripe_gym.simulator import Account
from stripe_gym.simulator.store import Json

_NEARLY_THE_SAME_DAY = 2 * DAY
_LATELY = 120 * DAY


def is_seller(holder: Holder) -> bool:
    return holder.party.startswith("acct_")


class Directory:
    """As at the start of a month. `books.payers` must know every charge."""

    def __init__(self, t: Traffic[Any]) -> None:
        self._t, self._now = t, t.g.account.now
        self.charges: dict[Holder, list[Json]] = defaultdict(list)  # Those that took money.
        self._by_amount: dict[int, list[Json]] = defaultdict(list)
        self._names_in_stripe: dict[str, set[str | None]] = defaultdict(set)
        t.g.outside(self._read)

    def name_of(self, party: str) -> str:
        return str(self._t.books.people.get(party, {}).get("name", ""))

    def customers(self) -> list[Holder]:
        """Those who have paid lately."""
        return sorted(
            holder
            for holder, theirs in self.charges.items()
            if "@" in holder.party and any(c["created"] > self._now - _LATELY for c in theirs)
        )

    def namesakes(self, holder: Holder) -> list[Holder]:
        name = self.name_of(holder.party)
        alike = (each for each in self.customers() if name and self.name_of(each.party) == name)
        return [e for e in alike if e.party != holder.party and e.currency == holder.currency]

    def mention(self, holder: Holder) -> str:
        """A noun phrase from which the party can be looked up, however many share the name."""
        ways = [*(self._of_seller if is_seller(holder) else self._of_customer)(holder)]
        notes = self._t.books.notes
        mistaken = {each["follows"] for each in notes if each["kind"] == "misfiled"}
        # A note of this month's may yet turn out to have named the wrong person.
        old = (e for e in notes if e["party"] == holder.party and e["at"] < self._now)
        for note in [e for e in old if not e["follows"] and e["number"] not in mistaken][-1:]:
            role = "seller" if is_seller(holder) else "customer"
            ways.append((f"the same {role} as case {note['number']}", 12))
        texts, weights = zip(*ways, strict=True)
        return str(self._t.rng.choices(texts, weights)[0])

    def _read(self, account: Account) -> None:
        for charge in account.all("charge"):
            party = self._t.books.payers[charge["id"]]
            customer = account.find("customer", charge["customer"] or "") or {}
            self._names_in_stripe[party] |= {
                customer.get("name"),
                charge["billing_details"]["name"],
            }
            self._by_amount[charge["amount"]].append(charge)
            if charge["status"] == "succeeded" and charge["captured"]:
                self.charges[Holder(party, charge["currency"])].append(charge)

    def _of_seller(self, holder: Holder) -> Iterator[tuple[str, int]]:
        people = self._t.books.people
        yield f"seller {holder.party}", 1
        if person := people.get(holder.party):
            yield f"seller {person['name']} ({holder.party})", 2
            if sum(each["email"] == person["email"] for each in people.values()) == 1:
                yield f"seller {self._as_typed(person['email'])}", 4

    def _of_customer(self, holder: Holder) -> Iterator[tuple[str, int]]:
        rng, name = self._t.rng, self.name_of(holder.party)
        charge = rng.choice(self.charges[holder])
        payment = rng.choice([charge["id"], charge["payment_intent"] or charge["id"]])
        yield f"the payer of {payment}", 1
        if "@" in holder.party:
            yield self._as_typed(holder.party), 7
        if name:
            yield f"{name} ({payment})", 3
        if name and charge["amount"] == charge["amount_captured"] and self._stands_out(charge):
            day = day_of(charge["created"])
            date = rng.choice(
                [f"{day}", f"{day.day} {day:%b %Y}", f"{day:%B} {day.day}, {day.year}"]
            )
            amount = plain(charge["amount"], charge["currency"])
            yield f"{name} ({rng.choice(['paid us', 'charged'])} {amount} on {date})", 7

    def _as_typed(self, email: str) -> str:
        local, _, domain = email.partition("@")
        return self._t.rng.choice([email, email, email, email.upper(), f"{local.title()}@{domain}"])

    def _stands_out(self, charge: Json) -> bool:
        """Whether its date and amount tell its payer, with the name only if Stripe shows that."""
        payers = self._t.books.payers
        party = payers[charge["id"]]
        name = self.name_of(party)
        rivals = (
            payers[each["id"]]
            for each in self._by_amount[charge["amount"]]
            if abs(each["created"] - charge["created"]) < _NEARLY_THE_SAME_DAY
        )
        return charge["created"] < self._now - _NEARLY_THE_SAME_DAY and not any(
            name not in self._names_in_stripe[party]
            or name in {self.name_of(each), *self._names_in_stripe[each]}
            for each in rivals
            if each != party
        )
