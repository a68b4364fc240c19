"""Building a task's declared packages into a folder, which its sandboxes see as `MOUNT`.

Nothing that is downloaded runs here: there are wheels only, no install scripts, and no `ldd`.
"""

import functools
import hashlib
import platform
from pathlib import Path

from rich.console import Console

from stripe_gym.errors import SetupError
from stripe_gym.host.cache import built_once
from stripe_gym.sandbox import downloads, offered
from stripe_gym.sandbox.declared import node_modules, wheels
from stripe_gym.sandbox.declared.places import COMMANDS, MOUNT
from stripe_gym.sandbox.packages import Packages

__all__ = ["COMMANDS", "MOUNT", "build", "folder_for", "sources"]

_HERE = Path(__file__).parent
_TOOL_FAILED = "Building the sandbox toolchain failed:"  # What `downloads.run` puts first.


@functools.cache
def sources() -> list[Path]:
    """What a build reads of this package, beyond the toolchain's sources."""
    return sorted([_HERE.parent / "packages.py", *_HERE.glob("*.py"), *_HERE.glob("*.js")])


def folder_for(packages: Packages, root: Path) -> Path:
    """Builds it on first use, to suit the toolchain in `root`."""

    def announce_and_build(folder: Path) -> None:
        console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)
        console.print(f"Building a sandbox's packages, once: {packages}")
        build(packages, root, folder)

    inputs = repr((packages, wheels.python_version(root), _shared_inputs()))
    name = f"packages-{hashlib.sha256(inputs.encode()).hexdigest()[:16]}"
    try:
        return built_once(name, announce_and_build)
    except OSError as error:  # A prepared cache may be read-only.
        raise _failure(packages, str(error)) from error


def build(packages: Packages, root: Path, folder: Path) -> None:
    try:
        if packages.pip:
            wheels.install(packages.pip, root, folder)
        if packages.npm:
            node_modules.install(packages.npm, root, folder)
    except SetupError as error:
        raise _failure(packages, str(error).removeprefix(_TOOL_FAILED).strip()) from None
    # The builder's umask must not hide anything from the sandbox's user.
    downloads.run("chmod", "-R", "a+rX", folder)


def _failure(packages: Packages, cause: str) -> SetupError:
    return SetupError(
        f"The sandbox's packages could not be built ({packages}):\n{cause}\n"
        f"Each must be a wheel or an npm release from before {offered.published_before()}. "
        "A machine with no network needs a cache that `stripe-gym prepare` has filled."
    )


@functools.cache
def _shared_inputs() -> str:
    digest = hashlib.sha256(repr((offered.pins(), offered.preinstalled())).encode())
    for path in sources():
        digest.update(path.read_bytes())
    return f"{platform.machine()} {digest.hexdigest()}"
