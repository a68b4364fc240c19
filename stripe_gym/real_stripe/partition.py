"""The part of a shared Stripe account that one episode, or one grading, can see and change."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine, Iterable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl, unquote, unquote_plus, urlencode

from stripe_gym.errors import InfraError, SetupError
from stripe_gym.real_stripe.admission import operation_of
from stripe_gym.real_stripe.connection import Connection
from stripe_gym.real_stripe.families import CATALOG, PARENTS, Families, date_of
from stripe_gym.real_stripe.forms import api_request
from stripe_gym.real_stripe.hidden_clocks import HiddenClocks
from stripe_gym.real_stripe.journal import Journal
from stripe_gym.real_stripe.names import FREE_FORM, ID, Names, id_in
from stripe_gym.simulator.api.errors import ApiError
from stripe_gym.simulator.api.schema import api_version
from stripe_gym.simulator.json_text import decode
from stripe_gym.simulator.messages import Request
from stripe_gym.simulator.store import Json

T = TypeVar("T")

_LINKS = ("id", *PARENTS, "source")
_BILLED = frozenset(("subscription", "subscription_schedule", "invoice"))
_SLACK_SECONDS = 60

_log = logging.getLogger(__name__)


class Answer(NamedTuple):
    status: int
    body: Json
    headers: dict[str, str]


def own_request(method: str, path: str, params: Json | None = None) -> Request:
    """One of ours, which is always in the simulator's API version."""
    return api_request(method, path, params or {}, {"stripe-version": api_version()})


