"""Stands in for the Dashboard's page of restricted keys. Stripe itself has no API for them."""

import json

from stripe_gym.simulator.account import Account
from stripe_gym.simulator.api import errors
from stripe_gym.simulator.api.auth import authenticate
from stripe_gym.simulator.api.dispatch import error_response
from stripe_gym.simulator.api.restricted import create_restricted_key, grants
from stripe_gym.simulator.messages import Request, Response

KEYS_PATH = "/_dashboard/restricted_keys"
MAX_KEYS = 1000


def handle_keys(account: Account, request: Request) -> Response:
    """Takes the JSON `{"permissions": {...}, "connect": {...}}` and answers `{"key": ...}`.

    If the body also has a `key` that exists, that key is edited and no new one is made.
    """
    try:
        key = _save(account, request)
    except errors.ApiError as error:
        return error_response(error)
    return Response(200, json.dumps({"key": key}).encode(), {"Content-Type": "application/json"})


def _save(account: Account, request: Request) -> str:
    if authenticate(account, request.headers) != account.secret_key:
        raise errors.ApiError("Only the secret key can manage restricted keys.", status=403)
    try:
        body = json.loads(request.body)
    except (ValueError, RecursionError):
        body = None
    if request.method != "POST" or not isinstance(body, dict):
        raise errors.invalid("POST a JSON object with `permissions` and `connect`.")
    permissions, connect = body.get("permissions", {}), body.get("connect", {})
    try:
        granted = grants(permissions, connect)
    except (ValueError, RecursionError) as error:
        raise errors.invalid(str(error)) from None
    key = body.get("key")
    if isinstance(key, str) and key in account.restricted_keys:
        account.restricted_keys[key] = granted
        return key
    if len(account.restricted_keys) >= MAX_KEYS:
        raise errors.over_limit(f"an account can have at most {MAX_KEYS} restricted keys")
    return create_restricted_key(account, permissions, connect)
