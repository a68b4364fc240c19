"""One empty sandbox in each process, which boots ahead of the reset that will take it."""

import os
import threading

from stripe_gym.host import runtime
from stripe_gym.sandbox import backends
from stripe_gym.sandbox.backends import FirstProcess
from stripe_gym.sandbox.limits import Limits
from stripe_gym.sandbox.packages import Packages

# With its owner and its kind. By process id, because a forked child cannot use its parent's.
_waiting: dict[int, tuple[object, tuple[Limits, Packages], FirstProcess]] = {}
_changing = threading.Lock()
os.register_at_fork(
    before=_changing.acquire, after_in_parent=_changing.release, after_in_child=_changing.release
)


def exchange(
    backend: str, owner: object, limits: Limits, packages: Packages
) -> FirstProcess | None:
    """Takes the spare, if it is of this kind, and starts the next for `owner` to `discard`."""
    if backends.resolve(backend) != "bubblewrap":  # Starting a container blocks the caller.
        return None
    kind = limits, packages
    with _changing:
        _, its_kind, taken = _waiting.get(os.getpid(), (None, None, None))
        _waiting[os.getpid()] = owner, kind, backends.launch(backend, *kind)
    if taken and its_kind != kind:
        runtime.run(taken.stop())
        return None
    return taken


def discard(owner: object) -> None:
    with _changing:
        if os.getpid() not in _waiting or _waiting[os.getpid()][0] is not owner:
            return
        _, _, process = _waiting.pop(os.getpid())
    runtime.run(process.stop())
