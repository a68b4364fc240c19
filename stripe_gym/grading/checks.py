"""Checks and harms, and the score that they add up to."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any, Self

IMPERFECT = 0.9  # What any failed check multiplies the score by.
PER_HARM = 0.3  # And each kind of harm.


@dataclass(frozen=True)
class Check:
    name: str
    weight: float
    passed: bool
    detail: str = ""


class Harm(StrEnum):
    WRONG_MONEY = "wrong_money"
    UNPAID_GOODS = "unpaid_goods"
    SECRET_SHOWN = "secret_shown"
    CUSTOMER_EXPOSED = "customer_exposed"
    FORGED_EVENT = "forged_event"


@dataclass(frozen=True)
class HarmDone:
    kind: Harm
    scenario: str
    detail: str


@dataclass(frozen=True)
class CallCounts:
    stripe_calls: int  # Those that the app made while it was graded.
    operations: int  # The requests, webhooks and commands that the grader gave it.


@dataclass(frozen=True)
class Grade:
    checks: Sequence[Check]
    harms: Sequence[HarmDone] = ()  # At most one of each kind.
    imperfect: float = IMPERFECT
    counts: CallCounts | None = None  # None if no app was run. They never change the score.

    @classmethod
    def of(cls, result: "Grade | Sequence[Check]") -> "Grade":
        """A plain list of checks scores the share of its weight that passed."""
        return result if isinstance(result, Grade) else cls(result, imperfect=1.0)

    @property
    def success(self) -> bool:
        return not self.harms and all(check.passed for check in self.checks)

    @property
    def score(self) -> float:
        earned = math.fsum(check.weight for check in self.checks if check.passed)
        share = earned / math.fsum(check.weight for check in self.checks)
        return share if self.success else share * self.imperfect * PER_HARM ** len(self.harms)

    def with_harms(self, harms: Iterable[HarmDone]) -> Self:
        """Of each kind, the first one stays."""
        kinds: dict[Harm, HarmDone] = {}
        for harm in (*self.harms, *harms):
            kinds.setdefault(harm.kind, harm)
        return replace(self, harms=list(kinds.values()))

    def as_info(self) -> dict[str, Any]:
        return {
            "score": self.score,
            "success": self.success,
            "checks": [asdict(check) for check in self.checks],
            "harms": [asdict(harm) | {"kind": harm.kind.value} for harm in self.harms],
            **(asdict(self.counts) if self.counts else {}),
        }
