"""One Stripe account: its keys, its clock and its objects."""

import copy
import hashlib
import json
import string
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import NamedTuple

from stripe_gym.simulator import limits
from stripe_gym.simulator.api.errors import no_such
from stripe_gym.simulator.api.idempotency import IdempotencyStore, StoredReply
from stripe_gym.simulator.api.schema import api_version
from stripe_gym.simulator.domains import ADD_HOOKS, REFRESHERS, TIMEKEEPERS, load_domains
from stripe_gym.simulator.events.journal import Emitted, Journal
from stripe_gym.simulator.events.log import EventLog, StoredEvent
from stripe_gym.simulator.events.outbox import Outbox
from stripe_gym.simulator.events.publishing import draft_events, publish
from stripe_gym.simulator.faults import FaultPlan
from stripe_gym.simulator.store import Json, Record, Store, encode, split_table_name, table_name
from stripe_gym.simulator.versions.releases import OLDEST, parse_version

FORMAT_VERSION = 1
BASE62 = string.ascii_letters + string.digits
UPPERCASE_AND_DIGITS = string.ascii_uppercase + string.digits

_PLAIN_STATE = (
    "id",
    "secret_key",
    "publishable_key",
    "created",
    "checkout_base_url",
    "default_version",
    "oldest_version",
    "allows_local_endpoints",
    "restricted_keys",
    "faults_in_a_row",
)


@dataclass(frozen=True, slots=True)
class Profile:
    """The business behind an account."""

    name: str
    country: str = "US"
    default_currency: str = "usd"
    brand_color: str = "#1a1f36"
    url: str | None = None
    support_email: str | None = None


class LoggedRequest(NamedTuple):
    method: str
    path: str
    status: int
    time: int
    request_id: str
    error_code: str | None
    user_agent: str = ""
    restricted_key: str = ""  # Empty for any other kind of key.
    permissions: str = ""  # What was asked of it, as in "charge:write,connect balance:read".


class Call(NamedTuple):
    """The API request that an account is answering. Outside one, every field is empty."""

    request_id: str | None = None
    idempotency_key: str | None = None
    version: str | None = None
    key: str | None = None
    permissions: frozenset[str] = frozenset()  # Asked of a restricted key so far.


