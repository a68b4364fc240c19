"""Finds where the simulator's answers differ from Stripe's, other than by chance or by account."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from stripe_gym.real_stripe.recorder import Step
from stripe_gym.simulator import Account, Request, handle
from stripe_gym.simulator.store import Json

# The random part of an id has a capital or a digit, which sets it apart from a long word.
# The name of a test card is no id.
OBJECT_ID = re.compile(
    r"(?<![A-Za-z_])(?!pm_card_)((?:[a-z]+_)+)(?=[a-z]*[A-Z0-9])[A-Za-z0-9]{14,}"
)
# The tour's own addresses are at example.com. Any other is a page of Stripe's, or the account's.
OTHER_URL = re.compile(r"https?://(?!example\.com\b)[^\s\"']+")
SECRET_FIELD = re.compile(r"(.*_)?secret|authentication_token")

# Random, or in Stripe's own words: both sides must have one, or neither.
_ANY_VALUE = frozenset(
    """authorization_code available_on arrival_date ds_transaction_id exchange_rate fee fingerprint
    identifier invoice_prefix message net network_transaction_id number order_reference reference
    risk_score seller_message transaction_id transaction_link_id user_message""".split()  # noqa: SIM905
)
# Settings of the account, and what depends on its webhook endpoints or on its other objects.
_OF_THE_ACCOUNT = frozenset(
    """account_country account_name account_tax_ids adaptive_pricing branding branding_settings
    calculated_statement_descriptor client_ip dashboard.display_name fee_details idempotency_key
    is_default payment_method_configuration_details payment_method_options payment_method_types
    payments.statement_descriptor pending_webhooks request_log_url schedule.delay_days
    timezone webhooks_delivered_at
    """.split()  # noqa: SIM905
)
_TIME_SLACK_SECONDS = 120
_LONGEST_VALUE = 160
_ABSENT: Any = object()


class Difference(NamedTuple):
    field: str  # Such as `invoice.total`, `error.code` or `HTTP status`.
    stripe: str
    simulator: str
    request: str  # Such as `POST /v1/invoices/in_…/pay`.


class Replay:
    """Sends one scenario's steps to an empty account, with the simulator's ids for Stripe's."""

    def __init__(self, account: Account) -> None:
        self._account = account
        self._ids: dict[str, str] = {}
        self._seen_ids: set[str] = set()
        self.compared = 0

    def differences(self, steps: list[Step]) -> Iterator[Difference]:
        """It ends early if the two sides no longer hold the same objects."""
        for step in steps:
            if (self._seen_ids - self._ids.keys()) & _ids_in(repr(step.request)):
                return
            self._seen_ids |= _ids_in(json.dumps(step.answer))
            self._account.now = max(self._account.now, step.time)
            response = handle(self._account, self._translated(step.request))
            answer = json.loads(response.body)
            line = f"{step.request.method} {OBJECT_ID.sub(_without_random_part, step.request.path)}"
            self.compared += 1
            if response.status != step.status:
                outcomes = _outcome(step.status, step.answer), _outcome(response.status, answer)
                yield Difference("HTTP status", *outcomes, line)
                if step.request.method != "GET" and not step.is_meant_to_fail:
                    return
            elif step.compared != "status":
                wanted = step.answer
                if step.compared == "newest" and step.status == 200:
                    wanted = wanted | {"has_more": answer["has_more"]}
                for field, theirs, ours in self._unlike(wanted, answer, ""):
                    yield Difference(field, *_both_shown(theirs, ours), line)

    def _translated(self, request: Request) -> Request:
        return replace(
            request,
            path=self._with_our_ids(request.path),
            query=self._with_our_ids(request.query),
            headers={name: self._with_our_ids(value) for name, value in request.headers.items()}
            | {"authorization": f"Bearer {self._account.secret_key}"},
            body=self._with_our_ids(request.body.decode()).encode(),
        )

    def _with_our_ids(self, text: str) -> str:
        return OBJECT_ID.sub(lambda found: self._ids.get(found[0], found[0]), text)

    def _unlike(self, theirs: Any, ours: Any, field: str) -> Iterator[tuple[str, Any, Any]]:
        name = field.rpartition(".")[2]
        if {name, ".".join(field.split(".")[-2:])} & _OF_THE_ACCOUNT:
            return
        if isinstance(theirs, dict) and isinstance(ours, dict):
            # A field is named from its nearest object, so that it is the same wherever that is.
            kind = theirs.get("object")
            field = kind if isinstance(kind, str) and (kind != "list" or not field) else field
            for key in sorted({*theirs, *ours}, key=lambda key: (key != "id", key)):
                inner = f"{field}.{key}".lstrip(".")
                yield from self._unlike(theirs.get(key, _ABSENT), ours.get(key, _ABSENT), inner)
        elif isinstance(theirs, list) and isinstance(ours, list):
            if not any(isinstance(one, dict | list) for one in theirs + ours):
                if len(theirs) != len(ours) or not all(map(self._is_same, theirs, ours)):
                    yield field, theirs, ours
            elif len(theirs) != len(ours):
                yield f"{field} (length)", len(theirs), len(ours)
            else:
                for pair in zip(theirs, ours, strict=True):
                    yield from self._unlike(*pair, f"{field}[]")
        elif name in _ANY_VALUE or SECRET_FIELD.fullmatch(name):
            if type(theirs) is not type(ours):
                yield field, _hidden(name, theirs), _hidden(name, ours)
        elif not self._is_same(theirs, ours):
            yield field, theirs, ours

    def _is_same(self, theirs: Any, ours: Any) -> bool:
        if (first := _as_time(theirs)) and (second := _as_time(ours)):
            return type(theirs) is type(ours) and abs(first - second) <= _TIME_SLACK_SECONDS
        if not isinstance(theirs, str) or not isinstance(ours, str):
            return bool(theirs == ours) and isinstance(theirs, bool) == isinstance(ours, bool)
        theirs, ours = (OTHER_URL.sub("URL", text) for text in (theirs, ours))
        for their_id, our_id in zip(*map(OBJECT_ID.finditer, (theirs, ours)), strict=False):
            if our_id[0] not in self._ids.values():
                self._ids.setdefault(their_id[0], our_id[0])
        return bool(self._with_our_ids(theirs) == ours)


