"""A company's live account, database and books, and the sandbox in which code meets them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from stripe_gym.envs.products.grader import grader_for
from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.live import support
from stripe_gym.envs.products.live.books import Amounts, Books
from stripe_gym.envs.products.live.traffic import Month, Plan, Traffic
from stripe_gym.envs.products.schemas import MIGRATE
from stripe_gym.grading import expect, unless
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot

# Logs would outgrow the disk in two years, so each keeps its last 4 MB.
_TIDY = """rm -f var/*.pid; for log in var/log/*; do
  [[ -f $log ]] || continue
  (($(stat -c %s "$log") < 4000000)) || { tail -c 4000000 "$log" >/tmp/log; cp /tmp/log "$log"; }
done"""


@dataclass(frozen=True)
class Live:
    """With nothing running. It never changes, so episodes share it. Its events are undelivered."""

    account: Account
    var: bytes  # The app's folder of that name, as a tar archive.
    stored_books: bytes

    @cached_property
    def books(self) -> Books:
        """For reading only."""
        return Books.from_bytes(self.stored_books)

    @cached_property
    def parts(self) -> dict[str, bytes]:
        account = self.account.to_json().encode()
        return {"account.json": account, "var.tar": self.var, "books.json": self.stored_books}

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes]) -> Self:
        account = Account.from_json(parts["account.json"].decode())
        return cls(account, parts["var.tar"], parts["books.json"])


class Session:
    """Some code beside the live system. What it does is lost unless it is saved."""

    def __init__(self, installation: Installation, live: Live, workspace: bytes) -> None:
        self.g = grader_for(installation, Snapshot(installation.instance, "", workspace, 0))
        self.books, self._live = Books.from_bytes(live.stored_books), live

    def install(self) -> str:
        """This and `start` return the problem, if there is one."""
        live, key = self._live, f"month {self.books.months}"
        return self.g.attempt(lambda: self.g.go_live(live.account, self.books.facts, live.var, key))

    def start(self) -> str:
        def steps() -> None:
            migrated = self.g.app.run(MIGRATE)
            expect(unless(migrated.ok, f"the migrations failed: {migrated.output[-250:]}"))
            self.g.app.start()

        return self.install() or self.g.attempt(steps)

    def catch_up(self) -> str:
        """Delivers the events that have waited, and runs the worker."""
        return self.g.attempt(self.g.settle)

    def traffic(self, plan: Plan | None = None) -> Traffic[Any]:
        plan = plan or Plan(0, ())
        kind: type[Traffic[Any]] = self.g.installation.product.module(plan.module).TRAFFIC
        return kind(self.g, self.books, plan)

    def dues(self) -> Amounts:
        return self.traffic().dues()

    def play_month(self, plan: Plan) -> Month:
        traffic = self.traffic(plan)
        month = traffic.play(support.cases(traffic) if plan.support else ())
        self.g.outside(Account.forget_events)
        traffic.close_month()
        self.g.outside(Account.forget_requests)
        return month

    def save(self) -> Live:
        """If `var/` cannot be copied, as when it is too large, its changes are lost."""
        self.g.trial.crash()
        self.g.trial.run(_TIDY)
        var = self.g.trial.take_folder("var") or self._live.var
        return Live(self.g.outside(Account.copy), var, self.books.to_bytes())


@contextmanager
def session(installation: Installation, live: Live, workspace: bytes) -> Iterator[Session]:
    opened = Session(installation, live, workspace)
    with opened.g.opened():
        yield opened
