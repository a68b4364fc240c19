"""Spaces out the requests of all this machine's processes that share a key."""

import asyncio
import fcntl
import os
import struct
import time

from stripe_gym.host.cache import lock_dir

_TIME = struct.Struct("d")
_LONGEST_QUEUE_SECONDS = 60  # Beyond it, the machine's clock has been set back.
_LOCK_POLL_SECONDS = 0.002


class Pace:
    """A file holds the time of the next free turn."""

    def __init__(self, name: str, per_second: int) -> None:
        self._name = name
        self._gap = 1 / per_second

    async def wait_for_turn(self) -> None:
        while (wait := self._take_turn()) is None:
            await asyncio.sleep(_LOCK_POLL_SECONDS)
        await asyncio.sleep(wait)

    def _take_turn(self) -> float | None:
        """The seconds until the turn, or None if another process is taking one."""
        file = os.open(lock_dir() / f"pace-{self._name}", os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            stored, now = os.pread(file, _TIME.size, 0), time.time()
            free: float = _TIME.unpack(stored)[0] if stored else now
            wait = min(max(free - now, 0), _LONGEST_QUEUE_SECONDS)
            os.pwrite(file, _TIME.pack(now + wait + self._gap), 0)
            return wait
        except BlockingIOError:
            return None
        finally:
            os.close(file)
