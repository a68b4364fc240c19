"""Reads and checks the fields of a request."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any

from flask import request

from boxoffice.errors import Invalid

Body = dict[str, Any]

LARGEST_AMOUNT = 10_000_000
LATEST_TIME = 4_102_444_800
_LARGEST_ID = 2**53
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


def body() -> Body:
    if not request.get_data():
        return {}
    found = request.get_json(force=True, silent=True)
    if not isinstance(found, dict):
        raise Invalid("The body must be a JSON object.")
    return found


def given(data: Body, name: str) -> bool:
    return data.get(name) is not None


def integer(data: Body, name: str, low: int = 1, high: int = LARGEST_AMOUNT) -> int:
    found = data.get(name)
    if isinstance(found, bool) or not isinstance(found, int) or not low <= found <= high:
        raise Invalid(f"{name} must be an integer from {low} to {high}.")
    return found


def optional_integer(data: Body, name: str, low: int = 1, high: int = LARGEST_AMOUNT) -> int | None:
    return integer(data, name, low, high) if given(data, name) else None


def identifier(data: Body, name: str) -> int:
    return integer(data, name, 0, _LARGEST_ID)


def identifiers(data: Body, name: str) -> list[int]:
    found = data.get(name)
    if not isinstance(found, list) or not 1 <= len(found) <= 1000:
        raise Invalid(f"{name} must be a list of ids.")
    ids = [identifier({name: each}, name) for each in found]
    if len(set(ids)) != len(ids):
        raise Invalid(f"{name} names an id twice.")
    return ids


def timestamp(data: Body, name: str) -> int:
    return integer(data, name, 0, LATEST_TIME)


def text(data: Body, name: str, longest: int = 200) -> str:
    found = data.get(name)
    if not isinstance(found, str) or not 1 <= len(found.strip()) <= longest:
        raise Invalid(f"{name} must be text of 1 to {longest} characters.")
    if _UNPRINTABLE.search(found.strip()):
        raise Invalid(f"{name} must be one line of plain text.")
    return found.strip()


def optional_text(data: Body, name: str, longest: int = 200) -> str | None:
    return text(data, name, longest) if given(data, name) else None


def reference(data: Body) -> str:
    return text(data, "reference", 64)


def email(data: Body, name: str = "email") -> str:
    found = text(data, name, 254)
    if not _EMAIL.fullmatch(found):
        raise Invalid(f"{name} must be an email address.")
    return found.lower()


def flag(data: Body, name: str, default: bool = False) -> bool:
    if not given(data, name):
        return default
    if not isinstance(data[name], bool):
        raise Invalid(f"{name} must be true or false.")
    return data[name]


def choice(data: Body, name: str, choices: Sequence[str]) -> str:
    found = data.get(name)
    if not isinstance(found, str) or found not in choices:
        raise Invalid(f"{name} must be one of: {', '.join(choices)}.")
    return found


def objects(data: Body, name: str, most: int = 20) -> list[Body]:
    found = data.get(name)
    if not isinstance(found, list) or not 1 <= len(found) <= most:
        raise Invalid(f"{name} must be a list of 1 to {most} objects.")
    if not all(isinstance(each, dict) for each in found):
        raise Invalid(f"Each of {name} must be an object.")
    return found


def query_id(name: str) -> int | None:
    found = request.args.get(name, "").strip()
    if not found:
        return None
    if not re.fullmatch(r"[0-9]{1,15}", found):
        raise Invalid(f"{name} must be an id.")
    return int(found)


def query_email(name: str) -> str | None:
    return request.args.get(name, "").strip().lower() or None


def query_date(name: str) -> date:
    try:
        return date.fromisoformat(request.args.get(name, "").strip())
    except ValueError:
        raise Invalid(f"{name} must be a date such as 2031-03-01.") from None
