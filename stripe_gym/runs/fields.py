"""What each field of a run's records must hold, and how other programs respell it."""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

Json = dict[str, Any]

SCORE_TOLERANCE = 1e-9  # pandas saves ten decimal places.
CALL_COUNTS = ("stripe_calls", "operations")  # Null or absent if they were not measured.


class Kind(NamedTuple):
    name: str
    fits: Callable[[Any], bool]
    restore: Callable[[Any], Any] = lambda value: value


def _whole(value: Any) -> Any:
    """From 2**53 on, a float may be a neighbour of the number that was saved."""
    return int(value) if type(value) is float and value.is_integer() and value < 2**53 else value


def _whole_values(value: Any) -> Any:
    return {name: _whole(each) for name, each in value.items()} if type(value) is dict else value


def _truth(value: Any) -> Any:
    return bool(value) if type(value) in (int, float) and value in (0, 1) else value


def _decimal(value: Any) -> Any:
    return float(value) if type(value) is int and abs(value) < 2**53 else value


def _or_null(kind: Kind) -> Kind:
    return Kind(f"{kind.name} or null", lambda v: v is None or kind.fits(v), kind.restore)


def _list_of(name: str, fits: Callable[[Any], bool]) -> Kind:
    return Kind(f"a list of {name}", lambda value: type(value) is list and all(map(fits, value)))


def _is_grade(value: Any) -> bool:
    return type(value) is dict and _or_null(SCORE).fits(value.get("score", ""))


_TEXT = Kind("text", lambda value: type(value) is str)
_COUNT = Kind("a whole number", lambda value: type(value) is int and 0 <= value < 2**63, _whole)
_AMOUNT = Kind("a number", lambda v: type(v) in (int, float) and 0 <= v < 2**63, _whole)
_FLAG = Kind("true or false", lambda value: type(value) is bool, _truth)
_OBJECT = Kind("an object", lambda value: type(value) is dict)
SCORE = Kind("a number from 0 to 1", lambda v: type(v) in (int, float) and 0 <= v <= 1, _decimal)

SETTINGS = {
    "agent_settings": _OBJECT,
    "envs": _list_of("ids", _TEXT.fits),
    "seeds": _list_of("whole numbers", _COUNT.fits),
    "runs": _COUNT,
    "env_arguments": _OBJECT,
    "env_wrappers": _list_of("names", _TEXT.fits),
    "grader_revisions": Kind(
        "an object of whole numbers",
        lambda value: type(value) is dict and all(map(_COUNT.fits, value.values())),
    ),
}
RESULT = {
    **dict.fromkeys(("agent", "env", "category", "split", "difficulty"), _TEXT),
    **dict.fromkeys(("format", "seed", "run", "steps", "turns", "grader_revision"), _COUNT),
    **dict.fromkeys(("prompt_tokens", "completion_tokens"), _or_null(_AMOUNT)),
    **dict.fromkeys(("cached_tokens", "cut_replies", "shortenings"), _or_null(_AMOUNT)),
    "cost_usd": _or_null(_AMOUNT._replace(restore=_decimal)),
    **dict.fromkeys(("instance", "end_reason", "error", "package_version"), _or_null(_TEXT)),
    "outcome": Kind("graded or infra_error", lambda value: value in ("graded", "infra_error")),
    "score": _or_null(SCORE),
    "success": _FLAG,
    "validated": _or_null(_FLAG),
    "claim": _or_null(Kind("works, fails, none", lambda v: v in ("works", "fails", "none"))),
    "backend": _or_null(_TEXT),
    "settings": _or_null(_OBJECT._replace(restore=_whole_values)),
    **dict.fromkeys(("output", "max_output", *CALL_COUNTS), _or_null(_COUNT)),
    "harms": _or_null(_list_of("kinds", _TEXT.fits)),
    "earlier_grades": _or_null(_list_of("grades", _is_grade)),
}


def restored(record: Json, kinds: Mapping[str, Kind]) -> Json:
    """The record with the types that it was written with. Raises `ValueError` for a bad field."""
    found = {
        name: kinds[name].restore(value) if name in kinds else value
        for name, value in record.items()
    }
    for name, kind in kinds.items():
        if not kind.fits(found.get(name)):
            shown = json.dumps(record[name])[:60] if name in record else "missing"
            raise ValueError(f"{name} must be {kind.name}, but is {shown}.")
    return found


def is_same(one: Any, other: Any) -> bool:
    """Whether two values are equal, but for digits that saving a file again may round off."""
    if type(one) is float and type(other) is float:
        return math.isclose(one, other, rel_tol=0, abs_tol=SCORE_TOLERANCE)
    if type(one) is list and type(other) is list:
        return len(one) == len(other) and all(map(is_same, one, other))
    if type(one) is dict and type(other) is dict:
        return all(is_same(one.get(name), other.get(name)) for name in {*one, *other})
    return bool(one == other)
