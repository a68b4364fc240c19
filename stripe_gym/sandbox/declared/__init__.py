"""Building a task's declared packages into a folder, which its sandboxes see as `MOUNT`.

No declared package runs here: there are wheels and jars only, no install scripts, and no `ldd`.
"""

import functools
import hashlib
import platform
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from rich.console import Console

from stripe_gym.errors import SetupError
from stripe_gym.host.cache import built_once
from stripe_gym.sandbox import downloads, offered
from stripe_gym.sandbox.declared import java, node_modules, wheels
from stripe_gym.sandbox.declared.places import MOUNT
from stripe_gym.sandbox.packages import Packages

__all__ = ["MOUNT", "build", "folder_for", "sources", "variables"]

_HERE = Path(__file__).parent
_SHARED_SOURCES = (Path(__file__), _HERE / "places.py", _HERE.parent / "packages.py")
_TOOL_FAILED = "Building the sandbox toolchain failed:"  # What `downloads.run` puts first.


class Language(Protocol):
    """A module that serves one field of `Packages`."""

    @property
    def COMMANDS(self) -> Sequence[str]:
        """Folders for the shell's PATH."""

    @property
    def VARIABLES(self) -> Mapping[str, str]:
        """More of the shell's environment."""

    @property
    def SOURCES(self) -> Sequence[Path]:
        """The files that decide what it builds."""

    def install(self, pins: Sequence[str], root: Path, folder: Path) -> None: ...


_LANGUAGES: dict[str, Language] = {"pip": wheels, "npm": node_modules, "maven": java}


@functools.cache
def sources() -> list[Path]:
    """What a build reads of this package, beyond the toolchain's sources."""
    own = (path for each in _LANGUAGES.values() for path in each.SOURCES)
    return sorted({*_SHARED_SOURCES, _HERE / "__main__.py", *own})


def variables(packages: Packages) -> dict[str, str]:
    """What the shell's environment has because of them."""
    used = [_LANGUAGES[field] for field in packages.by_field()]
    path = ["/usr/bin", *(folder for each in used for folder in each.COMMANDS)]
    return {"PATH": ":".join(path)} | {k: v for each in used for k, v in each.VARIABLES.items()}


def folder_for(packages: Packages, root: Path) -> Path:
    """Builds it on first use, to suit the toolchain in `root`."""

    def announce_and_build(folder: Path) -> None:
        console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)
        console.print(f"Building a sandbox's packages, once: {packages}")
        build(packages, root, folder)

    try:
        return built_once(folder_name(packages, root), announce_and_build)
    except OSError as error:  # A prepared cache may be read-only.
        raise _failure(packages, str(error)) from error


def folder_name(packages: Packages, root: Path) -> str:
    pins = packages.by_field()
    inputs = repr((pins, wheels.python_version(root), [_inputs_of(field) for field in pins]))
    return f"packages-{hashlib.sha256(inputs.encode()).hexdigest()[:16]}"


def build(packages: Packages, root: Path, folder: Path) -> None:
    try:
        for field, pins in packages.by_field().items():
            _LANGUAGES[field].install(pins, root, folder)
    except SetupError as error:
        raise _failure(packages, str(error).removeprefix(_TOOL_FAILED).strip()) from None
    # The builder's umask must not hide anything from the sandbox's user.
    downloads.run("chmod", "-R", "a+rX", folder)


def _failure(packages: Packages, cause: str) -> SetupError:
    return SetupError(
        f"The sandbox's packages could not be built ({packages}):\n{cause}\n"
        f"Each must be a wheel or an npm release from before {offered.published_before()}, "
        "or a jar on Maven Central. "
        "A machine with no network needs a cache that `stripe-gym prepare` has filled."
    )


@functools.cache
def _inputs_of(field: str) -> str:
    digest = hashlib.sha256(repr((offered.pins(), offered.preinstalled())).encode())
    for path in (*_SHARED_SOURCES, *_LANGUAGES[field].SOURCES):
        digest.update(path.read_bytes())
    return f"{platform.machine()} {digest.hexdigest()}"
