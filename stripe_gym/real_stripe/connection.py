"""The one way to Stripe's test mode, and the only code that sends the key."""

import asyncio
import hashlib
import json
import random
import re
import secrets
import time
from dataclasses import replace
from types import TracebackType
from typing import Self

import aiohttp
from yarl import URL

from stripe_gym.errors import InfraError
from stripe_gym.host import runtime
from stripe_gym.real_stripe.forms import FORM, error_of
from stripe_gym.real_stripe.pace import Pace
from stripe_gym.real_stripe.settings import KEY_VARIABLE, STRIPE_URL, read_key, read_rate, read_url
from stripe_gym.simulator.api.dispatch import error_response
from stripe_gym.simulator.api.errors import ApiError
from stripe_gym.simulator.api.idempotency import MAX_KEY_LENGTH
from stripe_gym.simulator.clocks.slow import ADVANCE_PATH, UNDERWAY
from stripe_gym.simulator.messages import Request, Response

# It starts the idempotency key of every write, so Stripe's events tell which objects are ours.
WRITE_MARK = "stripe-gym-write-"

_SENT_HEADERS = (
    "content-type",
    "idempotency-key",
    "stripe-account",
    "stripe-context",
    "stripe-version",
)
_RETURNED_HEADERS = (
    "Content-Type",
    "Idempotency-Key",
    "Idempotent-Replayed",
    "Original-Request",
    "Request-Id",
    "Stripe-Account",
    "Stripe-Rate-Limited-Reason",
    "Stripe-Should-Retry",
    "Stripe-Version",
)
_API_PATH = re.compile(r"/v[12](/(?!(\.|%2[eE]){1,2}(/|$))[\w.~%+:@!$&'()*,;=-]*)+", re.ASCII)
_MAX_ANSWER_BYTES = 64 * 1024 * 1024
_MOST_AT_ONCE = 10  # Stripe also limits how many requests are open.
_ANSWER_SECONDS = 80  # As long as Stripe's SDKs wait.
_MOST_FAILURES = 6
_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 4


class KeyRefused(InfraError):
    """Stripe does not know the key, or the key lacks a permission."""


