"""The milestones that most tasks have."""

import re

from stripe_gym.task import Progress


def called(progress: Progress, pattern: str) -> bool:
    """Whether a call like `POST /v1/refunds` succeeded. `pattern` must match all of it."""
    return times_called(progress, pattern) > 0


def times_called(progress: Progress, pattern: str) -> int:
    return sum(
        call.status == 200 and bool(re.fullmatch(pattern, f"{call.method} {call.path}"))
        for call in progress.account.request_log
    )


def usual_milestones(progress: Progress, **calls: str) -> dict[str, bool]:
    """`app_started`, `stripe_called`, and a milestone for each named pattern of `called`."""
    patterns = {"stripe_called": ".*", **calls}
    reached = {name: called(progress, pattern) for name, pattern in patterns.items()}
    return {"app_started": progress.app_is_up, **reached}
