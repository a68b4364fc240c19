"""Writes Stripe's side of the tour for others to replay, with nothing that names the account."""

import gzip
import hashlib
import json
import re
import secrets
from pathlib import Path
from typing import Any

from stripe_gym.real_stripe.differences import OBJECT_ID, OTHER_URL, SECRET_FIELD
from stripe_gym.real_stripe.recorder import Step
from stripe_gym.simulator.store import Json

_HIDDEN = "<REDACTED>"  # A replay accepts any text in its place.
_PERSONAL_FIELD = re.compile(
    r"account_name|display_name|fingerprint|invoice_prefix|number|user_agent|(.*_)?ip(_address)?"
    r"|timezone|(.*_)?phone|(.*_)?statement_descriptor(_.*)?"
)
_ACCOUNT_SETTINGS = ("branding", "branding_settings", "support_address")
_ACCOUNT_DETAIL = re.compile(r".*(name|email|phone|url|descriptor|prefix|description|line[12])")
_SHORTEST_DETAIL = 4
_KEY = re.compile(r"\b(?:[a-z]k_(?:test|live)|whsec)_[\w*]+")
_EMAIL = re.compile(r"[\w.+-]+@(?!example\.com\b)[\w-]+(\.[\w-]+)+")
# A replay finds its own id for one of these in any answer. For another, it needs a set-up step.
_PLAIN_PREFIX = re.compile(r"[a-z]{2,8}_(test_)?")
# Stripe's own words, which stay even if the business is called "card".
_KEYWORD = re.compile(r"[a-z0-9_./]*")


def save(path: Path, recorded: dict[str, list[Step]], account: Json) -> int:
    """Writes one scenario a line, as gzipped JSON. Returns how many there are."""
    scenarios = []
    for name, steps in recorded.items():
        steps = [step for step in steps if not _may_show_other_data(step)]
        # The format has no JSON bodies, which /v2 needs.
        if steps and all(step.request.path.startswith("/v1/") for step in steps):
            written = _Scenario(steps, account).written()
            scenarios.append({"name": name, "source": "stripe-gym compare", "steps": written})
    with gzip.open(path, "wt") as file:
        file.writelines(json.dumps(scenario) + "\n" for scenario in scenarios)
    return len(scenarios)


def _may_show_other_data(step: Step) -> bool:
    is_unplanned_read = step.is_meant_to_fail and (step.request.method, step.status) == ("GET", 200)
    return is_unplanned_read or step.compared == "status"


class _Scenario:
    def __init__(self, steps: list[Step], account: Json) -> None:
        self._steps = steps
        self._salt = secrets.token_hex()
        self._requested = " ".join(repr(step.request) for step in steps)
        details = sorted(set(_details(account)), key=len, reverse=True)
        self._details = [re.compile(rf"(?<!\w){re.escape(one)}(?!\w)", re.I) for one in details]

    def written(self) -> list[Json]:
        steps, known = [], set()
        for step in self._steps:
            request = step.request
            headers = {name.title(): self._new_ids(one) for name, one in request.headers.items()}
            headers.pop("Content-Type", None)
            written = {
                "method": request.method,
                "path": self._new_ids(request.path),
                "query": self._new_ids(request.query),
                "body": self._new_ids(request.body.decode()),
                "version": headers.pop("Stripe-Version"),
                "headers": headers,
                "time": step.time,
                "status": step.status,
                "response": self._cleaned(step.answer),
            }
            found = OBJECT_ID.fullmatch(step.answer.get("id") or "")
            if found and found[0] not in known and self._needs_set_up(found):
                known.add(found[0])
                written["setup"] = True
            steps.append(written)
        return steps

    def _cleaned(self, value: Any, name: str = "", is_private: bool = False) -> Any:
        is_private = is_private or name in _ACCOUNT_SETTINGS
        if isinstance(value, dict):
            return {key: self._cleaned(one, key, is_private) for key, one in value.items()}
        if isinstance(value, list):
            return [self._cleaned(one, name, is_private) for one in value]
        if not isinstance(value, str):
            return value
        if is_private or SECRET_FIELD.fullmatch(name) or _PERSONAL_FIELD.fullmatch(name):
            return _HIDDEN
        for pattern in (_KEY, OTHER_URL, _EMAIL):
            value = pattern.sub(_HIDDEN, value)
        if name.endswith(("name", "description")) or not _KEYWORD.fullmatch(value):
            for detail in self._details:
                value = detail.sub(_HIDDEN, value)
        if OBJECT_ID.fullmatch(value):
            return self._new_ids(value)
        return OBJECT_ID.sub(rf"\1{_HIDDEN}", value)

    def _needs_set_up(self, found: re.Match[str]) -> bool:
        return not _PLAIN_PREFIX.fullmatch(found[1]) and found[0] in self._requested

    def _new_ids(self, text: str) -> str:
        """Part of each of Stripe's ids is the same for a whole account."""

        def new_id(found: re.Match[str]) -> str:
            if not _PLAIN_PREFIX.fullmatch(found[1]) and found[0] not in self._requested:
                return found[1] + _HIDDEN
            return f"{found[1]}1{hashlib.sha256((self._salt + found[0]).encode()).hexdigest()[:23]}"

        return OBJECT_ID.sub(new_id, text)


def _details(value: Any, name: str = "") -> list[str]:
    """The texts in an account that could identify it or its owner."""
    if isinstance(value, dict):
        return [text for key, one in value.items() for text in _details(one, key)]
    is_detail = isinstance(value, str) and _ACCOUNT_DETAIL.fullmatch(name)
    return [value] if is_detail and len(value) >= _SHORTEST_DETAIL else []
