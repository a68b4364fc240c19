"""Requirements are listed in advance, so that one which the grader never reaches has failed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from stripe_gym.grading.checks import Check, Grade, Harm, HarmDone
from stripe_gym.grading.problems import first
from stripe_gym.text import clip

_MAX_DETAIL = 300


@dataclass(frozen=True)
class Requirement:
    """With no weight it earns nothing, and is listed only if it was looked at and failed."""

    name: str
    weight: float = 0
    # Keys that must pass too, or refusing everything could pass this one. `a b|c` is a, and b or c.
    needs: str = ""
    when: str = ""  # The rules that an instance must have, written in the same way.
    cost: float = 0  # For what worked at the start: the share of the score that breaking it takes.

    def applies(self, rules: Collection[str]) -> bool:
        return holds(self.when, rules)


class Scorecard:
    """A requirement is met if it was marked, and was right every time."""

    def __init__(self, requirements: Mapping[str, Requirement], rules: Collection[str]) -> None:
        self.stopped_by = "an earlier step failed"
        self.harms: list[HarmDone] = []
        self._declared = requirements
        self._asked = {key: each for key, each in requirements.items() if each.applies(rules)}
        self._problems: dict[str, str] = {}

    def asks(self, key: str) -> bool:
        """Whether this instance has the requirement."""
        if key not in self._declared:
            raise LookupError(f"No requirement has the key {key!r}.")
        return key in self._asked

    def mark(self, key: str, *problems: str) -> bool:
        """Returns whether it has been right so far. One that the instance lacks is ignored."""
        if self.asks(key):
            self._problems[key] = first(self._problems.get(key, ""), *problems)
        return self.passed(key)

    def passed(self, key: str) -> bool:
        return self._problems.get(key) == ""

    def problem(self, key: str) -> str:
        """What was wrong with it, or with something that it needs."""
        unmet = (
            f'it counts only with "{self._asked[group[0]].name}"'
            for group in self._needs(key)
            if all(map(self.problem, group))
        )
        unreached = "" if key in self._problems else f"not reached: {self.stopped_by}"
        return clip(first(self._problems.get(key, ""), *unmet, unreached), _MAX_DETAIL)

    @property
    def has_failure(self) -> bool:
        return any(self._problems.values())

    def is_blocked(self, key: str) -> bool:
        """Whether something that it needs has failed already."""
        return any(
            all(self._problems.get(each) or self.is_blocked(each) for each in group)
            for group in self._needs(key)
        )

    def add_harm(self, kind: Harm, scenario: str, detail: str) -> None:
        self.harms.append(HarmDone(kind, scenario, clip(detail, _MAX_DETAIL)))

    def grade(self) -> Grade:
        checks = [
            Check(each.name, each.weight, not (problem := self.problem(key)), problem)
            for key, each in self._asked.items()
            if each.weight
        ]
        for key, each in self._asked.items():
            if not each.weight and self._problems.get(key):
                weight = sum(check.weight for check in checks) * each.cost / (1 - each.cost)
                checks.append(Check(each.name, weight, False, self.problem(key)))
        return Grade(checks).with_harms(self.harms)

    def _needs(self, key: str) -> list[list[str]]:
        groups = (list(filter(self.asks, group)) for group in _groups(self._asked[key].needs))
        return list(filter(None, groups))


def holds(condition: str, rules: Collection[str]) -> bool:
    """`a b|c` holds with a, and b or c."""
    return all(any(rule in rules for rule in group) for group in _groups(condition))


def _groups(condition: str) -> list[list[str]]:
    return [group.split("|") for group in condition.split()]
