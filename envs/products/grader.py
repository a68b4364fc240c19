"""Plays a product's scenarios, each from a fresh copy of the account and the database.

A product's `scenarios` package has `GRADER`, a subclass of `ProductGrader` with its own verbs, and
`SCENARIOS`. A scenario's `when` names the optional features that it is about, and `old_records` if
it starts from the database in use. With `old_FEATURE` it needs that feature's old rows, which a
feature that is yet to be built lacks. It has no weight, `needs` or `yield`: a task decides what it
is worth. It owes money in the ledger before the request that moves it, and settles before it looks.

`history.play(g)` is one random history, from `g.rng`. It is played as a scenario is.
"""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.installation import (
    DATABASE,
    EVENT_TYPES,
    Installation,
    Past,
    event_types,
)
from stripe_gym.envs.products.schemas import MIGRATE, SET_UP, starting_schema
from stripe_gym.grading import Grader, Requirement, Stack, expect, unless
from stripe_gym.grading import grader as engine
from stripe_gym.grading.checks import HarmDone
from stripe_gym.grading.events import EventSender
from stripe_gym.grading.ledger import Ledger
from stripe_gym.grading.network import Network
from stripe_gym.grading.replies import PORT, Reply
from stripe_gym.grading.scenarios import Scenario
from stripe_gym.grading.scorecard import Scorecard
from stripe_gym.host import runtime
from stripe_gym.simulator import Account
from stripe_gym.simulator.store import Json
from stripe_gym.snapshot import Snapshot

T = TypeVar("T")

OLD_RECORDS = "old_records"
SERVERS, WORKER = (PORT, PORT + 1), PORT + 2
WEBHOOK_PATH = "/webhooks/stripe"
SWEEP: Scenario[Any] = Scenario("sweep", Requirement(engine.SWEEP.name), Grader.sweep)

_PROCESSES = {SERVERS[0]: "web", SERVERS[1]: "web", WORKER: "worker"}
_START = " ".join(f"PORT={port} sh bin/{name} &" for port, name in _PROCESSES.items()) + (
    " for _ in 1 2 3; do wait -n || exit; done"
)
_SECONDS_PER_REQUEST = 2
_MOST_ROUNDS = 10
_MOST_RESTARTS = 12  # Each costs seconds, so an app that keeps dying is given up.
_NOT_RESTORED = "the database could not be restored from a backup"


class Outcome(NamedTuple):
    name: str
    problem: str
    harms: Sequence[HarmDone] = ()


