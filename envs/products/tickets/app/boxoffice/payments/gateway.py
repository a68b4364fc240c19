"""The connection to Stripe."""

from collections.abc import Callable
from functools import cache
from typing import Any

import requests
import stripe

from boxoffice import settings
from boxoffice.db import Row

# Stripe has answered, and has said no. After any other error we do not know what happened.
REFUSALS = (stripe.CardError, stripe.InvalidRequestError)

_MOST_KEYS = 8


@cache
def api() -> Any:
    client = stripe.StripeClient(
        settings.secret("STRIPE_SECRET_KEY"),
        max_network_retries=0,
        http_client=stripe.RequestsClient(timeout=20, session=requests.Session()),
    )
    return client.v1


def _is_kept(error: stripe.StripeError) -> bool:
    headers = {name.lower(): each for name, each in (error.headers or {}).items()}
    is_final = headers.get("stripe-should-retry") == "false"
    return error.http_status == 500 and (is_final or "idempotent-replayed" in headers)


def create_once(
    create: Callable[..., Any],
    params: Row,
    key: str,
    find: Callable[[], Row | None] = lambda: None,
) -> Row:
    """Stripe can keep a 500 with its idempotency key. If `find` then shows that nothing was made,
    the next key is tried.
    """
    for number in range(1, _MOST_KEYS):
        try:
            return create(params, {"idempotency_key": f"{key}-{number}"}).to_dict()
        except stripe.APIError as error:
            if not _is_kept(error):
                raise
        if made := find():
            return made
    return create(params, {"idempotency_key": f"{key}-{_MOST_KEYS}"}).to_dict()


def every(listing: Any) -> list[Row]:
    return [each.to_dict() for each in listing.auto_paging_iter()]


def payment_filter(payment: Row) -> dict[str, str]:
    """How Stripe's refunds and disputes name one of our payments."""
    if payment["intent_id"]:
        return {"payment_intent": payment["intent_id"]}
    return {"charge": payment["charge_id"]}
