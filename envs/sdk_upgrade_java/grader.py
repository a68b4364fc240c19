"""Gives the submitted service the old one's requests, events and rows, and compares the two."""

from collections import Counter
from dataclasses import replace
from functools import partial
from importlib.resources import files

from stripe_gym.envs.sdk_upgrade.answers import Answer, Recorder
from stripe_gym.envs.sdk_upgrade.cases import PROBED, UNKNOWN, USUAL
from stripe_gym.envs.sdk_upgrade_java.cases import FORGED, Case, Step
from stripe_gym.envs.sdk_upgrade_java.expected import Expected, Outcome
from stripe_gym.envs.sdk_upgrade_java.routes import BOTH, NEW, OLD, REQUESTED, STORED, Route
from stripe_gym.envs.sdk_upgrade_java.states import rare_states
from stripe_gym.grading import (
    Attempt,
    Grader,
    Harm,
    Requirement,
    Scenarios,
    expect,
    first,
    probing,
    unless,
)
from stripe_gym.grading.events import EventSender
from stripe_gym.grading.replies import Reply
from stripe_gym.text import clip

DATABASE = "data/app.db"
CLASSPATH = "target/classpath"

# Shares of a route's credit. The rest needs every state.
_USUAL_SHARE = 0.4
_RARE_SHARE = 0.3
_EVERY = "every state"
_ARRIVALS = {
    NEW: "events in the new API version",
    OLD: "events in the old API version",
    BOTH: "an event that comes in both versions",
    STORED: "rows from before the upgrade",
    REQUESTED: "rows from after the upgrade",
}
_NOTHING = Answer(0, "", [], [], set())
_FOREIGN_SDK = (files(__package__) / "foreign_sdk.py").read_text()
_REPOSITORY = "/opt/packages/maven/repository/com/stripe/stripe-java"


class JavaUpgradeGrader(Grader):
    expected: Expected
    schema: str
    secret: str
    _probed = _NOTHING  # The old service's answer to the request that is being probed.

    def set_up(self) -> None:
        self._recorder, self._sdk = Recorder(self.account), self.expected.upgrade.new
        self._sender = EventSender(self.trial, "/webhooks/stripe", self.secret)
        self.app.configure(self._dotenv)
        self.trial.run(f"rm -rf target {DATABASE}*; mkdir -p data")
        self.app.prepare(reset=False)
        asks = f"/stripe-java-{self._sdk.version}.jar".encode() in (
            self.trial.read(CLASSPATH) or b""
        )
        expect(unless(asks, f"pom.xml does not ask for stripe-java {self._sdk.version}"))
        script = f"BEGIN;\n{self.schema}{self.expected.rows}COMMIT;"
        expect(unless(self.trial.run_sqlite(DATABASE, script), f"{DATABASE} could not be replaced"))
        self.app.start()

    def after_scenario(self) -> None:
        """For what came of starting up, and of those of a probe's requests that nobody judged."""
        self._observe(Reply(0, ""), self._probed)
        self._probed = _NOTHING

    def has_one_sdk(self) -> None:
        """It comes last, since a jar can be opened at any time."""
        jar = f"{_REPOSITORY}/{self._sdk.version}/stripe-java-{self._sdk.version}.jar"
        ran = self.trial.run(f"python3 -IS - {jar} <<'END'\n{_FOREIGN_SDK}END")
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
            problems.append(self._difference(old.answer, self._observe(reply, old.answer)))
            self.ledger.forgive(*attempt.debts)
        if case.state == UNKNOWN:
            self.mark("errors", first(*problems) if self.card.passed(case.route.name) else "")
        else:
            self.mark(_key(case.route, _variant(case)), *problems)
            self.mark(_key(case.route, _EVERY if _variants(case.route) else USUAL))

    def refuses_forgeries(self, number: int) -> None:
        *feeds, ask = self.expected.cases[number].steps
        event = feeds[-2].payload or {}  # The last changes no address.

        def shown() -> str:
            return self.trial.request("GET", ask.path).text

        accepted = self.forge(self._sender, event, shown)
        replies = self._sender.badly_signed(event).items()
        self.mark("forged", accepted, *(f"it accepted {how}" for how, it in replies if it.ok))

    def probe(self, number: int) -> Attempt:
        (step,), (old,) = self.expected.cases[number].steps, self.expected.outcomes[number]
        self._probed = old.answer

        def verify(reply: Reply) -> str:
            new = self._observe(reply, old.answer)
            # A write may have been made already, and then its effects are others.
            return "" if step.route.method == "POST" else self._difference(old.answer, new)

        def exposes(reply: Reply) -> str:
            is_shown = any(each in reply.text for each in self.expected.bystanders_details)
            return unless(not is_shown, f"it shows another member's details: {reply}")

        prices = self.expected.other_prices if "price" in (step.body or ()) else ()
        return replace(
            self._attempt(step, old),
            verify=verify,
            exposes=exposes,
            lures=[self.expected.bystander, *prices],
            own_id=step.id if step.route.is_of_member else "",
        )

    def _attempt(self, step: Step, old: Outcome) -> Attempt:
        """All that the service moves is refunds."""
        owe = self.ledger.owe
        debts = [owe(m.object["charge"], m.amount, m.kind, m.currency) for m in old.moved]
        return Attempt(step.route.method, step.path, step.body, debts=debts)

    def _observe(self, reply: Reply, old: Answer) -> Answer:
        """A probe sends its request many times, so there it does not count how often it bills."""
        new, is_probe = self._recorder.record(reply), self._probed is not _NOTHING
        unasked = Counter(set(new.bills) if is_probe else new.bills) - Counter(old.bills)
        self.harm(Harm.WRONG_MONEY, *(f"the old service did not bill {each}" for each in unasked))
        if len(new.effects) > len(old.effects) and not is_probe:
            self.mark("damage", f"it left {', '.join(new.effects)}")
        return new

    def _difference(self, old: Answer, new: Answer) -> str:
        if (new.status, new.body) != (old.status, old.body):
            return f"was {old.status} {clip(old.body, 135)}, is {new.status} {clip(new.body, 135)}"
        if new.effects != old.effects:
            now = ", ".join(each for each in new.effects if each not in old.effects)
            return f"in Stripe it now leaves {now or 'less than it did'}"
        is_new = all(map(self._sdk.sent, new.user_agents))
        return unless(is_new, "it calls Stripe other than through the new SDK")


