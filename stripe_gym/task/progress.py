"""What has happened in an episode so far."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from stripe_gym.app_activity import AppActivity
from stripe_gym.simulator import Account
from stripe_gym.simulator.calls import LoggedRequest
from stripe_gym.simulator.store import Json


class Step(NamedTuple):
    """A tool call. A malformed one has no name and no arguments."""

    name: str
    arguments: Mapping[str, Any]
    shown: str  # What the agent saw.
    is_error: bool  # It filled the `error` channel. A command that fails does not.


@dataclass(frozen=True)
class Progress:
    """What a task may look at to tell which milestones are reached."""

    account: Account
    pages_served: set[str]  # URLs, without their query, that were answered with a page.
    app_is_up: bool = False  # Whether something in the sandbox listens on port 4242.
    app_activity: AppActivity = field(default_factory=AppActivity)
    last_step: Step | None = None  # None at reset.

    @property
    def app_calls(self) -> Sequence[LoggedRequest]:
        """The latest calls that the app made, oldest first. Calls made by hand are not in it."""
        return list(self.app_activity.calls)

    def app_called(self, pattern: str) -> int:
        """How many of the app's calls like `POST /v1/refunds` succeeded and match all of it."""
        return self.app_activity.successes(pattern)

    def app_objects(self, kind: str) -> list[Json]:
        """What the app's calls created, on any account: as it is now, and oldest first."""
        return self.app_activity.objects(self.account, kind)
