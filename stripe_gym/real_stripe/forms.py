"""Writes requests as Stripe's API takes them, and reads its errors."""

import json
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlencode

from stripe_gym.simulator.messages import Request, Response
from stripe_gym.simulator.store import Json

FORM = "application/x-www-form-urlencoded"


def api_request(method: str, path: str, params: Json, headers: Mapping[str, str]) -> Request:
    if method != "POST":
        return Request(method, path, urlencode(list(_pairs(params))), headers)
    if path.startswith("/v2/"):
        kind, body = "application/json", json.dumps(params)
    else:
        kind, body = FORM, urlencode(list(_pairs(params)))
    return Request(method, path, "", {"content-type": kind, **headers}, body.encode())


def error_of(response: Response) -> Json:
    """The error object of an answer. It is empty if there is none."""
    try:
        return dict(json.loads(response.body)["error"]) if response.status >= 400 else {}
    except (ValueError, KeyError, TypeError):
        return {}


def _pairs(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _pairs(inner, f"{name}[{key}]" if name else str(key))
    else:
        yield name, json.dumps(value) if isinstance(value, bool) else str(value)
