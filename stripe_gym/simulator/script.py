"""The requests that filled an account, kept so that they can be sent to Stripe itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from stripe_gym.simulator.messages import Request, Response

_is_recording: ContextVar[bool] = ContextVar("recording", default=False)


class Exchange(NamedTuple):
    time: int  # The account's.
    request: Request
    response: Response


@contextmanager
def recording() -> Iterator[None]:
    """An account that is opened in the block keeps a `script`, and so do its copies."""
    token = _is_recording.set(True)
    try:
        yield
    finally:
        _is_recording.reset(token)


def new_script() -> list[Exchange] | None:
    return [] if _is_recording.get() else None
