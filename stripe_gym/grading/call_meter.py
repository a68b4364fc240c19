"""Counts the calls that an app makes to Stripe's API, and the operations that it was asked for."""

import threading
from urllib.parse import parse_qsl

from stripe_gym.simulator.api.v2_dispatch import STREAM_HOST
from stripe_gym.simulator.messages import Request, Response, Site

API_HOSTS = ("api.stripe.com", STREAM_HOST)
OPERATION_KINDS = ("document", "fetch", "xhr")  # Of a browser's requests. The rest fetch files.


class CallMeter:
    def __init__(self) -> None:
        self.stripe_calls = self.operations = 0
        self._lock = threading.Lock()  # A scenario may send rival requests from other threads.

    def answer(self, api: Site, request: Request) -> Response:
        if not _is_from_stripe_js(request):
            with self._lock:
                self.stripe_calls += 1
        return api(request)

    def add_operations(self, count: int = 1) -> None:
        with self._lock:
            self.operations += count


def _is_from_stripe_js(request: Request) -> bool:
    """The key decides, since a server could send a browser's headers too."""
    if request.headers.keys().isdisjoint(("origin", "sec-fetch-site")):
        return False
    if request.method == "OPTIONS":
        return True
    if key := request.headers.get("authorization"):
        return key.startswith("Bearer pk_")
    fields = parse_qsl(f"{request.query}&{request.body.decode('latin-1')}")
    return all(value.startswith("pk_") for name, value in fields if name == "key")
