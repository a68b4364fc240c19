"""The HTTP shell around the simulator."""

import asyncio
import contextlib
import gc
import logging
import os
import signal
import socket
import threading
from collections.abc import Awaitable, Callable
from functools import partial

from aiohttp import web
from aiohttp.http import HttpProcessingError

from stripe_gym.simulator import limits, turns
from stripe_gym.simulator.api.dispatch import error_response
from stripe_gym.simulator.api.errors import invalid, too_large
from stripe_gym.simulator.messages import Request, Response
from stripe_gym.simulator.stand_in import Conditions, Throttle
from stripe_gym.simulator.standalone import Standalone
from stripe_gym.simulator.webhook_sender import WebhookSender

_HOST = "127.0.0.1"
_TICK_SECONDS = 1
_SENT_AT_ONCE = 256 * 1024
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


def _is_our_fault(record: logging.LogRecord) -> bool:
    """A client that sends broken HTTP gets its 400, but cannot fill our log."""
    error = record.exc_info[1] if record.exc_info else None
    return not isinstance(error, HttpProcessingError | web.RequestPayloadError | ConnectionError)


logger = logging.getLogger(__name__)
logger.addFilter(_is_our_fault)


def make_server(respond: Callable[[Request], Response | Awaitable[Response]]) -> web.Server:
    """A protocol factory for the running event loop, on which `respond` is called."""

    async def answer(incoming: web.BaseRequest) -> web.StreamResponse:
        try:
            body = await _read_body(incoming)
        except (HttpProcessingError, web.RequestPayloadError):
            response = error_response(invalid("Invalid request: the body could not be read."))
        else:
            fits = len(body) <= limits.MAX_BODY_BYTES
            given = respond(_request(incoming, body)) if fits else error_response(too_large())
            response = given if isinstance(given, Response) else await given
        if response.lost and incoming.transport:
            incoming.transport.abort()
        if len(response.body) > _SENT_AT_ONCE:
            return await _send_in_pieces(incoming, response)
        return web.Response(status=response.status, body=response.body, headers=response.headers)

    return web.Server(
        answer,
        logger=logger,
        access_log=None,
        auto_decompress=False,
        max_line_size=limits.MAX_URL_BYTES,
    )


def serve(port: int, on_ready: Callable[[str], None], conditions: Conditions | None = None) -> None:
    """Runs the simulator alone until Ctrl-C or SIGTERM. Port 0 takes any free port."""
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise OSError(error.errno, f"Cannot listen on {_HOST}:{port}: {reason}") from None
    with listener, contextlib.suppress(KeyboardInterrupt):
        asyncio.run(_serve(listener, on_ready, conditions))


async def _serve(
    listener: socket.socket, on_ready: Callable[[str], None], conditions: Conditions | None
) -> None:
    base_url = f"http://{_HOST}:{listener.getsockname()[1]}"
    stopped = asyncio.Event()
    if threading.current_thread() is threading.main_thread():
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopped.set)
        # The process is ours, and what its accounts allocate is kept, so most collections are idle.
        gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    sender = WebhookSender()
    simulator = Standalone(base_url, sender.visit, conditions.clock_seconds if conditions else 0)

    def respond(request: Request) -> Awaitable[Response]:
        return turns.run(partial(simulator.respond, request))

    server = make_server(Throttle(respond, conditions).respond if conditions else respond)
    runner = web.ServerRunner(server, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        on_ready(base_url)
        while not stopped.is_set():
            simulator.tick()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(stopped.wait(), _TICK_SECONDS)
    finally:
        await runner.cleanup()
        await sender.close()


async def _read_body(incoming: web.BaseRequest) -> bytes:
    """The body, or one byte more than the limit."""
    if incoming.headers.get("Expect", "").lower() == "100-continue":
        await incoming.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    body, content = bytearray(), incoming.content
    while len(body) <= limits.MAX_BODY_BYTES:
        body += await content.read(limits.MAX_BODY_BYTES + 1 - len(body))
        if content.at_eof():
            break
    return bytes(body)


async def _send_in_pieces(incoming: web.BaseRequest, response: Response) -> web.StreamResponse:
    """Encrypting megabytes at once would hold up the loop."""
    stream = web.StreamResponse(status=response.status, headers=response.headers)
    stream.content_length = len(response.body)
    with contextlib.suppress(ConnectionError):
        await stream.prepare(incoming)
        for start in range(
            0, 0 if incoming.method == "HEAD" else len(response.body), _SENT_AT_ONCE
        ):
            await stream.write(response.body[start : start + _SENT_AT_ONCE])
            await asyncio.sleep(0)
    return stream


def _request(incoming: web.BaseRequest, body: bytes) -> Request:
    return Request(
        method=incoming.method,
        path=incoming.rel_url.raw_path,
        query=incoming.rel_url.raw_query_string,
        headers={name.lower(): value for name, value in incoming.headers.items()},
        body=body,
        # `incoming.host` would look this machine's name up when the header is missing.
        host=incoming.headers.get("Host", ""),
    )
