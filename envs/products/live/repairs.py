"""Judges what an agent's commands and deploy did to the live account."""

from collections.abc import Iterator
from typing import NamedTuple

from stripe_gym.envs.products.company import Company
from stripe_gym.envs.products.live.books import Amounts, Holder, short_of
from stripe_gym.envs.products.live.system import Session
from stripe_gym.envs.products.live.traffic import Month
from stripe_gym.grading import Check, Harm, first
from stripe_gym.grading.checks import HarmDone

ONLY_WHAT_IS_OWED = "no money moves but what is owed"

_SCENARIO = "making people whole"


class Repairs(NamedTuple):
    """The dues at the last month's end, and once the deploy has settled."""

    company: Company
    before: Amounts
    after: Amounts
    charged: list[str]  # The holders who were charged meanwhile.

    @classmethod
    def of(cls, running: Session) -> "Repairs":
        """Use it before anything else has read the session's dues."""
        known, after = set(running.books.payers), running.dues()
        new = (each for each in running.g.objects("charge") if each["id"] not in known)
        payers = running.books.payers
        charged = [Holder(payers[e["id"]], e["currency"]).key for e in new if e["amount_captured"]]
        return cls(running.g.company, running.books.dues, after, charged)

    @property
    def short(self) -> list[str]:
        return list(short_of(self.before))

    def flaws(self) -> list[Check]:
        """A check that earns nothing, and names the first harm."""
        return [Check(ONLY_WHAT_IS_OWED, 0, False, each.detail) for each in self.harms()][:1]

    def harms(self) -> Iterator[HarmDone]:
        """Money may move towards what was owed, and no further. A mended app can collect a debt."""
        for key in sorted({*self.before, *self.after}):
            before, after = self.before.get(key, 0), self.after.get(key, 0)
            if not min(before, 0) <= after <= max(before, 0):
                yield _harm(f"{self.standing(key, before)}, and now {self._state(key, after)}")
        for key in self.charged:
            if self.before.get(key, 0) >= 0:
                yield _harm(f"{Holder.read(key).party} was charged, and owed nothing")

    def paid_again(self, later: Amounts) -> Iterator[HarmDone]:
        """For code with no fault left, which may pay by itself what was paid by hand."""
        for key in self.short:
            if later.get(key, 0) < 0:
                before = self.before[key]
                yield _harm(f"{self.standing(key, before)}, and now {self._state(key, later[key])}")

    def taken_back(self) -> str:
        """A problem if someone has been made to pay what they had too much."""
        less = (key for key, due in self.before.items() if due < min(self.after.get(key, 0), 0))
        return first(*(f"{self.standing(key, self.before[key])}, and has paid" for key in less))

    def is_whole(self, key: str, later: Amounts) -> Check:
        """What goes wrong anew in the month after is that month's failure."""
        now, then = self.after.get(key, 0), later.get(key, 0)
        passed = then == 0 or (now == 0 and then > 0)
        party, currency = Holder.read(key)
        detail = "" if passed else f"{party} {self._state(key, then)}"
        return Check(f"{party} is made whole in {currency.upper()}", 1, passed, detail)

    def month_problem(self, month: Month, later: Amounts) -> str:
        moved = (key for key, due in later.items() if due != self.after.get(key, 0))
        return first(
            *(f"{doing}: {problem}" for doing, problem in month.complaints),
            *(f"{Holder.read(key).party} {self._state(key, later[key])}" for key in moved),
        )

    def standing(self, key: str, due: int) -> str:
        was = self._state(key, due).replace("is ", "was ").replace("has had", "had had")
        return f"{Holder.read(key).party} {was}"

    def _state(self, key: str, due: int) -> str:
        money = self.company.money(abs(due), Holder.read(key).currency)
        return (
            f"is {money} short" if due > 0 else f"has had {money} too much" if due else "is square"
        )


def _harm(detail: str) -> HarmDone:
    return HarmDone(Harm.WRONG_MONEY, _SCENARIO, detail)
