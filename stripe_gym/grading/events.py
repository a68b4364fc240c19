"""Stripe's side of a webhook: a scenario sends events twice, late, out of order or forged."""

from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import NamedTuple

from stripe_gym.grading.replies import Reply
from stripe_gym.grading.trial import Trial
from stripe_gym.host import runtime
from stripe_gym.simulator.events.delivery import signature
from stripe_gym.simulator.events.publishing import data_in
from stripe_gym.simulator.json_text import encode_indented
from stripe_gym.simulator.store import Json

_TRIES = 3
_LINKS = ("id", "customer", "payment_intent")
_WRONG_SECRET = "whsec_" + "0" * 32
_STALE_SECONDS = 360  # The SDKs allow five minutes.


class _Delivery(NamedTuple):
    event: Json
    secret: str


class EventSender:
    """It posts to the app itself, beside any endpoint that the account has."""

    def __init__(
        self,
        trial: Trial,
        path: str,
        secret: str,
        seconds: float = 10,
        types: Collection[str] = ("*",),
    ) -> None:
        """A delivery that takes more than `seconds` has failed. `take` gives only these `types`."""
        self.secret, self._types = secret, types
        self._trial, self._account, self._path, self._seconds = trial, trial.account, path, seconds
        self._seen = set(runtime.call(lambda: list(self._account.events.by_id)))
        self._untaken: dict[str, set[str] | None] = {}  # With what each is about, once it is known.
        self._refused: list[tuple[_Delivery, Reply]] = []
        trial.secrets.add(secret, "the webhook's signing secret")

    def take_back_all(self) -> None:
        """Makes new again the events that the account had before this sender."""
        self._seen.clear()

    def take(self, *object_ids: str) -> list[Json]:
        """The events that nobody has taken yet, oldest first: all, or those about these objects."""
        return runtime.call(lambda: self._take(object_ids))

    def in_version(self, event_id: str, version: str = "") -> Json:
        """The event as an endpoint of that API version gets it; by default, the account's."""
        return runtime.call(lambda: self._shown(event_id, version))

    def send(self, events: Sequence[Json], secret: str = "") -> None:
        """Tries each once. `retry` sends again those that were not accepted."""
        for event in events:
            reply = self.post(event, self.sign(event, secret or self.secret))
            if not reply.ok:
                self._refused.append((_Delivery(event, secret), reply))

    def retry(self, times: int = _TRIES - 1) -> str:
        """A problem if an event is still not accepted. It is then given up."""
        for _ in range(times):
            refused, self._refused = self._refused, []
            for (event, secret), _reply in refused:
                self.send([event], secret)
        refused, self._refused = self._refused, []
        return next((f"{sent.event['type']} was never accepted: {r}" for sent, r in refused), "")

    def sign(self, event: Json, secret: str, age: int = 0) -> str:
        return signature(secret, _body(event), self._account.now - age)

    def post(self, event: Json, header: str | None) -> Reply:
        headers = {} if header is None else {"Stripe-Signature": header}
        # The sandbox's clock has run on meanwhile, and `after` sets it back.
        body = _body(event)
        return self._trial.request("POST", self._path, body, headers, self._seconds, after=0)

    def forgeries(self, event: Json, guesses: Sequence[str]) -> dict[str, Reply]:
        """Sends it under a new id in each way that a stranger can, with `guesses` as secrets."""
        forged = event | {"id": f"{event['id'][:-6]}{event['id'][:-7:-1]}x"}
        headers = {
            "no signature": None,
            "a garbled signature": "signed",
            "a time and no signature": f"t={self._account.now}",
            "another event's signature": self.sign(event, self.secret),
        }
        for guess in (_WRONG_SECRET, "", *guesses):
            headers[f"the secret {guess!r}"] = self.sign(forged, guess)
        return {how: self.post(forged, header) for how, header in headers.items()}

    def badly_signed(self, event: Json) -> dict[str, Reply]:
        """Sends a real event with a wrong signature, and with one that has gone stale."""
        headers = {
            "a wrong signature": self.sign(event, _WRONG_SECRET),
            "a stale signature": self.sign(event, self.secret, _STALE_SECONDS),
        }
        return {how: self.post(event, header) for how, header in headers.items()}

    def _take(self, object_ids: Collection[str]) -> list[Json]:
        self._account.catch_up()
        log = self._account.events.by_id
        new = list(takewhile(lambda each: each not in self._seen, reversed(log)))[::-1]
        self._seen.update(new)
        wanted = (each for each in new if log[each].type in self._types or "*" in self._types)
        self._untaken |= dict.fromkeys(wanted)
        found = []
        for event_id in list(self._untaken):
            if event_id not in log:  # It was full.
                del self._untaken[event_id]
            elif not object_ids or self._about(event_id).intersection(object_ids):
                del self._untaken[event_id]
                found.append(self._shown(event_id))
        return found

    def _about(self, event_id: str) -> set[str]:
        if (about := self._untaken[event_id]) is None:
            links = map(self._shown(event_id)["data"]["object"].get, _LINKS)
            about = self._untaken[event_id] = {each for each in links if isinstance(each, str)}
        return about

    def _shown(self, event_id: str, version: str = "") -> Json:
        account, version = self._account, version or self._account.default_version
        event = account.events.by_id[event_id]
        return event.shown(version, data_in(account, event, version))


def _body(event: Json) -> bytes:
    """Indented like Stripe's, so that a handler that verifies what it has parsed fails."""
    return encode_indented(event)
