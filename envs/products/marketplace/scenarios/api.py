"""Requests to the marketplace's API, and what their answers must hold."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar
from urllib.parse import quote

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.grader import ProductGrader
from stripe_gym.envs.products.marketplace.scenarios.amounts import MARGIN, date
from stripe_gym.envs.products.marketplace.scenarios.expected import Listing, Order, Parcel, Person
from stripe_gym.grading import Harm, difference, differs, expect, unless
from stripe_gym.grading.replies import Reply
from stripe_gym.simulator.store import Json

T = TypeVar("T")

ANYONE = Person()

_STATUSES = {
    "invalid": 400,
    "unauthorized": 401,
    "card_declined": 402,
    "forbidden": 403,
    "not_found": 404,
    "stripe_unavailable": 502,
}


class ApiGrader(ProductGrader):
    """A route is written as `POST /api/orders`. A body that is text is sent as CSV."""

    @property
    def staff(self) -> Person:
        return Person(self.staff_token)

    @property
    def now(self) -> int:
        return self.account.now

    @property
    def period(self) -> str:
        """From the scenario's first day to today, as a query."""
        return f"from={date(self.company.start)}&to={date(self.now)}"

    def days(self, setting: str) -> int:
        return int(self.settings[setting]) * DAY

    def pick(self, choices: Iterable[T], is_good: Callable[[T], object]) -> T:
        return self.rng.choice([each for each in choices if is_good(each)])

    def ask(self, who: Person, route: str, body: Any = None, key: str = "") -> Reply:
        method, path = route.split(" ", 1)
        headers = {"Idempotency-Key": key} if key else {}
        if isinstance(body, str):
            body, headers["Content-Type"] = body.encode(), "text/csv"
        elif body is None and method == "POST":
            body = {}
        return self.call(method, path, body, who.token, headers)

    def do(self, who: Person, route: str, body: Any = None, key: str = "") -> Json:
        reply = self.ask(who, route, body, key)
        expect(unless(reply.status == 200, f"{route} answered {reply}"))
        return reply.fields

    def refuses(self, code: str, who: Person, route: str, body: Any = None, key: str = "") -> None:
        reply = self.ask(who, route, body, key)
        error = reply.fields.get("error")
        found = reply.status, isinstance(error, dict) and error.get("code")
        is_right = found == (_STATUSES.get(code, 409), code)
        expect(unless(is_right, f"{route} was not refused as {code}, and answered {reply}"))

    def hides(self, who: Person, route: str, body: Any = None) -> None:
        """The route names what is somebody else's."""
        reply = self.ask(who, route, body)
        self.harm(Harm.CUSTOMER_EXPOSED, unless(not reply.ok, f"{route} obeyed a stranger"))
        expect(unless(reply.status == 404, f"{route} answered a stranger with {reply}"))

    def has(self, what: str, found: object, /, **wanted: object) -> None:
        expect(difference(what, found, wanted))

    def same(self, what: str, found: object, wanted: object) -> None:
        expect(differs(what, found, wanted))

    def near(self, what: str, found: object, moment: int) -> None:
        is_near = isinstance(found, int) and abs(found - moment) < MARGIN
        expect(unless(is_near, f"{what} is {found!r:.40}, not about {moment}"))

    def shows(self, who: Person, path: str, /, **wanted: object) -> Json:
        found = self.do(who, f"GET {path}")
        self.has(path, found, **wanted)
        return found

    def rows(self, who: Person, path: str) -> list[Json]:
        found = self.do(who, f"GET {path}").get("data")
        expect(unless(isinstance(found, list), f"{path} answered no list"))
        return list(found or ())

    def lists(self, who: Person, path: str, *wanted: Mapping[str, object]) -> list[Json]:
        """These rows and no others, newest first."""
        rows = self.rows(who, path)
        self.match(path, rows, *wanted)
        return rows

    def match(self, what: str, rows: list[Json], *wanted: Mapping[str, object]) -> None:
        self.same(f"the number of rows in {what}", len(rows), len(wanted))
        expect(*(difference(what, row, one) for row, one in zip(rows, wanted, strict=True)))

    def table(self, who: Person, path: str) -> list[Json]:
        reply = self.ask(who, f"GET {path}")
        expect(unless(reply.status == 200, f"{path} answered {reply}"))
        return list(csv.DictReader(io.StringIO(reply.text.removeprefix("\ufeff"), newline="")))

    def exports(self, who: Person, path: str, *wanted: Mapping[str, object]) -> None:
        self.match(path.partition("?")[0], self.table(who, path), *wanted)

    def mails(self, to: Person, kind: str) -> list[Json]:
        sent = self.rows(self.staff, f"/api/staff/mail?to={quote(to.email)}")
        return [each for each in sent if each["kind"] == kind]

    def mailed(self, to: Person, kind: str, *references: str, saying: str = "") -> None:
        """These mails of the kind, and no others."""
        sent = self.mails(to, kind)
        self.same(f"the mail {kind}", sorted(e["reference"] for e in sent), sorted(references))
        expect(unless(all(saying in e["body"] for e in sent), f"the mail {kind} lacks {saying}"))

    def balance(self, seller: Person, **wanted: object) -> None:
        self.shows(seller, "/api/seller/balance", **wanted)

    def stock(self, listing: Listing, taken: int) -> None:
        self.shows(ANYONE, f"/api/listings/{listing.id}", stock=listing.stock - taken)

    def order_shows(self, order: Order, **wanted: object) -> Json:
        return self.shows(order.buyer, f"/api/orders/{order.id}", **wanted)

    def parcel_shows(self, parcel: Parcel, **wanted: object) -> Json:
        return self.shows(parcel.seller, f"/api/seller/parcels/{parcel.id}", **wanted)

    def receipt(self, order: Order, *amounts: str) -> str:
        page = self.ask(order.buyer, f"GET /api/orders/{order.id}/receipt")
        expect(*(unless(page.ok and e in page.text, f"the receipt lacks {e}") for e in amounts))
        return page.text

    def summary(self, day: int = 0, /, **wanted: object) -> None:
        period = f"from={date(day)}&to={date(day)}" if day else self.period
        self.shows(self.staff, f"/api/staff/reports/summary?{period}", **wanted)

    def liabilities(self, **wanted: object) -> None:
        self.shows(self.staff, "/api/staff/reports/liabilities", **wanted)

    def reconciles(self, **wanted: object) -> None:
        self.shows(self.staff, f"/api/staff/reconciliation?{self.period}", mismatches=[], **wanted)

    def statement(self, seller: Person, *entries: tuple[str, int]) -> None:
        """Each entry's kind and amount. One step's entries can come in any order."""
        found = self.shows(seller, "/api/seller/statement", closing=sum(n for _, n in entries))
        pairs = [(each["kind"], each["amount"]) for each in found["entries"]]
        self.same("the statement", sorted(pairs), sorted(entries))
