"""What the subscription service's traffic owes as time passes, and what counts as paid.

An invoice is owed whole. Account credit and what was waived are counted on the side of what has
been paid, so the books hold whether someone is given money or credit, and whenever they spend it.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from stripe_gym.envs.common.accounts import day_of
from stripe_gym.envs.products.live.books import Holder
from stripe_gym.envs.products.live.traffic import Month, Story, Traffic
from stripe_gym.envs.products.subscriptions.scenarios.amounts import Bill
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.envs.products.subscriptions.traffic_subscribers import Subscriber, Sum
from stripe_gym.grading import Failure
from stripe_gym.simulator.store import Json

_CHURN = 0.3  # The share who cancel when they see a renewal's receipt.


class Bookkeeping(Traffic[SubscriptionsGrader]):
    @cached_property
    def subscribers(self) -> dict[str, Subscriber]:
        if stored := self.books.memory.get("subscribers"):
            return {email: Subscriber.from_json(each) for email, each in stored.items()}
        old = [Subscriber.from_facts(each) for each in self.books.facts.values()]
        for each in old:
            each.status = "active" if each.end > day_of(self.g.company.start) else "ended"
            self.know(each.email, each.name, each.email)
        return {each.email: each for each in old}

    @cached_property
    def busy(self) -> set[str]:
        """Those who have been in a story this month."""
        return set()

    @property
    def credit(self) -> dict[str, int]:
        """The last known balances, of all who have credit or may have had an amount waived."""
        opening = {each["email"]: each["credit"] for each in self.books.facts.values()}
        known: dict[str, int] = self.books.memory.setdefault("credit", opening)
        return known

    def play(self, cases: Sequence[Story] = ()) -> Month:
        month = super().play(cases)
        self.books.memory["subscribers"] = {e: s.to_json() for e, s in self.subscribers.items()}
        return month

    def bill(self, s: Subscriber, amounts: Sum) -> Bill:
        rate = 0 if s.stripe_subscription else s.rate
        bill = self.g.amounts.bill(amounts.subtotal, rate, amounts.discount)
        self.owe(s.email, bill.total)
        if bill.waived:
            self.credit.setdefault(s.email, 0)
        return bill

    def owe_credit(self, s: Subscriber, amount: int) -> None:
        self.owe(s.email, -amount)
        self.credit.setdefault(s.email, 0)
        s.is_apart = True

    def end(self, s: Subscriber) -> None:
        self._bill_all(s, s.close(self.g.amounts))

    def cancel(self, s: Subscriber) -> None:
        self.g.do(s, "POST /api/subscription/cancel")
        s.is_cancelling = True

    def close_day(self) -> None:
        due = [each for each in self.subscribers.values() if self._is_due(each)]
        for s in due:
            self._pass_period_end(s)
        for s in due:
            may_leave = s.status == "active" and not s.stays and s.email not in self.busy
            if may_leave and self.rng.random() < _CHURN:
                self.cancel(s)

    def paid(self) -> Counter[str]:
        waived: dict[str, int] = self.books.memory.setdefault("waived", {})
        if self.books.months:  # Before the first, the app has not been started.
            with suppress(Failure, TypeError):  # An app that cannot tell has given no more credit.
                self._read_credit(waived)
        paid, currency = super().paid(), self.g.company.currency
        paid.update({Holder(email, currency).key: each for email, each in waived.items()})
        paid.subtract({Holder(email, currency).key: each for email, each in self.credit.items()})
        return paid

    def is_at_rest(self, charge: Json) -> bool:
        s = self._payer(charge["id"])
        return s is not None and s.email not in self.busy and not s.has_strings

    def refund_in_dashboard(self, charge: Json, amount: int) -> Json:
        self._set_apart(charge["id"])
        return super().refund_in_dashboard(charge, amount)

    def fail_refund(self, refund: Json) -> None:
        self._set_apart(refund["charge"])
        super().fail_refund(refund)

    def open_dispute(self, charge: Json, amount: int) -> Json:
        self._set_apart(charge["id"])
        return super().open_dispute(charge, amount)

    def close_dispute(self, dispute: Json, won: bool) -> None:
        s = self._set_apart(dispute["charge"])
        if not won and self._is_due(s):  # Otherwise the order of the two would be left to chance.
            self.g.settle()
            self._pass_period_end(s)
        super().close_dispute(dispute, won)
        if not won and self._acts_on_chargebacks():
            self.end(s)
            self.bill(s, Sum(self.g.settings["dispute_fee"]))

    def _acts_on_chargebacks(self) -> bool:
        """The code can have the feature before it is asked for."""
        return self.has("disputes") or self.g.ask(self.g.staff_token, "/staff/api/disputes").ok

    def _is_due(self, s: Subscriber) -> bool:
        return s.status != "ended" and s.end <= self.g.today

    def _pass_period_end(self, s: Subscriber) -> None:
        self._bill_all(s, s.pass_period_end(self.g.amounts))

    def _bill_all(self, s: Subscriber, sums: Iterable[Sum]) -> None:
        for each in sums:
            self.bill(s, each)

    def _payer(self, charge: str) -> Subscriber | None:
        return self.subscribers.get(self.books.payers.get(charge, ""))

    def _set_apart(self, charge: str) -> Subscriber:
        s = self.subscribers[self.books.payers[charge]]
        s.is_apart = True
        self.credit.setdefault(s.email, 0)
        return s

    def _read_credit(self, waived: dict[str, int]) -> None:
        emails = {each.id: each.email for each in self.subscribers.values()}
        accounts = self.g.staff("/staff/api/accounts")["accounts"]
        balances = {emails[each["id"]]: each["credit"] for each in accounts if each["id"] in emails}
        least = self.g.settings["minimum_charge"]
        for email in self.credit:
            invoices = self.g.invoices(self.subscribers[email])
            waived[email] = sum(each["waived"] for each in invoices if 0 < each["waived"] < least)
        self.books.memory["credit"] = {email: b for email, b in balances.items() if b > 0}
