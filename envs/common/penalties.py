"""Damage costs, and its absence earns nothing."""

from collections.abc import Sequence

from stripe_gym.grading import Check


def penalty(name: str, cost: float, checks: Sequence[Check], harms: Sequence[str]) -> list[Check]:
    """No check if there are no `harms`; else a failed one that takes `cost` of the checks' score.

    `cost` is a share, above 0 and below 1.
    """
    if not harms:
        return []
    weight = sum(check.weight for check in checks) * cost / (1 - cost)
    more = f" (and {len(harms) - 1} more)" if len(harms) > 1 else ""
    return [Check(name, weight, False, harms[0] + more)]
