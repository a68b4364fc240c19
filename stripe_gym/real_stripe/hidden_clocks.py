"""Keeps an episode's customers at the episode's date, which is not Stripe's.

Each customer gets a test clock that the episode is never shown. It is moved on when it is needed.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from stripe_gym.errors import InfraError
from stripe_gym.simulator.store import Json

PATH = "/v1/test_helpers/test_clocks"
MOST_SUBSCRIPTIONS = 3  # Of a customer on a test clock.

_LAG_SECONDS = 240  # Stripe takes a meter event from five minutes ahead.
_LEAST_STRIDE = 24 * 3600


@dataclass
class _Clock:
    id: str
    time: int
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class HiddenClocks:
    def __init__(self, post: Callable[[str, Json], Awaitable[Json]]) -> None:
        self.ids: set[str] = set()
        self._post = post
        self._by_customer: dict[str, _Clock] = {}

    async def make(self, time: int) -> Json:
        clock = await self._post(PATH, {"frozen_time": time, "name": "stripe-gym"})
        if "error" in clock:
            raise InfraError(f"Stripe made no test clock: {clock['error'].get('message')}")
        self.ids.add(clock["id"])
        return clock

    def give(self, customer: str, clock: Json) -> None:
        self._by_customer.setdefault(customer, _Clock(clock["id"], clock["frozen_time"]))

    def is_behind(self, customer: str, now: int) -> bool:
        clock = self._by_customer.get(customer)
        return clock is not None and now - clock.time > _LAG_SECONDS

    async def catch_up(self, customer: str, now: int) -> None:
        """How far Stripe lets a clock go at once depends on its subscriptions."""
        clock = self._by_customer[customer]
        async with clock.lock:
            stride = now - clock.time
            while clock.time < now:
                target = min(clock.time + stride, now)
                answer = await self._post(f"{PATH}/{clock.id}/advance", {"frozen_time": target})
                if "error" not in answer:
                    clock.time = target
                elif stride > _LEAST_STRIDE:
                    stride //= 2
                else:
                    reason = answer["error"].get("message")
                    raise InfraError(f"Stripe did not advance a test clock: {reason}")