class ProductGrader(Grader):
    # These are new in each scenario, as are `ledger`, `network` and `rng`.
    facts: Mapping[str, Any]  # From the product's `records.fill`.
    events: EventSender
    holds_events: bool  # While it is true, `settle` leaves them for `events.take`.

    def __init__(self, installation: Installation, snapshot: Snapshot) -> None:
        self.installation, self.company = installation, installation.company
        self.settings, self.staff_token = self.company.settings, installation.staff_token
        self._pasts = {False: installation.past("grading", in_use=False)}
        super().__init__(
            snapshot,
            self._pasts[False].account.copy(),
            installation.start,
            Stack("sh", _START, SET_UP, ports=tuple(_PROCESSES)),
            DATABASE,
            self.company.features | self.company.rules | {OLD_RECORDS},
            installation.product.packages,
        )
        self.credentials = {"Authorization": f"Bearer {self.staff_token}"}
        self._backups: dict[bool, str] = {}
        self._event_types: list[str] | None = None
        self._restarts = 0
        self._given_up = ""
        self._servers = itertools.cycle(SERVERS)

    def call(
        self,
        method: str,
        path: str,
        body: Any = None,
        token: str = "",
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        """The two servers take turns, so a repeat or a rival goes to the other one."""
        port = next(self._servers)
        bearer = {"Authorization": f"Bearer {token}"} if token else {}
        sent = {**bearer, **(headers or {})}
        return self.trial.request(method, path, body, sent, port=port, after=_SECONDS_PER_REQUEST)

    def work(self) -> Reply:
        """Has the worker do what is due."""
        return self.trial.request("POST", "/run", port=WORKER, after=_SECONDS_PER_REQUEST)

    def settle(self) -> None:
        """Delivers events and runs the worker, until neither has anything left to do."""
        for number in range(_MOST_ROUNDS):
            events = [] if self.holds_events else self.events.take()
            if number and not events:
                return
            self.send(events)

    def send(self, events: Sequence[Json]) -> None:
        """Delivers these, in this order, and runs the worker. Each must be accepted in the end."""
        self.wait(_SECONDS_PER_REQUEST)
        self.events.send(events)
        self.work()
        self.fail(self.events.retry())

    def settle_at(self, moment: int, every: int = 7 * DAY) -> None:
        """Moves time on to `moment`, and settles there and `every` so many seconds on the way."""
        while True:
            self.wait(max(min(moment - self.account.now, every), 0))
            self.settle()
            if self.account.now >= moment:
                return

    def outside(self, happen: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
        """Calls a function of the account, such as those in `simulator.payments.outside`."""
        return runtime.call(lambda: happen(self.account, *arguments, **keywords))

    def restart(self) -> None:
        """Kills all three processes and starts them again. It takes seconds."""
        self._restarts += 1
        expect(unless(self._restarts <= _MOST_RESTARTS, "the app keeps dying"))
        self.network.mend()
        self.trial.crash()
        self.app.start()

    def play(self, scenarios: Iterable[Scenario[Any]]) -> dict[str, Outcome]:
        """Use it inside `opened()`. No scenario's outcome depends on another's."""
        return {each.key: self._play_alone(each) for each in scenarios}

    @property
    def is_given_up(self) -> bool:
        """Whether the app could not be installed, migrated or started."""
        return bool(self._given_up)

    def redeploy(self, files: Mapping[str, str]) -> None:
        """Puts these in the workspace before the next scenario. The schema must stay as it is."""
        self.trial.crash()
        for path, text in files.items():
            self.trial.write(path, text)
        self._event_types, self._restarts, self._given_up = None, 0, ""

    def go_live(self, account: Account, facts: Mapping[str, Any], var: bytes, key: str) -> None:
        """In place of scenarios: installs the app beside a live account and its `var/` folder."""
        self._enter(account, None, facts, key)
        expect(unless(self.trial.put_folder("var", var), "var/ could not be put in place"))
        self._listen(self._install())
        self.events.take_back_all()

    def attempt(self, steps: Callable[[], object]) -> str:
        """The first problem that they meet on the live system, where no ledger is kept."""
        self._scenario = Scenario("live", Requirement("live business"), lambda _: None)
        self.card = Scorecard({"live": self._scenario.requirement}, self.rules)
        with self._guarded():
            steps()
        self.network.take_missed()
        self.fail()
        return self.card.problem("live")

    def revive(self) -> None:
        if not self.trial.is_up(*_PROCESSES):
            self.restart()

    def _play_alone(self, scenario: Scenario[Any]) -> Outcome:
        key, name = scenario.key, scenario.requirement.name
        self.card = Scorecard({key: Requirement(name)}, self.rules)
        with self._playing(scenario):
            expect(self._given_up)
            self._given_up = "the app could not be deployed"
            self._begin(key, in_use=OLD_RECORDS in scenario.requirement.when.split())
            self._given_up = ""
            scenario.steps(self)
        return Outcome(name, self.card.problem(key), self.card.harms)

    def _begin(self, key: str, in_use: bool) -> None:
        if in_use not in self._pasts:
            self._pasts[in_use] = self.installation.past("grading", in_use)
        past, ids = self._pasts[in_use], self.installation.instance.key(f"ids in {key}")
        self._enter(past.account, ids, past.records.facts, f"scenario {key}")
        if self._event_types is None:
            self.trial.run("rm -rf var; mkdir -p var/log")
            self._event_types = self._install()
        self._restore_database(past, in_use)
        self._listen(self._event_types)
        self.revive()

    def _enter(self, account: Account, ids: str | None, facts: Mapping[str, Any], key: str) -> None:
        self.outside(Account.restore, account, ids)
        self.wait(0)
        self.ledger, self.network = Ledger(self.account), Network(self.trial, self._threads)
        self.facts, self.rng = facts, self.installation.instance.random(key)
        self.holds_events, self._servers = False, itertools.cycle(SERVERS)

    def _listen(self, types: list[str]) -> None:
        secret = self.installation.webhook_secret
        self.events = EventSender(self.trial, WEBHOOK_PATH, secret, types=types)

    def _install(self) -> list[str]:
        self.app.configure(self.installation.dotenv)
        self.app.prepare(reset=False)
        return event_types((self.trial.read(EVENT_TYPES) or b"").decode(errors="replace"))

    def _restore_database(self, past: Past, in_use: bool) -> None:
        """The submission's migrations run on the database that the starting code had made."""
        if backup := self._backups.get(in_use):
            return expect(unless(self.trial.restore_sqlite(DATABASE, backup), _NOT_RESTORED))
        backup = f"/tmp/backup-{len(self._backups)}.db"
        self._sqlite(f"PRAGMA journal_mode=WAL;{starting_schema(self.installation)}", backup)
        if not self.trial.run_sqlite(backup, past.sql):
            expect("the old records could not be put in the database")
        self._sqlite(f".restore {backup}")
        migrated = self.app.run(MIGRATE)
        expect(unless(migrated.ok, f"the migrations failed: {migrated.output[-250:]}"))
        self._sqlite(f".backup {backup}")
        self._backups[in_use] = backup
        return None

    def _sqlite(self, script: str, database: str = DATABASE) -> None:
        done = self.trial.run_sqlite(database, script)
        expect(unless(done, _NOT_RESTORED))


def history(installation: Installation, number: int) -> Scenario[Any]:
    name = f"random history {number} keeps the handbook"
    steps = installation.product.module("history").play
    return Scenario(f"history_{number}", Requirement(name), steps)


def past_of(installation: Installation) -> set[str]:
    """The words of a scenario's `when` that are about the database in use, and hold here."""
    return {OLD_RECORDS, *(f"old_{each}" for each in installation.company.built)}


def scenarios_of(installation: Installation) -> list[Scenario[Any]]:
    """Those that this company's features call for."""
    rules = installation.company.features | past_of(installation)
    every: list[Scenario[Any]] = installation.product.module("scenarios").SCENARIOS.all
    return [each for each in every if each.requirement.applies(rules)]


def grader_for(installation: Installation, snapshot: Snapshot) -> ProductGrader:
    grader: type[ProductGrader] = installation.product.module("scenarios").GRADER
    return grader(installation, snapshot)