class Account:
    """Reads return fresh dicts: a change counts only once it is passed to `save`.

    An object's kind is its `object` field. An account is not safe to share between threads.
    """

    # The id of a connected account, and None for the platform.
    owner: str | None = None

    def __init__(
        self, seed: str, now: int, profile: Profile, default_version: str | None = None
    ) -> None:
        load_domains()
        self.now = now
        self.created = now
        self.profile = profile
        self.checkout_base_url = "https://checkout.stripe.com"
        self.request_log: deque[LoggedRequest] = deque(maxlen=limits.MAX_LOGGED_REQUESTS)
        self.idempotency = IdempotencyStore()
        self.default_version = parse_version(default_version or api_version())
        self.oldest_version = OLDEST  # Requests in an earlier version are refused.
        self.call = Call()
        self.events = EventLog()
        self.outbox = Outbox()
        # Stripe's API refuses a webhook endpoint that it could not reach.
        self.allows_local_endpoints = False
        self.restricted_keys: dict[str, dict[str, str]] = {}
        self.faults = FaultPlan()
        self.faults_in_a_row = 0
        self._journal: Journal | None = None
        self._seed = seed
        self._draws: dict[str, int] = {}
        self._store = Store()
        self.id = self.new_id("acct_1", 15)
        self.secret_key = self.new_id("sk_test_", 32)
        self.publishable_key = self.new_id("pk_test_", 32)

    @property
    def version(self) -> str:
        """The API version of the request that is being answered, or else the default."""
        return self.call.version or self.default_version

    @property
    def is_connected(self) -> bool:
        return self.owner is not None

    @property
    def platform(self) -> "Account":
        """The account that this one is connected to, or else itself."""
        return self

    @property
    def application_id(self) -> str:
        """What connected accounts know the platform by."""
        return "ca_" + hashlib.sha256(self.platform.id.encode()).hexdigest()[:32]

    def connected(self, account_id: str) -> "Account":
        """A connected account, even a deleted one. Raises `ApiError` if there never was one."""
        from stripe_gym.simulator.connect.connected import ConnectedAccount  # It subclasses this.

        return ConnectedAccount(self.platform, account_id)

    def family(self) -> Iterator["Account"]:
        """The platform, then each connected account that is not deleted."""
        yield self.platform
        for seller in self.platform.all("account"):
            yield self.connected(seller["id"])

    def random_text(self, purpose: str, length: int, alphabet: str = BASE62) -> str:
        """The next draw from `purpose`'s own stream, which no other purpose disturbs."""
        draw = self._draws[purpose] = self._draws.get(purpose, 0) + 1
        digest = hashlib.shake_256(encode([self._seed, purpose, draw]).encode()).digest(length)
        return "".join(alphabet[byte % len(alphabet)] for byte in digest)

    def new_id(self, prefix: str, length: int = 24) -> str:
        """`prefix`, underscore included, and `length` random characters."""
        return prefix + self.random_text(prefix, length)

    def get(self, object_id: str, kind: str | None = None) -> Json | None:
        """The object with this id, or the stub that a deleted one leaves."""
        for table in [self._table(kind)] if kind else self._store.tables:
            record = self._store.read(table, object_id)
            if record and split_table_name(table)[0] == self.owner:
                return self._decode(record)
        return None

    def find(self, kind: str, object_id: str) -> Json | None:
        """The object, unless it is unknown or deleted."""
        found = self.get(object_id, kind)
        return None if found is None or found.get("deleted") else found

    def require(self, kind: str, object_id: str, param: str | None = None) -> Json:
        """The object, or Stripe's error: 400 if `param` named it, 404 if the URL did."""
        found = self.find(kind, object_id)
        if found is None:
            raise no_such(kind, object_id, param)
        return found

    def has(self, kind: str) -> bool:
        """Whether an object of this kind was ever added."""
        return self._table(kind) in self._store.tables

    def ids(self, kind: str) -> list[str]:
        """Every id of this kind, newest first, with those of deleted and unlisted objects."""
        return [object_id for object_id, _ in self._store.newest_first(self._table(kind))]

    def all(self, kind: str, *, unlisted: bool = False) -> Iterator[Json]:
        """The objects of this kind that are not deleted, newest first."""
        for _, record in self._store.newest_first(self._table(kind)):
            if record.listed or unlisted:
                found = self._decode(record)
                if not found.get("deleted"):
                    yield found

    def add(self, obj: Json, private: Json | None = None, *, listed: bool = True) -> Json:
        """Stores a new object. The API never returns `private`, nor lists the unlisted."""
        record = Record(encode(obj), encode(private or {}), obj.get("created", self.now), listed)
        table = self._table(obj["object"])
        with self._journaled() as journal:
            # An id that is used again after a deletion must sort as new.
            self._store.remove(table, obj["id"])
            self._store.write(table, obj["id"], record)
            journal.touch(table, obj["id"], None)
            if obj["object"] in ADD_HOOKS:
                ADD_HOOKS[obj["object"]](self, obj)
        return self._decode(record)

    def save(self, obj: Json, private: Json | None = None) -> Json:
        """Stores the changes to an object, and replaces its private data if given."""
        previous, table = self._record(obj), self._table(obj["object"])
        record = previous._replace(public=encode(obj))
        if private is not None:
            record = record._replace(private=encode(private))
        with self._journaled() as journal:
            self._store.write(table, obj["id"], record)
            journal.touch(table, obj["id"], previous.public)
        return self._decode(record)

    def private(self, obj: Json) -> Json:
        data: Json = json.loads(self._record(obj).private)
        return data

    def delete(self, obj: Json) -> Json:
        return self.save({"id": obj["id"], "object": obj["object"], "deleted": True}, private={})

    def emit(self, event_type: str, obj: Json, before: Json | None = None) -> None:
        """Makes an event that shows `obj`, with `previous_attributes` if `before` is given."""
        with self._journaled() as journal:
            journal.entries.append(
                Emitted(event_type, encode(obj), encode(before) if before else None, self.owner)
            )

    def flush_events(self) -> None:
        """Makes the events of a transaction's changes so far, apart from those that follow."""
        if self._journal is not None:
            draft_events(self, self._store, self._journal)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Undoes every write, event and id drawn in the block if it raises. Blocks can nest."""
        store, draws = self._store.copy(), dict(self._draws)
        journal = self._journal and self._journal.copy()
        try:
            with self._journaled():
                yield
        except BaseException:
            self._store, self._draws, self._journal = store, draws, journal
            raise

    def catch_up(self) -> None:
        """Does what has fallen due by `now`. Every API request begins with this."""
        for account in list(self.family()):
            for keep_time in TIMEKEEPERS:
                with self._journaled():
                    keep_time(account)

    def forget_requests(self) -> None:
        """Empties the request log and the idempotency keys, which SDKs choose at random."""
        self.request_log.clear()
        self.events.forget_keys()
        self.idempotency = IdempotencyStore()

    def forget_events(self) -> None:
        """Empties the events and the outbox, so that they tell nothing of how a task was set up."""
        self.events, self.outbox = EventLog(), Outbox()

    def copy(self, stream: str | None = None) -> "Account":
        """An independent copy with the same keys. With `stream`, its new ids are unrelated."""
        twin = copy.copy(self)
        twin.request_log = self.request_log.copy()
        twin.idempotency = IdempotencyStore(self.idempotency.replies)
        twin.events = EventLog(self.events.by_id)
        twin.outbox = self.outbox.copy()
        twin.restricted_keys = copy.deepcopy(self.restricted_keys)
        twin._draws = dict(self._draws)
        twin._store = self._store.copy()
        if stream is not None:
            twin._seed = hashlib.sha256(encode([self._seed, stream]).encode()).hexdigest()
        return twin

    def to_json(self) -> str:
        return encode(
            {
                "format": FORMAT_VERSION,
                "seed": self._seed,
                "now": self.now,
                "profile": asdict(self.profile),
                **{name: getattr(self, name) for name in _PLAIN_STATE},
                "draws": self._draws,
                "objects": self._store.tables,
                "idempotency": self.idempotency.replies,
                "request_log": list(self.request_log),
                "faults": asdict(self.faults),
                "outbox": self.outbox.to_json(),
                "events": list(self.events.by_id.values()),
            }
        )

    @classmethod
    def from_json(cls, text: str) -> "Account":
        state = json.loads(text)
        if state.get("format") != FORMAT_VERSION:
            raise ValueError(
                f"This account was saved in format {state.get('format')!r}; "
                f"this release reads format {FORMAT_VERSION}."
            )
        account = cls(state["seed"], state["now"], Profile(**state["profile"]))
        # An account saved by an earlier release lacks the newer parts, and gets their defaults.
        state = json.loads(account.to_json()) | state
        for name in _PLAIN_STATE:
            setattr(account, name, state[name])
        account._draws = state["draws"]
        account._store = Store.restore(state["objects"])
        account.idempotency = IdempotencyStore(
            {key: StoredReply(*row) for key, row in state["idempotency"].items()}
        )
        account.request_log.extend(LoggedRequest(*row) for row in state["request_log"])
        account.faults = FaultPlan(**state["faults"])
        account.outbox = Outbox.from_json(state["outbox"])
        account.events = EventLog({row[0]: StoredEvent(*row) for row in state["events"]})
        return account

    @contextmanager
    def _journaled(self) -> Iterator[Journal]:
        """The outermost block publishes the events when it ends."""
        if self._journal is not None:
            yield self._journal
            return
        self._journal = Journal()
        try:
            yield self._journal
            self.flush_events()
            publish(self, self._journal)
        finally:
            self._journal = None

    def _table(self, kind: str) -> str:
        return table_name(self.owner, kind)

    def _record(self, obj: Json) -> Record:
        return self._store.tables[self._table(obj["object"])][obj["id"]]

    def _decode(self, record: Record) -> Json:
        obj: Json = json.loads(record.public)
        if obj["object"] in REFRESHERS and not obj.get("deleted"):
            REFRESHERS[obj["object"]](self, obj)
        return obj
