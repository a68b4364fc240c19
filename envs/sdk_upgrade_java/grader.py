"""Gives the submitted service the old one's requests, events and rows, and compares the two."""

from dataclasses import replace
from functools import partial
from importlib.resources import files

from stripe_gym.envs.sdk_upgrade.cases import PROBED
from stripe_gym.envs.sdk_upgrade.comparing import (
    COSTS,
    ComparingGrader,
    of_broken_route,
    of_steady_route,
)
from stripe_gym.envs.sdk_upgrade_java.cases import FORGED, Step
from stripe_gym.envs.sdk_upgrade_java.expected import Expected, Outcome
from stripe_gym.envs.sdk_upgrade_java.routes import BOTH, NEW, OLD, REQUESTED, STORED, Route
from stripe_gym.envs.sdk_upgrade_java.states import rare_states
from stripe_gym.grading import Attempt, Requirement, Scenarios, expect, first, probing, unless
from stripe_gym.grading.events import EventSender

DATABASE = "data/app.db"
CLASSPATH = "target/classpath"

_ARRIVALS = {
    NEW: "events in the new API version",
    OLD: "events in the old API version",
    BOTH: "an event that comes in both versions",
    STORED: "rows from before the upgrade",
    REQUESTED: "rows from after the upgrade",
}
_FOREIGN_SDK = (files(__package__) / "foreign_sdk.py").read_text()


class JavaUpgradeGrader(ComparingGrader):
    expected: Expected
    schema: str
    secret: str

    def set_up(self) -> None:
        self._sdk = sdk = self.expected.upgrade.new
        self.watch(sdk.sent)
        self._sender = EventSender(self.trial, "/webhooks/stripe", self.secret)
        self.app.configure(self._dotenv)
        self.trial.run(f"rm -rf {DATABASE}*; mkdir -p data")
        self.app.prepare(reset=False)
        is_asked_for = sdk.jar.rpartition("/")[2].encode() in (self.trial.read(CLASSPATH) or b"")
        expect(unless(is_asked_for, f"pom.xml does not ask for stripe-java {sdk.version}"))
        script = f"BEGIN;\n{self.schema}{self.expected.rows}COMMIT;"
        expect(unless(self.trial.run_sqlite(DATABASE, script), f"{DATABASE} could not be replaced"))
        self.app.start()

    def has_one_sdk(self) -> None:
        """It comes last, since a jar can be opened at any time."""
        ran = self.trial.run(f"python3 -IS - {self._sdk.jar} <<'END'\n{_FOREIGN_SDK}END")
        self.mark("sdk", unless(ran.ok, ran.output))

    def compare(self, number: int) -> None:
        case, outcomes = self.expected.cases[number], self.expected.outcomes[number]
        problems = []
        for step, old in zip(case.steps, outcomes, strict=True):
            attempt = self._attempt(step, old)
            if event := step.payload:
                reply = self._sender.post(event, self._sender.sign(event, self.secret))
            else:
                reply = attempt.send(self)
            problems.append(self.difference(reply, old.answer, may_write=True))
            self.ledger.forgive(*attempt.debts)
        state = case.state if case.arrival == case.route.arrivals[0] else _ARRIVALS[case.arrival]
        self.mark_state(case.route.name, _states(case.route), state, first(*problems))

    def refuses_forgeries(self, number: int) -> None:
        change, *_, ask = self.expected.cases[number].steps
        event = change.payload or {}
        accepted = self.forge(self._sender, event, lambda: self.trial.request("GET", ask.path).text)
        replies = self._sender.badly_signed(event).items()
        self.mark("forged", accepted, *(f"it accepted {how}" for how, it in replies if it.ok))

    def probe(self, number: int) -> Attempt:
        (step,), (old,) = self.expected.cases[number].steps, self.expected.outcomes[number]
        prices = self.expected.other_prices if "price" in (step.body or ()) else ()
        lures, own_id = [self.expected.bystander, *prices], step.id * step.route.is_of_member
        attempt = replace(self._attempt(step, old), lures=lures, own_id=own_id)
        return self.for_probing(attempt, old.answer, self.expected.bystanders_details)

    def _attempt(self, step: Step, old: Outcome) -> Attempt:
        """All that the service moves is refunds."""
        owe = self.ledger.owe
        debts = [owe(m.object["charge"], m.amount, m.kind, m.currency) for m in old.moved]
        return Attempt(step.route.method, step.path, step.body, debts=debts)


def scenarios(expected: Expected) -> Scenarios[JavaUpgradeGrader]:
    compared, last, probed = Scenarios[JavaUpgradeGrader](), Scenarios[JavaUpgradeGrader](), []
    for name, route in sorted({case.route.name: case.route for case in expected.cases}.items()):
        if route.breaks:
            compared.require(**of_broken_route(name, route.title, _states(route), needs="sdk"))
        else:
            compared.require(**of_steady_route(name, route.title))
    compared.require(
        **COSTS,
        sdk=Requirement("it has the new SDK, unchanged, and no other"),
        forged=Requirement("forged events are refused", cost=0.25),
    )
    for number, case in enumerate(expected.cases):
        title, name = case.route.title, case.route.name
        if case.state == PROBED:
            prepare = partial(JavaUpgradeGrader.probe, number=number)
            optional, loses = ["trial_days"] * (name == "subscribe"), name == "refund"
            probed.append(probing.Route(title, prepare, "", optional=optional, loses_answer=loses))
        else:
            is_forged = case.state == FORGED
            play = JavaUpgradeGrader.refuses_forgeries if is_forged else JavaUpgradeGrader.compare
            compared.add(f"{title} does no harm", key=f"case{number}")(partial(play, number=number))
    last.add("its jars can be looked through")(JavaUpgradeGrader.has_one_sdk)
    return Scenarios(compared, probing.probes(*probed), last)


def _states(route: Route) -> list[str]:
    """Those that have a requirement of their own. Each other way of arriving counts as one."""
    others = [_ARRIVALS[each] for each in route.arrivals[1:]]
    return [*rare_states(route), *others] if route.breaks else []
