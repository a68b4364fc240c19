"""What an episode is about: faults, or a planned change. Each has a history, and a live system."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.live.task import LiveTask
from stripe_gym.envs.products.live.traffic import Plan
from stripe_gym.grading import Grade
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Play

# Whom a solution sees to, beside the code. A planned change names nobody.
Reach = Literal["everyone", "all but one", "the named", "nobody"]

FURTHER_PAYMENTS = 40


class Level(NamedTuple):
    months: int
    payments: int  # In each.
    causes: int
    reported: int  # The causes that someone has written about.
    support: float
    steps: int
    reading: float = 0
    passing: int = 0  # The causes that customers met in one earlier month, and did not notice.


class Case(Protocol):
    kind: ClassVar[str]  # The agent's text is `KIND.md.jinja`.
    installation: Installation  # What the agent starts from, and what it should end with.
    past: Installation  # What served the months of `plans`.
    plans: Sequence[Plan]

    def wording(self, task: LiveTask) -> Mapping[str, Any]:
        """What its text needs."""

    def grade(self, task: LiveTask, snapshot: Snapshot) -> Grade: ...

    def solve(self, task: LiveTask, reach: Reach) -> Play:
        """It knows the answer. Neither this nor the next submits."""

    def solve_from_evidence(self, task: LiveTask) -> Play: ...
