"""One Stripe account: its keys, its clock and its objects."""

import copy
import hashlib
import string
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from stripe_gym.simulator.api.idempotency import IdempotencyStore
from stripe_gym.simulator.api.schema import api_version
from stripe_gym.simulator.budget import Budget, Exhausted, spend, spent
from stripe_gym.simulator.calls import Call, LoggedRequest
from stripe_gym.simulator.domains import ADD_HOOKS, REFRESHERS, TIMEKEEPERS, load_domains
from stripe_gym.simulator.draws import Draws
from stripe_gym.simulator.events.journal import Emitted, Journal
from stripe_gym.simulator.events.log import EventLog
from stripe_gym.simulator.events.outbox import ENDPOINT, Outbox
from stripe_gym.simulator.events.publishing import draft_events
from stripe_gym.simulator.faults import FaultPlan
from stripe_gym.simulator.json_text import encode
from stripe_gym.simulator.limits import MAX_LOGGED_REQUESTS, Limits
from stripe_gym.simulator.messages import Request, Site
from stripe_gym.simulator.modes import as_live, as_test, live_prefix
from stripe_gym.simulator.profile import Profile
from stripe_gym.simulator.reading import Reader
from stripe_gym.simulator.saving import restore_settings_and_logs, saved_state, saved_text
from stripe_gym.simulator.script import new_script
from stripe_gym.simulator.store import Json, Store
from stripe_gym.simulator.transactions import Transaction, Writes
from stripe_gym.simulator.versions.releases import OLDEST, parse_version

__all__ = ["BASE62", "UPPERCASE_AND_DIGITS", "Account", "Call", "LoggedRequest", "Profile"]

BASE62 = string.ascii_letters + string.digits
UPPERCASE_AND_DIGITS = string.ascii_uppercase + string.digits
_USUALLY_EMBEDDED = 64 * 1024


