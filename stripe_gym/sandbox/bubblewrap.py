"""Starting a sandbox's first process with bubblewrap."""

import asyncio
import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from stripe_gym.errors import SetupError
from stripe_gym.host import runtime
from stripe_gym.sandbox import agent_program, declared, portable, toolchain
from stripe_gym.sandbox.limits import Limits
from stripe_gym.sandbox.packages import NO_PACKAGES, Packages

_NOBODY = "65534"
_STOP_SECONDS = 10


def program() -> list[str]:
    """The system's, which a security profile may name, or the cache's. Empty if there is none."""
    installed = shutil.which("bwrap")
    return [installed] if installed else portable.bubblewrap_command()


def bubblewrap() -> list[str]:
    """The start of a bubblewrap command line. Root ignores process limits, so it steps down."""
    if not (bwrap := program()):
        raise SetupError("The sandbox needs bubblewrap, which is missing. Run `stripe-gym doctor`.")
    step_down = ["/usr/bin/setpriv", "--reuid", _NOBODY, "--regid", _NOBODY, "--clear-groups"]
    return [*(step_down if os.geteuid() == 0 else []), *bwrap, "--die-with-parent", "--new-session"]


def refusal() -> str:
    """Why bubblewrap cannot make namespaces here. It is empty if it can."""
    command = [*bubblewrap(), "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    done = subprocess.run(command, capture_output=True, text=True, cwd="/", env={})
    return (done.stderr.strip() or "bubblewrap failed.") if done.returncode else ""


def obstacle() -> str:
    """Why this back end cannot run here. It is empty if it can."""
    if sys.platform != "linux":
        return "bubblewrap needs Linux."
    if not program():
        return "bubblewrap is missing."
    if missing := toolchain.missing_programs():
        return f"bubblewrap's toolchain lacks {', '.join(missing)}."
    return refusal()


class Process:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdout and process.stdin
        self.streams = (process.stdout, process.stdin)
        self._process = process

    async def stop(self) -> str:
        # Process 1 leaves when its input ends, and bubblewrap only once the sandbox is empty.
        self.streams[1].close()
        try:
            await asyncio.wait_for(self._process.wait(), _STOP_SECONDS)
        except TimeoutError:
            with contextlib.suppress(ProcessLookupError):
                self._process.kill()
            await self._process.wait()
        assert self._process.stderr
        return (await self._process.stderr.read()).decode(errors="replace")


def launch(
    limits: Limits, packages: Packages = NO_PACKAGES, agent_folder: Path | None = None
) -> Process:
    started = asyncio.create_subprocess_exec(
        *bubblewrap(),
        *("--unshare-all", "--unshare-user", "--as-pid-1", "--hostname", "sandbox"),
        *("--uid", "1000", "--gid", "1000", "--cap-add", "CAP_NET_BIND_SERVICE"),
        *(*_mounts(toolchain.root_file_system(), limits, packages), "--chdir", "/workspace"),
        *(("--ro-bind", str(agent_folder), agent_program.MOUNT) if agent_folder else ()),
        *toolchain.FIRST_PROCESS,
        env={},
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
        start_new_session=True,  # Ctrl-C is for the caller, which then closes the sandbox.
    )
    return Process(runtime.run(started))


def _mounts(root: Path, limits: Limits, packages: Packages) -> list[str]:
    # Not `--dev`: it nests a second user namespace, in which port 443 cannot be bound.
    mounts = ["--ro-bind", str(root), "/", "--proc", "/proc", "--tmpfs", "/dev"]
    if packages:
        mounts += ["--ro-bind", str(declared.folder_for(packages, root)), declared.MOUNT]
    for device in ("null", "zero", "full", "random", "urandom"):
        mounts += ["--dev-bind", f"/dev/{device}", f"/dev/{device}"]
    for name, target in {"fd": "", "stdin": "/0", "stdout": "/1", "stderr": "/2"}.items():
        mounts += ["--symlink", f"/proc/self/fd{target}", f"/dev/{name}"]
    for path, size in limits.disks.items():
        mounts += ["--size", str(size), "--tmpfs", path]
    return [*mounts, "--remount-ro", "/dev"]
