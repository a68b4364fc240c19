"""What has been met and what harm has been done, deploy by deploy. The score follows from it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, field, replace
from typing import Self

from stripe_gym.envs.products.scoring import Verdict, sharing
from stripe_gym.grading import Check, Grade, Harm
from stripe_gym.grading.checks import CallCounts, HarmDone

ON_TIME, AT_THE_END, EVERYONE_WHOLE, LAST_MONTH = 0.5, 0.35, 0.1, 0.05  # Shares of the score.
PEOPLE = 0.65  # Of an incident's round.

_DONE = "the work is done"
_UNREACHED = "its round was not deployed"


@dataclass
class Record:
    on_time: list[list[Check]] = field(default_factory=list)  # A round's earning ones weigh 1.
    verdict: Verdict = field(default_factory=lambda: Verdict({}, {}, {}, []))  # On the live code.
    digest: str = ""  # Of that code.
    harms: list[HarmDone] = field(default_factory=list)
    ending: list[Check] = field(default_factory=list)  # After the last month.
    counts: list[CallCounts] = field(default_factory=list)  # For each deploy.

    def work_of(self, keys: Sequence[str]) -> list[Check]:
        """The live code's checks for these scenarios."""
        checks = [self.verdict.asked[key] for key in keys if key in self.verdict.asked]
        return checks or [Check(_DONE, 1, False, "none of it was deployed")]

    def reopened(self, scenarios: Sequence[Sequence[str]]) -> list[int]:
        """The rounds, from 1, whose work fails now, less what waited for a later round's work."""
        rounds = []
        for number, (judged, keys) in enumerate(zip(self.on_time, scenarios, strict=False), 1):
            counted = {_DONE, *(each.name for each in judged)}
            if any(each.name in counted and not each.passed for each in self.work_of(keys)):
                rounds.append(number)
        return rounds

    def grade(self, scenarios: Sequence[Sequence[str]]) -> Grade:
        """As if the episode ended now. `scenarios` has each round's keys."""
        checks, count = [], len(scenarios)
        for number, keys in enumerate(scenarios):
            if number >= len(self.on_time):
                weight = (ON_TIME + AT_THE_END) / count
                checks.append(Check(f"round {number + 1}", weight, False, _UNREACHED))
                continue
            checks += [
                replace(e, name=f"round {number + 1}: {e.name}", weight=e.weight * ON_TIME / count)
                for e in self.on_time[number]
            ]
            checks += _at_the_end(sharing(AT_THE_END / count, self.work_of(keys)))
        unplayed = Check("the last month", EVERYONE_WHOLE + LAST_MONTH, False, _UNREACHED)
        checks += [*_at_the_end(self.verdict.costs(1 - ON_TIME)), *(self.ending or [unplayed])]
        totals = [sum(each) for each in zip(*map(astuple, self.counts), strict=True)]
        return Grade(checks, counts=CallCounts(*totals) if totals else None).with_harms(self.harms)

    def to_bytes(self) -> bytes:
        return json.dumps(vars(self), default=asdict).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        state = json.loads(stored)
        *kinds, _ = state["verdict"]
        asked, broken, old = ({key: Check(**e) for key, e in kind.items()} for kind in kinds)
        return cls(
            [[Check(**each) for each in checks] for checks in state["on_time"]],
            Verdict(asked, broken, old, []),
            state["digest"],
            [HarmDone(Harm(e["kind"]), e["scenario"], e["detail"]) for e in state["harms"]],
            [Check(**each) for each in state["ending"]],
            [CallCounts(**each) for each in state["counts"]],
        )


def _at_the_end(checks: Sequence[Check]) -> list[Check]:
    return [replace(each, name=f"at the end: {each.name}") for each in checks]
