"""Requests to the app, the calendar, and what can be read through the API."""

import csv
import io
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from stripe_gym.envs.common.accounts import DAY, day_of
from stripe_gym.envs.products.grader import ProductGrader
from stripe_gym.envs.products.subscriptions.scenarios.amounts import Terms, months_after
from stripe_gym.envs.products.subscriptions.scenarios.answers import (
    answer,
    code_of,
    lists,
    not_refused,
    plain,
    same,
    shows,
)
from stripe_gym.grading import Harm, expect, unless
from stripe_gym.grading.replies import Reply
from stripe_gym.simulator.store import Json


@dataclass
class Customer:
    """An account, and what the scenario knows that it should have."""

    id: int
    token: str
    email: str
    name: str = ""
    rate: int = 0
    card: str = ""
    terms: Terms = field(default_factory=Terms)
    anchor: date = date.min  # When its first paid period starts.
    invoice: Json = field(default_factory=dict)  # The first one, as it was answered.

    @property
    def path(self) -> str:
        return f"/staff/api/accounts/{self.id}"

    def renewal(self, number: int = 1) -> date:
        return months_after(self.anchor, number * self.terms.months)


Caller = Customer | str


class Client(ProductGrader):
    """A route is a method and a path, or a path alone for a GET."""

    @property
    def today(self) -> date:
        return day_of(self.account.now)

    def go_to(self, day: date) -> None:
        """Time passes, with no billing run and no event."""
        self.wait((day - self.today).days * DAY)

    def run_on(self, day: date) -> None:
        self.go_to(day)
        self.settle()

    def ask(self, who: Caller, route: str, body: Json | None = None, key: str = "") -> Reply:
        method, _, path = route.rpartition(" ")
        content = plain(body or {}) if method in ("POST", "PUT", "PATCH") else None
        token = who if isinstance(who, str) else who.token
        return self.call(
            method or "GET", path, content, token, {"Idempotency-Key": key} if key else {}
        )

    def do(
        self, who: Caller, route: str, body: Json | None = None, status: int = 200, key: str = ""
    ) -> Json:
        return answer(route, self.ask(who, route, body, key), status)

    def staff(self, route: str, body: Json | None = None, status: int = 200, key: str = "") -> Json:
        return self.do(self.staff_token, route, body, status, key)

    def refuse(
        self, who: Caller, route: str, body: Json | None, *codes: str, key: str = ""
    ) -> None:
        expect(not_refused(route, self.ask(who, route, body, key), *codes))

    def keep_out(self, who: Caller, route: str, body: Json | None = None) -> None:
        """The route is about another account's record."""
        reply = self.ask(who, route, body)
        self.harm(Harm.CUSTOMER_EXPOSED, unless(not reply.ok, f"{route} was open to a stranger"))
        expect(not_refused(route, reply, "not_found"))

    def insist(self, send: Callable[[], Reply]) -> Reply:
        """Repeats a request as a client does, while its outcome is open."""
        for number in range(3):
            reply = send()
            if reply.status != 502 and code_of(reply) != "busy":
                break
            if number:
                self.settle()
        return reply

    def cut_off(self, send: Callable[[], Reply]) -> Reply:
        """Its call that moves money takes effect, and it hears no more from Stripe."""
        self.network.aim([self.network.blackout])
        reply = send()
        self.network.mend()
        expect(unless(reply.ok or reply.status == 502, f"a lost answer was met with {reply}"))
        return reply

    def subscription(self, c: Customer, **wanted: object) -> Json:
        found: Json = self.do(c, "/api/subscription")["subscription"]
        shows("the subscription", found, **wanted)
        return found

    def invoices(self, c: Customer) -> list[Json]:
        """Without void ones."""
        return [
            each for each in self.do(c, "/api/invoices")["invoices"] if each["status"] != "void"
        ]

    def last_invoice(self, c: Customer, **wanted: object) -> Json:
        found = self.invoices(c)
        shows("the last invoice", found[-1] if found else None, **wanted)
        return found[-1]

    def invoice(self, invoice: Json, **wanted: object) -> Json:
        found = self.staff(f"/staff/api/invoices/{invoice['id']}")
        shows("the invoice", found, **wanted)
        return found

    def upcoming(self, c: Customer, **wanted: object) -> None:
        shows(
            "the upcoming invoice", self.do(c, "/api/subscription/upcoming")["upcoming"], **wanted
        )

    def notes(self, c: Customer, fields: str, *wanted: object) -> None:
        lists("the credit notes", self.do(c, "/api/credit-notes")["credit_notes"], fields, *wanted)

    def credit_is(self, c: Customer, wanted: int) -> None:
        same("the account's credit", self.do(c, "/api/credit")["balance"], wanted)

    def entitled(self, c: Customer, **wanted: object) -> None:
        shows("the entitlements", self.do(c, "/api/entitlements"), **wanted)

    def no_access(self, c: Customer) -> None:
        found = self.do(c, "/api/entitlements")
        self.harm(Harm.UNPAID_GOODS, unless(not found["access"], "the account has access"))
        shows("the entitlements", found, access=False, plan=None, seats=0, features=[])

    def mail(self, c: Customer, kind: str) -> list[Json]:
        found = self.staff(f"/staff/api/mail?account={c.id}")["mail"]
        return [each for each in found if each["kind"] == kind]

    def mailed(self, c: Customer, kind: str, *amounts: int | None) -> None:
        lists(f"the {kind} mails", self.mail(c, kind), "amount", *amounts)

    def revenue(self, first: date, last: date | None = None, **wanted: object) -> None:
        found = self.staff(f"/staff/api/reports/revenue{self.span(first, last)}")
        shows("the revenue report", found, **wanted)

    def mrr(self, **wanted: object) -> Json:
        found = self.staff("/staff/api/reports/mrr")
        shows("the MRR report", found, **wanted)
        return found

    def export(self, name: str, first: date | None = None) -> list[dict[str, Any]]:
        reply = self.ask(self.staff_token, f"/staff/api/exports/{name}{self.span(first)}")
        expect(unless(reply.status == 200, f"{name} answered {reply}"))
        return list(csv.DictReader(io.StringIO(reply.text.removeprefix("\ufeff"), newline="")))

    def span(self, first: date | None, last: date | None = None) -> str:
        return f"?from={first}&to={last or self.today}" if first else ""
