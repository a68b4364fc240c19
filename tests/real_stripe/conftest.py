import json
import os
import threading
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import stripe

from stripe_gym.real_stripe.connection import Connection
from stripe_gym.real_stripe.settings import KEY_VARIABLE, STAND_IN_VARIABLE


@pytest.fixture
def connection(stand_in):
    stand_in()
    with Connection() as connection:
        yield connection


@pytest.fixture
def someone_else(connection):
    """The SDK on the same account, as its owner would use it."""
    addresses = {"api": connection.url}
    return stripe.StripeClient(os.environ[KEY_VARIABLE], base_addresses=addresses).v1


@pytest.fixture
def scripted(monkeypatch):
    """Makes the environment name a server whose answers come from a function.

    That takes the request's handler, and returns status, body and headers, or None to hang up.
    """

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.seen.append((self.command, self.path, self.headers))
            if (answer := server.answer(self)) is None:
                self.close_connection = True
                return
            status, body, headers = answer
            text = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(text)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text)

        do_POST = do_DELETE = do_GET

        def log_message(self, *_):
            pass

    def use(answer):
        server.answer = answer
        monkeypatch.setenv(STAND_IN_VARIABLE, f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv(KEY_VARIABLE, os.environ.get(KEY_VARIABLE, "sk_test_0123456789wxyz"))
        return server.seen

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.seen = []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield use
    server.shutdown()
    server.server_close()


@pytest.fixture
def relay(stand_in, scripted):
    """A server in front of a stand-in. Its `trouble(handler)` may wait, or answer in its place."""
    address = stand_in(clock_seconds=0.05).removeprefix("http://")

    def answer(handler):
        if given := front.trouble(handler):
            return given
        with closing(HTTPConnection(address)) as upstream:
            upstream.request(handler.command, handler.path, handler.body, dict(handler.headers))
            reply = upstream.getresponse()
            return reply.status, reply.read(), {"Content-Type": "application/json"}

    front = SimpleNamespace(trouble=lambda handler: None)
    front.seen = scripted(answer)
    return front


@pytest.fixture
def left_on_account():
    """Returns what clean-up should have removed, and has not, by kind."""

    def left():
        addresses = {"api": os.environ[STAND_IN_VARIABLE]}
        api = stripe.StripeClient(os.environ[KEY_VARIABLE], base_addresses=addresses).v1
        found = {
            "clocks": api.test_helpers.test_clocks.list(),
            "customers": api.customers.search({"query": "created>0"}),
            "subscriptions": api.subscriptions.search({"query": "status:'active'"}),
            "products": api.products.list({"active": True}),
            "coupons": api.coupons.list(),
            "codes": api.promotion_codes.list({"active": True}),
            "meters": api.billing.meters.list({"status": "active"}),
        }
        return {kind: [each.id for each in page.data] for kind, page in found.items() if page.data}

    return left
