"""The ways to read an account's objects."""

from collections.abc import Callable, Collection, Iterable, Iterator

from stripe_gym.simulator.api.errors import no_such
from stripe_gym.simulator.json_text import decode, encode
from stripe_gym.simulator.store import Json, Marks, Record, Store, split_table_name, table_name

_REFERENCES = ("charge", "customer", "invoice", "payment_intent", "product", "test_clock")
_SKIMMED_AT_ONCE = 128 * 1024
_SKIMMING_SPEED = 64  # How many times cheaper it is to search a text than to work on its object.


class Reader:
    """The half of `Account` that changes nothing."""

    # The id of a connected account, and None for the platform.
    owner: str | None = None
    _store: Store

    def get(self, object_id: str, kind: str | None = None) -> Json | None:
        """The object with this id, or the stub that a deleted one leaves."""
        if kind:
            record = self._store.read(self._table(kind), object_id)
            return self._decode(record.public) if record else None
        for table in self._store.tables:
            record = self._store.read(table, object_id)
            if record and split_table_name(table)[0] == self.owner:
                return self._decode(record.public)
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
        order = self._store.oldest_first(self._table(kind))
        self._spend(len(order))
        return [record.id for record in reversed(order)]

    def written_since(
        self, marks: Marks, kinds: Collection[str]
    ) -> dict[tuple[str | None, str], list[str]]:
        """By owner and kind, oldest first, the ids of what the whole family has added or changed.

        It is since the last call with these `marks`, which begin empty. A few may be unchanged.
        """
        written = self._store.written_since(marks, kinds)
        return {split_table_name(table): ids for table, ids in written.items()}

    def has_one_by(self, until: int, kind: str, owner: str | None) -> bool:
        """Whether `oldest` finds one in that account of the family, without opening the account."""
        order = self._store.oldest_first(table_name(owner, kind))
        return bool(order) and order[0].created <= until

    def oldest(self, kind: str, until: int) -> Json | None:
        """The first object of this kind, even an unlisted one, if it was created by `until`."""
        order = self._store.oldest_first(self._table(kind))
        return self._decode(order[0].public) if order and order[0].created <= until else None

    def all(self, kind: str, *, unlisted: bool = False) -> Iterator[Json]:
        """The objects of this kind that are not deleted, newest first."""
        return self._living(self._store.oldest_first(self._table(kind))[::-1], unlisted)

    def where(self, kind: str, **equal: object) -> Iterator[Json]:
        """Those of `all` whose fields have these values."""
        return self._matching(self._store.oldest_first(self._table(kind))[::-1], equal)

    def where_id(self, kind: str, wanted: Callable[[str], bool]) -> Iterator[Json]:
        """Those of `all` whose id is wanted. The others are not read."""
        records = self._store.oldest_first(self._table(kind))[::-1]
        return self._living(record for record in records if wanted(record.id))

    def walk(
        self, kind: str, start: str | None, *, to_newer: bool = False, equal: Json | None = None
    ) -> Iterator[Json]:
        """Those of `where` that are older than `start`, or newer, nearest first.

        It costs only as much as is read from it, and must not be read across a write.
        """
        records = self._store.walk(self._table(kind), start, to_newer=to_newer)
        return self._matching(records, equal or {})

    def private(self, obj: Json) -> Json:
        return self._parse(self._store.tables[self._table(obj["object"])].by_id[obj["id"]].private)

    def _table(self, kind: str) -> str:
        return table_name(self.owner, kind) if self.owner else kind

    def _matching(self, records: Iterable[Record], equal: Json) -> Iterator[Json]:
        # Searching the text for an id is far cheaper than decoding it, and no refresher sets one.
        # Saved accounts differ in how they spell a control character.
        ids = [value for name, value in equal.items() if value and name in _REFERENCES]
        if ids and str(ids[0]).isprintable():
            quoted = encode(ids[0])
            records = self._holding(records, quoted)
        wanted = equal.items()
        return (obj for obj in self._living(records) if all(obj[k] == v for k, v in wanted))

    def _holding(self, records: Iterable[Record], text: str) -> Iterator[Record]:
        skimmed = 0
        for record in records:
            skimmed += len(record.public)
            if skimmed > _SKIMMED_AT_ONCE:
                self._spend(skimmed // _SKIMMING_SPEED)
                skimmed = 0
            if text in record.public:
                yield record

    def _living(self, records: Iterable[Record], unlisted: bool = False) -> Iterator[Json]:
        for record in records:
            if record.listed or unlisted:
                found = self._decode(record.public)
                if not found.get("deleted"):
                    yield found

    def _parse(self, text: str) -> Json:
        self._spend(len(text))
        parsed: Json = decode(text)
        return parsed

    def _spend(self, units: int) -> None:
        raise NotImplementedError

    def _decode(self, public: str) -> Json:
        raise NotImplementedError
