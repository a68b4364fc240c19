"""One request or job at a time for each account, across all our processes.

These are file locks, so the system frees them when a process dies.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from core.errors import Busy


@contextmanager
def account_lock(account_id: int) -> Iterator[None]:
    settings.LOCK_DIR.mkdir(parents=True, exist_ok=True)
    with (settings.LOCK_DIR / f"account-{account_id}").open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Busy from None
        yield