class Connection:
    """It reads its settings from the environment, and raises `SetupError` if they are wrong.

    Whatever is not an answer to the request itself, such as an outage, raises `InfraError`.
    """

    def __init__(self, *, retry_seconds: float = 120, clock_seconds: float = 600) -> None:
        self._key = read_key()
        self.url = read_url()
        self.name = "Stripe" if self.url == STRIPE_URL else f"The stand-in at {self.url}"
        self._pace = Pace(self._key.fingerprint, read_rate(self.url))
        self._retry_seconds = retry_seconds
        self._clock_seconds = clock_seconds
        self._session: aiohttp.ClientSession | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        runtime.run(self.close())

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    def send(self, request: Request, *, show_marks: bool = False) -> Response:
        """As `forward`, for any thread but the I/O thread."""
        return runtime.run(self.forward(request, show_marks=show_marks))

    async def forward(self, request: Request, *, show_marks: bool = False) -> Response:
        """Stripe's answer. An advance of a test clock is answered once the clock is ready."""
        headers = {name: value for name in _SENT_HEADERS if (value := request.headers.get(name))}
        request = replace(request, headers=headers)
        if refusal := _refusal(request):
            return error_response(refusal)
        response = await self._retried(_marked(request))
        if response.status == 200 and (advance := ADVANCE_PATH.fullmatch(request.path)):
            await self._until_ready(Request("GET", advance["clock"], headers=_reading(request)))
        return response if show_marks else _unmarked(response)

    async def _until_ready(self, read_clock: Request) -> None:
        deadline, polls = time.monotonic() + self._clock_seconds, 0
        while True:
            response = await self._retried(read_clock)
            status = json.loads(response.body).get("status")
            if status == "ready" or response.status == 404:
                return
            if status != "advancing":
                raise InfraError(f"{self.name} failed to advance a test clock: {status}.")
            if time.monotonic() > deadline:
                raise InfraError(
                    f"{self.name} had not advanced a test clock after {self._clock_seconds:g} s."
                )
            await asyncio.sleep(_pause(polls) / 2)
            polls += 1

    async def _retried(self, request: Request) -> Response:
        """A 429 has no effect, and the idempotency key makes any other repeat safe."""
        began, tries, failures = time.monotonic(), 0, 0
        while True:
            await self._pace.wait_for_turn()
            outcome, patience = await self._exchange(request), self._retry_seconds
            if isinstance(outcome, str):
                problem, failures = outcome, failures + 1
            else:
                message = str(error_of(outcome).get("message", "no message"))
                problem = f"HTTP {outcome.status}, {message}"
                if outcome.status == 429:
                    patience = self._clock_seconds if UNDERWAY in message else patience
                elif outcome.status >= 500:
                    is_final = outcome.headers.get("Stripe-Should-Retry") == "false"
                    failures = _MOST_FAILURES if is_final else failures + 1
                elif not (failures and _is_in_flight(outcome)):
                    return self._checked(request, outcome, was_repeated=failures > 0)
            if failures >= _MOST_FAILURES or time.monotonic() > began + patience:
                raise InfraError(f"{self.name} did not answer {_line(request)}: {problem}")
            await asyncio.sleep(_pause(tries))
            tries += 1

    def _checked(self, request: Request, response: Response, was_repeated: bool) -> Response:
        message = str(error_of(response).get("message"))
        is_unknown = response.status == 401 and re.match("(Invalid|Expired) API Key", message)
        if is_unknown or (response.status == 403 and "required permissions" in message):
            raise KeyRefused(f"{self.name} refused the key in {KEY_VARIABLE}: {message}")
        if not _is_from_the_api(response):
            raise InfraError(
                f"{self.name} answered {_line(request)} with HTTP {response.status}, "
                "and not as the API does."
            )
        if was_repeated and request.method == "DELETE" and response.status in (400, 404):
            # The first try may have deleted it, and /v1 does not replay a DELETE.
            raise InfraError(f"{self.name} lost the answer to {_line(request)}.")
        return response

    async def _exchange(self, request: Request) -> Response | str:
        """The answer, or why there was none. aiohttp's errors hold the key, so none leaves."""
        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=_MOST_AT_ONCE),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"Authorization": self._key.authorization(), "User-Agent": "stripe-gym"},
            timeout=aiohttp.ClientTimeout(sock_connect=15, sock_read=_ANSWER_SECONDS),
        )
        url = URL(self.url + request.path + (request.query and f"?{request.query}"), encoded=True)
        try:
            async with self._session.request(
                request.method,
                url,
                headers={"content-type": FORM, **request.headers},
                data=request.body or None,
                allow_redirects=False,
            ) as answer:
                body = bytearray()
                async for piece in answer.content.iter_any():
                    body += piece
                    if len(body) > _MAX_ANSWER_BYTES:
                        return f"the answer is over {_MAX_ANSWER_BYTES} bytes"
        except (aiohttp.ClientError, OSError) as error:
            return self._scrubbed(f"{type(error).__name__}: {error}")
        kept = (name for name in _RETURNED_HEADERS if name in answer.headers)
        headers = {name: self._scrubbed(answer.headers[name]) for name in kept}
        return Response(answer.status, self._key.scrub(bytes(body)), headers)

    def _scrubbed(self, text: str) -> str:
        return self._key.scrub(text.encode(errors="replace")).decode()


def _refusal(request: Request) -> ApiError | None:
    if request.method not in ("GET", "POST", "DELETE") or not _API_PATH.fullmatch(request.path):
        return ApiError(f"Unrecognized request URL ({_line(request)}).", status=404)
    is_plain = all(value.isascii() and value.isprintable() for value in request.headers.values())
    if not is_plain or not re.fullmatch(r'[!"$-~]*', request.query):
        return ApiError("Invalid request: its query or a header has characters that need encoding.")
    return None


def _marked(request: Request) -> Request:
    given = request.headers.get("idempotency-key") or secrets.token_hex(16)
    is_write = request.method == "POST" or (request.method, request.path[:3]) == ("DELETE", "/v2")
    if not is_write or len(given) > MAX_KEY_LENGTH:  # Stripe refuses a key that is too long.
        return request
    if len(WRITE_MARK + given) > MAX_KEY_LENGTH:
        given = hashlib.sha256(given.encode()).hexdigest()
    return replace(request, headers={**request.headers, "idempotency-key": WRITE_MARK + given})


def _unmarked(response: Response) -> Response:
    headers = {name: value.removeprefix(WRITE_MARK) for name, value in response.headers.items()}
    return Response(response.status, response.body.replace(WRITE_MARK.encode(), b""), headers)


def _reading(request: Request) -> dict[str, str]:
    return {name: value for name, value in request.headers.items() if name.startswith("stripe-")}


def _is_in_flight(response: Response) -> bool:
    return response.status == 409 and error_of(response).get("code") == "idempotency_key_in_use"


def _is_from_the_api(response: Response) -> bool:
    """A redirect, or the page of a firewall, is not."""
    return not 300 <= response.status < 400 and response.body.lstrip().startswith(b"{")


def _pause(tries: int) -> float:
    longest = min(_FIRST_PAUSE_SECONDS * 2.0 ** min(tries, 10), _LONGEST_PAUSE_SECONDS)
    return random.uniform(longest / 2, longest)


def _line(request: Request) -> str:
    return f"{request.method} {request.path[:200]}"
