"""One request's connection to a port in a sandbox, as `http.client` uses a socket.

It needs no descriptor and no thread of its own, which cost more than most replies.
"""

import asyncio
import io
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from stripe_gym.grading.waiting import Wait, Waiter
from stripe_gym.sandbox.guest.link import OnPiece

T = TypeVar("T")

_QUICK_SECONDS = 0.05

# On the I/O thread: sends a request, passes on the reply's pieces, and returns how to hang up.
Ask = Callable[[bytes, OnPiece], Callable[[], None]]


class Connection:
    """What was sent goes out when the reply is asked for. A late reply seems to break off."""

    def __init__(
        self,
        loop: asyncio.AbstractEventLoop,
        ask: Ask,
        seconds: float,
        when_slow: Callable[[], object],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`when_slow` is called once, on the reading thread, unless the reply comes at once."""
        self.is_late = False
        self._loop, self._ask, self._when_slow = loop, ask, when_slow
        self._clock, now = clock, clock()
        self._deadline = now + seconds
        self._slow_at: float | None = now + min(_QUICK_SECONDS, seconds)
        self._request = b""
        self._received: SimpleQueue[bytes] = SimpleQueue()  # An empty piece is the end.
        self._hang_up: Callable[[], None] = lambda: None

    def sendall(self, data: bytes) -> None:
        self._request += data

    def makefile(self, mode: str = "rb") -> io.BufferedReader:
        self._loop.call_soon_threadsafe(self._open)
        return io.BufferedReader(_Pieces(self._receive))

    def close(self) -> None:
        """`http.client` calls this before it reads a last reply's body. `hang_up` ends it."""

    def hang_up(self) -> None:
        self._loop.call_soon_threadsafe(lambda: self._hang_up())

    def cut_off(self) -> None:
        """From any thread."""
        self.is_late = True
        self._received.put(b"")

    def _open(self) -> None:
        self._hang_up = self._ask(self._request, self._received.put)

    def _receive(self) -> bytes:
        while not self.is_late:
            left = (self._slow_at or self._deadline) - self._clock()
            if left > 0:
                with suppress(Empty):
                    return self._received.get(timeout=left)
            elif self._slow_at:
                self._slow_at = None
                self._when_slow()
            else:
                self.is_late = True
        return b""


def converse(
    loop: asyncio.AbstractEventLoop,
    waiter: Waiter,
    ask: Ask,
    talk: Callable[[Connection], T],
    seconds: float,
    idle_seconds: float,
) -> tuple[T, Wait | None]:
    """What `talk` returns, and the wait if the other side took or idled for longer than that."""
    wait = Wait()

    def watch() -> None:
        nonlocal wait
        wait = ending.enter_context(waiter.waiting(connection.cut_off, idle_seconds))

    connection = Connection(loop, ask, seconds, watch, waiter.own_time)
    with ExitStack() as ending:
        ending.callback(connection.hang_up)
        said = talk(connection)
    return said, wait if connection.is_late else None


class _Pieces(io.RawIOBase):
    def __init__(self, receive: Callable[[], bytes]) -> None:
        self._receive, self._piece, self._has_ended = receive, b"", False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._piece and not self._has_ended:
            self._piece = self._receive()
            self._has_ended = not self._piece
        part, self._piece = self._piece[: len(buffer)], self._piece[len(buffer) :]
        buffer[: len(part)] = part
        return len(part)
