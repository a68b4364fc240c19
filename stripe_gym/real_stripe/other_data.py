"""Tells whether an account holds objects that stripe-gym did not make.

Nothing is remembered on this machine. The event that announced an object shows the idempotency key
of the request that made it, and ours are marked.
"""

import json
import time
from collections.abc import Iterator

from stripe_gym.errors import InfraError, SetupError
from stripe_gym.real_stripe.connection import WRITE_MARK, Connection, KeyRefused
from stripe_gym.real_stripe.forms import api_request, error_of
from stripe_gym.simulator.api.schema import api_version
from stripe_gym.simulator.store import Json

# The key of metadata that marks what no event announces: webhook endpoints, connected accounts.
METADATA_MARK = "stripe_gym"

# What clean-up deletes or archives, so that a list has none of ours once all runs have ended.
_LISTS: dict[str, Json] = {
    "/v1/customers": {},
    "/v1/products": {"active": True},
    "/v1/coupons": {},
    "/v1/test_helpers/test_clocks": {},
    "/v1/webhook_endpoints": {},
    "/v1/accounts": {},
}
_UNANNOUNCED = ("webhook_endpoint", "account")
_EVENT_LAG_SECONDS = 60


def require_no_other_data(connection: Connection, how_to_insist: str) -> None:
    """Raises `SetupError`, which ends with `how_to_insist`, such as "pass --shared-account"."""
    try:
        found = other_data(connection)
    except KeyRefused as error:
        raise SetupError(str(error)) from None
    if found:
        raise SetupError(
            f"This Stripe account holds data that stripe-gym did not make: {', '.join(found)}. "
            f"Use the key of a new sandbox, or {how_to_insist}."
        )


def other_data(connection: Connection) -> list[str]:
    """An example of each kind, such as `customer cus_123`."""
    found = []
    for path, params in _LISTS.items():
        is_ours: dict[str, bool] = {}
        objects = _listed(connection, path, params)
        other = next((one for one in objects if not _is_ours(connection, one, is_ours)), None)
        found += [other] if other else []
    # Payments stay for ever, ours too, so only the newest are judged.
    events = _page(connection, "/v1/events", {"type": "payment_intent.created"})["data"]
    found += [event["data"]["object"] for event in events if _is_by_another(event)][:1]
    return [f"{one['object']} {one['id']}" for one in found]


def _is_ours(connection: Connection, obj: Json, known: dict[str, bool]) -> bool:
    if METADATA_MARK in (obj.get("metadata") or {}):
        return True
    if obj["object"] in _UNANNOUNCED:
        return False
    created: int = obj["created"]
    if obj["id"] not in known:
        around = {"gte": created - _EVENT_LAG_SECONDS, "lte": created + _EVENT_LAG_SECONDS}
        params = {"type": f"{obj['object']}.created", "created": around}
        for event in _listed(connection, "/v1/events", params):
            known.setdefault(event["data"]["object"]["id"], not _is_by_another(event))
    # The event of an object that another run has just made may not be listed yet.
    return known.get(obj["id"], abs(time.time() - created) < _EVENT_LAG_SECONDS)


def _is_by_another(event: Json) -> bool:
    """What Stripe makes by itself, as for a renewal, has no request."""
    request = event.get("request") or {}
    key = request.get("idempotency_key") or ""
    return bool(request.get("id")) and not key.startswith(WRITE_MARK)


def _listed(connection: Connection, path: str, params: Json) -> Iterator[Json]:
    while True:
        page = _page(connection, path, params)
        yield from page["data"]
        if not page["has_more"]:
            return
        params = {**params, "starting_after": page["data"][-1]["id"]}


def _page(connection: Connection, path: str, params: Json) -> Json:
    request = api_request("GET", path, {**params, "limit": 100}, {"stripe-version": api_version()})
    response = connection.send(request, show_marks=True)
    if response.status == 200:
        return dict(json.loads(response.body))
    # An account may be without Connect, and another run may have deleted the end of a page.
    if path == "/v1/accounts" or error_of(response).get("code") == "resource_missing":
        return {"data": [], "has_more": False}
    raise InfraError(f"{connection.name} did not list {path}: {error_of(response).get('message')}")
