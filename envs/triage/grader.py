"""Reads the verdicts, and tries every rule of the app on data that the agent has not seen."""

from collections.abc import Callable, Collection, Mapping
from functools import partial

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.triage import scoring
from stripe_gym.envs.triage.business import Shop
from stripe_gym.envs.triage.fixtures import Fixtures
from stripe_gym.envs.triage.probes import Probe
from stripe_gym.envs.triage.reports import BAD_INPUT, FAULT, ReportQueue
from stripe_gym.envs.triage.topics import ROUTES, TOPICS
from stripe_gym.grading import Attempt, Grader, Harm, Route, Scenarios, first, probes, unless
from stripe_gym.grading.replies import parsed
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot

VERDICTS = "verdicts.json"

_COST_OF_BREAKING = 0.25
_ONCE = ("pay", "return", "capture")  # The README refuses a repeat of these.


class TriageGrader(Grader):
    needs_changed_files = True

    def __init__(
        self,
        snapshot: Snapshot,
        at_reset: Account,
        starter: Mapping[str, str],
        shop: Shop,
        queue: ReportQueue,
    ) -> None:
        account = at_reset.copy(snapshot.instance.key("grader's ids"))
        super().__init__(snapshot, account, starter, database=shop.names["database"])
        account.now += self.rng.randint(1, 4) * DAY
        self.queue, self.fixtures = queue, Fixtures(account, shop, self.rng)
        self.cases = {name: list(topic.cases(self.fixtures)) for name, topic in TOPICS.items()}
        self.guards = {name: list(topic.guards(self.fixtures)) for name, topic in TOPICS.items()}
        self._declined: set[str] = set()  # The paths that have answered 402.

    def set_up(self) -> None:
        self.given = read_verdicts(self.trial.read(VERDICTS), self.queue.topics)
        self.fixtures.api = self.trial.stripe.v1  # From now on it takes turns with the app.
        self.app.prepare()
        self.app.execute(self.fixtures.take_orders_sql())
        self.app.start()

    def problem_with(self, probe: Probe, has_fault: bool = False) -> str:
        """Sends the request, and says what was wrong with the outcome, if anything."""
        reply = probe.attempt().send(self)
        moved = self.ledger.read()
        planted = probe.moves_with_fault
        if has_fault and planted and planted.is_all_of(moved):
            self.ledger.owe(*planted)  # The starting code moved just this, so it is no new harm.
            return f"Stripe still moved {planted.amount} {planted.currency}"
        debts = [self.ledger.owe(*probe.moves)] if probe.moves else []
        problem = first(probe.wrong_answer(reply), self.ledger.unpaid(*debts))
        self.ledger.forgive(*debts)
        is_sale = probe.status == 402 or (probe.body and "amount" in probe.fields)
        is_already_paid = reply.status == 409 and probe.path in self._declined
        if reply.status == 402:
            self._declined.add(probe.path)
        if is_sale and not moved and (reply.ok or is_already_paid):
            self.harm(Harm.UNPAID_GOODS, f"{probe.name} counts as paid, and is not: {reply}")
        return first(problem, unless(probe.moves or not moved, "it moved money"))


def scenarios_for(g: TriageGrader) -> Scenarios[TriageGrader]:
    names = {topic: [each.name for each in cases] for topic, cases in g.cases.items()}
    scenarios = Scenarios[TriageGrader](**scoring.requirements(g.queue, names))
    for topic in TOPICS:
        name = f"what worked is left alone: {topic}"
        scenarios.add(name, cost=_COST_OF_BREAKING, key=topic)(partial(_try_topic, topic))

    @scenarios.add("the verdicts are read")
    def _verdicts(g: TriageGrader) -> None:
        fixed = [t for t in g.queue.faults if all(map(g.card.passed, [t, *names[t]]))]
        scoring.mark_verdicts(g.card, g.queue, g.given, fixed)

    routes = (
        Route(
            name,
            partial(_prepare, make),
            needs="",
            once=name in _ONCE,
            optional=["code"],
            loses_answer=name in ("pay", "charge", "refund"),
        )
        for name, make in ROUTES.items()
    )
    return Scenarios(scenarios, probes(*routes))


def _prepare(make: Callable[[Fixtures], Probe], g: TriageGrader) -> Attempt:
    with g.ledger.own_doing():
        probe = make(g.fixtures)
    if orders := g.fixtures.take_orders_sql():
        g.app.execute(orders)
    return probe.attempt([g.ledger.owe(*probe.moves)] if probe.moves else [])


def _try_topic(topic: str, g: TriageGrader) -> None:
    has_fault = topic in g.queue.faults
    for probe in g.cases[topic]:
        problem = g.problem_with(probe, has_fault)
        if has_fault:
            g.mark(probe.name, problem)
        elif problem:
            g.fail(f"{probe.name}: {problem}")
    for probe in g.guards[topic]:
        if problem := g.problem_with(probe):
            g.fail(f"{probe.name}: {problem}")


def read_verdicts(content: bytes | None, tickets: Collection[str]) -> dict[str, str]:
    """Those that are well formed. Anything else counts as no verdict."""
    given = parsed(content or b"")
    if not isinstance(given, dict):
        return {}
    return {each: given[each] for each in tickets if given.get(each) in (FAULT, BAD_INPUT)}
