"""One empty sandbox in each process, which boots ahead of the reset that will take it."""

import os
import threading

from stripe_gym.host import runtime
from stripe_gym.sandbox import backends
from stripe_gym.sandbox.backends import FirstProcess
from stripe_gym.sandbox.limits import LIMITS
from stripe_gym.sandbox.packages import Packages

# With its owner and its packages. By process id, because a forked child cannot use its parent's.
_waiting: dict[int, tuple[object, Packages, FirstProcess]] = {}
_changing = threading.Lock()
os.register_at_fork(
    before=_changing.acquire, after_in_parent=_changing.release, after_in_child=_changing.release
)


def exchange(backend: str, owner: object, packages: Packages) -> FirstProcess | None:
    """Takes the spare, if it has `packages`, and starts the next for `owner` to `discard`."""
    if backends.resolve(backend) != "bubblewrap":  # Starting a container blocks the caller.
        return None
    with _changing:
        _, its_packages, taken = _waiting.get(os.getpid(), (None, None, None))
        _waiting[os.getpid()] = owner, packages, backends.launch(backend, LIMITS, packages)
    if taken and its_packages != packages:
        runtime.run(taken.stop())
        return None
    return taken


def discard(owner: object) -> None:
    with _changing:
        if os.getpid() not in _waiting or _waiting[os.getpid()][0] is not owner:
            return
        _, _, process = _waiting.pop(os.getpid())
    runtime.run(process.stop())
