"""The one address outside the sandbox, and the only place that uses the key.

A reply is read to its end before the program gets any of it. So an outage, even one in the midst
of a stream, is waited out here, and in the same way for every program.
"""

import asyncio
import io
import json
import logging
import re
import time
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import aiohttp
from yarl import URL

from stripe_gym.baselines.apis.base import is_openai, without
from stripe_gym.baselines.endpoint import Endpoint
from stripe_gym.baselines.failures import Failure
from stripe_gym.coding_agents.reading import calls_in
from stripe_gym.coding_agents.streams import whole_response
from stripe_gym.errors import SetupError
from stripe_gym.runs.folder import Json
from stripe_gym.text import valid_text

MAX_REPLY_BYTES = 64 << 20
_CONTACT_SECONDS = 20
_SHORTEST_SECRET = 12  # A local server's key may be a word, such as "none", that replies hold too.
_HARMLESS = [
    {"role": "system", "content": "You answer briefly."},
    {"role": "user", "content": "Say OK."},
]
_HARMLESS_TOOL = {"name": "wait", "description": "Waits.", "parameters": {"type": "object"}}

_log = logging.getLogger(__name__)
_have_answered: set[str] = set()  # Endpoints that this process knows to be rightly addressed.


@dataclass(frozen=True)
class Answer:
    """`status`, `content_type` and `content` are for the program."""

    status: int
    content_type: str
    content: bytes
    failure: Failure | None = None
    message: Json = field(default_factory=dict)  # The reply as an assistant message, if it is one.
    lost_seconds: float = 0  # To tries that failed.


class ModelServer:
    """Its methods run on the I/O thread."""

    def __init__(self, endpoint: Endpoint, api: str) -> None:
        self._endpoint, self._api = endpoint, api
        self._caps_replies = True
        self._session: aiohttp.ClientSession | None = None

    async def send(self, body: Json, headers: Mapping[str, str]) -> Answer:
        """Raises `SetupError` if the address is wrong."""
        began, tries = time.monotonic(), 0
        while True:
            lost_seconds = time.monotonic() - began if tries else 0
            sent = body | without(self._endpoint.options, "max_tokens")
            cap = self._cap(sent)
            answer = await self._try(sent | cap, headers)
            failure = answer.failure
            if failure and cap and failure.may_fit_a_shorter_reply:
                self._caps_replies = False  # The server has a lower limit of its own.
            elif failure and is_passing(failure) and tries < self._endpoint.retries:
                _log.info("Trying again after %r", self._endpoint.shown(failure))
                await asyncio.sleep(failure.pause(tries))
                tries += 1
            else:
                return replace(answer, lost_seconds=lost_seconds)

    async def send_harmless(self) -> Answer:
        """A request that no conversation has had a hand in."""
        endpoint = self._endpoint
        body = endpoint.api.request(_HARMLESS, [_HARMLESS_TOOL], endpoint.options, endpoint.url)
        return await self.send(body | {self._cap_name(body): 2000}, {})

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    def _cap(self, body: Json) -> Json:
        """Without one, a model could write until its request timed out, and escape its grade."""
        name, most = self._cap_name(body), self._endpoint.options["max_tokens"]
        is_within = isinstance(body.get(name), int) and 0 < body[name] <= most
        return {name: most} if self._caps_replies and not is_within else {}

    def _cap_name(self, body: Json) -> str:
        if self._api == "chat" and "max_tokens" not in body:
            has_new_name = "max_completion_tokens" in body or is_openai(self._endpoint.url)
            return "max_completion_tokens" if has_new_name else "max_tokens"
        return "max_output_tokens" if self._api == "responses" else "max_tokens"

    async def _try(self, body: Json, headers: Mapping[str, str]) -> Answer:
        endpoint = self._endpoint
        try:
            response, content = await self._post(body, headers)
        except (aiohttp.ClientError, TimeoutError) as error:
            failure = Failure(None, f"{type(error).__name__}: {error}")
            is_unreached = isinstance(error, aiohttp.ClientConnectorError)
            if is_unreached and endpoint.identity not in _have_answered:
                reason = endpoint.shown(failure)
                raise SetupError(f"No server answers at {endpoint.url}: {reason}") from None
            return Answer(502, "text/plain", b"", failure)
        if 300 <= response.status < 400:
            raise SetupError(
                f"{endpoint.url} answers with a redirect, which the key does not follow. "
                "Give the address that it leads to."
            )
        key = endpoint.api_key.encode()  # Some servers quote it.
        if len(key) >= _SHORTEST_SECRET:
            content = content.replace(key, b"[API key]")
        elif key and response.status != 200:
            content = re.sub(rb"(?<!\w)%s(?!\w)" % re.escape(key), b"[API key]", content)
        answer = Answer(response.status, response.content_type, content)
        try:
            message = await asyncio.to_thread(self._read, answer, response.headers)
        except Failure as failure:
            return replace(answer, failure=failure)
        _have_answered.add(endpoint.identity)
        return replace(answer, message=message)

    async def _post(
        self, body: Json, headers: Mapping[str, str]
    ) -> tuple[aiohttp.ClientResponse, bytes]:
        endpoint, key = self._endpoint, self._endpoint.api_key or "none"
        self._session = self._session or aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar())
        own = {"authorization": f"Bearer {key}"}
        if self._api == "messages":
            own = {"x-api-key": key, "anthropic-version": "2023-06-01"}
        url = URL(endpoint.url + endpoint.api.path)
        is_direct = urllib.request.proxy_bypass(url.host or "")
        async with self._session.post(
            url,
            data=await asyncio.to_thread(_encoded, body),
            headers={**headers, **own, "content-type": "application/json"},
            allow_redirects=False,
            proxy=None if is_direct else urllib.request.getproxies().get(url.scheme),
            timeout=aiohttp.ClientTimeout(total=endpoint.timeout, sock_connect=_CONTACT_SECONDS),
        ) as response:
            content = bytearray()
            async for piece in response.content.iter_any():
                content += piece
                if len(content) > MAX_REPLY_BYTES:
                    raise aiohttp.ClientPayloadError(f"It is over {MAX_REPLY_BYTES >> 20} MiB.")
            return response, bytes(content)

    def _read(self, answer: Answer, headers: Mapping[str, str]) -> Json:
        endpoint, text = self._endpoint, answer.content[:10_000].decode(errors="replace")
        if answer.status != 200:
            raise Failure(answer.status, f"HTTP {answer.status}: {text}", headers)
        try:
            response = whole_response(self._api, answer.content)
            if error := endpoint.api.error(response):
                raise Failure.inside(error, headers)
            usage, reply = endpoint.api.usage(response), endpoint.api.reply(response)
            calls = calls_in(self._api, response, reply)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            status = 502 if endpoint.identity in _have_answered else 200
            raise Failure(status, f"This is not a model's reply: {text}", headers) from None
        cost = endpoint.prices.cost(usage)
        return {
            "role": "assistant",
            **{name: valid_text(reply[name]) for name in ("content", "reasoning_content")},
            "tool_calls": calls,
            "ending": reply["ending"],
            "usage": without(usage, "cost_usd") | ({} if cost is None else {"cost_usd": cost}),
        }


def is_passing(failure: Failure) -> bool:
    """Output that the server could not read has the status of an outage, and is the model's."""
    return failure.is_outage and not failure.is_unreadable_output


def _encoded(body: Json) -> io.BytesIO:
    return io.BytesIO(json.dumps(body).encode())
