"""Answers a list or a search with only the episode's own objects, in full pages."""

from collections.abc import AsyncIterator
from dataclasses import replace
from urllib.parse import parse_qsl, quote, urlencode

from stripe_gym.errors import InfraError
from stripe_gym.real_stripe.admission import operation_of
from stripe_gym.real_stripe.families import date_of
from stripe_gym.real_stripe.partition import Answer, Partition, all_of
from stripe_gym.simulator.api.errors import invalid
from stripe_gym.simulator.api.lists import in_range, page
from stripe_gym.simulator.messages import Request
from stripe_gym.simulator.store import Json

Pairs = list[tuple[str, str]]

# With one of these, Stripe lists only what belongs to the object that it names.
_PARENTS = (
    *("charge", "customer", "invoice", "payment_intent", "payment[payment_intent]", "product"),
    *("schedule", "setup_intent", "subscription", "test_clock"),
)
_CURSORS = ("starting_after", "ending_before", "page")
_CREATED = {"created": ("gte", "lte")} | {f"created[{c}]": (c,) for c in ("gt", "gte", "lt", "lte")}
_PAGE = 100
_MOST_PAGES = 100


class Refused(Exception):
    """Stripe's error in place of a page."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer


async def answer_list(partition: Partition, request: Request) -> Answer | None:
    """None if the request is for no list, or if Stripe's own answer to it will do."""
    operation, given = operation_of(request), dict(_pairs(request))
    is_search = operation.name.endswith(".search")
    if request.method != "GET" or not (operation.returns_list or is_search):
        return None
    has_parent = not is_search and ("{" in operation.path or any(map(given.get, _PARENTS)))
    if has_parent and given.keys().isdisjoint(_CREATED):  # Stripe has other dates for some.
        return None
    try:
        # Stripe judges the parameters, and gives the answer its headers.
        answer = _accepted(await partition.send_unread(_without(request, *_CURSORS)))
        paging, created = _paging(given), _created(given)
        request = _without(request, "limit", *_CURSORS, *_CREATED)
        if operation.name == "v1.customers.list" and not has_parent:
            return answer._replace(body=await _customers(partition, request, paging, created))
        await partition.catch_up(list(partition.families.emails))
        objects = await (every(partition, request) if has_parent else _own(partition, request))
    except Refused as refused:
        return refused.answer._replace(body=partition.localized(refused.answer.body))
    wanted = {obj["id"]: obj for obj in objects if in_range(date_of(obj), created)}
    order = partition.families.newest_first()
    listed = [wanted[one] for one in order if one in wanted]
    found = page(listed, order, paging, request.path, operation.resource)
    if is_search:
        next_page = found["data"][-1]["id"] if found["has_more"] else None
        found |= {"object": "search_result", "next_page": next_page}
        found |= {"total_count": len(listed)} if "total_count" in answer.body else {}
    return answer._replace(body=found)


async def every(partition: Partition, request: Request, twins: object = None) -> list[Json]:
    """All pages of a list of one family's objects. It raises `Refused`."""
    real = [each async for each in _as_stripe_lists(partition, request)]
    partition.names.pair(real, twins)
    return list(partition.localized(real))


async def _own(partition: Partition, request: Request) -> list[Json]:
    operation, families, own = operation_of(request), partition.families, []
    async for real in _as_stripe_lists(partition, request):
        if date_of(real) < partition.opened and not operation.name.endswith(".search"):
            break
        own += [real] * partition.owns(real)
    objects: list[Json] = partition.localized(own)
    if any(param.name == "customer" for param in operation.params):
        # Stripe's lists leave out what is on a test clock, unless they name its customer.
        asked = (
            every(partition, _with(request, [*_pairs(request), ("customer", one)]))
            for one in list(families.emails)
            if families.held[one] and one not in families.clocks
        )
        objects += [obj for theirs in await all_of(asked) for obj in theirs]
    return objects


async def _customers(partition: Partition, request: Request, paging: Json, created: Json) -> Json:
    """Each is on a test clock, so no list of Stripe's has them all. They are read one by one."""
    families, pairs = partition.families, _pairs(request)
    email, order = dict(pairs).get("email"), families.newest_first()
    stubs = (
        {"id": one}
        for one in order
        if one in families.emails
        and (families.emails[one] == email if email else one not in families.clocks)
        and in_range(families.dates[one], created)
    )
    found = page(stubs, order, paging, request.path, "customer")
    expand = [(name, v.removeprefix("data.")) for name, v in pairs if name.startswith("expand")]
    asked = (replace(request, path=f"{request.path}/{quote(s['id'])}") for s in found["data"])
    answers = await all_of(partition.send(_with(each, expand)) for each in asked)
    living = (each.body for each in answers if each.status == 200)  # Some went with their clock.
    return found | {"data": [each for each in living if not each.get("deleted")]}


async def _as_stripe_lists(partition: Partition, request: Request) -> AsyncIterator[Json]:
    asked, cursor = _with(request, [*_pairs(request), ("limit", str(_PAGE))]), dict[str, str]()
    for _ in range(_MOST_PAGES):
        found = _accepted(await partition.send_unread(asked, cursor)).body
        for real in found["data"]:
            yield real
        if not found["has_more"]:
            return
        is_search = found["object"] == "search_result"
        last = found["data"][-1]["id"]
        cursor = {"page": found["next_page"]} if is_search else {"starting_after": last}
    raise InfraError(f"{request.path} lists over {_MOST_PAGES * _PAGE} objects on this account.")


def _paging(given: dict[str, str]) -> Json:
    paging: Json = {name: given[name] for name in _CURSORS[:2] if given.get(name)}
    paging |= {"starting_after": given["page"]} if given.get("page") else {}
    return paging | ({"limit": _whole(given, "limit")} if given.get("limit") else {})


def _created(given: dict[str, str]) -> Json:
    names = (name for name in _CREATED if given.get(name))
    return {bound: _whole(given, name) for name in names for bound in _CREATED[name]}


def _whole(given: dict[str, str], name: str) -> int:
    try:
        return int(given[name])
    except ValueError:
        raise invalid(f"Invalid integer: {given[name]}", name) from None


def _pairs(request: Request) -> Pairs:
    """Stripe takes a list's parameters from the body too."""
    return parse_qsl(f"{request.query}&{request.body.decode()}", keep_blank_values=True)


def _with(request: Request, pairs: Pairs) -> Request:
    return replace(request, query=urlencode(pairs), body=b"")


def _without(request: Request, *names: str) -> Request:
    return _with(request, [each for each in _pairs(request) if each[0] not in names])


def _accepted(answer: Answer) -> Answer:
    if answer.status != 200:
        raise Refused(answer)
    return answer
