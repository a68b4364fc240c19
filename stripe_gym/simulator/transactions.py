"""Blocks of writes. Every request opens some, and a class is quicker to enter than a generator."""

from typing import TYPE_CHECKING

from stripe_gym.simulator.draws import Draws
from stripe_gym.simulator.events.journal import Journal
from stripe_gym.simulator.events.publishing import draft_events, publish
from stripe_gym.simulator.store import Store

if TYPE_CHECKING:
    from stripe_gym.simulator.account import Account


class Writes:
    """Opens the journal unless it is open. Whoever opened it publishes or drops its events."""

    def __init__(self, account: "Account", store: Store, journal: Journal) -> None:
        self._account, self._store, self._journal = account, store, journal

    def __enter__(self) -> None:
        self._is_outermost, self._journal.is_open = not self._journal.is_open, True

    def __exit__(self, error_type: object, error: object, traceback: object) -> None:
        if self._is_outermost:
            journal = self._journal
            try:
                if error_type is None and (journal.entries or journal.drafts):
                    draft_events(self._account, self._store, journal)
                    publish(self._account, journal)
            finally:
                journal.close()


class Transaction:
    """`Writes` that are undone, with their events and draws, if the block or publishing raises."""

    def __init__(self, writes: Writes, store: Store, journal: Journal, draws: Draws) -> None:
        self._writes, self._store, self._journal, self._draws = writes, store, journal, draws

    def __enter__(self) -> None:
        self._is_outermost = not self._store.has_savepoints
        self._savepoint = self._store.savepoint()
        self._bookmark = self._journal.bookmark() if self._journal.is_open else None
        self._counts = self._draws.counts.copy()
        self._writes.__enter__()

    def __exit__(self, error_type: object, error: object, traceback: object) -> None:
        has_failed = True
        try:
            self._writes.__exit__(error_type, error, traceback)
            has_failed = error_type is not None
        finally:
            if has_failed:
                self._undo()
            if self._is_outermost:
                self._store.forget_savepoints()

    def _undo(self) -> None:
        self._store.roll_back(self._savepoint)
        self._draws.counts = self._counts
        if self._bookmark:
            self._journal.go_back(self._bookmark)
