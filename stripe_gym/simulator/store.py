"""Holds objects as JSON text, so that copies share nothing mutable and sizes are exact."""

from bisect import bisect_left, insort
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice
from operator import attrgetter
from typing import Any, NamedTuple

from stripe_gym.simulator.api.errors import over_limit
from stripe_gym.simulator.budget import Exhausted
from stripe_gym.simulator.limits import DUE_WORK_SHARE, MAX_OBJECT_BYTES, Limits

Json = dict[str, Any]


def table_name(owner: str | None, kind: str) -> str:
    """`owner` is a connected account's id, or None for the platform."""
    return f"{owner}/{kind}" if owner else kind


def split_table_name(name: str) -> tuple[str | None, str]:
    owner, _, kind = name.rpartition("/")
    return owner or None, kind


class Record(NamedTuple):
    """Records sort oldest first, and within a second in the order in which they were added."""

    created: int
    serial: int
    id: str
    public: str
    private: str
    listed: bool

    @property
    def size(self) -> int:
        return len(self.public) + len(self.private)


@dataclass(slots=True)
class Table:
    by_id: dict[str, Record] = field(default_factory=dict)  # In the order of their last writes.
    oldest_first: list[Record] = field(default_factory=list)
    writes: int = field(default=0, compare=False)

    def swap(self, old: Record | None, new: Record | None) -> None:
        order = self.oldest_first
        self.writes += 1
        if old:
            del self.by_id[old.id], order[-1 if order[-1] is old else bisect_left(order, old)]
        if new:
            self.by_id[new.id] = new
            if order and new < order[-1]:
                insort(order, new)
            else:
                order.append(new)


# By name, each table as a reader last saw it, and its count of writes then.
Marks = dict[str, tuple[Table, int]]
# A table's name, the record that a write replaced, the one it put there, and if the table was new.
_Change = tuple[str, Record | None, Record, bool]


@dataclass(slots=True)
class Store:
    """Records by table and id. Chosen ids can repeat between tables."""

    tables: dict[str, Table] = field(default_factory=dict)
    size: int = 0
    count: int = 0
    _serial: int = field(default=0, compare=False)
    limits: Limits = field(default_factory=Limits)
    is_doing_due_work: bool = field(default=False, compare=False)
    # None unless there is a savepoint to go back to.
    _undo_log: list[_Change] | None = field(default=None, compare=False)

    def read(self, table: str, object_id: str) -> Record | None:
        return self.tables[table].by_id.get(object_id) if table in self.tables else None

    def oldest_first(self, table: str) -> list[Record]:
        """The store's own list, which the next write changes."""
        return self.tables[table].oldest_first if table in self.tables else []

    def walk(self, table: str, start: str | None, *, to_newer: bool) -> Iterator[Record]:
        """The records beyond the one with the id `start`, nearest first, until the next write."""
        order = self.oldest_first(table)
        if start is None:
            return iter(order) if to_newer else reversed(order)
        place = bisect_left(order, self.tables[table].by_id[start])
        places = range(place + 1, len(order)) if to_newer else reversed(range(place))
        return map(order.__getitem__, places)

    def written_since(self, marks: Marks, kinds: Collection[str]) -> dict[str, list[str]]:
        """By table, ids that include all those written since `marks`, which it moves on."""
        written = {}
        for name, table in self.tables.items():
            marked, writes = marks.get(name, (None, 0))
            if count := table.writes - writes if marked is table else len(table.by_id):
                marks[name] = table, table.writes
                if split_table_name(name)[1] in kinds:
                    latest = islice(reversed(table.by_id.values()), count)
                    written[name] = [record.id for record in sorted(latest)]
        return written

    def add(
        self, table: str, object_id: str, public: str, private: str, created: int, listed: bool
    ) -> None:
        """An id that is used again, as after a deletion, sorts as new."""
        self._serial += 1
        record = Record(created, self._serial, object_id, public, private, listed)
        self._write(table, self.read(table, object_id), record)

    def update(self, table: str, old: Record, public: str, private: str) -> None:
        if public != old.public or private != old.private:
            new = Record(old.created, old.serial, old.id, public, private, old.listed)
            self._write(table, old, new)

    @property
    def has_savepoints(self) -> bool:
        return self._undo_log is not None

    def savepoint(self) -> int:
        """A point for `roll_back`. It lasts until `forget_savepoints`."""
        if self._undo_log is None:
            self._undo_log = []
        return len(self._undo_log)

    def roll_back(self, savepoint: int) -> None:
        while self._undo_log and len(self._undo_log) > savepoint:
            table, old, new, made_the_table = self._undo_log.pop()
            self.tables[table].swap(new, old)
            self.size += (old.size if old else 0) - new.size
            self.count -= old is None
            if made_the_table:
                del self.tables[table]

    def forget_savepoints(self) -> None:
        self._undo_log = None

    def copy(self) -> "Store":
        tables = {
            name: Table(table.by_id.copy(), table.oldest_first.copy())
            for name, table in self.tables.items()
        }
        return Store(tables, self.size, self.count, self._serial, self.limits)

    def rewritten(self, change: Callable[[str], str], without: str) -> "Store":
        """A copy with every id and text changed, less one table."""
        tables = {
            name: {
                change(object_id): (change(public), change(private), *rest)
                for object_id, (public, private, *rest) in rows.items()
            }
            for name, rows in self.to_json().items()
            if name != without
        }
        return Store.from_json(tables, self.limits)

    def to_json(self) -> Json:
        return {
            name: {
                record.id: (record.public, record.private, record.created, record.listed)
                for record in sorted(table.oldest_first, key=attrgetter("serial"))
            }
            for name, table in self.tables.items()
        }

    @classmethod
    def from_json(cls, tables: Json, limits: Limits | None = None) -> "Store":
        store = cls(limits=limits or Limits())
        for name, rows in tables.items():
            records = [
                Record(created, serial, object_id, public, private, listed)
                for serial, (object_id, (public, private, created, listed)) in enumerate(
                    rows.items()
                )
            ]
            store.tables[name] = Table({one.id: one for one in records}, sorted(records))
            store.size += sum(record.size for record in records)
            store.count += len(records)
        store._serial = store.count
        return store

    def _write(self, table: str, old: Record | None, new: Record) -> None:
        size = new.size
        total = self.size + size - (old.size if old else 0)
        if size > MAX_OBJECT_BYTES:
            raise over_limit(f"an object can take at most {MAX_OBJECT_BYTES} bytes")
        if old is None or size > old.size:
            self._check_room(total, self.count + (old is None))
        is_new_table = table not in self.tables
        if is_new_table:
            self.tables[table] = Table()
        self.tables[table].swap(old, new)
        self.size = total
        self.count += old is None
        if self._undo_log is not None:
            self._undo_log.append((table, old, new, is_new_table))

    def _check_room(self, size: int, count: int) -> None:
        share = DUE_WORK_SHARE if self.is_doing_due_work else 1
        if size > self.limits.stored_bytes * share:
            rule = f"an account can store at most {self.limits.stored_bytes} bytes"
        elif count > max(self.count, self.limits.objects * share):
            rule = f"an account can hold at most {self.limits.objects} objects"
        else:
            return
        if self.is_doing_due_work:
            raise Exhausted(f"{rule}, and this one has no room for the work that has fallen due")
        raise over_limit(rule)
