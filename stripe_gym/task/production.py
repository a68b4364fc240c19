"""A task whose company has a live system, apart from the agent's sandbox, which is staging."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Protocol, runtime_checkable

from stripe_gym.sandbox import Sandbox
from stripe_gym.simulator import Account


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
        """It becomes `Snapshot.production`."""


@runtime_checkable
class HasProduction(Protocol):
    production_tools: ClassVar[Sequence[str]]  # Those of `tools.PRODUCTION_TOOLS` that it has.

    def open_production(self, stored: Mapping[str, bytes]) -> Production:
        """As it is at reset if `stored` is empty. It raises `ValueError` if that is damaged."""


def production_tools(task_class: type) -> Sequence[str]:
    return getattr(task_class, "production_tools", ())
