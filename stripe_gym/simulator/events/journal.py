"""Notes what a transaction does, until that is turned into events."""

from collections import deque
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from stripe_gym.simulator import limits
from stripe_gym.simulator.store import Json


class Touched(NamedTuple):
    """An object that was written, with its JSON from before; None if it is new."""

    table: str
    id: str
    before: str | None


class Emitted(NamedTuple):
    type: str
    obj: str
    before: str | None
    # The connected account in which it happened.
    owner: str | None = None


class Draft(NamedTuple):
    """An event that is published if its transaction succeeds. `data` is JSON by API version."""

    type: str
    created: int
    data: dict[str, str]
    endpoint_ids: list[str]
    owner: str | None

    @property
    def size(self) -> int:
        return sum(map(len, self.data.values()))


@dataclass(slots=True)
class Journal:
    entries: list[Touched | Emitted] = field(default_factory=list)
    touched: set[tuple[str, str]] = field(default_factory=set)
    drafts: deque[Draft] = field(default_factory=deque)
    size: int = 0
    # False once the drafts have outgrown the event log, and the oldest are being dropped.
    has_room: bool = True
    # The account's webhook endpoints, read for the first event.
    endpoints: list[Json] | None = None

    def add(self, draft: Draft) -> None:
        self.drafts.append(draft)
        self.size += draft.size
        while self.size > limits.MAX_EVENT_BYTES:
            self.size -= self.drafts.popleft().size
            self.has_room = False

    def touch(self, table: str, object_id: str, before: str | None) -> None:
        if (table, object_id) not in self.touched:
            self.touched.add((table, object_id))
            self.entries.append(Touched(table, object_id, before))

    def drain(self) -> list[Touched | Emitted]:
        entries, self.entries, self.touched = self.entries, [], set()
        return entries

    def copy(self) -> "Journal":
        return replace(
            self, entries=list(self.entries), touched=set(self.touched), drafts=self.drafts.copy()
        )
