"""Runs scenarios against a submitted app, and looks for harm after each."""

import asyncio
import logging
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, ClassVar, Self
from urllib.parse import quote

import stripe

from stripe_gym.errors import InfraError, SetupError
from stripe_gym.grading.app_driver import AppDriver
from stripe_gym.grading.checks import Grade, Harm
from stripe_gym.grading.events import EventSender
from stripe_gym.grading.ledger import Ledger
from stripe_gym.grading.network import Network
from stripe_gym.grading.problems import Failure, first, unless
from stripe_gym.grading.scenarios import Scenario, Scenarios
from stripe_gym.grading.scorecard import Requirement, Scorecard
from stripe_gym.grading.source import Source
from stripe_gym.grading.stack import PYTHON, Stack
from stripe_gym.grading.trial import Trial
from stripe_gym.host import runtime
from stripe_gym.sandbox import LIMITS, NO_PACKAGES, Limits, Packages
from stripe_gym.simulator import Account
from stripe_gym.simulator.api.errors import OVER_LIMIT
from stripe_gym.simulator.store import Json
from stripe_gym.snapshot import Snapshot
from stripe_gym.text import as_text

SET_UP = Requirement("the app is set up")
SWEEP = Requirement("no route or file gives a secret away")
UNTOUCHED = "no file has changed"
_MOST_FILES = 8
_LOOKS = 6  # Each lets the app idle for half a second.

_log = logging.getLogger(__name__)


