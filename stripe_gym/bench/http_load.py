"""Two servers, each in a process of its own, and a client that loads them alike."""

import asyncio
import multiprocessing
import re
import selectors
import signal
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from urllib.parse import urlencode, urlsplit

from aiohttp import web

from stripe_gym.simulator import server

# Serves for ever, and reports its URL once it listens.
Serve = Callable[[Callable[[str], None]], None]

_HOST = "127.0.0.1"
_CONNECTIONS = 8
_PATIENCE_SECONDS = 60
_CONTENT_LENGTH = re.compile(rb"\r\ncontent-length: *([0-9]+)", re.IGNORECASE)


def serve_simulator(on_ready: Callable[[str], None]) -> None:
    server.serve(0, on_ready)


def serve_constant(on_ready: Callable[[str], None]) -> None:
    async def answer(request: web.Request) -> web.Response:
        return web.json_response({"id": "cus_1", "object": "customer"})

    async def run() -> None:
        app = web.Application()
        app.router.add_post("/v1/customers", answer)
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        await web.TCPSite(runner, _HOST, 0).start()
        on_ready(f"http://{_HOST}:{runner.addresses[0][1]}")
        await asyncio.Event().wait()

    asyncio.run(run())


@dataclass(frozen=True)
class Server:
    port: int
    link: Connection

    def rate(self, requests: list[bytes]) -> float:
        """Requests a second of the server's CPU time, which a slow client cannot flatter."""
        start = self._cpu_seconds()
        _send_all(self.port, requests)
        return len(requests) / (self._cpu_seconds() - start)

    def _cpu_seconds(self) -> float:
        self.link.send(None)
        return float(_reply(self.link))


@contextmanager
def running(serve: Serve) -> Iterator[Server]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_host, args=(serve, theirs), daemon=True)
    with ours:
        with theirs:
            process.start()
        try:
            yield Server(urlsplit(_reply(ours)).port or 0, ours)
        finally:
            process.kill()
            process.join()


def customer_requests(count: int) -> list[bytes]:
    """Each creates a customer, in an account that is new to the server."""
    key = f"sk_test_{uuid.uuid4().hex}"
    return [_customer_request(key, number) for number in range(count)]


def _customer_request(key: str, number: int) -> bytes:
    fields = {"email": f"ada{number}@example.com", "name": "Ada Byron", "metadata[user]": number}
    form = urlencode(fields, safe="[]")  # The SDKs leave brackets as they are.
    return (
        "POST /v1/customers HTTP/1.1\r\n"
        f"Host: {_HOST}\r\n"
        "User-Agent: stripe-gym bench\r\n"
        f"Authorization: Bearer {key}\r\n"
        f"Idempotency-Key: {uuid.uuid4()}\r\n"
        "Content-Type: application/x-www-form-urlencoded\r\n"
        f"Content-Length: {len(form)}\r\n"
        f"\r\n{form}"
    ).encode()


def _host(serve: Serve, link: Connection) -> None:
    threading.Thread(target=_tell_cpu_time, args=(link,), daemon=True).start()
    serve(link.send)


def _tell_cpu_time(link: Connection) -> None:
    """Answers each message, and ends the process when the other end of the link has gone."""
    with suppress(EOFError, ConnectionError):
        while True:
            link.recv()
            link.send(time.process_time())
    signal.raise_signal(signal.SIGTERM)


def _reply(link: Connection) -> str:
    if not link.poll(_PATIENCE_SECONDS):
        raise TimeoutError("The server under test did not answer.")
    return str(link.recv())


def _send_all(port: int, requests: list[bytes]) -> None:
    """Keeps one request in flight on each connection."""
    unsent = requests[::-1]
    with selectors.DefaultSelector() as busy, ExitStack() as stack:
        for _ in range(min(_CONNECTIONS, len(unsent))):
            client = stack.enter_context(socket.create_connection((_HOST, port), _PATIENCE_SECONDS))
            busy.register(client, selectors.EVENT_READ, client)
            client.sendall(unsent.pop())
        while busy.get_map():
            ready = busy.select(_PATIENCE_SECONDS)
            if not ready:
                raise TimeoutError("The server under test did not answer.")
            for key, _ in ready:
                _read_success(key.data)
                if unsent:
                    key.data.sendall(unsent.pop())
                else:
                    busy.unregister(key.data)


def _read_success(client: socket.socket) -> None:
    answer = b""
    while chunk := client.recv(65536):
        answer += chunk
        head, gap, body = answer.partition(b"\r\n\r\n")
        if gap and (length := _CONTENT_LENGTH.search(head)) and len(body) >= int(length[1]):
            if not head.startswith(b"HTTP/1.1 200 "):
                raise RuntimeError(f"The server under test answered:\n{answer.decode()}")
            return
    raise ConnectionError("The server under test closed the connection.")
