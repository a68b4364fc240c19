"""Makes a task's account again on Stripe, with the calls that made it in the simulator."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

from stripe_gym.errors import InfraError, SetupError
from stripe_gym.real_stripe import reading
from stripe_gym.real_stripe.admission import admitted, operation_of
from stripe_gym.real_stripe.families import CATALOG
from stripe_gym.real_stripe.lists import Refused, every
from stripe_gym.real_stripe.mirror import Mirror
from stripe_gym.real_stripe.names import ID
from stripe_gym.real_stripe.partition import Partition, all_of, own_request
from stripe_gym.simulator import Account, Request, handle
from stripe_gym.simulator.api.errors import ApiError
from stripe_gym.simulator.api.schema import Field
from stripe_gym.simulator.json_text import decode
from stripe_gym.simulator.script import Exchange
from stripe_gym.simulator.store import Json
from stripe_gym.simulator.versions.releases import OLDEST

# The simulator made up a name that has no prefix to be translated by. Stripe is told to use it.
_NAMED = {"/v1/coupons": "id", "/v1/promotion_codes": "code"}
_MADE_ALONGSIDE = ("subscription", "invoice", "payment_intent", "charge")
_CHECKED = ("customer", "subscription", "coupon")
_CHANGEABLE = ("active", "default_price", "lookup_key", "metadata", "name", "nickname")

_log = logging.getLogger(__name__)


async def replay(partition: Partition, account: Account) -> None:
    """Every object on Stripe then has the id of its twin in `account`."""
    script, local = account.script or [], account.copy()
    local.script, local.oldest_version = None, OLDEST
    births = _births(script)
    for exchange in script:
        partition.time_in_script = exchange.time
        await _send_again(partition, local, exchange, births)
    partition.time_in_script = account.now
    heads = partition.families.changed_since(0)
    await partition.catch_up(heads)
    for kind in _MADE_ALONGSIDE:
        await all_of(_pair(partition, local, head, kind) for head in heads)
    partition.time_in_script = 0
    for obj in (obj for kind in _CHECKED for obj in local.all(kind)):
        if obj["id"] not in partition.families.kinds:
            raise SetupError(f"The task made {obj['id']} other than through the public API.")


async def rebuild_catalog(partition: Partition, start: Account, left: Account) -> None:
    """Makes the products, prices and the like that an agent left, beyond those of `start`.

    One that Stripe refuses is left out, as it would have been had the agent asked Stripe for it.
    """
    changes: list[tuple[str, Json]] = []
    for kind in CATALOG:
        for obj in _whole_objects(left, kind):
            path, before = reading.PATHS[kind], start.find(kind, obj["id"])
            if not before and not (before := await _make(partition, path, obj)):
                continue
            own_path = f"{path}/{quote(obj['id'], safe='')}"
            if kind == "billing.meter" and obj["status"] != before["status"] == "active":
                await partition.send(own_request("POST", f"{own_path}/deactivate"))
            differing = (name for name in _CHANGEABLE if obj.get(name) != before.get(name))
            if changed := {name: "" if obj.get(name) is None else obj[name] for name in differing}:
                changes.append((own_path, changed))
    for path, changed in changes:
        await partition.send(own_request("POST", path, changed))


async def _send_again(
    partition: Partition, local: Account, exchange: Exchange, births: Counter[str]
) -> None:
    request, twin = exchange.request, decode(exchange.response.body.decode())
    is_read = request.method == "GET"
    if is_read and (twin.get("object") in ("list", "search_result") or "error" in twin):
        return
    try:
        request = admitted(local, request)
    except ApiError as error:
        raise SetupError(f"The task's set-up cannot be done on Stripe. {error.message}") from None
    if not is_read and (name := _NAMED.get(request.path)) and name in twin:
        pairs = dict(parse_qsl(request.body.decode())) | {name: twin[name]}
        request = replace(request, body=urlencode(pairs).encode())
    answer = await partition.send(request, twin, births[twin.get("id", "")])
    if answer.status != exchange.response.status:
        reason = answer.body.get("error", {}).get("message", "")
        raise InfraError(
            f"In the task's set-up, Stripe answered {request.method} {request.path} with "
            f"{answer.status}, and the simulator with {exchange.response.status}. {reason}"
        )


def _births(script: Sequence[Exchange]) -> Counter[str]:
    """By id, the earliest time of a call about it. Unlike a set-up's, a clock cannot go back."""
    births = Counter[str]()
    for time, request, response in script:
        made = ID.findall(response.body[:80].decode(errors="replace"))
        for one in (*made, *ID.findall(request.body.decode())):
            births[one] = min(births[one] or time, time)
    return births


