"""Calls and TCP tunnels over one byte stream. The host and the sandbox each hold one end."""

import asyncio
import contextlib
import json
import os
import struct
import sys
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from functools import partial
from typing import Any

Fields = dict[str, Any]
Reply = tuple[Fields, bytes]
Handler = Callable[[Fields, bytes], Awaitable[Reply]]
OnPiece = Callable[[bytes], None]  # An empty piece is the last.
Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

COMMAND_PORT = 0  # A tunnel to this port is a run of the `stripe` command.
APP_CALL_PORT = 1  # One to this port is the app's connection to Stripe's port 443.

_SIZES = struct.Struct(">II")
_WINDOW_BYTES = 64 * 1024
_LEAST_MESSAGE_BYTES = 1024  # So that a flood of tiny messages fills the window too.


class LinkError(Exception):
    """The other end is gone, or failed to carry out a call."""


async def stdio() -> Streams:
    loop = asyncio.get_running_loop()
    reader = asyncio.StreamReader()
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin)
    transport, protocol = await loop.connect_write_pipe(
        asyncio.streams.FlowControlMixin, sys.stdout
    )
    return reader, asyncio.StreamWriter(transport, protocol, reader, loop)


class Link:
    def __init__(
        self,
        streams: Streams,
        handlers: Mapping[str, Handler],
        dial: Callable[[int], Awaitable[Streams]],
        ask: Callable[[int, bytes, OnPiece], Callable[[], None]] | None = None,
    ) -> None:
        """`handlers` answer the other end's calls, and `dial` reaches a port for its tunnels.

        `ask` does here what the other end's method of that name promises.
        """
        self._reader, self._writer = streams
        self._handlers = {**handlers, "dial": self._on_dial, "drain": self._on_drain}
        self._dial, self._ask = dial, ask
        self._waiting: dict[str, asyncio.Future[Reply]] = {}
        self._tunnels: dict[str, asyncio.StreamWriter] = {}
        self._watchers: dict[str, Callable[[bytes], None]] = {}
        self._asked: dict[str, OnPiece] = {}
        self._hang_ups: dict[str, Callable[[], None]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self.is_closed = False

    async def serve(self) -> None:
        """Handles messages until the other end goes away."""
        try:
            with contextlib.suppress(asyncio.IncompleteReadError, OSError):
                while True:
                    await self._receive()
        finally:
            self.is_closed = True
            for future in self._waiting.values():
                if not future.done():
                    future.set_exception(LinkError("the link closed"))
            for writer in self._tunnels.values():
                writer.close()
            for request_id in list(self._asked):
                self._on_piece(request_id, b"")

    async def call(self, operation: str, payload: bytes = b"", **fields: Any) -> Reply:
        if self.is_closed:
            raise LinkError("the link closed")
        call_id = os.urandom(16).hex()
        future: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._waiting[call_id] = future
        self._send({"call": call_id, "operation": operation, **fields}, payload)
        try:
            return await future
        finally:
            del self._waiting[call_id]

    def tell(self, operation: str, **fields: Any) -> None:
        """A call with no answer. The other end begins it before anything that is sent later."""
        self._send({"call": None, "operation": operation, **fields}, b"")

    def ask(self, port: int, request: bytes, on_piece: OnPiece) -> Callable[[], None]:
        """A cheap tunnel to `port` for one request. Returns how to hang up."""
        request_id = os.urandom(16).hex()

        def hang_up() -> None:
            if self._asked.pop(request_id, None):
                self._send({"hangs_up": request_id}, b"")

        if self.is_closed:
            on_piece(b"")
        else:
            self._asked[request_id] = on_piece
            self._send({"asks": request_id, "port": port}, request)
        return hang_up

    async def tunnel(
        self,
        port: int,
        streams: Streams,
        on_dialled: Callable[[], None] = lambda: None,
        on_data: Callable[[bytes], None] = lambda _: None,
    ) -> bool:
        """Joins `streams` to `port` at the other end until one side closes. False if refused.

        `on_data` sees all that the other end sends.
        """
        tunnel = os.urandom(16).hex()
        try:
            fields, _ = await self.call("dial", tunnel=tunnel, port=port)
        except LinkError:
            return False
        if fields["open"]:
            on_dialled()
            self._watchers[tunnel] = on_data
            await self._pump(tunnel, streams)
        return bool(fields["open"])

    async def _receive(self) -> None:
        header_size, payload_size = _SIZES.unpack(await self._reader.readexactly(_SIZES.size))
        fields = json.loads((await self._reader.readexactly(header_size)).decode())
        payload = await self._reader.readexactly(payload_size)
        if "call" in fields:
            self._spawn(self._answer(fields, payload))
            await asyncio.sleep(0)  # It begins before the next message is read.
        elif "tunnel" in fields:
            self._on_data(fields["tunnel"], payload)
        elif "asks" in fields:
            self._on_ask(fields["asks"], fields["port"], payload)
        elif "piece_for" in fields:
            self._on_piece(fields["piece_for"], payload)
        elif "hangs_up" in fields:
            self._hang_up(fields["hangs_up"])
        elif (future := self._waiting.get(fields["answers"])) and not future.done():
            if "failure" in fields:
                future.set_exception(LinkError(fields["failure"]))
            else:
                future.set_result((fields, payload))
            await asyncio.sleep(0)  # A caller of `dial` must be ready for the data that follows.

    async def _answer(self, call: Fields, payload: bytes) -> None:
        try:
            fields, payload = await self._handlers[call["operation"]](call, payload)
        except Exception as error:
            fields, payload = {"failure": f"{call['operation']}: {error!r}"}, b""
        if call["call"]:
            self._send({"answers": call["call"], **fields}, payload)

    def _send(self, fields: Fields, payload: bytes) -> None:
        if not self.is_closed and not self._writer.is_closing():
            header = json.dumps(fields).encode()
            self._writer.write(_SIZES.pack(len(header), len(payload)) + header + payload)

    def _spawn(self, coroutine: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _on_dial(self, call: Fields, _: bytes) -> Reply:
        try:
            streams = await self._dial(call["port"])
        except OSError:
            return {"open": False}, b""
        self._tunnels[call["tunnel"]] = streams[1]
        self._spawn(self._pump(call["tunnel"], streams))
        return {"open": True}, b""

    def _on_data(self, tunnel: str, data: bytes) -> None:
        if (writer := self._tunnels.get(tunnel)) and not writer.is_closing():
            if data:
                if watch := self._watchers.get(tunnel):
                    watch(data)
                writer.write(data)
            else:
                writer.close()

    def _on_ask(self, request_id: str, port: int, request: bytes) -> None:
        pass_on = partial(self._pass_on, request_id)
        with contextlib.suppress(OSError):
            if self._ask:
                self._hang_ups[request_id] = self._ask(port, request, pass_on)
                return
        pass_on(b"")

    def _pass_on(self, request_id: str, piece: bytes) -> None:
        self._send({"piece_for": request_id}, piece)
        if not piece:
            self._hang_up(request_id)

    def _hang_up(self, request_id: str) -> None:
        if hang_up := self._hang_ups.pop(request_id, None):
            hang_up()

    def _on_piece(self, request_id: str, piece: bytes) -> None:
        if on_piece := self._asked.get(request_id) if piece else self._asked.pop(request_id, None):
            on_piece(piece)

    async def _on_drain(self, call: Fields, _: bytes) -> Reply:
        if writer := self._tunnels.get(call["tunnel"]):
            await writer.drain()
        return {}, b""

    async def _pump(self, tunnel: str, streams: Streams) -> None:
        reader, writer = streams
        self._tunnels[tunnel] = writer
        in_transit = 0
        with contextlib.suppress(OSError, LinkError):
            while data := await reader.read(_WINDOW_BYTES):
                self._send({"tunnel": tunnel}, data)
                in_transit += max(len(data), _LEAST_MESSAGE_BYTES)
                if in_transit >= _WINDOW_BYTES:  # A fast sender must not fill the other's memory.
                    await self.call("drain", tunnel=tunnel)
                    in_transit = 0
        del self._tunnels[tunnel]
        self._watchers.pop(tunnel, None)
        writer.close()
        self._send({"tunnel": tunnel}, b"")
