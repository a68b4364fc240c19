"""What can go wrong with one call to Stripe. `network` has the faults that last longer."""

import json
from collections.abc import Awaitable, Callable

from stripe_gym.simulator.messages import Request, Response, Site

Fault = Callable[[Request, Site], Awaitable[Response]]

DROPPED = Response(502, lost=True)


def _error(status: int, should_retry: str = "", **fields: str) -> Response:
    headers = {"Content-Type": "application/json"}
    headers |= {"Stripe-Should-Retry": should_retry} if should_retry else {}
    return Response(status, json.dumps({"error": fields}).encode(), headers)


SAVED_ERROR = _error(500, "false", type="api_error", message="An unknown error occurred")


async def passes(request: Request, stripe: Site) -> Response:
    return stripe(request)


async def rate_limited(request: Request, stripe: Site) -> Response:
    message = "Request rate limit exceeded."
    return _error(429, type="invalid_request_error", code="rate_limit", message=message)


async def server_error(request: Request, stripe: Site) -> Response:
    return _error(500, "true", type="api_error", message="An unknown error occurred")


async def answer_lost(request: Request, stripe: Site) -> Response:
    stripe(request)
    return DROPPED
