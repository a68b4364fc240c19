"""Collects the checks."""

from collections.abc import Mapping
from typing import Any

from stripe_gym.grading import Check

_MAX_DETAIL = 300


class Sheet:
    def __init__(self) -> None:
        self.checks: list[Check] = []

    def check(self, name: str, weight: float, *problems: str) -> None:
        """It passes if every problem is empty. The first that is not is its detail."""
        problem = first(*problems)
        self.checks.append(Check(name, weight, not problem, problem[:_MAX_DETAIL]))


def first(*problems: str) -> str:
    return next(filter(None, problems), "")


def unless(condition: object, problem: str) -> str:
    return "" if condition else problem


def difference(what: str, found: Any, expected: Mapping[str, Any]) -> str:
    """The first of the expected values that `found` lacks."""
    if not isinstance(found, dict):
        return f"{what} is missing"
    wrong = (key for key, value in expected.items() if found.get(key) != value)
    return next((f"{what}: {k} should be {expected[k]!r}, not {found.get(k)!r}" for k in wrong), "")
