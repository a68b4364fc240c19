"""All that a program can reach of the host: its model, and the env's tools over MCP.

It listens on no port. Each connection is one end of a socket pair, on the I/O thread.
"""

import asyncio
import contextlib
import socket
from collections.abc import Awaitable, Callable, MutableMapping, Sequence
from typing import Any

from aiohttp import web
from aiohttp.http import HttpProcessingError
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from stripe_gym.coding_agents.events import Answered, Event, Requested, TurnedDown
from stripe_gym.coding_agents.model_server import ModelServer
from stripe_gym.coding_agents.request_filter import Refused, filtered
from stripe_gym.coding_agents.served_tools import ServedTools
from stripe_gym.mcp.server import tool_server
from stripe_gym.sandbox.guest.link import Streams
from stripe_gym.simulator.server import logger

PATHS = {"chat": "/v1/chat/completions", "responses": "/v1/responses", "messages": "/v1/messages"}
MCP_PATH = "/mcp"
MAX_REQUEST_BYTES = 32 << 20
MAX_MCP_BYTES = 2 << 20
REQUESTS_AT_ONCE = 4
_INSTRUCTIONS = "The browser, Stripe's docs and the other tools that the task names."


class Proxy:
    def __init__(
        self,
        model: ModelServer,
        api: str,
        headers: Sequence[str],
        tools: ServedTools,
        tell: Callable[[Event], None],
    ) -> None:
        """Of a request's headers, only `headers` are passed on."""
        self._model, self._api, self._headers, self._tell = model, api, headers, tell
        self._tools = tools
        self._mcp = StreamableHTTPSessionManager(
            tool_server(tools, _INSTRUCTIONS), json_response=True, stateless=True
        )
        self._places = asyncio.Semaphore(REQUESTS_AT_ONCE)
        self._has_started = asyncio.Event()
        self._handlers: set[asyncio.Task[Any]] = set()
        self._server: web.Server | None = None

    async def serve(self) -> None:
        """Until it is cancelled, which ends every request."""
        self._server = server = web.Server(
            self._handle, logger=logger, access_log=None, auto_decompress=False
        )
        try:
            async with self._mcp.run():
                self._has_started.set()
                await asyncio.Future()
        finally:
            self._server = None
            for handler in self._handlers:
                handler.cancel()
            server.pre_shutdown()
            await server.shutdown(0.1)
            await self._model.close()

    async def dial(self) -> Streams:
        await self._has_started.wait()
        if not self._server:
            raise ConnectionRefusedError
        ours, theirs = socket.socketpair()
        await asyncio.get_running_loop().connect_accepted_socket(self._server, ours)
        return await asyncio.open_connection(sock=theirs)

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        answer: Callable[[web.BaseRequest], Awaitable[web.Response]] | None
        answer = {MCP_PATH: self._call_tool, PATHS[self._api]: self._ask_model}.get(request.path)
        if not answer:
            return _error(404, f"Only {PATHS[self._api]} and {MCP_PATH} are served here.")
        if request.method != "POST":
            return _error(405, "Only POST is served here.")
        handler = asyncio.current_task()
        assert handler
        self._handlers.add(handler)
        try:
            return await answer(request)
        except Refused as refusal:
            self._tell(TurnedDown(str(refusal)))
            return _error(413 if isinstance(refusal, _TooLarge) else 400, str(refusal))
        finally:
            self._handlers.discard(handler)

    async def _ask_model(self, request: web.BaseRequest) -> web.Response:
        """A request runs to its end even if the program hangs up, since it is billed."""
        async with self._places:
            content = await _read(request, MAX_REQUEST_BYTES)
            asked = Requested(*await asyncio.to_thread(filtered, self._api, content))
            headers = {n: request.headers[n] for n in self._headers if n in request.headers}
            if not all(value.isascii() and value.isprintable() for value in headers.values()):
                raise Refused("A header is not printable ASCII.")
            await self._wait_for(asked)
            try:
                answer = await self._model.send(asked.body, headers)
            except Exception as error:
                self._tell(error)
                return await asyncio.Future()  # The episode is ending.
            await self._wait_for(Answered(asked.body, answer))
        kind = answer.content_type
        return web.Response(status=answer.status, body=answer.content, content_type=kind)

    async def _wait_for(self, event: Requested | Answered) -> None:
        event.done.set_running_or_notify_cancel()  # So that it can be set after the proxy's end.
        self._tell(event)
        await asyncio.wrap_future(event.done)

    async def _call_tool(self, request: web.BaseRequest) -> web.Response:
        """The MCP library speaks ASGI."""
        waiting = [{"type": "http.request", "body": await _read(request, MAX_MCP_BYTES)}]
        sent: list[MutableMapping[str, Any]] = []

        async def receive() -> MutableMapping[str, Any]:
            return waiting.pop() if waiting else await asyncio.Future()

        async def send(message: MutableMapping[str, Any]) -> None:
            sent.append(message)

        headers = [(name.lower(), value) for name, value in request.raw_headers]
        scope = {"type": "http", "method": "POST", "path": MCP_PATH, "query_string": b""}
        await self._mcp.handle_request(scope | {"headers": headers}, receive, send)
        self._tools.has_a_client |= sent[0]["status"] == 200
        body = b"".join(message.get("body", b"") for message in sent)
        return web.Response(status=sent[0]["status"], body=body, content_type="application/json")


class _TooLarge(Refused):
    pass


async def _read(request: web.BaseRequest, limit: int) -> bytes:
    content = bytearray()
    if (request.content_length or 0) <= limit:
        if request.headers.get("Expect", "").lower() == "100-continue":
            await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        with contextlib.suppress(HttpProcessingError, web.RequestPayloadError):  # It is no JSON.
            while len(content) <= limit and (piece := await request.content.readany()):
                content += piece
    if max(len(content), request.content_length or 0) > limit:
        raise _TooLarge(f"The request is too large: it is over {limit >> 20} MiB.")
    return bytes(content)


def _error(status: int, message: str) -> web.Response:
    """In a shape that the clients of all three APIs read."""
    error = {"type": "invalid_request_error", "message": message}
    return web.json_response({"type": "error", "error": error}, status=status)
