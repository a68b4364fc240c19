"""One request's connection to a port in a sandbox, as `http.client` uses a socket.

It needs no descriptor and no thread of its own, which cost more than most replies.
"""

import asyncio
import io
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, cast

from stripe_gym.sandbox.guest.link import Streams

_QUICK_SECONDS = 0.05
_MOST_BYTES = 32 << 20  # Room for the longest reply in the smallest chunks.

_tunnels: set[asyncio.Task[None]] = set()


class Connection:
    """What was sent goes out when the reply is asked for. A late reply seems to break off."""

    def __init__(
        self,
        loop: asyncio.AbstractEventLoop,
        tunnel: Callable[[Streams], Coroutine[Any, Any, object]],
        seconds: float,
        when_slow: Callable[[], object],
    ) -> None:
        """`when_slow` is called once, on the reading thread, unless the reply comes at once."""
        self.is_late = False
        self._loop, self._tunnel, self._when_slow = loop, tunnel, when_slow
        now = time.monotonic()
        self._deadline = now + seconds
        self._slow_at: float | None = now + min(_QUICK_SECONDS, seconds)
        self._request = b""
        self._end = _TunnelEnd(loop)

    def sendall(self, data: bytes) -> None:
        self._request += data

    def makefile(self, mode: str) -> io.BufferedReader:
        self._loop.call_soon_threadsafe(self._open)
        return io.BufferedReader(_Pieces(self._receive))

    def close(self) -> None:
        """`http.client` calls this before it reads a last reply's body. `hang_up` ends it."""

    def hang_up(self) -> None:
        self._loop.call_soon_threadsafe(self._end.close)

    def cut_off(self) -> None:
        """From any thread."""
        self.is_late = True
        self._end.received.put(b"")

    def _receive(self) -> bytes:
        while not self.is_late:
            left = (self._slow_at or self._deadline) - time.monotonic()
            if left > 0:
                with suppress(Empty):
                    return self._end.received.get(timeout=left)
            elif self._slow_at:
                self._slow_at = None
                self._when_slow()
            else:
                self.is_late = True
        return b""

    def _open(self) -> None:
        async def carry() -> None:
            try:
                await self._tunnel((self._end.to_send, cast(asyncio.StreamWriter, self._end)))
            finally:
                self._end.close()

        self._end.to_send.feed_data(self._request)
        _tunnels.add(task := asyncio.create_task(carry()))
        task.add_done_callback(_tunnels.discard)


class _TunnelEnd:
    """As much of a `StreamWriter` as a tunnel uses. It is used on the I/O thread."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.to_send = asyncio.StreamReader(loop=loop)
        self.received: SimpleQueue[bytes] = SimpleQueue()  # An empty piece is the end.
        self._room = _MOST_BYTES
        self._is_closed = False

    def write(self, data: bytes) -> None:
        self.received.put(data)
        self._room -= len(data)
        if self._room < 0:
            self.close()

    async def drain(self) -> None:
        """`write` bounds what is held."""

    def is_closing(self) -> bool:
        return self._is_closed

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self.to_send.feed_eof()
            self.received.put(b"")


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