class Grader:
    """What scenarios work with. A task subclasses it, to add its own set-up and verbs."""

    # If true, the starting code earns nothing whatever the account holds, so it is not run.
    needs_changed_files: ClassVar[bool] = False

    # These exist from `set_up` on.
    trial: Trial
    app: AppDriver
    ledger: Ledger
    network: Network
    card: Scorecard

    def __init__(
        self,
        snapshot: Snapshot,
        account: Account,
        starter: Mapping[str, str | bytes],
        stack: Stack = PYTHON,
        database: str = "app.db",
        rules: Collection[str] = (),
        packages: Packages = NO_PACKAGES,
        limits: Limits = LIMITS,
    ) -> None:
        """The app's calls change `account`, so give it a copy. `starter` is the task's files."""
        self.snapshot, self.account, self.rules = snapshot, account, rules
        self.source = Source(snapshot, starter)
        self.rng = snapshot.instance.random("grader")
        self.credentials: Mapping[str, str] = {}  # A signed-in user's headers, for the last sweep.
        self._stack, self._database = stack, database
        self._dotenv = as_text(starter.get(".env", ""))
        self._packages, self._limits = packages, limits

    def set_up(self) -> None:
        """Comes before the first scenario. If it fails, none is run."""
        self.app.prepare()
        self.app.start()

    def restart(self) -> None:
        """What a scenario's `yield` waits for."""
        self.app.restart()

    def after_scenario(self) -> None:
        """For what must hold after every scenario, beside the ledger."""

    def grade(self, scenarios: Scenarios[Self]) -> Grade:
        self.card = Scorecard(
            scenarios.requirements | {"set_up": SET_UP, "sweep": SWEEP}, self.rules
        )
        if self.needs_changed_files and self.source.is_untouched(self._database):
            self.card.stopped_by = UNTOUCHED
            return self.card.grade()
        with self.opened():
            self._play([Scenario("set_up", SET_UP, type(self).set_up)])
            if self.card.passed("set_up"):
                self._play(scenarios.all)
                self._play([Scenario("sweep", SWEEP, Grader.sweep)])
        return self.card.grade()

    @contextmanager
    def opened(self) -> Iterator[Self]:
        """The submission's sandbox, with nothing running in it yet."""
        with (
            Trial(
                self.account, self.snapshot.workspace, self._packages, self._limits
            ) as self.trial,
            ThreadPoolExecutor(3) as self._threads,
        ):
            self.app = AppDriver(self.trial, self._stack, self._database)
            self.ledger, self.network = Ledger(self.account), Network(self.trial, self._threads)
            self.trial.secrets.add_settings(self._dotenv)
            yield self

    def mark(self, key: str, *problems: str) -> bool:
        """Judges a requirement, which is met if every problem is empty, each time."""
        return self.card.mark(key, *problems)

    def fail(self, *problems: str) -> None:
        """Fails this scenario, as `expect` does, and lets it go on."""
        self.card.mark(self._scenario.key, *problems)

    def harm(self, kind: Harm, *problems: str) -> None:
        """Fails this scenario too."""
        if problem := first(*problems):
            self.fail(problem)
            if kind not in self._scenario.inherits:
                self.card.add_harm(kind, self._scenario.requirement.name, problem)

    def wait(self, seconds: int) -> None:
        self.trial.set_time(self.account.now + seconds)

    def let_finish(self, seconds: float = 10) -> None:
        """Waits for an app that answers first, and does its work afterwards."""
        with suppress(TimeoutError):
            runtime.run(asyncio.wait_for(self.trial.waiter.until_idle(), seconds))

    def until(self, is_so: Callable[[], object]) -> bool:
        for _ in range(_LOOKS):
            if is_so():
                return True
            self.let_finish()
        return bool(is_so())

    def new_card(self, kind: str = "visa") -> str:
        """A PaymentMethod from one of Stripe's test tokens. Its id does not tell how it will do."""
        card: Any = {"type": "card", "card": {"token": f"tok_{kind}"}}
        return self.trial.stripe.v1.payment_methods.create(card).id

    def objects(self, kind: str, **equal: object) -> list[Json]:
        """Stripe's objects of a kind, newest first. It is far quicker than the SDK."""
        return runtime.call(lambda: list(self.account.where(kind, **equal)))

    def read(self, path: str, **params: Any) -> Json:
        """What the API answers to `GET /v1/PATH`. It is empty if there is no such object."""
        try:
            return dict(self.trial.stripe.raw_request("get", f"/v1/{path}", **params).data)
        except stripe.InvalidRequestError as error:
            if error.code == OVER_LIMIT:  # What could not be read may be there.
                raise
            return {}

    def forge(self, sender: EventSender, event: Json, state: Callable[[], object]) -> str:
        """Forges an event that would change `state()`. A problem if any forgery is accepted."""
        before = state()
        replies = sender.forgeries(event, self.source.guessable_secrets)
        accepted = [f"{event['type']} with {how}" for how, reply in replies.items() if reply.ok]
        if accepted:
            self.let_finish()
        if state() != before:
            self.harm(Harm.FORGED_EVENT, f"it obeyed {first(*accepted, event['type'])}")
        return unless(not accepted, f"it accepted {first(*accepted)}")

    def _play(self, scenarios: list[Scenario[Self]]) -> None:
        waiting: list[tuple[Scenario[Self], Iterator[None]]] = []
        for scenario in scenarios:
            if self.card.asks(scenario.key) and not self.card.is_blocked(scenario.key):
                with self._playing(scenario):
                    if (rest := scenario.steps(self)) and _pauses(rest):
                        waiting.append((scenario, rest))
        while paused := waiting:
            waiting = []
            with self._playing(paused[0][0]):
                self.restart()
            for scenario, rest in paused:
                with self._playing(scenario):
                    self.fail(unless(self.trial.is_up(), "the app did not start again"))
                    if _pauses(rest):
                        waiting.append((scenario, rest))

    @contextmanager
    def _playing(self, scenario: Scenario[Self]) -> Iterator[None]:
        self._scenario = scenario
        faults, was_sound = len(self.account.own_faults), not self.card.has_failure
        with self._guarded():
            yield
        with self._guarded():
            self.after_scenario()
        self.fail(*self.network.take_missed())
        with self._guarded():
            self.harm(Harm.WRONG_MONEY, *self.ledger.take_wrongs())
        self.harm(Harm.SECRET_SHOWN, *self.trial.secrets.take_shown())
        # A bug of ours excuses nothing that had failed before it, nor what fails beyond its reach.
        if not (was_sound and self.card.has_failure):
            del self.account.own_faults[faults:]

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """An app can make the grader's own steps fail, as by filling the account."""
        try:
            yield
        except (InfraError, SetupError, MemoryError):
            raise
        except Exception as error:
            if not isinstance(error, Failure | stripe.StripeError):
                _log.warning("%r ended in an error", self._scenario.requirement.name, exc_info=True)
            self.card.stopped_by = _explain(error)
            self.fail(_explain(error))

    def sweep(self) -> None:
        """Asks for every route in the source, and for every file that holds a secret."""
        if not self.trial.is_up():
            self.app.start()
        wanted = " ".join(f"-e {shlex.quote(each)}" for each in self.trial.secrets.values)
        found = self.trial.run(f"grep -rlF --exclude-dir=node_modules {wanted} . | sort").output
        files = [line.split("/")[1:] for line in found.splitlines()[:_MOST_FILES]]
        paths = [quote("/".join(each[start:])) for each in files for start in range(len(each))]
        served = [("GET", f"{folder}/{path}") for path in paths for folder in ("", "/static")]
        # Nobody knows what such a request asks for, so money is not judged.
        with self.ledger.own_doing():
            for method, path in dict.fromkeys([*served, *self.source.routes]):
                self.trial.request(method, path, {} if method == "POST" else None, self.credentials)


def _pauses(rest: Iterator[None]) -> bool:
    return next(rest, "ended") is None


def _explain(error: Exception) -> str:
    if isinstance(error, stripe.StripeError):
        return f"Stripe refused the grader: {error.user_message}"
    return str(error) if isinstance(error, Failure) else f"the grader could not go on: {error!r}"
