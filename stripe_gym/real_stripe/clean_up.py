"""Removes what a run made, as far as Stripe allows. Payments, refunds and events stay for ever."""

import asyncio
import json
from typing import NamedTuple
from urllib.parse import quote

from stripe_gym.errors import InfraError
from stripe_gym.real_stripe.connection import Connection
from stripe_gym.real_stripe.forms import api_request, error_of
from stripe_gym.simulator.api.schema import api_version
from stripe_gym.simulator.messages import Request, Response
from stripe_gym.simulator.store import Json


class _Way(NamedTuple):
    method: str
    action: str = ""
    params: Json = {}  # noqa: RUF012
    # Stripe refuses it for an object that has already ended, and that needs nothing more.
    is_optional: bool = False


_DELETE = _Way("DELETE")
_ARCHIVE = _Way("POST", params={"active": False})
_CANCEL = _Way("POST", "/cancel", is_optional=True)
_CLOCKS = "/v1/test_helpers/test_clocks"
# By the path that makes a kind, in the order of removal. The first way that works is the last.
_WAYS: dict[str, tuple[_Way, ...]] = {
    "/v1/webhook_endpoints": (_DELETE,),
    "/v2/core/event_destinations": (_DELETE,),
    "/v1/checkout/sessions": (_Way("POST", "/expire", is_optional=True),),
    "/v1/payment_links": (_ARCHIVE,),
    _CLOCKS: (_DELETE,),
    "/v1/subscription_schedules": (_CANCEL,),
    "/v1/subscriptions": (_Way("DELETE", is_optional=True),),
    "/v1/invoices": (_DELETE, _Way("POST", "/void", is_optional=True)),
    "/v1/invoiceitems": (_Way("DELETE", is_optional=True),),
    "/v1/payment_intents": (_CANCEL,),
    "/v1/setup_intents": (_CANCEL,),
    "/v1/customers": (_DELETE,),
    "/v1/tax_ids": (_DELETE,),
    # The account's default configuration cannot be switched off.
    "/v1/billing_portal/configurations": (_ARCHIVE._replace(is_optional=True),),
    "/v1/promotion_codes": (_ARCHIVE,),
    "/v1/coupons": (_DELETE,),
    "/v1/plans": (_DELETE,),
    # A product with prices cannot be deleted, and its default price cannot be archived.
    "/v1/products": (_DELETE, _Way("POST", params={"active": False, "default_price": ""})),
    "/v1/prices": (_Way("POST", params={"active": False, "lookup_key": ""}), _ARCHIVE),
    "/v1/billing/meters": (_Way("POST", "/deactivate", is_optional=True),),
    "/v1/entitlements/features": (_ARCHIVE._replace(is_optional=True),),
    "/v1/shipping_rates": (_ARCHIVE,),
    "/v1/tax_rates": (_ARCHIVE,),
    "/v1/tax/registrations": (_Way("POST", params={"expires_at": "now"}),),
    "/v1/accounts": (_DELETE,),
}
# What a request makes besides its answer: a parameter's start, the answer's field, and the path.
_MADE_INLINE = {
    "/v1/prices": (b"product_data", "product", "/v1/products"),
    "/v1/plans": (b"product%5B", "product", "/v1/products"),
    "/v1/products": (b"default_price_data", "default_price", "/v1/prices"),
}
_AT_ONCE = 8


class Made:
    """The objects that requests have created. One that was only read or changed is not touched."""

    def __init__(self) -> None:
        # By path: each id, with the connected account that it is in.
        self._ids: dict[str, dict[str, str]] = {path: {} for path in _WAYS}

    def __bool__(self) -> bool:
        return any(self._ids.values())

    @staticmethod
    def takes(request: Request) -> bool:
        """Whether the request may make something that can be removed."""
        return request.method == "POST" and request.path in _WAYS

    def note(self, request: Request, response: Response) -> None:
        if not self.takes(request):
            return
        answer = json.loads(response.body)
        if response.status != 200:  # A declined card leaves its intent.
            answer = answer["error"].get(request.path.removeprefix("/v1/")[:-1]) or {}
        # Deleting a clock takes all that lives on it.
        if "id" not in answer or _id(answer.get("test_clock")) in self._ids[_CLOCKS]:
            return
        if answer.get("status") != "succeeded":
            self._add(request, request.path, answer["id"])
        if request.path in _MADE_INLINE:
            param, field, path = _MADE_INLINE[request.path]
            if b"&" + param in b"&" + request.body.replace(b"[", b"%5B"):
                self._add(request, path, _id(answer[field]))

    async def clean_up(self, connection: Connection) -> list[str]:
        """Says what could not be removed, and why. An outage ends it early, and does not raise."""
        left: list[str] = []
        for path, ids in self._ids.items():
            while batch := list(ids)[-_AT_ONCE:]:
                removals = (_remove(connection, path, one, ids[one]) for one in batch)
                for one, outcome in zip(
                    batch, await asyncio.gather(*removals, return_exceptions=True), strict=True
                ):
                    if isinstance(outcome, InfraError):
                        count = sum(map(len, self._ids.values()))
                        return [*left, f"{count} objects, {one} among them: {outcome}"]
                    if isinstance(outcome, BaseException):
                        raise outcome
                    left += [f"{one}: {outcome}"] if outcome else []
                    del ids[one]
        return left

    def _add(self, request: Request, path: str, object_id: str) -> None:
        self._ids[path][object_id] = request.headers.get("stripe-account", "")


async def _remove(connection: Connection, path: str, object_id: str, account: str) -> str | None:
    """Stripe's reason, if it refuses."""
    headers = {"stripe-version": api_version(), "stripe-account": account}
    for way in _WAYS[path]:
        target = f"{path}/{quote(object_id, safe='')}{way.action}"
        response = await connection.forward(api_request(way.method, target, way.params, headers))
        error = error_of(response)
        if response.status in (200, 404) or error.get("code") == "account_invalid":
            return None
    return None if way.is_optional else str(error.get("message"))


def _id(reference: Json | str | None) -> str:
    return str(reference["id"] if isinstance(reference, dict) else reference)
