"""The host's handle on one running sandbox."""

import asyncio
import contextlib
import dataclasses
import json
import tarfile
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from stripe_gym.errors import InfraError, SetupError
from stripe_gym.host import runtime
from stripe_gym.host.certificates import authority_pem
from stripe_gym.sandbox import agent_program, backends, declared, toolchain
from stripe_gym.sandbox.declared.java import key_store
from stripe_gym.sandbox.guest.archive import fitted
from stripe_gym.sandbox.guest.link import Fields, Link, LinkError, Reply, Streams
from stripe_gym.sandbox.limits import LIMITS, Limits
from stripe_gym.sandbox.packages import NO_PACKAGES, Packages

WORKSPACE = "/workspace"
LOCAL_HOSTS = ("localhost", "127.0.0.1", "0.0.0.0", "::1")  # The names that mean the sandbox.
# Otherwise tar puts off each link that leads out of its folder, at a cost that grows as a square.
EXTRACT = ("tar", "--extract", "--absolute-names")

# The sandbox enforces each command's own deadline; this much later, it must itself be broken.
_GRACE_SECONDS = 240
_NO_DEADLINE_SECONDS = 10**9
_PLAIN_ENVIRONMENT = {
    "PATH": "/usr/bin",
    "HOME": "/home/agent",
    "LC_CTYPE": "C.utf8",  # With LANG, each program would load eleven more files to no effect.
    "TZ": "UTC",
}
_SHELL_ENVIRONMENT = {
    **_PLAIN_ENVIRONMENT,
    "SHELL": "/usr/bin/bash",
    **dict.fromkeys(("SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"), "/run/ca.pem"),
    "NODE_EXTRA_CA_CERTS": "/run/ca.pem",
    "NODE_OPTIONS": "--require /opt/node/etc/tuning.js",
    "USER": "agent",
    "PAGER": "cat",
    "CURL_HOME": "/etc",
    "PYTHONUNBUFFERED": "1",
    # Steps are so quick that an edit can keep a file's size and second, and so its old bytecode.
    "PYTHONDONTWRITEBYTECODE": "1",
    "LD_PRELOAD": toolchain.FAKETIME,
    "FAKETIME_TIMESTAMP_FILE": "/run/clock",
    "FAKETIME_NO_CACHE": "1",
    "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    "FAKETIME_FORCE_MONOTONIC_FIX": "0",  # With it, a thread that waits for another spins.
    "NO_FAKE_STAT": "1",
}


@dataclass(frozen=True)
class Completed:
    """What a program did. Its output is `head`, then `cut_bytes` that were dropped, then `tail`."""

    status: int | None  # None if it ran out of time.
    head: bytes
    tail: bytes
    cut_bytes: int
    notices: list[str]  # Limits that were hit since the last program ended.

    @property
    def output(self) -> bytes:
        return self.head + self.tail


@dataclass(frozen=True)
class App:
    """How to know the agent's app among the sandbox's programs."""

    port: int  # Its server listens here.
    jobs: Sequence[str]  # Its other programs, as paths in the workspace.


