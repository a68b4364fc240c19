"""Running one program with a deadline and bounded output."""

import asyncio
import contextlib
import os
import signal

from . import processes, spawning
from .link import Fields, Reply

_PIPE_BYTES = 1 << 16
_LARGEST_PIPE_BYTES = 1 << 20
_NICENESS = 5
_BACKGROUND_READ_SECONDS = 0.02


class Output:
    """Keeps the head and the tail of what comes through a pipe, and counts the rest."""

    def __init__(self, pipe: int, limit: int) -> None:
        self.head, self.tail = bytearray(), bytearray()
        self.total = 0
        self._pipe = pipe
        self._half = limit // 2
        self._open = True
        os.set_blocking(pipe, False)
        asyncio.get_running_loop().add_reader(pipe, self._keep)

    def finish(self) -> None:
        """Takes what is left, then discards whatever background processes go on to write."""
        for _ in range(_LARGEST_PIPE_BYTES // _PIPE_BYTES):
            before = self.total
            if self._open:
                self._keep()
            if self.total == before:
                break
        if self._open:
            asyncio.get_running_loop().remove_reader(self._pipe)
            self._discard()

    def _read(self) -> bytes:
        try:
            data = os.read(self._pipe, _PIPE_BYTES)
        except BlockingIOError:
            return b""
        if not data:
            self._open = False
            asyncio.get_running_loop().remove_reader(self._pipe)
            os.close(self._pipe)
        return data

    def _keep(self) -> None:
        data = self._read()
        self.total += len(data)
        room = self._half - len(self.head)
        self.head += data[:room]
        self.tail += data[room:]
        del self.tail[: -self._half]

    def _discard(self) -> None:
        # Closing the pipe would kill a server at its next log line; pausing tames a flood.
        loop = asyncio.get_running_loop()
        loop.remove_reader(self._pipe)
        self._read()
        if self._open:
            loop.call_later(_BACKGROUND_READ_SECONDS, loop.add_reader, self._pipe, self._discard)


class Commands:
    def __init__(self) -> None:
        self._running: dict[int, asyncio.Future[int]] = {}
        self.postponed = 0.0  # What this gains while a program runs is added to its deadline.
        self.childless = asyncio.Event()
        self.childless.set()
        self.started = asyncio.Event()
        asyncio.get_running_loop().add_signal_handler(signal.SIGCHLD, self._reap)

    @property
    def running(self) -> set[int]:
        return set(self._running)

    async def run(self, call: Fields, stdin: bytes) -> Reply:
        loop = asyncio.get_running_loop()
        pid, input_writer, output_reader = spawning.start(
            call["argv"], call["environment"], is_alone=self.childless.is_set()
        )
        with contextlib.suppress(OSError):  # It has ended, or has lowered its own priority further.
            os.setpriority(os.PRIO_PROCESS, pid, _NICENESS)
        self.childless.clear()
        self.started.set()
        exited = self._running[pid] = loop.create_future()
        output = Output(output_reader, call["output_bytes"])
        await spawning.feed(input_writer, stdin)

        left, finished = call["seconds"], None
        while left and not finished:
            before = self.postponed
            finished, _ = await asyncio.wait([exited], timeout=left)
            left = self.postponed - before
        if not finished:
            processes.kill_tree(pid, self._running.keys())
        status = await exited
        output.finish()
        return {
            "status": status if finished else None,
            "head_bytes": len(output.head),
            "total_bytes": output.total,
        }, bytes(output.head + output.tail)

    def _reap(self) -> None:
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if exited := self._running.pop(ended[0], None):
                    code = os.waitstatus_to_exitcode(ended[1])
                    exited.set_result(code if code >= 0 else 128 - code)
        except ChildProcessError:
            self.childless.set()