def _ids_in(text: str) -> set[str]:
    return {found[0] for found in OBJECT_ID.finditer(text)}


def _without_random_part(found: re.Match[str]) -> str:
    return f"{found[1]}…"


def _as_time(value: Any) -> float | None:
    if type(value) is int and 1.4e9 < value < 4e9:
        return value
    if isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\dT", value):
        with suppress(ValueError):
            return datetime.fromisoformat(value).timestamp()
    return None


def _outcome(status: int, answer: Json) -> str:
    error = answer.get("error", {})
    said = [str(error[name]) for name in ("code", "param", "message") if error.get(name)]
    return _cut(f"{status} ({', '.join(said)})" if said else str(status))


def _hidden(name: str, value: Any) -> Any:
    return "…" if isinstance(value, str) and SECRET_FIELD.fullmatch(name) else value


def _both_shown(theirs: Any, ours: Any) -> tuple[str, str]:
    first, second = _shown(theirs), _shown(ours)
    is_by_id = first == second and _ids_in(str(theirs))
    return f"{first}, another object" if is_by_id else first, second


def _shown(value: Any) -> str:
    if value is _ABSENT:
        return "no such field"
    if isinstance(value, dict) and value:  # It may hold a secret.
        return _cut(f"an object with {', '.join(value)}")
    if isinstance(value, list) and any(isinstance(one, dict) for one in value):
        return f"a list of {len(value)}"
    return _cut(json.dumps(value, ensure_ascii=False))


def _cut(text: str) -> str:
    text = OBJECT_ID.sub(_without_random_part, OTHER_URL.sub("https://…", text))
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…"
