"""Reads the verdicts, and tries every rule of the app on data that the agent has not seen."""

import json
from collections.abc import Mapping, Sequence
from itertools import islice

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.triage.business import Business
from stripe_gym.envs.triage.docket import BAD_INPUT, FAULT, Docket
from stripe_gym.envs.triage.fixtures import Fixtures
from stripe_gym.envs.triage.probes import Probe, problem_with
from stripe_gym.envs.triage.scoring import Outcome, checks_for
from stripe_gym.envs.triage.topics import TOPICS
from stripe_gym.grading import Check
from stripe_gym.grading.trial import Trial
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot

COMMANDS = {"reset": "sh scripts/reset_db.sh", "start": "python app.py"}
VERDICTS = "verdicts.json"


def grade(business: Business, docket: Docket, at_reset: Account, snapshot: Snapshot) -> list[Check]:
    account = at_reset.copy(snapshot.instance.key("grader's ids"))
    rng = snapshot.instance.random("grader")
    account.now += rng.randint(1, 4) * DAY
    fixtures = Fixtures(account, business, rng)
    probes = {}
    for name, topic in TOPICS.items():
        cases = islice(topic.cases(fixtures), None if name in docket.faults else topic.cheap_cases)
        probes[name] = list(cases), list(topic.guards(fixtures))

    with Trial(account, snapshot.workspace) as trial:
        verdicts = read_verdicts(trial.read(VERDICTS), docket)
        failure = start_app(trial, business, fixtures)

        def problems(probes: Sequence[Probe]) -> dict[str, str]:
            return {probe.name: failure or problem_with(probe, trial) for probe in probes}

        outcomes = {
            name: Outcome(problems(cases), problems(guards))
            for name, (cases, guards) in probes.items()
        }
    return checks_for(docket, verdicts, outcomes)


def start_app(trial: Trial, business: Business, fixtures: Fixtures) -> str:
    """On a new database that also has the fixtures' orders. Says why, if it could not."""
    database = business.names["database"]
    trial.run(f"rm -rf {database} {database}-{{wal,shm,journal}}; {COMMANDS['reset']}")
    trial.query(database, fixtures.orders_sql)
    started = trial.start(COMMANDS["start"])
    return "" if started.ok else f"the server did not start: {started.output}"


def read_verdicts(content: bytes | None, docket: Docket) -> Mapping[str, str]:
    """Those that are well formed. Anything else counts as no verdict."""
    try:
        given = json.loads(content or b"")
    except (ValueError, RecursionError):
        return {}
    if not isinstance(given, dict):
        return {}
    return {each: given[each] for each in docket.topics if given.get(each) in (FAULT, BAD_INPUT)}
