"""Holds objects as JSON text, so that copies share nothing mutable and sizes are exact."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from stripe_gym.simulator import limits
from stripe_gym.simulator.api.errors import over_limit

Json = dict[str, Any]


def table_name(owner: str | None, kind: str) -> str:
    """`owner` is a connected account's id, or None for the platform."""
    return f"{owner}/{kind}" if owner else kind


def split_table_name(name: str) -> tuple[str | None, str]:
    owner, _, kind = name.rpartition("/")
    return owner or None, kind


class Record(NamedTuple):
    public: str
    private: str
    created: int
    listed: bool

    @property
    def size(self) -> int:
        return len(self.public) + len(self.private)


def encode(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


@dataclass(slots=True)
class Store:
    """Records by kind and id, oldest first. Chosen ids can repeat between kinds."""

    tables: dict[str, dict[str, Record]] = field(default_factory=dict)
    size: int = 0

    def read(self, kind: str, object_id: str) -> Record | None:
        return self.tables.get(kind, {}).get(object_id)

    def write(self, kind: str, object_id: str, record: Record) -> None:
        previous = self.read(kind, object_id)
        size = self.size + record.size - (previous.size if previous else 0)
        if record.size > limits.MAX_OBJECT_BYTES:
            raise over_limit(f"an object can take at most {limits.MAX_OBJECT_BYTES} bytes")
        if size > limits.MAX_ACCOUNT_BYTES:
            raise over_limit(f"an account can store at most {limits.MAX_ACCOUNT_BYTES} bytes")
        if previous is None and sum(map(len, self.tables.values())) >= limits.MAX_OBJECTS:
            raise over_limit(f"an account can hold at most {limits.MAX_OBJECTS} objects")
        self.tables.setdefault(kind, {})[object_id] = record
        self.size = size

    def remove(self, kind: str, object_id: str) -> None:
        if record := self.tables.get(kind, {}).pop(object_id, None):
            self.size -= record.size

    def newest_first(self, kind: str) -> list[tuple[str, Record]]:
        entries = reversed(self.tables.get(kind, {}).items())
        return sorted(entries, key=lambda entry: -entry[1].created)

    def copy(self) -> "Store":
        return Store({kind: dict(table) for kind, table in self.tables.items()}, self.size)

    @classmethod
    def restore(cls, tables: Json) -> "Store":
        """Rebuilds a store from its `tables` after a trip through JSON."""
        store = cls()
        for kind, table in tables.items():
            store.tables[kind] = {object_id: Record(*row) for object_id, row in table.items()}
            store.size += sum(record.size for record in store.tables[kind].values())
        return store
