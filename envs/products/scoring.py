"""A product task's score: what was asked for earns, and what worked at the start can only cost."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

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
from stripe_gym.grading.grader import UNTOUCHED
from stripe_gym.grading.scenarios import Scenario
from stripe_gym.grading.source import Source
from stripe_gym.snapshot import Snapshot, pack

HISTORIES = 2
REGRESSION_COST = 0.15  # The share of the score that the first one takes.
_FEW_FAILURES = 5  # With more, one that is our own fault changes little.


class Verdict(NamedTuple):
    """On some code. Each mapping has scenarios' keys, and their checks, of weight 1."""

    asked: Mapping[str, Check]
    regressions: Mapping[str, Check]
    inherited: Mapping[str, Check]  # Others that fail, as they did at the start.
    harms: Sequence[HarmDone]

    @property
    def is_flawless(self) -> bool:
        is_mended = bool(self.asked) and all(each.passed for each in self.asked.values())
        return is_mended and not self.regressions and not self.inherited

    def costs(self, total: float) -> list[Check]:
        """Those that can only cost, beside checks that weigh `total`."""
        weight = total * REGRESSION_COST / (1 - REGRESSION_COST)
        return [
            *(replace(each, weight=weight) for each in self.regressions.values()),
            *(replace(each, weight=0) for each in self.inherited.values()),
        ]


def sharing(weight: float, checks: Collection[Check]) -> list[Check]:
    return [replace(each, weight=weight / len(checks)) for each in checks]


def asked_for(installation: Installation) -> list[Scenario[Any]]:
    """The scenarios that the faults break, and those of the features that are missing."""
    broken = {key for fault in installation.faults for key in fault.breaks}
    built = installation.company.built | past_of(installation)
    every = scenarios_of(installation)
    return [each for each in every if each.key in broken or not each.requirement.applies(built)]


def grade(installation: Installation, snapshot: Snapshot) -> Grade:
    verdict = judge(installation, snapshot)
    checks = [*verdict.asked.values(), *verdict.costs(len(verdict.asked))]
    return Grade(checks).with_harms(verdict.harms)


def judge(installation: Installation, snapshot: Snapshot, earns_otherwise: bool = False) -> Verdict:
    asked = asked_for(installation)
    histories = [history(installation, number + 1) for number in range(HISTORIES)]
    rest = [each for each in (*scenarios_of(installation), *histories, SWEEP) if each not in asked]

    def replay(files: Mapping[str, str], keys: Collection[str]) -> dict[str, Outcome]:
        if not keys:
            return {}
        with grader_for(installation, replace(snapshot, workspace=pack(files))).opened() as other:
            return other.play(each for each in (*asked, *rest) if each.key in keys)

    if not earns_otherwise and Source(snapshot, installation.start).is_untouched("var/"):
        unmet = {each.key: Outcome(each.requirement.name, UNTOUCHED) for each in asked}
        return Verdict(_checks(unmet), {}, {}, [])
    with grader_for(installation, snapshot).opened() as g:
        earned = g.play(asked)
        passed = {key for key, each in earned.items() if not each.problem}
        # A score of 0 stays 0, whatever else the code does.
        kept = g.play(rest) if passed or earns_otherwise else {}
    broken = {key: each for key, each in kept.items() if each.problem}
    failed = (earned.keys() - passed) | broken.keys()
    is_changed = any(not path.startswith("var/") for path in g.source.changed)
    if is_changed and len(failed) <= _FEW_FAILURES:
        _require_passable(replay(installation.solved, failed))
    harms = dict(_unlisted_harms(installation, earned | broken))
    # Faults can reach scenarios that they do not name, or hide each other: the starting code tells.
    credit_in_doubt = passed if failed or not is_changed else set()
    before = replay(installation.start, {*broken, *harms, *credit_in_doubt})
    for key in credit_in_doubt:
        if not before[key].problem:
            del earned[key]
    if not earned:
        raise InfraError("The starting code already does all that the task asks for.")
    harms = _beyond(harms, before)
    # A scenario that stopped early at the start may now get as far as work that is not done.
    if in_doubt := [key for key in harms if before[key].problem]:
        harms = _beyond(harms, replay(_with_the_same_gaps(installation, failed), in_doubt))
    return Verdict(
        _checks(earned),
        _checks({key: each for key, each in broken.items() if not before[key].problem}),
        _checks({key: each for key, each in broken.items() if before[key].problem}),
        [harm for found in harms.values() for harm in found],
    )


def _with_the_same_gaps(installation: Installation, failed: set[str]) -> dict[str, str]:
    """The right code, but for the faults that a submission has left and the features it lacks."""
    company, asked = installation.company, asked_for(installation)
    whole = company.features | past_of(installation)
    faults = [each for each in installation.faults if not failed.isdisjoint(each.breaks)]
    missing = [
        name
        for name in company.features - company.built
        if all(e.key in failed for e in asked if not e.requirement.applies(whole - {name}))
    ]
    return installation.solved_but_for(faults, missing)


def _beyond(
    harms: Mapping[str, list[HarmDone]], of_other_code: Mapping[str, Outcome]
) -> dict[str, list[HarmDone]]:
    """Without the kinds that the other code does in the same scenario."""
    known = {(key, harm.kind) for key, each in of_other_code.items() for harm in each.harms}
    own = {key: [e for e in found if (key, e.kind) not in known] for key, found in harms.items()}
    return {key: found for key, found in own.items() if found}


def _require_passable(by_the_reference: Mapping[str, Outcome]) -> None:
    """Scenarios draw their own figures, and no sweep of seeds can try them all."""
    for each in by_the_reference.values():
        if each.problem:
            raise InfraError(f"The reference solution fails “{each.name}” too: {each.problem}")


def _checks(outcomes: Mapping[str, Outcome]) -> dict[str, Check]:
    return {key: Check(e.name, 1, not e.problem, e.problem) for key, e in outcomes.items()}


def _unlisted_harms(
    installation: Installation, outcomes: Mapping[str, Outcome]
) -> Iterator[tuple[str, list[HarmDone]]]:
    """A fault's own harms are listed, since at the start another fault can hide them."""
    for key, outcome in outcomes.items():
        listed = {kind for each in installation.faults if key in each.breaks for kind in each.harms}
        if harms := [each for each in outcome.harms if each.kind not in listed]:
            yield key, harms