async def _pair(partition: Partition, local: Account, head: str, kind: str) -> None:
    """For what no answer in the script showed, such as the charge that paid an invoice."""
    if not (request := reading.list_request(partition, head, kind)):
        return
    twins = list(local.where(kind, **{partition.families.kinds[head]: head}))
    if kind == "invoice" or not all(partition.names.knows(obj["id"]) for obj in twins):
        try:
            await every(partition, request, twins)
        except Refused:  # The set-up has deleted the customer.
            return


def _whole_objects(account: Account, kind: str) -> list[Json]:
    """Oldest first."""
    objects = list(account.all(kind))[::-1]
    if isinstance(account, Mirror) or kind not in reading.INCLUDED:
        return objects
    params, key = {"expand": reading.INCLUDED[kind]}, f"Bearer {account.secret_key}"
    paths = (f"{reading.PATHS[kind]}/{quote(obj['id'], safe='')}" for obj in objects)
    asked = (own_request("GET", path, params) for path in paths)
    signed = (replace(one, headers={**one.headers, "authorization": key}) for one in asked)
    return [decode(handle(account, one, faults=False).body.decode()) for one in signed]


async def _make(partition: Partition, path: str, obj: Json) -> Json | None:
    params = _as_params(_creatable(obj), operation_of(Request("POST", path)).params)
    request = own_request("POST", path, params)
    answer = await partition.send(request, {"id": obj["id"]})
    if answer.status == 200:
        return answer.body
    reason = answer.body["error"].get("message")
    _log.warning("Stripe refused to make the agent's %s %s: %s", obj["object"], obj["id"], reason)
    return None


def _creatable(obj: Json) -> Json:
    """Without what its creation cannot say, or would say twice."""
    kind, fields = obj["object"], dict(obj)
    options = fields.get("currency_options") or {}
    fields["currency_options"] = {c: o for c, o in options.items() if c != obj.get("currency")}
    if kind == "product":  # A price is made for it while it is active.
        return fields | dict.fromkeys(("id", "active", "type"))
    if kind == "price":
        fields["tiers"] = [t | {"up_to": t["up_to"] or "inf"} for t in obj.get("tiers") or ()]
        fields["transfer_lookup_key"] = True if obj["lookup_key"] else None
        if obj["custom_unit_amount"]:
            fields["custom_unit_amount"] = obj["custom_unit_amount"] | {"enabled": True}
    if kind == "coupon" and not obj["amount_off"]:
        fields["currency"] = None
    return fields


def _as_params(value: Any, accepted: Sequence[Field]) -> Any:
    """The fields that are parameters too. Of an amount and its decimal, only the second."""
    if isinstance(value, list):
        return [_as_params(each, accepted) for each in value]
    if not isinstance(value, dict) or not accepted:
        return value
    params = {}
    for field in accepted:
        given = value.get(field.name)
        if given is None or value.get(f"{field.name}_decimal") is not None:
            continue
        if field.type == "map":
            params[field.name] = {key: _as_params(v, field.children) for key, v in given.items()}
        else:
            params[field.name] = _as_params(given, field.children)
    return params
