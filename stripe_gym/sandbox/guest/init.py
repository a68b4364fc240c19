"""Process 1 of a sandbox: it serves the host over stdio and enforces the limits.

It never opens a path that a running agent could have swapped: through /proc/self, such a path
would reach the link.
"""

import asyncio
import contextlib
import errno
import json
import os
import resource
import signal
import socket
import sys
from functools import partial

from . import posting, processes, seccomp
from .asking import Asking
from .commands import Commands
from .link import APP_CALL_PORT, COMMAND_PORT, Fields, Link, Reply, Streams, stdio

WORKSPACE = "/workspace"
STRIPE_ADDRESS = "127.0.0.2"  # As in /etc/hosts. It leaves 127.0.0.1 to the agent's servers.
_COMMAND_ADDRESS = "\0stripe"  # As in stripe_command.py.
_WRITABLE = (WORKSPACE, "/tmp", "/home/agent", "/dev/shm", "/run")
_WATCH_SECONDS = 0.1
_OPEN_FILES = 8192
_MORE_FILES_WHILE_PAUSED = 4  # Times the limit. A branch is given all that its original had.


class Init:
    def __init__(self, streams: Streams, limits: Fields, app: Fields | None) -> None:
        self._app = app
        self._agent_port = 0  # If a coding agent runs here.
        self._limits = limits
        self._commands = Commands()
        self._connections = 0
        self._files_before = 0
        self._is_paused = False
        self._notices: set[str] = set()
        self._clock = os.open("/run/clock", os.O_WRONLY | os.O_CREAT, 0o644)
        handlers = {
            "run": self._run,
            "clock": self._set_clock,
            "archive": self._archive,
            "post": self._post,
            "is_taken": self._is_taken,
            "pause": self._pause,
            "postpone": self._postpone,
            "activity": self._activity,
            "kill": self._kill,
            "admit_agent": self._admit_agent,
        }
        self._link = Link(streams, handlers, self._dial, lambda *asked: Asking(*asked).close)

    async def serve(self) -> None:
        await asyncio.start_server(partial(self._forward, 443), STRIPE_ADDRESS, 443, backlog=512)
        await asyncio.start_unix_server(partial(self._forward, COMMAND_PORT), _COMMAND_ADDRESS)
        watchdog = asyncio.create_task(self._watch())
        await self._link.serve()
        watchdog.cancel()

    async def _run(self, call: Fields, stdin: bytes) -> Reply:
        await self._set_clock(call, b"")
        try:
            fields, output = await self._commands.run(call, stdin)
        except BlockingIOError:  # The limit binds this process too.
            await self._kill_all()
            self._notices.add(f"all processes killed: over {self._limits['processes']} processes")
            fields, output = await self._commands.run(call, stdin)
        fields["notices"] = sorted(self._notices)
        fields["is_empty"] = self._commands.childless.is_set()
        self._notices.clear()
        return fields, output

    async def _set_clock(self, call: Fields, _: bytes) -> Reply:
        # One fixed-width write, so that a running program never reads half an offset.
        with contextlib.suppress(OSError):  # The agent emptied the file and filled its disk.
            os.pwrite(self._clock, f"{call['offset']:+015d}\n".encode(), 0)
        return {}, b""

    async def _is_taken(self, call: Fields, _: bytes) -> Reply:
        return {"taken": all(map(_port_is_taken, call["ports"]))}, b""

    async def _pause(self, call: Fields, _: bytes) -> Reply:
        processes.send(-1, signal.SIGSTOP if call["paused"] else signal.SIGCONT)
        self._is_paused, self._files_before = call["paused"], _count_files()
        return {}, b""

    async def _postpone(self, call: Fields, _: bytes) -> Reply:
        self._commands.postponed += call["seconds"]
        return {}, b""

    async def _activity(self, call: Fields, _: bytes) -> Reply:
        return {"cpu_seconds": processes.cpu_seconds(), "wants_cpu": processes.any_wants_cpu()}, b""

    async def _admit_agent(self, call: Fields, _: bytes) -> Reply:
        port = self._agent_port = call["port"]
        await asyncio.start_server(partial(self._forward, port), STRIPE_ADDRESS, port)
        return {}, b""

    async def _kill(self, call: Fields, _: bytes) -> Reply:
        if self._agent_port and not call.get("agent_too"):
            from . import sparing

            await sparing.kill_others(self._commands.running, self._agent_port)
        else:
            await self._kill_all()
        return {}, b""

    async def _kill_all(self) -> None:
        processes.kill_all()
        await self._commands.childless.wait()

    async def _archive(self, call: Fields, _: bytes) -> Reply:
        await self._kill_all()
        from . import archive  # It would add a sixth to the start, and few graders need it.

        return {}, archive.pack(WORKSPACE, self._limits, call["starting_files"])

    async def _post(self, call: Fields, request: bytes) -> Reply:
        return await posting.post(call["port"], request, self._limits["webhook_seconds"]), b""

    async def _dial(self, port: int) -> Streams:
        return await asyncio.wait_for(asyncio.open_connection("127.0.0.1", port), 10)

    async def _forward(
        self, port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._connections += 1
        if self._connections <= self._limits["connections"]:
            is_app = port == 443 and self._is_app(writer)
            await self._link.tunnel(APP_CALL_PORT if is_app else port, (reader, writer))
        else:
            self._notices.add(f"over {self._limits['connections']} open connections to Stripe")
        self._connections -= 1
        writer.close()

    def _is_app(self, connection: asyncio.StreamWriter) -> bool:
        if not self._app or not (caller := connection.get_extra_info("peername")):
            return False
        from . import callers  # A grader's sandbox never needs it.

        port, jobs = self._app["port"], callers.running(self._app["jobs"], WORKSPACE)
        return bool(jobs or _port_is_taken(port)) and callers.is_app(caller[1], 443, port, jobs)

    async def _watch(self) -> None:
        while True:
            if self._commands.childless.is_set():
                self._commands.started.clear()
                await self._commands.started.wait()
            await asyncio.sleep(_WATCH_SECONDS)
            if self._commands.childless.is_set():
                continue
            self._limit_memory()
            # A tmpfs limits bytes only. Killing on growth alone leaves the agent free to tidy up.
            allowed = self._limits["files"] * (_MORE_FILES_WHILE_PAUSED if self._is_paused else 1)
            if (files := _count_files()) > max(allowed, self._files_before + 10):
                processes.kill_all()
                self._notices.add(f"all processes killed: over {self._limits['files']} files")
            self._files_before = files

    def _limit_memory(self) -> None:
        resident = processes.resident_bytes()
        while sum(resident.values()) > self._limits["memory_bytes"]:
            largest = max(resident, key=resident.__getitem__)
            processes.send(largest, signal.SIGKILL)
            del resident[largest]
            megabytes = self._limits["memory_bytes"] >> 20
            self._notices.add(f"the largest process was killed: over {megabytes} MiB of memory")


def _count_files() -> int:
    return sum((disk := os.statvfs(path)).f_files - disk.f_ffree for path in _WRITABLE)


def _port_is_taken(port: int) -> bool:
    """No server sees this probe, and it is far cheaper than reading /proc/net/tcp."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("", port))
        except OSError as error:
            return error.errno == errno.EADDRINUSE
    return False


async def _serve() -> None:
    reader, writer = await stdio()
    if not (line := await reader.readline()):
        return  # A spare that was never used.
    settings = json.loads(line)
    for path, content in settings["files"].items():
        with open(path, "wb") as file:  # noqa: PTH123
            file.write(bytes.fromhex(content))
    # All containers have one user, so there the engine counts the processes.
    if "--in-container" not in sys.argv:
        resource.setrlimit(resource.RLIMIT_NPROC, (settings["limits"]["processes"],) * 2)
    await Init((reader, writer), settings["limits"], settings["app"]).serve()


def main() -> None:
    processes.prctl(processes.PR_SET_DUMPABLE, 0)
    seccomp.install()
    processes.prctl(processes.PR_CAP_AMBIENT, processes.PR_CAP_AMBIENT_CLEAR_ALL)
    # From inside the sandbox, process 1 gets only the signals that it handles.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    open_files = min(_OPEN_FILES, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    resource.setrlimit(resource.RLIMIT_NOFILE, (open_files, open_files))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    asyncio.run(_serve())
