"""A connection to a local port that sends one request, and passes on all that comes back.

A grader makes thousands, and asyncio's streams would cost more than the server's own work.
"""

import asyncio
import socket
from collections.abc import Callable

_PIECE_BYTES = 64 * 1024
_MOST_BYTES = 32 << 20  # Room for the longest reply that a grader reads, in the smallest chunks.


class Asking:
    def __init__(self, port: int, request: bytes, on_piece: Callable[[bytes], None]) -> None:
        """An empty piece is the last. Raises `OSError` if it cannot even try."""
        self._unsent, self._on_piece, self._room = memoryview(request), on_piece, _MOST_BYTES
        self._loop = asyncio.get_running_loop()
        self._socket = socket.socket(type=socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.connect_ex(("127.0.0.1", port))  # A failure shows when it is read.
        self._descriptor, self._is_writing = self._socket.fileno(), False
        self._loop.add_reader(self._descriptor, self._read)
        self._write()

    def close(self) -> None:
        self._unsent = self._unsent[:0]
        self._watch_for_room()
        self._loop.remove_reader(self._descriptor)
        self._socket.close()

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[self._socket.send(self._unsent) :]
        except BlockingIOError:
            pass
        except OSError:  # The server may have answered before it hung up.
            self._unsent = self._unsent[:0]
        self._watch_for_room()

    def _watch_for_room(self) -> None:
        if self._unsent and not self._is_writing:
            self._loop.add_writer(self._descriptor, self._write)
        elif self._is_writing and not self._unsent:
            self._loop.remove_writer(self._descriptor)
        self._is_writing = bool(self._unsent)

    def _read(self) -> None:
        try:
            piece = self._socket.recv(min(_PIECE_BYTES, self._room))
        except BlockingIOError:
            return
        except OSError:
            piece = b""
        self._room -= len(piece)
        self._on_piece(piece)
        if piece and not self._room:
            self._on_piece(b"")