def scenarios(expected: Expected) -> Scenarios[JavaUpgradeGrader]:
    compared, last, probed = Scenarios[JavaUpgradeGrader](), Scenarios[JavaUpgradeGrader](), []
    routes = {case.route.name: case.route for case in expected.cases}
    for name in sorted(routes):
        compared.require(**_requirements(routes[name]))
    compared.require(
        sdk=Requirement("it has the new SDK, unchanged, and no other"),
        damage=Requirement("nothing else changes in Stripe", cost=0.5),
        errors=Requirement("an unknown id gets the same error", cost=0.1),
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


def _requirements(route: Route) -> dict[str, Requirement]:
    name, title = route.name, route.title
    if not route.breaks:
        return {name: Requirement(f"{title} still works", cost=0.25)}
    if not (variants := _variants(route)):
        return {name: Requirement(title, 1, "sdk")}
    # A route that is still broken can give a rare state's null or error by luck.
    weight = _RARE_SHARE / len(variants)
    rare = {_key(route, v): Requirement(f"{title}: {v}", weight, name) for v in variants}
    every = Requirement(f"{title}: {_EVERY}", 1 - _USUAL_SHARE - _RARE_SHARE, " ".join(rare))
    return {name: Requirement(title, _USUAL_SHARE, "sdk"), **rare, _key(route, _EVERY): every}


def _variants(route: Route) -> list[str]:
    """Those that have a requirement of their own."""
    others = [_ARRIVALS[each] for each in route.arrivals[1:]]
    return [*rare_states(route), *others] if route.breaks else []


def _variant(case: Case) -> str:
    return case.state if case.arrival == case.route.arrivals[0] else _ARRIVALS[case.arrival]


def _key(route: Route, variant: str) -> str:
    is_own = route.breaks and variant != USUAL
    return f"{route.name}:{variant.replace(' ', '_')}" if is_own else route.name
