"""The Stripe client."""

from functools import cache
from typing import Any

import requests
import stripe
from django.conf import settings


@cache
def api() -> Any:
    http = stripe.RequestsClient(timeout=20, session=requests.Session())
    return stripe.StripeClient(
        settings.STRIPE_SECRET_KEY, http_client=http, max_network_retries=0
    ).v1


def label(stripe_object: dict[str, Any], name: str) -> str:
    return (stripe_object.get("metadata") or {}).get(name, "")
