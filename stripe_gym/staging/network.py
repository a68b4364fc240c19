"""The network between an app and Stripe, which fails where a grader or an agent aims.

A fault is aimed at what a call does and whom it is about, so it strikes whichever calls a payment
is made of, and in whatever order customers are served.
"""

import asyncio
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field

from stripe_gym.simulator import Account
from stripe_gym.simulator.messages import Request, Response, Site
from stripe_gym.staging import stripe_calls
from stripe_gym.staging.faults import DROPPED, SAVED_ERROR, Fault, answer_lost, passes
from stripe_gym.staging.stripe_calls import MOVES_MONEY


@dataclass(eq=False)
class Aim:
    faults: Iterator[Fault]
    at: str
    parties: Collection[str]
    must_strike: bool
    strikes: int = 0
    times: list[float] = field(default_factory=list)  # Of every call that it matched.

    @property
    def missed(self) -> str:
        return "" if self.strikes else "it never made the call that the fault was aimed at"


class FaultyNetwork:
    """`carry` is a gateway's interceptor."""

    def __init__(self, account: Account, kill: Callable[[], Future[None]]) -> None:
        """`kill` begins to kill the app, and returns at once."""
        self.crash: Future[None] | None = None  # Once a fault has killed the app.
        self._account, self._kill = account, kill
        self._aims: list[Aim] = []
        self._blackout: Aim | None = None
        self._striking: Aim | None = None
        self._saved_keys: set[str] = set()
        self._in_flight: list[tuple[Request, Site]] = []

    def aim(
        self,
        faults: Iterable[Fault],
        *parties: str,
        at: str = MOVES_MONEY,
        must_strike: bool = True,
    ) -> Aim:
        """The next calls like `at`, about one of `parties` if there are any, meet these in turn.

        A grader's scenario fails if it ends with a fault that had to strike, and never did.
        """
        self._aims.append(aim := Aim(iter(faults), at, parties, must_strike))
        return aim

    def mend(self) -> None:
        """Ends all trouble. Saved errors stay, as in Stripe, and so do calls in flight."""
        self._aims, self._blackout = [], None

    async def blackout(self, request: Request, stripe: Site) -> Response:
        """The call takes effect, and from then on nothing gets through."""
        self._blackout = self._striking
        return await answer_lost(request, stripe)

    async def saved_error(self, request: Request, stripe: Site) -> Response:
        """A 500 that Stripe replays for the call's idempotency key."""
        self._saved_keys.add(request.headers.get("idempotency-key", ""))
        return SAVED_ERROR

    async def saved_error_after_paying(self, request: Request, stripe: Site) -> Response:
        stripe(request)
        return await self.saved_error(request, stripe)

    async def delayed(self, request: Request, stripe: Site) -> Response:
        """The connection drops. The call arrives just before the next that would move money."""
        self._in_flight.append((request, stripe))
        return DROPPED

    async def kill_before(self, request: Request, stripe: Site) -> Response:
        self.crash = self._kill()
        await asyncio.wait([asyncio.wrap_future(self.crash)])
        return DROPPED

    async def kill_after(self, request: Request, stripe: Site) -> Response:
        stripe(request)
        return await self.kill_before(request, stripe)

    async def carry(self, request: Request, stripe: Site) -> Response:
        if self.crash:  # No other thread of the dying program may hear anything more.
            await asyncio.wait([asyncio.wrap_future(self.crash)])
            return DROPPED
        if self._blackout:
            self._blackout.strikes += 1
            self._blackout.times.append(time.monotonic())
            return DROPPED
        key = request.headers.get("idempotency-key")
        if key and key in self._saved_keys and request.method == "POST":
            return SAVED_ERROR
        while self._in_flight and stripe_calls.is_like(request, MOVES_MONEY):
            await passes(*self._in_flight.pop())
        return await self._fault_for(request)(request, stripe)

    def _fault_for(self, request: Request) -> Fault:
        alike = [each for each in self._aims if stripe_calls.is_like(request, each.at)]
        about = stripe_calls.parties(self._account, request) if alike else set()
        for aim in alike:
            if not aim.parties or about.intersection(aim.parties):
                aim.times.append(time.monotonic())
                if fault := next(aim.faults, None):
                    aim.strikes += fault is not passes
                    self._striking = aim
                    return fault
        return passes
