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


def _is_replay(error: stripe.StripeError) -> bool:
    headers = {name.lower(): each for name, each in (error.headers or {}).items()}
    return headers.get("idempotent-replayed") == "true"


def create_once(create: Callable[..., Any], params: Row, key: str) -> Row:
    """Stripe keeps a 500 with its idempotency key, so such a key is followed by the next."""
    for number in range(_MOST_KEYS - 1):
        try:
            return create(params, {"idempotency_key": f"{key}-{number}"}).to_dict()
        except stripe.APIError as error:
            if not _is_replay(error):
                raise
    return create(params, {"idempotency_key": f"{key}-{_MOST_KEYS}"}).to_dict()


def every(listing: Any) -> list[Row]:
    return [each.to_dict() for each in listing.auto_paging_iter()]


def payment_filter(payment: Row) -> dict[str, str]:
    """How Stripe's refunds and disputes name one of our payments."""
    if payment["intent_id"]:
        return {"payment_intent": payment["intent_id"]}
    return {"charge": payment["charge_id"]}
