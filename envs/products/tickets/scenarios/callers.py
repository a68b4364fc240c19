"""Those who use the API, and what they have bought."""

import csv
import io
from dataclasses import dataclass
from typing import Any, NamedTuple

from stripe_gym.envs.products.grader import ProductGrader
from stripe_gym.envs.products.tickets.scenarios.tariff import Bill
from stripe_gym.grading import difference, differs, expect, unless
from stripe_gym.grading.replies import Reply
from stripe_gym.simulator.store import Json

_STATUSES = {
    "unauthorized": 401,
    "payment_failed": 402,
    "forbidden": 403,
    "blocked": 403,
    "not_found": 404,
    "invalid": 422,
}


def check(what: str, found: object, /, **wanted: object) -> None:
    """Ends the scenario unless `found` has these fields."""
    expect(difference(what, found, wanted))


def same(what: str, found: object, wanted: object) -> None:
    expect(differs(what, found, wanted))


def column(rows: list[Json], name: str) -> list[Any]:
    return [row.get(name) for row in rows]


@dataclass(frozen=True)
class Caller:
    """A route is a path, which is posted to, or a method and a path."""

    grader: ProductGrader
    token: str = ""
    id: int = 0
    email: str = ""
    name: str = ""

    def send(self, route: str, /, **body: Any) -> Reply:
        method, _, path = route.rpartition(" ")
        content = None if method in ("GET", "DELETE") else body
        return self.grader.call(method or "POST", path, content, self.token)

    def do(self, route: str, /, **body: Any) -> Json:
        reply = self.send(route, **body)
        expect(unless(reply.status == 200, f"{route} gave {reply}"))
        return reply.fields

    def get(self, path: str) -> Json:
        return self.do(f"GET {path}")

    def rows(self, path: str) -> list[Json]:
        rows = self.get(path).get("data")
        expect(unless(isinstance(rows, list), f"{path} gave no list"))
        return list(rows or ())

    def table(self, path: str) -> list[Json]:
        reply = self.send(f"GET {path}")
        expect(unless(reply.ok, f"{path} gave {reply}"))
        return list(csv.DictReader(io.StringIO(reply.text.removeprefix("\ufeff"))))

    def refused(self, codes: str, route: str, /, **body: Any) -> None:
        """`codes` names, with spaces between them, the errors that apply."""
        reply = self.send(route, **body)
        allowed = [(_STATUSES.get(code, 409), code) for code in codes.split()]
        is_right = (reply.status, reply.fields.get("error")) in allowed
        expect(unless(is_right, f"{route} should give {codes.split()[0]}, and gave {reply}"))


class Tier(NamedTuple):
    id: int
    name: str
    price: int
    event: int
    starts_at: int
    tax_bps: int

    @property
    def staff_event(self) -> str:
        return f"/api/staff/events/{self.event}"


class Sale(NamedTuple):
    buyer: Caller
    order: Json  # As it was first answered.
    bill: Bill
    charge: str  # Stripe's id of its first payment, if it has one.

    @property
    def id(self) -> int:
        return int(self.order["id"])

    @property
    def total(self) -> int:
        return self.bill.total

    @property
    def path(self) -> str:
        return f"/api/orders/{self.id}"

    @property
    def staff_path(self) -> str:
        return f"/api/staff/orders/{self.id}"

    @property
    def tickets(self) -> list[int]:
        return column(self.order["tickets"], "id")

    @property
    def codes(self) -> list[str]:
        return column(self.order["tickets"], "code")
