"""Copying a running sandbox's files into another. The work is done by programs inside them."""

from stripe_gym.errors import SnapshotError
from stripe_gym.sandbox import toolchain
from stripe_gym.sandbox.limits import MIB
from stripe_gym.sandbox.sandbox import WORKSPACE, Sandbox

_SHELL_STATE = "run/shell"  # The rest of /run belongs to the sandbox itself.
_PACK = 'exec tar --create --sparse --ignore-failed-read --directory / -- "$@" 2>/dev/null'


def pack_workspace(sandbox: Sandbox) -> bytes:
    """As a grader would get it."""
    archive = [toolchain.PYTHON, "-IS", "-m", "_guest.archive"]
    return _output(sandbox, [*archive, WORKSPACE, str(sandbox.limits.archive_bytes)])


def pack(sandbox: Sandbox) -> bytes:
    folders = [path.lstrip("/") for path in sandbox.limits.disks if path != "/run"]
    return _output(sandbox, ["bash", "-c", _PACK, "pack", *folders, _SHELL_STATE])


def unpack(sandbox: Sandbox, archive: bytes) -> None:
    done = sandbox.run(["tar", "--extract", "--preserve-permissions", "--directory", "/"], archive)
    if done.status != 0:
        raise SnapshotError(f"The snapshot's files could not be unpacked: {done.output!r}")


def _output(sandbox: Sandbox, argv: list[str]) -> bytes:
    limit = sandbox.limits.snapshot_bytes
    done = sandbox.run(argv, output_bytes=limit)
    if done.cut_bytes:
        raise SnapshotError(f"The episode's files take more than a snapshot's {limit // MIB} MiB.")
    if done.status != 0:
        raise SnapshotError(f"The episode's files could not be packed (exit status {done.status}).")
    return done.output
