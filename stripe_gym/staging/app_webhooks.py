"""The endpoint at which an app takes its webhooks, and the deliveries that the agent holds back."""

from collections.abc import Iterable, Sequence
from functools import cache

from stripe_gym.simulator import Account
from stripe_gym.simulator.api import schema
from stripe_gym.simulator.events.delivery import Delivery, require_event, signature
from stripe_gym.simulator.events.endpoints import add_endpoint
from stripe_gym.simulator.events.log import StoredEvent
from stripe_gym.simulator.events.outbox import ENDPOINT, retry_gaps
from stripe_gym.simulator.events.publishing import data_in
from stripe_gym.simulator.json_text import decode, encode_indented
from stripe_gym.simulator.store import Json

APP_WEBHOOK_URL = "http://localhost:4242/webhooks/stripe"
_STALE_SECONDS = 360  # The SDKs allow five minutes.
_MOST_LISTED = 50


def add_app_endpoint(account: Account, secret: str, events: Iterable[str]) -> Json:
    """The API's list leaves it out, and connected accounts' events go to it too.

    An account has one: a second call replaces its secret and events.
    """
    endpoint = app_endpoint(account) or account.require(
        ENDPOINT, add_endpoint(account, APP_WEBHOOK_URL, secret=secret, listed=False)["id"]
    )
    endpoint["enabled_events"] = list(dict.fromkeys(events))
    return account.save(endpoint, {"secret": secret})


def app_endpoint(account: Account) -> Json | None:
    listed = {each["id"] for each in account.all(ENDPOINT)}
    unlisted = (each for each in account.all(ENDPOINT, unlisted=True) if each["id"] not in listed)
    return next((each for each in unlisted if each["url"] == APP_WEBHOOK_URL), None)


class AppWebhooks:
    """Like the account, it belongs to the I/O thread. Bad input raises `ValueError`."""

    def __init__(self, account: Account, stored: Json) -> None:
        self._account = account
        self.is_holding: bool = stored.get("is_holding", False)
        self.held: list[str] = list(stored.get("held", ()))  # Events' ids, oldest first.
        self._let_through: set[int] = set(stored.get("let_through", ()))  # Deliveries' numbers.

    def to_json(self) -> Json:
        let_through = sorted(self._let_through)
        return {"is_holding": self.is_holding, "held": [*self.held], "let_through": let_through}

    def subscribe(self, words: Sequence[str]) -> str:
        types = " ".join(words).replace("\ufeff", "").replace(",", " ").split()
        if not types:
            raise ValueError("Name at least one event type.")
        if unknown := [each for each in types if each not in _event_types()]:
            raise ValueError(f"Stripe has no event type {', '.join(map(repr, unknown))}.")
        secret = self._account.private(self._endpoint())["secret"]
        endpoint = add_app_endpoint(self._account, secret, types)
        return f"Event types: {len(endpoint['enabled_events'])}"

    def hold(self) -> str:
        self._endpoint()
        self.is_holding = True
        return "Holding webhooks."

    def collect(self) -> None:
        """Takes what is due out of the outbox, while it holds."""
        account, pending = self._account, self._account.outbox.pending
        self._let_through &= pending.keys()
        if not self.is_holding or not pending or not (endpoint := app_endpoint(account)):
            return
        for one in sorted(pending.values(), key=lambda one: one.turn):
            is_due = one.due <= account.now and one.endpoint_id == endpoint["id"]
            if is_due and one.number not in self._let_through:
                self.held.append(pending.pop(one.number).event_id)
        self.held = self.held[-account.limits.pending_deliveries :]

    def listing(self) -> str:
        lines = [
            f"{event.id} {event.type} {_subject(event)}".strip()
            for event in self._held_events()[:_MOST_LISTED]
        ]
        if (more := len(self.held) - len(lines)) > 0:
            lines.append(f"and {more} more")
        return "\n".join(lines) or "None held."

    def release(self, names: Sequence[str], reverse: bool, twice: bool) -> None:
        events = self._take(names)[:: -1 if reverse else 1]
        self._send(events * (2 if twice else 1), len(retry_gaps(self._account.livemode)))

    def drop(self, names: Sequence[str]) -> str:
        return f"Dropped: {len(self._take(names))}"

    def resend(self, name: str) -> None:
        self._send([self._event(name).id], retries=0)

    def forgery(self, name: str, flaw: str, now: int) -> Delivery:
        """The event with a signature that is `wrong` or `stale` at `now`, or with `none`."""
        account, endpoint, event = self._account, self._endpoint(), self._event(name)
        body = encode_indented(event.shown(event.version, data_in(account, event, event.version)))
        secret = account.private(endpoint)["secret"]
        headers = {"Content-Type": "application/json; charset=utf-8"}
        if flaw == "wrong":
            headers["Stripe-Signature"] = signature(f"{secret}0", body, now)
        elif flaw == "stale":
            headers["Stripe-Signature"] = signature(secret, body, now - _STALE_SECONDS)
        return Delivery(0, event.id, event.type, endpoint["id"], endpoint["url"], headers, body)

    def _endpoint(self) -> Json:
        if not (endpoint := app_endpoint(self._account)):
            raise ValueError(f"The account has no endpoint at {APP_WEBHOOK_URL}.")
        return endpoint

    def _event(self, name: str) -> StoredEvent:
        """By its id, or the newest of a type."""
        newest = (each for each in self._account.events.newest_first() if each.type == name)
        found = next(newest, None)
        return require_event(self._account, found.id if found else name)

    def _held_events(self) -> list[StoredEvent]:
        self.collect()
        log = self._account.events.by_id
        self.held = [each for each in self.held if each in log]  # A full log drops its oldest.
        return [log[each] for each in self.held]

    def _take(self, names: Sequence[str]) -> list[str]:
        """Those with these ids or types, in that order. With no names it is all, and the end."""
        self._endpoint()
        events = self._held_events()
        if not names:
            taken, self.held, self.is_holding = self.held, [], False
            return taken
        chosen: dict[int, str] = {}
        for name in names:
            found = {n: each.id for n, each in enumerate(events) if name in (each.id, each.type)}
            if not found:
                raise ValueError(f"No held event has the id or type {name!r}.")
            chosen |= found
        self.held = [each for n, each in enumerate(self.held) if n not in chosen]
        return list(chosen.values())

    def _send(self, event_ids: Sequence[str], retries: int) -> None:
        account, endpoint = self._account, self._endpoint()
        for event_id in event_ids:
            account.outbox.add(event_id, endpoint["id"], account.now, retries)
            self._let_through.add(account.outbox.count)
        account.outbox.trim(account.limits.pending_deliveries)


def _subject(event: StoredEvent) -> str:
    return str(decode(event.data[max(event.data)])["object"].get("id") or "")


@cache
def _event_types() -> frozenset[str]:
    params = schema.operation("v1.webhook_endpoints.create").params
    return frozenset(next(each.enum for each in params if each.name == "enabled_events"))