class Account(Reader):
    """Reads return fresh dicts: a change counts only once it is passed to `save`.

    An object's kind is its `object` field. An account is not safe to share between threads.
    """

    def __init__(
        self,
        seed: str,
        now: int,
        profile: Profile,
        default_version: str | None = None,
        *,
        livemode: bool = False,
        limits: Limits | None = None,
    ) -> None:
        load_domains()
        self.now = now
        self.created = now
        self.profile = profile
        self.livemode = livemode
        # The test card that each number from `live_cards.issue_card` behaves as.
        self.live_cards: dict[str, str] = {}
        self.checkout_base_url = "https://checkout.stripe.com"
        self.request_log: deque[LoggedRequest] = deque(maxlen=MAX_LOGGED_REQUESTS)
        self.idempotency = IdempotencyStore()
        self.default_version = parse_version(default_version or api_version())
        self.oldest_version = OLDEST  # Requests in an earlier version are refused.
        self.call = Call()
        # The owner, kind and id of each object that the last request added, even if it was undone.
        self.added_by_request: list[tuple[str | None, str, str]] = []
        self.events = EventLog()
        # Those that are not the twin of one in `events`.
        self.thin_events = EventLog()
        self.outbox = Outbox()
        # Stripe's API refuses a webhook endpoint that it could not reach.
        self.allows_local_endpoints = False
        # False for an episode that was stored when `stripe listen` forwarded all by default.
        self.listen_needs_events = True
        self.restricted_keys: dict[str, dict[str, str]] = {}
        self.faults = FaultPlan()
        self.faults_in_a_row = 0
        self.own_faults: list[Request] = []  # The first requests that met a bug of ours. Not saved.
        self.script = new_script()  # The requests that it has answered, if it keeps them.
        self.elsewhere: Site | None = None  # It answers the API in the simulator's place.
        self._journal = Journal()
        self._draws = Draws(seed)
        self._store = Store(limits=limits or Limits())
        self.id = self.new_id("acct_1", 15)
        self.secret_key = self.new_id("sk_test_", 32)
        self.publishable_key = self.new_id("pk_test_", 32)

    @property
    def version(self) -> str:
        """The API version of the request that is being answered, or else the default."""
        return self.call.version or self.default_version

    @property
    def mode(self) -> str:
        """As Stripe writes it in keys and addresses."""
        return "live" if self.livemode else "test"

    @property
    def limits(self) -> Limits:
        return self._store.limits

    @limits.setter
    def limits(self, limits: Limits) -> None:
        self._store.limits = limits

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

    def family(self, wanted: Callable[[str | None], bool] = lambda _: True) -> Iterator["Account"]:
        """The platform, then each living connected account: those whose `owner` is wanted."""
        if wanted(None):
            yield self.platform
        for seller in self.platform.where_id("account", wanted):
            yield self.connected(seller["id"])

    def random_text(self, purpose: str, length: int, alphabet: str = BASE62) -> str:
        """The next draw from `purpose`'s own stream, which no other purpose disturbs."""
        return self._draws.text(purpose, length, alphabet)

    def new_id(self, prefix: str, length: int = 24) -> str:
        """`prefix`, underscore included, and `length` random characters.

        Give the prefix of test mode, such as `cs_test_`: a live account changes it.
        """
        prefix = live_prefix(prefix) if self.livemode else prefix
        return prefix + self._draws.text(prefix, length, BASE62)

    def add(self, obj: Json, private: Json | None = None, *, listed: bool = True) -> Json:
        """Stores a new object. The API never returns `private`, nor lists the unlisted."""
        if not self._journal.is_open:
            with self._writes():
                return self.add(obj, private, listed=listed)
        table, public = self._table(obj["object"]), self._encode(obj)
        hidden = encode(private) if private else "{}"
        self._store.add(table, obj["id"], public, hidden, obj.get("created", self.now), listed)
        self._journal.touch(table, obj["id"], None)
        if self.call.request_id:
            self.platform.added_by_request.append((self.owner, obj["object"], obj["id"]))
        if obj["object"] in ADD_HOOKS:
            ADD_HOOKS[obj["object"]](self, obj)
        return self._decode(public)

    def save(self, obj: Json, private: Json | None = None) -> Json:
        """Stores the changes to an object, and replaces its private data if given."""
        if not self._journal.is_open:
            with self._writes():
                return self.save(obj, private)
        table, public = self._table(obj["object"]), self._encode(obj)
        previous = self._store.tables[table].by_id[obj["id"]]
        hidden = previous.private if private is None else encode(private)
        self._store.update(table, previous, public, hidden)
        self._journal.touch(table, obj["id"], previous.public)
        return self._decode(public)

    def delete(self, obj: Json) -> Json:
        return self.save({"id": obj["id"], "object": obj["object"], "deleted": True}, private={})

    def emit(self, event_type: str, obj: Json, before: Json | None = None) -> None:
        """Makes an event that shows `obj`, with `previous_attributes` if `before` is given."""
        with self._writes():
            shown, earlier = self._encode(obj), self._encode(before) if before else None
            self._journal.entries.append(Emitted(event_type, shown, earlier, self.owner))

    def flush_events(self) -> None:
        """Makes the events of a transaction's changes so far, apart from those that follow."""
        draft_events(self, self._store, self._journal)

    def transaction(self) -> Transaction:
        """Undoes every write, event and id drawn in the block if it raises. Blocks can nest."""
        return Transaction(self._writes(), self._store, self._journal, self._draws)

    @contextmanager
    def due_work(self) -> Iterator[None]:
        """Writes in the block can pass the limits a little. Beyond that they raise `Exhausted`."""
        before, self._store.is_doing_due_work = self._store.is_doing_due_work, True
        try:
            yield
        finally:
            self._store.is_doing_due_work = before

    def catch_up(self) -> None:
        """Does all that has fallen due by `now`, or raises `ApiError`. Requests begin with this.

        If the account is full, what was done is kept, and the rest stays due.
        """
        stop = None
        with Budget.for_due_work(), self._writes():
            try:
                for keep_time in TIMEKEEPERS:
                    keep_time(self.platform)
            except Exhausted as error:
                stop = error
        if stop:
            raise stop.to_caller()

    def note_own_fault(self, request: Request) -> None:
        if len(faults := self.platform.own_faults) < MAX_LOGGED_REQUESTS:
            faults.append(replace(request, body=request.body[:1024]))

    def forget_requests(self) -> None:
        """Empties the request log and the idempotency keys, which SDKs choose at random."""
        self.request_log.clear()
        self.events.forget_keys()
        self.thin_events.forget_keys()
        self.idempotency = IdempotencyStore()

    def forget_events(self) -> None:
        """Empties the events and the outbox, so that they tell nothing of how a task was set up."""
        self.events, self.thin_events, self.outbox = EventLog(), EventLog(), Outbox()

    def copy(self, stream: str | None = None) -> "Account":
        """An independent copy with the same keys. With `stream`, its new ids are unrelated."""
        twin = copy.copy(self)
        twin.request_log = self.request_log.copy()
        twin.added_by_request = []
        twin.script = copy.copy(self.script)
        twin.own_faults = []
        twin.idempotency = self.idempotency.copy()
        twin.events = self.events.copy()
        twin.thin_events = self.thin_events.copy()
        twin.outbox = self.outbox.copy()
        twin.restricted_keys = copy.deepcopy(self.restricted_keys)
        twin.live_cards = self.live_cards.copy()
        twin._journal = Journal()
        twin._draws = self._draws.copy(stream)
        twin._store = self._store.copy()
        return twin

    def restore(self, saved: "Account", stream: str | None = None) -> None:
        """Becomes a copy of `saved`, for all that hold this account. Its `own_faults` stay."""
        vars(self).update(vars(saved.copy(stream)), own_faults=self.own_faults)

    def test_mode_copy(self) -> "Account":
        """The platform's objects in test mode, with new keys, and no endpoints, events or logs."""
        twin = self.platform.copy("test mode")
        twin.livemode, twin.live_cards, twin.restricted_keys = False, {}, {}
        twin.secret_key = twin.new_id("sk_test_", 32)
        twin.publishable_key = twin.new_id("pk_test_", 32)
        twin._store = twin._store.rewritten(as_test, without=ENDPOINT)
        twin.forget_events()
        twin.forget_requests()
        return twin

    def to_json(self) -> str:
        return saved_text(self, self._draws, self._store)

    @classmethod
    def from_json(cls, text: str) -> "Account":
        state = saved_state(text)
        account = cls(state["seed"], state["now"], Profile(**state["profile"]))
        restore_settings_and_logs(account, state)
        account.script = None
        account._draws.counts = state["draws"]
        account._store = Store.from_json(state["objects"], Limits(**state["limits"]))
        return account

    def _writes(self) -> Writes:
        return Writes(self, self._store, self._journal)

    def _spend(self, units: int) -> None:
        spend(units, self)

    def _encode(self, obj: Json) -> str:
        text = encode(obj)
        spend(len(text), self)
        return as_live(text) if self.livemode else text

    def _decode(self, public: str) -> Json:
        obj = self._parse(public)
        if obj["object"] in REFRESHERS and not obj.get("deleted"):
            before = spent()
            REFRESHERS[obj["object"]](self, obj)
            # Many objects can embed the same large ones, and so fill far more than the account.
            if (embedded := spent() - before) > _USUALLY_EMBEDDED:
                spend(8 * (embedded - _USUALLY_EMBEDDED), self)
        return obj
