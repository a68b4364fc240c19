"""Episodes that are open on one task at once, as a GRPO group's are, share its set-up's files.

Each still makes a task of its own, so that no grader's state is shared.
"""

import os
import threading
import time
import weakref
from collections.abc import Callable

from stripe_gym.errors import SnapshotError
from stripe_gym.instance import Instance
from stripe_gym.sandbox import Sandbox, disks
from stripe_gym.sandbox.guest.walking import Modes

_WORTH_SHARING_SECONDS = 0.15  # Packing the files takes about a third of this.


class SharedSetUp:
    """It lasts as long as an episode holds it."""

    def __init__(self) -> None:
        self.members = 0
        self._turn = threading.Lock()
        self._is_sharable = True
        self._files: tuple[bytes, Modes] | None = None

    def fill(self, sandbox: Sandbox, set_up: Callable[[], bool]) -> None:
        """`set_up` returns whether files are all that it has left."""
        with self._turn:
            if self._is_sharable and not self._files:
                began = time.monotonic()
                self._is_sharable = set_up() and time.monotonic() - began > _WORTH_SHARING_SECONDS
                if self._is_sharable and self.members > 1:
                    try:
                        self._files = disks.pack(sandbox)
                    except SnapshotError:  # They are too large.
                        self._is_sharable = False
                return
        if self._files:
            disks.unpack(sandbox, *self._files)
        else:
            set_up()


# By process, since a forked child could find one whose turn is never given up.
_open: weakref.WeakValueDictionary[object, SharedSetUp] = weakref.WeakValueDictionary()


def join(task_class: type, instance: Instance) -> SharedSetUp:
    shared = _open.setdefault((os.getpid(), task_class, repr(instance)), SharedSetUp())
    shared.members += 1
    return shared
