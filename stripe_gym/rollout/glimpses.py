"""Copies the open episodes' latest steps into a run's folder, for `stripe-gym watch`."""

import logging
import threading
from collections.abc import Callable

from stripe_gym.runs.folder import EpisodeKey, Json, RunFolder
from stripe_gym.runs.live import LiveFolder

_ROUND_SECONDS = 1

_log = logging.getLogger(__name__)


class Glimpses:
    """It has a thread of its own, so no episode waits for it."""

    def __init__(self, folder: RunFolder, ask: Callable[[int, int | None], Json | None]) -> None:
        """`ask` calls `Slots.glimpse`, wherever the slot is."""
        self._live = LiveFolder(folder)
        self._ask = ask
        self._open: dict[EpisodeKey, int] = {}
        self._steps_shown: dict[EpisodeKey, int] = {}
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._live.open()
        threading.Thread(target=self._follow, daemon=True).start()

    def begin(self, key: EpisodeKey, slot: int) -> None:
        with self._lock:
            self._open[key] = slot

    def end(self, key: EpisodeKey) -> None:
        with self._lock:
            del self._open[key]
            self._steps_shown.pop(key, None)
            self._live.remove(key)

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            self._open.clear()
            self._live.close()

    def _follow(self) -> None:
        while not self._closed.wait(_ROUND_SECONDS):
            with self._lock:
                episodes = list(self._open.items()) if self._live.is_watched() else []
            for key, slot in episodes:
                try:
                    self._show(key, slot)
                except Exception:  # The episode itself reports a lost worker or a full disk.
                    _log.debug("No glimpse of %s", key, exc_info=True)

    def _show(self, key: EpisodeKey, slot: int) -> None:
        glimpse = key in self._open and self._ask(slot, self._steps_shown.get(key))
        with self._lock:
            if glimpse and self._open.get(key) == slot:
                self._live.show(key, glimpse)
                self._steps_shown[key] = glimpse["steps"]
