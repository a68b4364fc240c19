"""Translates between the ids and names that an episode sees and those on a shared account.

An object that Stripe makes keeps its id, unless it is the twin of one in a task's starting account.
Names that must be unique on an account gain the episode's tag. So does every id that the episode
was never shown, which Stripe then does not find.
"""

import hashlib
import re
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, quote, unquote_plus, urlencode

from stripe_gym.simulator.account import UPPERCASE_AND_DIGITS
from stripe_gym.simulator.api.idempotency import MAX_KEY_LENGTH
from stripe_gym.simulator.api.schema import Operation
from stripe_gym.simulator.json_text import decode, encode
from stripe_gym.simulator.messages import Request
from stripe_gym.simulator.store import Json

ID = re.compile(r"\b[a-z]+(?:_[a-z]+)*?_(?=[a-z]*[A-Z0-9])[A-Za-z0-9]{14,}")
FREE_FORM = ("metadata", "payload")

_TEST_TOKEN = re.compile(r"(pm|tok|btok)_[a-z]{2}")  # Such as `pm_card_visa`.
_LOOKUP_KEY_CLAUSE = re.compile(r"""(lookup_key\s*:\s*(["']).*?)(?=\2)""")
# Parameters that name an object whose id the caller may have chosen.
_REFERENCES = (
    *("coupon", "customer", "default_price", "id", "ids", "plan", "price", "prices", "product"),
    *("products", "ending_before", "starting_after"),
)
_UNIQUE = ("event_name", "identifier", "lookup_key", "lookup_keys")
_UNIQUE_IN = {"promotion_code": "code", "invoice": "number"}
_KEY_SECONDS = 24 * 3600


class Names:
    """What the episode sees is called local, and what Stripe sees real."""

    def __init__(self) -> None:
        self.tag = "Z" + "".join(secrets.choice(UPPERCASE_AND_DIGITS) for _ in range(7))
        self._real: dict[str, str] = {}
        self._local: dict[str, str] = {}
        self._numbers: dict[str, str] = {}  # Of invoices: the local one, by the real one.
        self._keys: dict[str, tuple[int, int]] = {}  # When each was first used, and how many times.

    def knows(self, local_id: str) -> bool:
        return local_id in self._real

    def owns(self, real_id: str) -> bool:
        return real_id in self._local or real_id.endswith(self.tag)

    def learn(self, real_id: str, local_id: str = "") -> None:
        if real_id not in self._local or (local_id and local_id not in self._real):
            self._local[real_id] = local_id or real_id
            self._real[local_id or real_id] = real_id

    def pair(self, real: Any, local: Any) -> None:
        """Gives the objects in an answer of Stripe's the ids of those in the simulator's."""
        if isinstance(real, dict) and isinstance(local, dict):
            if isinstance(real.get("id"), str) and "id" in local and not self.owns(real["id"]):
                self.learn(real["id"], local["id"])  # The local one may have been chosen.
            for name in real.keys() & local.keys():
                self.pair(real[name], local[name])
            if real.get("object") == "invoice" and real.get("number") and local.get("number"):
                self._numbers[real["number"]] = local["number"]
        elif isinstance(real, list) and isinstance(local, list):
            for twins in self._twins(real, local):
                self.pair(*twins)
        elif _is_id(real) and _is_id(local) and not real.endswith(self.tag):
            self.learn(real, local)

    def to_stripe(self, request: Request, operation: Operation, now: int) -> Request:
        segments = zip(request.path.split("/"), operation.path.split("/"), strict=True)
        path = "/".join(
            quote(self._reference(unquote_plus(given)), "", errors="replace")
            if "{" in part
            else given
            for given, part in segments
        )
        if path.startswith("/v2/"):
            body = encode(self._json(decode(request.body.decode()), [], operation)).encode()
        else:
            body = self._form(request.body.decode(), operation).encode()
        headers = dict(request.headers)
        if key := headers.get("idempotency-key"):
            headers["idempotency-key"] = self._idempotency_key(key, now)
        query = self._form(request.query, operation)
        return replace(request, path=path, query=query, body=body, headers=headers)

    def from_stripe(self, text: str) -> str:
        """A text in an answer to one of the episode's own requests. An id in it is learnt."""
        if self.tag in text:
            text = self.untagged(text)
        elif text in self._local:
            return self._local[text]
        elif "_" not in text:
            return self._numbers.get(text, text)
        elif _is_id(text):
            self.learn(text)
        return ID.sub(lambda found: self._local.get(found[0], found[0]), text)

    def untagged(self, text: str) -> str:
        return text.replace(self.tag, "")

    def _twins(self, real: list[Any], local: list[Any]) -> Iterator[tuple[Any, Any]]:
        """Objects that were made in the same second may be listed in another order."""
        unmatched = {_id_of(each) or place: each for place, each in enumerate(local)}
        strangers = []
        for each in real:
            if (known := self._local.get(_id_of(each))) in unmatched:
                yield each, unmatched.pop(known)
            else:
                strangers.append(each)
        yield from zip(strangers, unmatched.values(), strict=False)

    def _form(self, text: str, operation: Operation) -> str:
        return urlencode(
            [
                (name, self._value(re.findall(r"[^\[\]]+", name), value, operation))
                for name, value in parse_qsl(text, keep_blank_values=True)
            ]
        )

    def _json(self, value: Any, place: list[str], operation: Operation) -> Any:
        if isinstance(value, dict):
            return {name: self._json(v, [*place, name], operation) for name, v in value.items()}
        return self._value(place, value, operation) if isinstance(value, str) else value

    def _value(self, place: Sequence[str], value: str, operation: Operation) -> str:
        names = [part for part in place if not part.isdigit()]
        name = names[-1] if names and set(names).isdisjoint(FREE_FORM) else ""
        if name in _UNIQUE or names == [_UNIQUE_IN.get(operation.resource)]:
            return value and value + self.tag
        if name in _REFERENCES or _is_id(value):
            return value and self._reference(value)
        if names == ["query"]:
            value = _LOOKUP_KEY_CLAUSE.sub(rf"\g<1>{self.tag}", value)
            return ID.sub(lambda found: self._reference(found[0]), value)
        return value

    def _reference(self, local_id: str) -> str:
        if _TEST_TOKEN.match(local_id):
            return local_id
        return self._real.get(local_id, local_id + self.tag)

    def _idempotency_key(self, key: str, now: int) -> str:
        """A key is forgotten after a day of the episode's time, as it would be of Stripe's."""
        first_use, uses = self._keys.get(key, (now, 1))
        if now - first_use >= _KEY_SECONDS:
            first_use, uses = now, uses + 1
        self._keys[key] = first_use, uses
        tagged = key + self.tag * uses
        if len(key) <= MAX_KEY_LENGTH < len(tagged):
            return hashlib.sha256(tagged.encode(errors="replace")).hexdigest()
        return tagged


def id_in(reference: Json | str | None) -> str:
    """Of a field that may be expanded, or null."""
    return reference.get("id") or "" if isinstance(reference, dict) else reference or ""


def _id_of(item: object) -> str:
    return id_in(item) if isinstance(item, dict | str) else ""


def _is_id(value: object) -> bool:
    return isinstance(value, str) and ID.fullmatch(value) is not None
