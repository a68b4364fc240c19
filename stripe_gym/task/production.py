"""A task whose company has a live system, apart from the agent's sandbox, which is staging."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Protocol, runtime_checkable

from stripe_gym.sandbox import Sandbox
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot


class Production(Protocol):
    """One episode's. A `workspace` is the agent's, as a tar archive. A refusal is a `ToolError`."""

    @property
    def score_so_far(self) -> float:
        """Each change in it is paid at once. The last step pays what the score lacks."""

    def stage(self, sandbox: Sandbox) -> Account:
        """Puts a copy of its files in the sandbox, and returns a copy of its account."""

    def run(self, workspace: bytes, command: str, timeout: float | None) -> str: ...

    def deploy(self, workspace: bytes) -> str: ...

    def stored(self) -> Mapping[str, bytes]:
        """It becomes `Snapshot.production`, and has at least one part."""


@runtime_checkable
class HasProduction(Protocol):
    production_tools: ClassVar[Sequence[str]]  # Those of `tools.PRODUCTION_TOOLS` that it has.

    def open_production(self, stored: Mapping[str, bytes]) -> Production:
        """As it is at reset if `stored` is empty. It raises `ValueError` if that is damaged."""


def open_production(task: object, snapshot: Snapshot | None) -> Production | None:
    """The task's, if it has one: as it is at reset, or as it was when `snapshot` was taken."""
    if not isinstance(task, HasProduction):
        return None
    if not snapshot:
        return task.open_production({})
    if not snapshot.production:
        raise ValueError("This is not a whole snapshot. It lacks its production system.")
    try:
        return task.open_production(snapshot.production)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        cause = error.__cause__ or error
        raise ValueError(f"This snapshot's production system is damaged: {cause!r}") from error


def production_tools(task_class: type) -> Sequence[str]:
    return getattr(task_class, "production_tools", ())
