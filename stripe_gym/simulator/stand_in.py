"""What makes `stripe-gym serve` as slow and as strict as Stripe's test mode."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from stripe_gym.simulator.api.auth import presented_key
from stripe_gym.simulator.api.dispatch import error_response
from stripe_gym.simulator.api.errors import ApiError
from stripe_gym.simulator.messages import Request, Response

_TOO_MANY = ApiError("Request rate limit exceeded.", status=429, code="rate_limit")


@dataclass(frozen=True, slots=True)
class Conditions:
    latency_seconds: float = 0
    rate_limit: int = 0  # Requests a second for each key. 0 is no limit.
    clock_seconds: float = 0  # How long a test clock takes to advance.


class Throttle:
    """Delays the API's answers, and refuses the requests that are over the rate limit."""

    def __init__(
        self, respond: Callable[[Request], Awaitable[Response]], conditions: Conditions
    ) -> None:
        self._respond = respond
        self._conditions = conditions
        self._last_second: deque[tuple[float, str]] = deque()

    async def respond(self, request: Request) -> Response:
        if not request.path.startswith(("/v1/", "/v2/")):
            return await self._respond(request)
        if self._admits(presented_key(request.headers)):
            response = await self._respond(request)
        else:
            refusal = error_response(_TOO_MANY)
            reason = {"Stripe-Rate-Limited-Reason": "global-rate"}
            response = replace(refusal, headers={**refusal.headers, **reason})
        await asyncio.sleep(self._conditions.latency_seconds)
        return response

    def _admits(self, key: str) -> bool:
        if not self._conditions.rate_limit:
            return True
        now, recent = time.monotonic(), self._last_second
        while recent and recent[0][0] <= now - 1:
            recent.popleft()
        if sum(sender == key for _, sender in recent) >= self._conditions.rate_limit:
            return False
        recent.append((now, key))
        return True