class Partition:
    """It belongs to the I/O thread. Once Stripe has failed it, every call raises `InfraError`."""

    def __init__(self, now: Callable[[], int]) -> None:
        self.time_in_script = 0  # While a task's set-up is being repeated.
        self._now = now
        self.names, self.families = Names(), Families()
        self.clocks = HiddenClocks(self._post)
        self.failure = ""
        self.opened = self.events_from = 0  # By Stripe's clock.
        self.in_flight: set[asyncio.Task[Any]] = set()
        self._connection = Connection()
        self._journal = Journal(self._connection)
        self._skew = 0.0
        self._new_customers: dict[str, Json] = {}  # Their clocks, by idempotency key.

    def now(self) -> int:
        """The episode's time."""
        return self.time_in_script or self._now()

    @property
    def stripe_time(self) -> int:
        return int(time.time() + self._skew)

    async def open(self) -> None:
        """A new test clock tells what time Stripe has."""
        self.opened = (await self.clocks.make(self.now()))["created"]
        self._skew = self.opened - time.time()

    async def close(self) -> None:
        self.failure = self.failure or "The account has been removed from Stripe."
        try:
            while self.in_flight:
                await asyncio.wait(self.in_flight)
            await self._journal.clean_up()
        finally:
            await self._connection.close()

    def check(self) -> None:
        if self.failure:
            raise InfraError(self.failure)

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """The work goes on even if its caller is interrupted, so what it makes is cleaned up."""
        task = asyncio.create_task(work)
        self.in_flight.add(task)
        task.add_done_callback(self._ended)
        return task

    async def send(self, request: Request, twin: Json | None = None, born: int = 0) -> Answer:
        """Stripe's answer to a request that names or makes the episode's own objects.

        `twin` is the simulator's answer to it. A new customer's time begins at `born`, or now.
        """
        is_write = request.method != "GET" and not request.path.endswith("preview")
        text = f"{unquote(request.path)} {unquote_plus(f'{request.query} {request.body.decode()}')}"
        named = self.families.heads_of(ID.findall(text))
        await self.catch_up(named, idle_too=is_write)
        clock = await self._clock_for(request, born)
        answer = await self.send_unread(request, {"test_clock": clock["id"]} if clock else {})
        if twin:
            self.names.pair(answer.body, twin)
        body = self.localized(answer.body)
        if clock and answer.status == 200:
            self.clocks.give(body["id"], clock)
        if is_write:
            self._note_write(named, body)
        return answer._replace(body=body)

    async def send_unread(self, request: Request, real_params: Json | None = None) -> Answer:
        """Its answer has real ids, and may hold the objects of others."""
        real = self.names.to_stripe(request, operation_of(request), self.now())
        more = urlencode(real_params or {})
        if request.method == "GET":
            real = replace(real, query=f"{real.query}&{more}".strip("&"))
        else:
            real = replace(real, body=f"{real.body.decode()}&{more}".strip("&").encode())
        return await self._forward(real)

    def owns(self, real: Json) -> bool:
        """Whether an object in a list of the whole account's is the episode's."""
        if real["object"] == "event":
            return real["created"] >= self.events_from and self.owns(real["data"]["object"])
        return any(self.names.owns(id_in(real.get(name))) for name in _LINKS)

    def localized(self, real: Any, is_current: bool = True) -> Any:
        """A part of an answer as the episode sees it. Its objects become the episode's own."""
        if isinstance(real, str):
            return self.names.from_stripe(real)
        if isinstance(real, list):
            return [self.localized(each, is_current) for each in reversed(real)][::-1]
        if not isinstance(real, dict):
            return real
        if id_in(real.get("test_clock")) in self.clocks.ids:
            real = {**real, "test_clock": None}
        if isinstance(real.get("id"), str) and "object" in real:
            real = self._noted(real, is_current)
        is_current &= real.get("object") != "event"
        return {name: self._field(name, value, is_current) for name, value in real.items()}

    async def catch_up(self, heads: Iterable[str], idle_too: bool = False) -> None:
        """Brings customers to the episode's time. For one who is idle, nothing can fall due."""
        now = self.now()
        if late := self.behind(heads, idle_too):
            await all_of(self.clocks.catch_up(each, now) for each in late)
            self.families.touch(late)

    def behind(self, heads: Iterable[str], idle_too: bool = False) -> list[str]:
        now, families = self.now(), self.families
        return [
            each
            for each in heads
            if self.clocks.is_behind(each, now)
            and each in families.emails
            and (idle_too or families.held[each] & _BILLED)
        ]

    def _field(self, name: str, value: Any, is_current: bool) -> Any:
        if name in FREE_FORM and isinstance(value, dict):  # Its keys mean nothing.
            return {key: self.localized(text) for key, text in value.items()}
        return self.localized(value, is_current) if value else value

    def _noted(self, real: Json, is_current: bool) -> Json:
        """The object, with the episode's time if Stripe has dated it by its own."""
        names, dates = self.names, self.families.dates
        if real["object"] == "coupon" and not names.owns(real["id"]):
            names.learn(real["id"])  # It has no prefix to be known by.
        own = names.from_stripe(real["id"])
        if "created" in real and self.opened <= date_of(real) <= self.stripe_time + _SLACK_SECONDS:
            real = {**real, "created": dates.setdefault(own, self.now())}
        dates.setdefault(own, date_of(real))
        if is_current:
            pricing = (real.get("pricing") or {}).get("price_details") or {}
            links = {name: id_in(real.get(name)) for name in (*PARENTS, "test_clock")}
            fields = (pricing | real | links).items()
            texts = {name: names.from_stripe(v) for name, v in fields if isinstance(v, str)}
            deleted = {"deleted": real.get("deleted")}
            self.families.note(texts | deleted, filter(names.knows, texts.values()))
        return real

    def _note_write(self, named: set[str], answer: Json) -> None:
        families = self.families
        heads = {each for each in named if families.kinds[each] not in CATALOG}
        subject = answer.get("error", {}).get("payment_intent") or answer
        heads |= families.heads_of([subject.get("id", "")])
        passengers = [one for one, clock in families.clocks.items() if clock in heads]
        families.touch([*heads, *passengers])

    async def _clock_for(self, request: Request, born: int) -> Json | None:
        """The hidden clock of the customer whom the request makes, if it gives them none."""
        if (request.method, request.path) != ("POST", "/v1/customers"):
            return None
        if dict(parse_qsl(f"{request.query}&{request.body.decode()}")).get("test_clock"):
            return None
        key = request.headers.get("idempotency-key", "")
        if key not in self._new_customers:
            clock = await self.clocks.make(born or self.now())
            return self._new_customers.setdefault(key, clock) if key else clock
        return self._new_customers[key]  # A repeat must have the same parameters.

    async def _post(self, path: str, params: Json) -> Json:
        return (await self._forward(own_request("POST", path, params))).body

    async def _forward(self, request: Request) -> Answer:
        self.check()
        response = await self._connection.forward(request)
        self._journal.note(request, response)
        return Answer(response.status, decode(response.body.decode()), dict(response.headers))

    def _ended(self, task: asyncio.Task[Any]) -> None:
        self.in_flight.discard(task)
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, ApiError | SetupError) and not self.failure:
            self.failure = str(error)
            if not isinstance(error, InfraError):
                self.failure = f"An answer of Stripe's could not be read: {error!r}"
                _log.error(self.failure, exc_info=error)


async def all_of(works: Iterable[Coroutine[Any, Any, T]], at_once: int = 8) -> list[T]:
    """Their results in order. It raises only when all have ended, so that none is left running."""
    turns = asyncio.Semaphore(at_once)

    async def in_turn(work: Coroutine[Any, Any, T]) -> T:
        async with turns:
            return await work

    tasks = [asyncio.create_task(in_turn(each)) for each in works]
    await asyncio.gather(*tasks, return_exceptions=True)
    return [each.result() for each in tasks]
