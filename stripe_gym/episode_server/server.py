"""The routes of the episode server, and its start and stop."""

import asyncio
import contextlib
import json
import secrets
import socket
from collections.abc import AsyncIterator

from aiohttp import WSCloseCode, web
from aiohttp.typedefs import Handler
from yarl import URL

from stripe_gym.episode_server import descriptions, tool_calls
from stripe_gym.episode_server.access import Access
from stripe_gym.episode_server.connection import Connection
from stripe_gym.episode_server.session import MAX_ID_CHARACTERS, Session, Sessions
from stripe_gym.tools.calls import MAX_CALL_BYTES

MAX_MESSAGE_BYTES = 4 * MAX_CALL_BYTES  # A client's JSON may escape all that is not ASCII.
SPARE_CONNECTIONS = 1024  # Beyond one for each place: clients that are between episodes.
_STOP_SECONDS = 1


@contextlib.asynccontextmanager
async def serving(
    sessions: Sessions, access: Access, listener: socket.socket, idle_seconds: float = 900
) -> AsyncIterator[str]:
    """Serves until the block ends, and yields the server's URL."""
    app = _Routes(sessions, access, idle_seconds).app()
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=_STOP_SECONDS)
    await runner.setup()
    try:
        await web.SockSite(runner, listener, backlog=socket.SOMAXCONN).start()
        host, port = listener.getsockname()[:2]
        yield str(URL.build(scheme="http", host=host, port=port))
    finally:
        await runner.cleanup()


class _Routes:
    def __init__(self, sessions: Sessions, access: Access, idle_seconds: float) -> None:
        self._sessions = sessions
        self._access = access
        self._idle_seconds = idle_seconds
        self._pages = descriptions.pages(sessions)
        self._sockets: set[web.WebSocketResponse] = set()

    def app(self) -> web.Application:
        app = web.Application(middlewares=[self._guard], client_max_size=MAX_MESSAGE_BYTES)
        app.add_routes([web.get("/ws", self._connect), web.post("/mcp", self._mcp)])
        app.add_routes([web.get(path, self._page) for path in self._pages])
        app.on_shutdown.append(self._hang_up)
        return app

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._access.check(request)
        return await handler(request)

    async def _page(self, request: web.Request) -> web.Response:
        return web.json_response(self._pages[request.path])

    async def _mcp(self, request: web.Request) -> web.Response:
        try:
            asked = json.loads(await request.read())
        except (ValueError, RecursionError):
            refused = tool_calls.error(None, tool_calls.PARSE_ERROR, "The body is not valid JSON.")
            return web.json_response(refused)
        return web.json_response(await tool_calls.answer(asked, self._sessions))

    async def _connect(self, request: web.Request) -> web.WebSocketResponse:
        sessions = self._sessions
        name = request.query.get("session_id") or secrets.token_urlsafe(16)
        if len(name) > MAX_ID_CHARACTERS:
            raise web.HTTPBadRequest(text="The session_id is too long.")
        if len(self._sockets) >= sessions.pool.size + SPARE_CONNECTIONS:
            raise web.HTTPServiceUnavailable(text="The server has too many connections.")
        if (earlier := sessions.by_id.get(name)) and not earlier.is_closed:
            raise web.HTTPConflict(text="That session has a connection already.")
        websocket = web.WebSocketResponse(max_msg_size=MAX_MESSAGE_BYTES, compress=False)
        session = sessions.by_id[name] = Session(sessions)
        self._sockets.add(websocket)
        try:
            await websocket.prepare(request)
            await Connection(websocket, session, sessions).serve(self._idle_seconds)
        finally:
            self._sockets.remove(websocket)
            # A client that gave up on a long step is back under the same id before the step ends.
            if sessions.by_id.get(name) is session:
                del sessions.by_id[name]
        return websocket

    async def _hang_up(self, _: web.Application) -> None:
        stopping = b"The server is stopping."
        closing = [
            each.close(code=WSCloseCode.GOING_AWAY, message=stopping) for each in self._sockets
        ]
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*closing), _STOP_SECONDS)
