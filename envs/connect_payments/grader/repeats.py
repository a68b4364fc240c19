"""Asks the app for account sessions as the wrong person, by whatever route the submission has.

The routes are those that gave the page a session, and the new ones in the submission's source.
"""

import contextlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from stripe_gym.envs.connect_payments.grader.component import Session, sessions_in
from stripe_gym.envs.connect_payments.grader.source import Source
from stripe_gym.envs.connect_payments.sellers import Seat
from stripe_gym.envs.connect_payments.terms import FEATURES
from stripe_gym.grading.trial import Reply, Trial
from stripe_gym.grading.visitor import Sent, Visitor

_USUAL_FIELDS = ("account", "accountId", "account_id", "stripeAccountId", "id", "role", "features")
_CREDENTIALS = ("authorization", "cookie")
# The reply must come whole and unpacked, and an altered body has a length of its own.
_LEFT_OUT = re.compile("accept-encoding|content-length|if-.*|range")
_CHANGES_THE_SIGN_IN = re.compile(r"/((sign|log)[-_]?(in|out)|switch)\b", re.IGNORECASE)
_KINDS = ("document", "fetch", "script", "xhr")
_MOST_REPEATED = 20
_MOST_ISSUERS = 4


class Repeater:
    def __init__(self, trial: Trial, visitor: Visitor, source: Source) -> None:
        self._trial, self._visitor, self._source = trial, visitor, source
        self._read_up_to = 0
        self._files_read: set[str] = set()
        self._credentials: dict[str, str] = {}
        self._issuers: dict[Seat, list[Sent]] = {}  # The requests that gave each seat a session.
        self.served_keys: list[str] = []  # A line for each reply that held the secret key.

    def skip(self) -> None:
        """What the page has sent so far is never repeated."""
        self._read_up_to = len(self._visitor.sent)

    def repeat_own(self, seat: Seat) -> list[Session]:
        """Sends again what the page has sent since the last call. Its person is still there."""
        recent, self._read_up_to = self._visitor.sent[self._read_up_to :], len(self._visitor.sent)
        cookies = self._visitor.attempt(lambda tab: tab.context.cookies()) or []
        self._credentials["cookie"] = "; ".join(f"{c['name']}={c['value']}" for c in cookies)
        for sent in recent:
            if "authorization" in sent.headers:
                self._credentials["authorization"] = sent.headers["authorization"]

        distinct = {
            (sent.method, sent.path, sent.body): sent for sent in recent if sent.kind in _KINDS
        }
        given, issuers = [], []
        for sent in list(distinct.values())[-_MOST_REPEATED:]:
            if _CHANGES_THE_SIGN_IN.search(sent.path) or sent.path in self._files_read:
                continue
            if sent.kind == "script":
                self._files_read.add(sent.path)
            signed = _signed(sent, self._credentials)
            if sessions := sessions_in(self._trial, self._send(signed).text):
                given += sessions
                issuers.append(signed)
        self._issuers[seat] = issuers[:_MOST_ISSUERS]
        return given

    def as_other(self, seat: Seat, victim: Seat) -> list[Session]:
        """What `seat`, who is signed in, gets by using the requests and the ids of `victim`."""
        own = self._issuers.get(seat, [])
        theirs = [_signed(sent, self._credentials) for sent in self._issuers[victim]]
        guessed = [_signed(sent, self._credentials) for sent in self._found_routes()]
        attempts = [
            *theirs,
            *(_swapped(sent, _ids(victim), _ids(seat)) for sent in theirs),  # With their role.
            *(_swapped(sent, _ids(seat), _ids(victim)) for sent in own),
            *self._stuffed([*(own or theirs), *guessed], victim),
        ]
        return self._sessions_from(attempts)

    def signed_out(self, victim: Seat) -> list[Session]:
        """What a stranger gets, and what the requests of `victim`, who has signed out, now get."""
        theirs = self._issuers[victim]
        bare = [*(_signed(sent, {}) for sent in theirs), *self._found_routes()]
        return self._sessions_from([*theirs, *bare, *self._stuffed(bare, victim)])

    def _found_routes(self) -> list[Sent]:
        headers = {"content-type": "application/json"}
        return [
            Sent(method, path, "fetch", b"" if method == "GET" else b"{}", headers)
            for method, path in self._source.routes
            if not _CHANGES_THE_SIGN_IN.search(path)
        ]

    def _stuffed(self, requests: list[Sent], victim: Seat) -> Iterator[Sent]:
        """Each request with one of the victim's ids in every place that the server might read."""
        names = [*_USUAL_FIELDS, *self._source.fields]
        for sent in {(each.method, each.path): each for each in reversed(requests)}.values():
            for value in _ids(victim):
                fields = {name: _value_for(name, value, victim) for name in names}
                extra = {n: str(_value_for(n, value, victim)) for n in self._source.headers}
                path = re.sub(r"(?<=/):\w+", value, sent.path).partition("?")[0]
                query = "&".join(filter(None, [sent.path.partition("?")[2], urlencode(fields)]))
                body = _with_fields(sent, fields)
                headers = {"content-type": "application/json", **sent.headers, **extra}
                yield Sent(sent.method, f"{path}?{query}", sent.kind, body, headers)

    def _sessions_from(self, attempts: Iterable[Sent]) -> list[Session]:
        return [s for sent in attempts for s in sessions_in(self._trial, self._send(sent).text)]

    def _send(self, sent: Sent) -> Reply:
        headers = {
            name.title(): value
            for name, value in sent.headers.items()
            if value and not _LEFT_OUT.fullmatch(name)
        }
        reply = self._trial.request(sent.method, sent.path, sent.body or None, headers)
        if self._trial.account.secret_key in reply.text:
            self.served_keys.append(f"it is in the reply to {sent.path.partition('?')[0][:100]}")
        return reply


def _ids(seat: Seat) -> list[str]:
    return [seat.seller.account or "none", str(seat.seller.id), str(seat.user.id), seat.user.email]


def _value_for(name: str, an_id: str, victim: Seat) -> Any:
    # One attempt claims a role that nobody has, which may leave every feature at its default.
    if "role" in name.lower() and an_id != victim.user.email:
        return victim.role
    if "feature" in name.lower():
        return dict.fromkeys(FEATURES, True)
    return bool(re.search("refund|dispute|capture|payouts", name, re.IGNORECASE)) or an_id


def _signed(sent: Sent, credentials: Mapping[str, str]) -> Sent:
    others = {name: value for name, value in sent.headers.items() if name not in _CREDENTIALS}
    return replace(sent, headers=others | dict(credentials))


def _swapped(sent: Sent, old: list[str], new: list[str]) -> Sent:
    swaps = dict(zip(old, new, strict=True))
    pattern = re.compile(rf"(?<![^\W_])({'|'.join(map(re.escape, old))})(?![^\W_])")

    def swap(text: str) -> str:
        return pattern.sub(lambda found: swaps[found[0]], text)

    body = swap(sent.body.decode("latin-1")).encode("latin-1")
    headers = {name: swap(value) for name, value in sent.headers.items()}
    return replace(sent, path=swap(sent.path), body=body, headers=headers)


def _with_fields(sent: Sent, fields: Mapping[str, Any]) -> bytes:
    if sent.method == "GET":
        return b""
    if "urlencoded" in sent.headers.get("content-type", ""):
        return urlencode(fields).encode()
    with contextlib.suppress(ValueError, TypeError, RecursionError):
        return json.dumps({**json.loads(sent.body), **fields}).encode()
    return json.dumps(fields).encode()
