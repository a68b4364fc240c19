"""Which back end runs sandboxes: bubblewrap or Docker, and never the host."""

import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Literal, Protocol

from stripe_gym.errors import SetupError
from stripe_gym.sandbox import bubblewrap
from stripe_gym.sandbox.agent_program import with_room_for_it
from stripe_gym.sandbox.guest.link import Streams
from stripe_gym.sandbox.limits import Limits
from stripe_gym.sandbox.packages import NO_PACKAGES, Packages

Backend = Literal["bubblewrap", "docker"]

_wanted: ContextVar[str] = ContextVar("sandbox", default="auto")


class FirstProcess(Protocol):
    """Process 1 of a running sandbox."""

    streams: Streams  # Its stdout and its stdin.

    async def stop(self) -> str:
        """Returns what it wrote to stderr, once nothing of the sandbox is left."""


def checked(name: object) -> str:
    if name not in ("auto", "bubblewrap", "docker"):
        raise ValueError(f"sandbox must be auto, bubblewrap or docker, not {name!r}")
    return str(name)


@contextmanager
def using(name: str) -> Iterator[None]:
    """The sandboxes and browsers that this thread makes in the block use this back end."""
    token = _wanted.set(checked(name))
    try:
        yield
    finally:
        _wanted.reset(token)


def wanted() -> str:
    return _wanted.get()


def resolve(name: str) -> Backend:
    if name == "auto":
        name = checked(os.environ.get("STRIPE_GYM_SANDBOX") or "auto")
    if name == "auto":
        return _first_that_works()
    return "docker" if name == "docker" else "bubblewrap"


def launch(name: str, limits: Limits, packages: Packages = NO_PACKAGES) -> FirstProcess:
    """It returns without waiting for the process to be ready."""
    if resolve(name) == "bubblewrap":
        return bubblewrap.launch(limits, packages)
    from stripe_gym.sandbox import docker  # Its SDK is slow to import.

    return docker.launch(limits, packages)


def launch_for_agent(
    name: str, limits: Limits, packages: Packages, agent_folder: Path
) -> FirstProcess:
    """A sandbox that also holds a coding agent's program."""
    if resolve(name) != "bubblewrap":
        raise SetupError("A coding agent needs the bubblewrap sandbox. It cannot run under Docker.")
    return bubblewrap.launch(with_room_for_it(limits), packages, agent_folder)


@functools.cache
def _first_that_works() -> Backend:
    if not (obstacle := bubblewrap.obstacle()):
        return "bubblewrap"
    from stripe_gym.sandbox.docker import engine

    try:
        engine.client()
    except SetupError as error:
        raise SetupError(
            f"The sandbox needs bubblewrap or Docker. {obstacle}\n{error}\nRun `stripe-gym doctor`."
        ) from error
    return "docker"