class Sandbox:
    def __init__(
        self,
        dial_stripe: Callable[[int], Awaitable[Streams]],
        limits: Limits = LIMITS,
        now: int | None = None,
        started: backends.FirstProcess | None = None,
        app: App | None = None,
        packages: Packages = NO_PACKAGES,
    ) -> None:
        """Starts an empty sandbox whose only way out is `dial_stripe`, or takes one over.

        The connections that `app` makes are dialled as `APP_CALL_PORT`. One that was `started`
        must have been launched with the same `packages`.
        """
        self.limits = limits
        self._shell_environment = _SHELL_ENVIRONMENT | declared.variables(packages)
        self._clock_offset = 0 if now is None else now - int(time.time())
        self._commands_running = 0
        self.postponed = 0.0  # The seconds that deadlines have been put off by, in all.
        self._timeouts: set[asyncio.Timeout] = set()
        self.is_empty = True  # While no program runs, a step has nothing to tell or to ask.
        self._process = started or backends.launch(backends.wanted(), limits, packages)
        runtime.run(self._start(dial_stripe, app))

    async def _start(
        self, dial_stripe: Callable[[int], Awaitable[Streams]], app: App | None
    ) -> None:
        settings = {
            "limits": dataclasses.asdict(self.limits),
            "files": {
                "/run/ca.pem": authority_pem().encode().hex(),
                key_store.IN_THE_SANDBOX: key_store.trusting(authority_pem()).hex(),
            },
            "app": dataclasses.asdict(app) if app else None,
        }
        self._process.streams[1].write(json.dumps(settings).encode() + b"\n")
        self.link = Link(self._process.streams, {}, dial_stripe)
        self._serving = asyncio.create_task(self.link.serve())
        try:
            await self._call("clock", offset=self._clock_offset)
        except InfraError as error:
            if not (reason := (await self._stop()).strip()):
                raise  # It was killed.
            raise SetupError(
                f"The sandbox did not start: {reason}\nRun `stripe-gym doctor`."
            ) from error

    def shell(self, command: str, seconds: float) -> Completed:
        """Runs bash in the directory, and with the exports, that the last command left."""
        argv = ["bash", "-c", "source /opt/shell/run"]
        limit = self.limits.output_bytes
        return self._run(argv, command.encode(), seconds, limit, self._shell_environment)

    def run(
        self, argv: list[str], stdin: bytes = b"", output_bytes: int = 4096, seconds: float = 0
    ) -> Completed:
        """Runs a program in the workspace, untouched by anything that the shell has set."""
        seconds = seconds or self.limits.default_seconds
        return self._run(argv, stdin, seconds, output_bytes, _PLAIN_ENVIRONMENT)

    def start_agent(self, argv: list[str], variables: Mapping[str, str]) -> Future[Completed]:
        """Runs a coding agent's program with the shell's variables and clock, and no deadline.

        Its connections are dialled as `agent_program.PORT`, and `kill_all` spares it.
        """
        runtime.run(self._call("admit_agent", port=agent_program.PORT))
        environment = {**self._shell_environment, **variables}
        limit = self.limits.output_bytes
        return runtime.start(self._completed(argv, b"", _NO_DEADLINE_SECONDS, limit, environment))

    async def stop_agent(self) -> None:
        """Kills it, and all else that runs."""
        await self._call("kill", agent_too=True)

    @property
    def now(self) -> int:
        """The time that the shell's programs see."""
        return int(time.time()) + self._clock_offset

    def set_time(self, now: int) -> None:
        """From here on, the shell's programs see a clock that runs on from `now`.

        Call it on the I/O thread.
        """
        before, self._clock_offset = self._clock_offset, now - int(time.time())
        if self._clock_offset != before and not self.is_empty:
            self.link.tell("clock", offset=self._clock_offset)

    def postpone_deadlines(self, seconds: float) -> None:
        """Gives the programs that are running this much longer. Call it on the I/O thread."""
        self.postponed += seconds
        for timeout in self._timeouts:
            if not timeout.expired():
                timeout.reschedule((timeout.when() or 0) + seconds)
        if self._commands_running and not self.link.is_closed:
            self.link.tell("postpone", seconds=seconds)

    def listens(self, *ports: int) -> bool:
        return runtime.run(self.is_taken(*ports))

    async def is_taken(self, *ports: int) -> bool:
        """Whether each is listened on."""
        if self.is_empty and not self.link.is_closed:
            return False
        return bool((await self._call("is_taken", ports=ports))[0]["taken"])

    async def activity(self) -> tuple[float, bool]:
        """The seconds of CPU that its programs have used, and whether one is ready to run now."""
        fields, _ = await self._call("activity")
        return fields["cpu_seconds"], fields["wants_cpu"]

    def unpack(self, archive: bytes) -> None:
        try:
            archive = fitted(archive, dataclasses.asdict(self.limits))
        except tarfile.TarError as error:
            raise InfraError(f"The workspace could not be unpacked: {error}") from error
        done = self.run([*EXTRACT, "--touch"], archive)
        if done.status != 0:
            raise InfraError(f"The workspace could not be unpacked: {done.output!r}")

    def replace_folder(self, folder: str, archive: bytes) -> bool:
        """Puts an archive of one of the workspace's folders in its place, if there is room."""
        script = 'chmod -Rf u+rwx "$0"; rm -rf "$0" && exec "$@"'
        return self.run(["bash", "-c", script, folder, *EXTRACT, "--touch"], archive).status == 0

    async def kill_all(self) -> None:
        await self._call("kill")

    def stop_and_pack(self, starting_files: Sequence[str] = ()) -> bytes:
        """Kills the agent's processes and returns the workspace as a tar archive.

        If not all of it fits, `starting_files` are never taken for junk.
        """
        return runtime.run(self._call("archive", starting_files=starting_files))[1]

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Holds still the programs that were running before the block, and eases the file limit."""
        runtime.run(self._call("pause", paused=True))
        try:
            yield
        finally:
            runtime.run(self._call("pause", paused=False))

    def check(self) -> None:
        """Raises `InfraError` if the sandbox has died."""
        runtime.run(self._call("is_taken", ports=()))

    def close(self) -> None:
        runtime.run(self._stop())

    def _run(
        self, argv: list[str], stdin: bytes, seconds: float, limit: int, environment: dict[str, str]
    ) -> Completed:
        return runtime.run(self._completed(argv, stdin, seconds, limit, environment))

    async def _completed(
        self, argv: list[str], stdin: bytes, seconds: float, limit: int, environment: dict[str, str]
    ) -> Completed:
        call = {"argv": argv, "seconds": seconds, "output_bytes": limit, "environment": environment}
        fields, output = await self._execute(call, stdin)
        head, tail = output[: fields["head_bytes"]], output[fields["head_bytes"] :]
        cut_bytes = fields["total_bytes"] - len(output)
        return Completed(fields["status"], head, tail, cut_bytes, fields["notices"])

    async def _execute(self, call: Fields, stdin: bytes) -> Reply:
        self._commands_running += 1
        self.is_empty = False
        fields, output = await self._call("run", stdin, offset=self._clock_offset, **call)
        self._commands_running -= 1  # Not after a failure, when it may be running still.
        self.is_empty = fields["is_empty"] and not self._commands_running
        return fields, output

    async def _call(self, operation: str, payload: bytes = b"", **fields: Any) -> Reply:
        try:
            async with asyncio.timeout(fields.get("seconds", 0) + _GRACE_SECONDS) as timeout:
                self._timeouts.add(timeout)
                try:
                    return await self.link.call(operation, payload, **fields)
                finally:
                    self._timeouts.remove(timeout)
        except (LinkError, TimeoutError) as error:
            raise InfraError(f"The sandbox stopped answering: {error}") from error

    async def _stop(self) -> str:
        errors = await self._process.stop()
        await self._serving
        return errors
