"""Replaces ids with their objects, and adds the fields that are returned only on request."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from stripe_gym.simulator import limits
from stripe_gym.simulator.account import Account
from stripe_gym.simulator.api import errors, schema
from stripe_gym.simulator.api.restricted import check_permission
from stripe_gym.simulator.api.schema import Field
from stripe_gym.simulator.domains import INCLUDERS
from stripe_gym.simulator.store import Json
from stripe_gym.simulator.versions.releases import BASIL
from stripe_gym.simulator.versions.responses import downgrade, has_changes, resource_fields

MAX_DEPTH = 4


def check_expansions(operation: schema.Operation, paths: Sequence[str], version: str) -> None:
    """Judges by the schema alone, so that a bad path fails on an empty list too."""
    if len(paths) > limits.MAX_EXPANSIONS:
        raise errors.over_limit(f"a request can expand at most {limits.MAX_EXPANSIONS} paths")
    for path in paths:
        steps = path.split(".")
        if path == "total_count" and operation.name.endswith(".search"):
            continue
        if path == "total_count" and operation.returns_list and version < BASIL:
            raise errors.not_modelled("the total_count of a list", "expand")
        if len(steps) > MAX_DEPTH:
            raise errors.invalid(
                f"You cannot expand more than {MAX_DEPTH} levels of a property. Property: {path}"
            )
        if _can_expand(operation.returns, steps, version):
            continue
        message = f"This property cannot be expanded ({path})."
        if _can_expand(operation.returns, ["data", *steps], version):
            message += f" You may want to try expanding 'data.{path}' instead."
        raise errors.invalid(message)


def expand(
    account: Account, operation: schema.Operation, result: Json, paths: Sequence[str]
) -> Json:
    """The result in the request's API version, which is the one that `paths` follow."""
    # Downgrading also gives each place its own dict, which expanding one of them needs.
    if paths or has_changes(account.version):
        downgrade(account, result, account.version)
    if result.get("object") == "search_result" and "total_count" not in paths:
        del result["total_count"]
    for path in dict.fromkeys(paths):
        _expand(account, operation.returns, result, path.split("."), result, ())
    return result


def _step(field: Field, name: str, kind: str | None, version: str) -> Field | None:
    """The field reached by `name`. A path passes through arrays, and names the keys of maps."""
    if field.type == "array" and field.item:
        return _step(field.item, name, kind, version)
    if field.type == "map":
        return field.item
    children = resource_fields(kind, version) if kind else field.children
    return next((child for child in children if child.name == name), None)


def _can_expand(
    field: Field, steps: list[str], version: str, owner: str = "", trail: str = ""
) -> bool:
    if not steps:
        return bool(field.resources) or field.type == "list" or (owner, trail) in INCLUDERS
    name, rest = steps[0], steps[1:]
    for kind in field.resources or [None]:
        child = _step(field, name, kind, version)
        step = "*" if field.type == "map" else name
        where = (kind, step) if kind else (owner, f"{trail}.{step}")
        if child and _can_expand(child, rest, version, *where):
            return True
    return False


def _expand(
    account: Account,
    field: Field,
    value: Any,
    steps: list[str],
    owner: Json,
    trail: tuple[str, ...],
) -> Any:
    """`owner` is the nearest API object around `value`, and `trail` the way down from it."""
    if isinstance(value, list):
        return [_expand(account, field.item or field, one, steps, owner, trail) for one in value]
    if isinstance(value, str) and field.resources:
        account, found = _fetch(account, field.resources, value)
        value = downgrade(account, found, account.version)
    if not steps or not isinstance(value, dict) or value.get("deleted"):
        return value

    kind = value.get("object") if field.resources else None
    if kind:
        owner, trail = value, ()
    name = steps[0]
    child = _step(field, name, kind, account.version)
    if child is None or (field.type == "map" and name not in value):
        return value
    trail = (*trail, name)
    if name not in value:
        value[name] = downgrade(account, _include(account, owner, trail), account.version)
    value[name] = _expand(account, child, value[name], steps[1:], owner, trail)
    return value


def _fetch(account: Account, kinds: Sequence[str], object_id: str) -> tuple[Account, Json]:
    """The object and the account that holds it: a fee or a transfer refers to another's."""
    for holder in chain([account], account.family()):
        for kind in kinds:
            if found := holder.get(object_id, kind):
                check_permission(holder, kind, "read")
                return holder, found
    raise errors.not_modelled(f"the {kinds[0]} object that {object_id} expands to", "expand")


def _include(account: Account, owner: Json, trail: tuple[str, ...]) -> Any:
    path = ".".join(trail)
    # Includers know only the newest shape, and `owner` has been downgraded.
    owner = account.find(owner["object"], owner.get("id") or "") or owner
    if includer := INCLUDERS.get((owner["object"], path)):
        return includer(account, owner)
    # Under a map, `currency_options.*.tiers` is registered once and returns a value for each key.
    if len(trail) > 2:
        pattern = ".".join([*trail[:-2], "*", trail[-1]])
        if includer := INCLUDERS.get((owner["object"], pattern)):
            return includer(account, owner)[trail[-2]]
    raise errors.not_modelled(f"the expandable field {owner['object']}.{path}", "expand")
