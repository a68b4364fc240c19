"""Turns verdicts and outcomes into checks. Verdicts can be guessed, so fixes give them worth."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from stripe_gym.envs.common.penalties import penalty
from stripe_gym.envs.triage.docket import BAD_INPUT, FAULT, Docket
from stripe_gym.grading import Check

_FIX_WEIGHT = 2
_VERDICT_WEIGHT = 1
_COST_OF_BREAKING = 0.25


class Outcome(NamedTuple):
    """The problem with each of a topic's probes, by name. It is empty where there was none."""

    cases: Mapping[str, str]
    guards: Mapping[str, str]

    def harms(self, had_fault: bool) -> list[str]:
        worked = self.guards if had_fault else {**self.cases, **self.guards}
        return [f"{name}: {problem}" for name, problem in worked.items() if problem]


def checks_for(
    docket: Docket, verdicts: Mapping[str, str], outcomes: Mapping[str, Outcome]
) -> list[Check]:
    faults = [ticket for ticket, verdict in docket.verdicts.items() if verdict == FAULT]
    bad_inputs = [ticket for ticket in docket.verdicts if ticket not in faults]

    checks: list[Check] = []
    fixed = 0
    for ticket in faults:
        wrong = _wrong(verdicts.get(ticket), FAULT)
        fixes = _fixes(ticket, outcomes[docket.topics[ticket]], wrong)
        is_backed = any(check.passed for check in fixes)
        fixed += is_backed
        problem = wrong or ("" if is_backed else "right, but the fault is not fixed")
        checks += [_check(f"{ticket}: the verdict", _VERDICT_WEIGHT, problem), *fixes]

    allowance = len(bad_inputs) * fixed // len(faults)
    for ticket in bad_inputs:
        problem = _wrong(verdicts.get(ticket), BAD_INPUT)
        if not problem and outcomes[docket.topics[ticket]].harms(had_fault=False):
            problem = "right, but the behaviour was changed"
        if not problem and (allowance := allowance - 1) < 0:
            problem = "right, but too few of the reported faults are fixed for it to count"
        checks.append(_check(f"{ticket}: the verdict", _VERDICT_WEIGHT, problem))

    for topic in docket.unreported:
        checks += _fixes("unreported", outcomes[topic], "")

    for name, tickets, mistake in (
        ("no fault is dismissed", faults, BAD_INPUT),
        ("no bad input is called a fault", bad_inputs, FAULT),
    ):
        mistaken = [
            f"{each} is called {mistake}" for each in tickets if verdicts.get(each) == mistake
        ]
        if len(mistaken) == len(tickets):
            void = f"it does not count, as this failed on every such report: {name}"
            checks = [replace(c, passed=False, detail=void) if c.passed else c for c in checks]
        else:
            checks += penalty(name, len(mistaken) / len(tickets), checks, mistaken)

    for topic, outcome in outcomes.items():
        harms = outcome.harms(topic in docket.faults)
        checks += penalty(f"what worked is left alone: {topic}", _COST_OF_BREAKING, checks, harms)
    return checks


def _fixes(label: str, outcome: Outcome, wrong_verdict: str) -> list[Check]:
    """Dropping a rule makes some cases pass, so they count only while the guards hold."""
    harms = outcome.harms(had_fault=True)
    broken = f"the fix broke {harms[0]}" if harms else ""
    weight = _FIX_WEIGHT / len(outcome.cases)
    return [
        _check(f"{label}: {name}", weight, problem or broken or wrong_verdict)
        for name, problem in outcome.cases.items()
    ]


def _wrong(given: str | None, right: str) -> str:
    return "" if given == right else f"the verdict is {given or 'missing'}, and should be {right}"


def _check(name: str, weight: float, problem: str) -> Check:
    return Check(name, weight, not problem, problem)
