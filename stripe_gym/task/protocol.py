"""What the engine asks of a task."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Protocol, runtime_checkable

from stripe_gym.grading import Check, Grade
from stripe_gym.instance import Instance
from stripe_gym.sandbox import LIMITS, NO_PACKAGES, Limits, Packages
from stripe_gym.simulator import Account
from stripe_gym.simulator.messages import Site
from stripe_gym.snapshot import Snapshot
from stripe_gym.task.progress import Progress


class Task(Protocol):
    """One generated instance. The first line of the class's docstring describes the env.

    It may also fit any of the protocols below.
    """

    category: ClassVar[str]
    grader_revision: ClassVar[int]
    # Extra arguments of `gym.make`, with their values: whole numbers or strings.
    settings: ClassVar[Mapping[str, range | Sequence[str]]]

    text: str
    max_steps: int
    files: Mapping[str, str | bytes]  # The starting workspace.
    setup: str  # A bash command that finishes it, such as by filling a database. It may be empty.
    account: Account  # As it is at reset. The episode works on a copy.
    private_accounts: Sequence[Account]  # Their hosted pages can be opened; their API cannot.
    sites: Mapping[str, Site]  # Web sites that the browser can reach, by host name.

    def __init__(self, instance: Instance) -> None:
        """It raises `ValueError` if it has no task with that split, difficulty and settings."""

    def milestones(self, progress: Progress) -> dict[str, bool]: ...

    def grade(self, snapshot: Snapshot) -> Grade | Sequence[Check]: ...


@runtime_checkable
class HasMainPath(Protocol):
    def main_path_runs(self, progress: Progress) -> int:
        """How often the main path has worked so far."""


@runtime_checkable
class HasServer(Protocol):
    start_app: str  # A command that installs, builds and starts the app.


@runtime_checkable
class HasJobs(Protocol):
    app_jobs: Sequence[str]  # Programs in the workspace whose calls to Stripe are the app's.


@runtime_checkable
class HasInfo(Protocol):
    info: Mapping[str, Any]  # JSON that joins every `info` and each result. The policy may see it.


@runtime_checkable
class HasReadingAllowance(Protocol):
    max_output: int  # The characters that the terminal and the browser can show in an episode.


@runtime_checkable
class HasStaging(Protocol):
    staging: bool  # If true, the sandbox's `staging` command works in its episodes.


@runtime_checkable
class HasNonCode(Protocol):
    not_code: Sequence[str]  # Paths in the workspace whose changes leave `validated` as it is.


@runtime_checkable
class HasPreparation(Protocol):
    def prepare(self) -> None:
        """Builds and caches what its reset needs, such as a history. Its constructor must not."""


@runtime_checkable
class HasPackages(Protocol):
    """If they differ between instances, the class lists every set in `all_packages`."""

    @property
    def packages(self) -> Packages:
        """What its sandboxes have, beside the usual."""


def limits_of(task: Task | type[Task]) -> Limits:
    """The class's `limits`, or the usual ones. A sandbox boots before its task is made."""
    task_class = task if isinstance(task, type) else type(task)
    limits, name = getattr(task_class, "limits", LIMITS), task_class.__name__
    if not isinstance(limits, Limits):
        raise TypeError(f"{name}.limits must be a stripe_gym.sandbox.Limits, not {limits!r}")
    if getattr(task, "limits", limits) != limits:
        raise TypeError(f"{name} must declare its limits on the class, for all its instances")
    if (limits.default_seconds, limits.max_seconds) != (LIMITS.default_seconds, LIMITS.max_seconds):
        raise ValueError(
            f"{name} cannot change default_seconds or max_seconds: every env has the same bash tool"
        )
    return limits


def packages_of(task: Task) -> Packages:
    return _checked(task.packages, type(task)) if isinstance(task, HasPackages) else NO_PACKAGES


def fixed_packages(task_class: type[Task]) -> Packages:
    """Those that the class states for all its instances."""
    stated = getattr(task_class, "packages", None)
    return stated if isinstance(stated, Packages) else NO_PACKAGES


def all_packages(task_class: type[Task]) -> list[Packages]:
    """The sets that are known without making an instance."""
    listed = getattr(task_class, "all_packages", [fixed_packages(task_class)])
    return [each for each in listed if _checked(each, task_class)]


def _checked(packages: object, task_class: type[Task]) -> Packages:
    if not isinstance(packages, Packages):
        raise TypeError(f"{task_class.__name__} must declare Packages(...), not {packages!r}")
    return packages
