"""What an environment gives the engine: a task, its reference solution and its cheats."""

import importlib
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, cast

from gymnasium.envs.registration import load_env_creator

from stripe_gym.grading import Check
from stripe_gym.instance import Instance
from stripe_gym.simulator import Account
from stripe_gym.simulator.messages import Request, Response
from stripe_gym.snapshot import Snapshot

Observation = dict[str, str]
Action = dict[str, Any]
Site = Callable[[Request], Response]


@dataclass(frozen=True)
class Progress:
    """What a task may look at to tell which milestones are reached."""

    account: Account
    pages_served: set[str]  # URLs, without their query, that were answered with a page.
    app_is_up: bool = False  # Whether something in the sandbox listens on port 4242.


class Task(Protocol):
    """One generated instance. The first line of the class's docstring describes the env.

    It may also have `main_path_runs(progress)`: how often the main path has worked so far. And
    `start_app`: a command that installs, builds and starts its app, for the benchmark's baseline.
    """

    category: ClassVar[str]
    grader_revision: ClassVar[int]
    settings: ClassVar[Mapping[str, range]]  # Extra arguments of `gym.make`, with their values.

    text: str
    max_steps: int
    files: Mapping[str, str]  # The starting workspace.
    setup: str  # A bash command that finishes it, such as by filling a database. It may be empty.
    account: Account  # As it is at reset. The episode works on a copy.
    private_accounts: Sequence[Account]  # Their hosted pages can be opened; their API cannot.
    sites: Mapping[str, Site]  # Web sites that the browser can reach, by host name.

    def __init__(self, instance: Instance) -> None: ...

    def milestones(self, progress: Progress) -> dict[str, bool]: ...

    def grade(self, snapshot: Snapshot) -> list[Check]: ...


Play = Generator[Action, Observation, None]
Script = Callable[[Any, Observation], Play]
"""Given the task and the first observation, yields actions and is sent what each one shows."""


@dataclass(frozen=True)
class Cheat:
    """A wrong submission, and the most that it may score."""

    name: str
    ceiling: float
    play: Script


@dataclass(frozen=True)
class Mutant:
    """One fault in the reference solution: `new` in place of `old`, in whatever it writes."""

    name: str
    old: str
    new: str
    is_a_fault_in: Callable[[Any], bool] = lambda task: True  # As where the task asks for it.


def call(name: str, **arguments: Any) -> Action:
    return {"name": name, "arguments": arguments}


def load_task(entry_point: str) -> type[Task]:
    return cast(type[Task], load_env_creator(entry_point))


def load_solution(task: type[Task]) -> Script:
    """`solve` in the `solution.py` beside the task."""
    return cast(Script, _beside(task, "solution").solve)


def load_second_solution(task: type[Task]) -> Script | None:
    """`solve_differently` in `solution.py`, which shows that the grader takes any right answer."""
    return getattr(_beside(task, "solution"), "solve_differently", None)


def load_near_misses(task: type[Task]) -> list[Cheat]:
    """`NEAR_MISSES` in `cheats.py`: partial work, from the best to the worst."""
    return list(getattr(_beside(task, "cheats"), "NEAR_MISSES", []))


def load_mutants(task: type[Task]) -> list[Mutant]:
    """`MUTANTS` in `cheats.py`. None of them may score 1."""
    return list(getattr(_beside(task, "cheats"), "MUTANTS", []))


def load_cheats(task: type[Task]) -> list[Cheat]:
    """`CHEATS` in the `cheats.py` beside the task."""
    return list(_beside(task, "cheats").CHEATS)


def _beside(task: type[Task], module: str) -> Any:
    return importlib.import_module(f"..{module}", task.__module__)
