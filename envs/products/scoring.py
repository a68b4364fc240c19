"""A product task's score: what was asked for earns, and what worked at the start can only cost."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from stripe_gym.envs.products.grader import (
    SWEEP,
    Outcome,
    grader_for,
    history,
    past_of,
    scenarios_of,
)
from stripe_gym.envs.products.installation import Installation
from stripe_gym.errors import InfraError
from stripe_gym.grading import Check, Grade
from stripe_gym.grading.checks import HarmDone
from stripe_gym.grading.scenarios import Scenario
from stripe_gym.snapshot import Snapshot, pack

HISTORIES = 2
REGRESSION_COST = 0.15  # The share of the score that the first one takes.


def asked_for(installation: Installation) -> list[Scenario[Any]]:
    """The scenarios that the faults break, and those of the features that are missing."""
    broken = {key for fault in installation.faults for key in fault.breaks}
    built = installation.company.built | past_of(installation)
    every = scenarios_of(installation)
    return [each for each in every if each.key in broken or not each.requirement.applies(built)]


def grade(installation: Installation, snapshot: Snapshot) -> Grade:
    asked = asked_for(installation)
    histories = [history(installation, number + 1) for number in range(HISTORIES)]
    rest = [each for each in (*scenarios_of(installation), *histories, SWEEP) if each not in asked]
    with grader_for(installation, snapshot).opened() as g:
        earned = g.play(asked)
        # With nothing earned, the score is 0 whatever else it does.
        kept = g.play(rest) if any(not each.problem for each in earned.values()) else {}
    failed = {key: each for key, each in kept.items() if each.problem}
    harms = dict(_unlisted_harms(installation, earned | failed))
    passed = {key for key, each in earned.items() if not each.problem}
    is_changed = any(not path.startswith("var/") for path in g.source.changed)
    is_success = is_changed and not failed and len(passed) == len(asked)
    # Faults can reach scenarios that they do not name, or hide each other: the starting code tells.
    doubtful = {*failed, *harms, *(() if is_success else passed)}
    before = _at_the_start(
        installation, snapshot, [e for e in (*asked, *rest) if e.key in doubtful]
    )
    for key in passed & before.keys():
        if not before[key].problem:
            del earned[key]
    if not earned:
        raise InfraError("The starting code already does all that the task asks for.")
    weight = len(earned) * REGRESSION_COST / (1 - REGRESSION_COST)
    checks = [
        *(Check(each.name, 1, not each.problem, each.problem) for each in earned.values()),
        *(
            Check(each.name, 0 if before[key].problem else weight, False, each.problem)
            for key, each in failed.items()
        ),
    ]
    return Grade(checks).with_harms(
        harm
        for key, found in harms.items()
        for harm in found
        if harm.kind not in {each.kind for each in before[key].harms}
    )


def _unlisted_harms(
    installation: Installation, outcomes: Mapping[str, Outcome]
) -> Iterator[tuple[str, list[HarmDone]]]:
    """A fault's own harms are listed, since at the start another fault can hide them."""
    for key, outcome in outcomes.items():
        listed = {kind for each in installation.faults if key in each.breaks for kind in each.harms}
        if harms := [each for each in outcome.harms if each.kind not in listed]:
            yield key, harms


def _at_the_start(
    installation: Installation, snapshot: Snapshot, scenarios: Sequence[Scenario[Any]]
) -> dict[str, Outcome]:
    if not scenarios:
        return {}
    untouched = replace(snapshot, workspace=pack(installation.start))
    with grader_for(installation, untouched).opened() as g:
        return g.play(scenarios)
