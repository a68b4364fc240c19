"""What the app answers, and what a scenario expects of it."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from stripe_gym.grading import Failure, difference, differs, expect
from stripe_gym.grading.replies import Reply
from stripe_gym.simulator.store import Json

_STATUSES = {
    "invalid": 400,
    "unauthorized": 401,
    "no_card": 402,
    "card_declined": 402,
    "forbidden": 403,
    "not_found": 404,
    "stripe_unavailable": 502,
}


class _Fields(dict[str, Any]):
    def __missing__(self, key: str) -> Any:
        raise Failure(f"an answer has no {key}: {dict(self)!r:.200}")


def answer(route: str, reply: Reply, status: int = 200) -> Json:
    """The body of a success. Asking it for a field that it lacks fails the scenario."""
    if reply.status != status or not isinstance(reply.json, dict):
        raise Failure(f"{route} answered {reply}, not {status}")
    return _Fields(_strict(reply.json))


def code_of(reply: Reply) -> object:
    error = reply.fields.get("error")
    return error.get("code") if isinstance(error, dict) else None


def not_refused(route: str, reply: Reply, *codes: str) -> str:
    if any((reply.status, code_of(reply)) == (_STATUSES.get(each, 409), each) for each in codes):
        return ""
    return f"{route} answered {reply}, not {' or '.join(codes)}"


def plain(value: Any) -> Any:
    """With days as the API writes them."""
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return value.isoformat() if isinstance(value, date) else value


def same(what: str, found: object, wanted: object) -> None:
    expect(differs(what, plain(found), plain(wanted)))


def shows(what: str, found: object, **wanted: object) -> None:
    expect(difference(what, found, plain(wanted)))


def lists(what: str, found: Sequence[Json], fields: str, *wanted: object) -> None:
    """These are all the records, in order. With several `fields`, each is a tuple of values."""
    names = fields.split()
    values = [[each[name] for name in names] for each in found]
    same(f"{what} ({', '.join(names)})", [v if names[1:] else v[0] for v in values], wanted)


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return _Fields({key: _strict(each) for key, each in value.items()})
    return [_strict(each) for each in value] if isinstance(value, list) else value
