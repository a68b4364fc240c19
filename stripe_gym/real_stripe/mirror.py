"""An `Account` whose objects are Stripe's, so that graders read Stripe as they read the simulator.

A read asks Stripe again for the families that may have changed since the last read of that kind.
"""

import asyncio
from collections.abc import Callable, Collection, Coroutine, Iterator
from typing import Any, TypeVar

from stripe_gym.errors import InfraError, SetupError
from stripe_gym.host import runtime
from stripe_gym.real_stripe import reading
from stripe_gym.real_stripe.admission import refusal
from stripe_gym.real_stripe.families import date_of
from stripe_gym.real_stripe.partition import Partition, all_of
from stripe_gym.simulator import Account, Limits, turns
from stripe_gym.simulator.json_text import decode, encode
from stripe_gym.simulator.messages import Site
from stripe_gym.simulator.store import Json, Marks, Store

T = TypeVar("T")

# The calls that would make one are refused.
_NEVER_MADE = ("account", "payout", "transfer", "webhook_endpoint")
_SOURCES = {"refund": "charge", "invoice_payment": "invoice", "discount": "subscription"}
_ROOMY = Limits(objects=10**6, stored_bytes=2**30)


class Mirror(Account):
    """Objects as Stripe last showed them. The simulator never works on them."""

    def add(self, obj: Json, private: Json | None = None, *, listed: bool = True) -> Json:
        raise refusal(f"A {obj['object']} that does not come from the API")

    def save(self, obj: Json, private: Json | None = None) -> Json:
        raise refusal(f"A change to a {obj['object']} that does not come from the API")

    def catch_up(self) -> None:
        """Stripe does what falls due."""

    def _spend(self, units: int) -> None:
        """Stripe has limits of its own."""

    def _decode(self, public: str) -> Json:
        return dict(decode(public))


class LiveMirror(Mirror):
    _partition: Partition
    _read_at: dict[str, int]  # By kind: the families' serial when it was last read.
    _shown: dict[tuple[str, str], dict[str, Json]]  # By family and kind, the objects by id.
    _reading: asyncio.Lock

    @classmethod
    def take_over(cls, account: Account, partition: Partition, api: Site) -> "LiveMirror":
        """The same object stands for Stripe from now on, so nobody is left with the simulator's."""
        account.__class__ = cls
        assert isinstance(account, cls)
        account.script, account.elsewhere, account._store = None, api, Store(limits=_ROOMY)
        account._partition, account._reading = partition, asyncio.Lock()
        account._read_at, account._shown = {}, {}
        return account

    def get(self, object_id: str, kind: str | None = None) -> Json | None:
        known = self._partition.families.kinds.get(object_id)
        if wanted := kind or (known if known in reading.KINDS else None):
            self._refresh(wanted)
        return super().get(object_id, kind)

    def all(self, kind: str, *, unlisted: bool = False) -> Iterator[Json]:
        self._refresh(kind)
        return super().all(kind)

    def where(self, kind: str, **equal: object) -> Iterator[Json]:
        return (obj for obj in self.all(kind) if all(obj.get(k) == v for k, v in equal.items()))

    def where_id(self, kind: str, wanted: Callable[[str], bool]) -> Iterator[Json]:
        return (obj for obj in self.all(kind) if wanted(obj["id"]))

    def ids(self, kind: str) -> list[str]:
        self._refresh(kind)
        return super().ids(kind)

    def written_since(
        self, marks: Marks, kinds: Collection[str]
    ) -> dict[tuple[str | None, str], list[str]]:
        self._refresh(*kinds)
        return super().written_since(marks, kinds)

    def copy(self, stream: str | None = None) -> Account:
        raise SetupError("An account cannot be copied once it is on Stripe. Copy it before.")

    def to_json(self) -> str:
        self._refresh(*reading.KINDS)
        return super().to_json()

    def _refresh(self, *kinds: str) -> None:
        partition, families = self._partition, self._partition.families
        wanted = [kind for kind in kinds if kind not in _NEVER_MADE]
        if unread := [kind for kind in wanted if kind not in reading.KINDS]:
            raise SetupError(f"On Stripe, a {unread[0]} can be read only through the API.")
        partition.check()
        is_stale = any(self._read_at.get(kind) != families.serial for kind in wanted)
        if wanted and (is_stale or partition.in_flight or partition.behind(list(families.emails))):
            wait_for(partition, self._read(wanted, set(partition.in_flight)))

    async def _read(self, kinds: list[str], underway: set[asyncio.Task[Any]]) -> None:
        """What the app has asked for counts, even if it has not waited for the answer."""
        partition = self._partition
        if underway:
            await asyncio.wait(underway)
        async with self._reading:
            await partition.catch_up(list(partition.families.emails))
            for kind in kinds:
                if kind in _SOURCES:
                    await self._read_kind(_SOURCES[kind])
                await self._read_kind(kind)

    async def _read_kind(self, kind: str) -> None:
        families = self._partition.families
        # A refund is read from its charge, and so is no fresher than that.
        serial = self._read_at[_SOURCES[kind]] if kind in _SOURCES else families.serial
        heads = families.changed_since(self._read_at.get(kind, 0))
        found = await all_of(self._read_family(head, kind) for head in heads)
        for head, objects in zip(heads, found, strict=True):
            if objects or (head, kind) in self._shown:
                self._show(head, kind, objects)
        self._read_at[kind] = serial

    async def _read_family(self, head: str, kind: str) -> list[Json]:
        partition = self._partition
        if kind not in _SOURCES:
            return await reading.read(partition, head, kind)
        sources = list(self._shown.get((head, _SOURCES[kind]), {}).values())
        if kind == "refund":
            before = {each["charge"] for each in self._shown.get((head, kind), {}).values()}
            refunded = [one for one in sources if one["amount_refunded"] or one["id"] in before]
            return await reading.read_refunds(partition, refunded)
        if kind == "discount":
            return await reading.read_discounts(partition, sources)
        return await reading.read_payments(partition, [i for i in sources if i["amount_paid"]])

    def _show(self, head: str, kind: str, newest_first: list[Json]) -> None:
        now = {obj["id"]: obj for obj in newest_first}
        gone = self._shown.get((head, kind), {}).keys() - now.keys()
        self._shown[head, kind] = now
        stubs = [{"id": one, "object": kind, "deleted": True} for one in gone]
        for obj in [*stubs, *reversed(newest_first)]:
            if record := self._store.read(kind, obj["id"]):
                self._store.update(kind, record, encode(obj), record.private)
            else:
                self._store.add(kind, obj["id"], encode(obj), "{}", date_of(obj), True)


def wait_for(partition: Partition, work: Coroutine[Any, Any, T]) -> T:
    """Runs `work` on the I/O thread, for blocking code on that thread or on any other."""

    async def finished() -> T:
        return await asyncio.shield(partition.start(work))

    if not turns.can_wait():
        return runtime.run(finished())
    turns.wait_for(task := partition.start(work))
    if task.cancelled():
        raise InfraError("A call to Stripe was cancelled.")
    return task.result()
