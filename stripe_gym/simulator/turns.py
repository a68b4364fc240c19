"""Lets long work on one account share an event loop with the work on every other.

Handlers are plain functions, so each step of a coroutine is run in a greenlet, which can stop
anywhere. Work calls `breathe` as it goes, and stops there for a moment when its time is up:

    response = await turns.run(partial(handle, account, request))

The account is half-changed meanwhile, so whatever touches it on that thread is held up until the
work has ended. Code under `run`, `yielding` or `waiting` awaits that. Any other code finishes the
work on the spot, and stalls the loop. Either way, stopping changes no result.
"""

import asyncio
import threading
import time
import types
from collections.abc import Callable, Coroutine, Generator
from functools import cache, partial
from math import inf
from typing import TYPE_CHECKING, Any, TypeVar

from greenlet import getcurrent, greenlet  # type: ignore[import-untyped]

if TYPE_CHECKING:
    from stripe_gym.simulator.account import Account

T = TypeVar("T")

_FIRST_SLICE_SECONDS = 0.004  # Most requests end within it.
_SLICE_SECONDS = 0.0005
# A thread that waits for the interpreter's lock does not get it in a bare turn of the loop.
_HANDOVER_SECONDS = 0.00002
_MAX_IDLE = 8


class _Turn(greenlet):  # type: ignore[misc]
    """Runs one step after another, since a new greenlet costs as much as a small request."""

    def __init__(self) -> None:
        super().__init__()
        self.thread = threading.get_ident()
        self.deadline = inf
        self.is_hurried = False  # Code that cannot await is finishing it.
        self.account: Account | None = None  # The last that the step worked on.
        self.awaited: asyncio.Event | None = None
        self.ended: asyncio.Event | None = None  # Only for a step that has stopped.
        self.step: Callable[[], Any] | None = None  # None once it has ended.
        self.result: Any = None
        self.error: BaseException | None = None

    def run(self) -> None:
        while self.step:
            try:
                self.result = self.step()
            except BaseException as error:
                self.error = error
            if self.ended:
                self.ended.set()
            self.step = self.account = self.ended = None
            self.leave()

    @property
    def is_working(self) -> bool:
        return self.step is not None

    def enter(self, seconds: float) -> None:
        if self.is_working:
            self.parent, self.deadline = getcurrent(), time.perf_counter() + seconds
            self.switch()

    def leave(self) -> None:
        self.parent.switch()


class _Idle(threading.local):
    def __init__(self) -> None:
        self.turns: list[_Turn] = []


_idle = _Idle()
_holders: dict[int, _Turn] = {}  # By the `id` of each account whose work has stopped.


async def run(work: Callable[[], T]) -> T:
    """Calls `work`, which lets the loop go round when it takes long."""

    async def called() -> T:
        return work()

    return await _steps(called(), _FIRST_SLICE_SECONDS)


async def yielding(account: "Account", coroutine: Coroutine[Any, Any, T]) -> T:
    """As `run`. Each step begins only when `account` is free, so no two of them overlap.

    After work on the account, it must await before it uses `asyncio.timeout`.
    """
    return await _steps(coroutine, _FIRST_SLICE_SECONDS, account)


async def waiting(coroutine: Coroutine[Any, Any, T]) -> T:
    """Runs `coroutine`, which waits for a busy account and never stops in work of its own."""
    return await _steps(coroutine, inf)


def can_wait() -> bool:
    return type(getcurrent()) is _Turn


def wait_for(future: asyncio.Future[Any]) -> None:
    """Lets the loop go round until `future` is done, in the midst of a step that cannot await."""
    turn, done = getcurrent(), asyncio.Event()
    future.add_done_callback(lambda _: done.set())
    turn.awaited = done
    while not done.is_set():
        turn.leave()
    turn.awaited = None


def is_busy(account: "Account") -> bool:
    return id(account) in _holders


def breathe(account: "Account | None" = None) -> None:
    """A place where work can stop. Without `account`, it is still on the last that was named."""
    turn = getcurrent()
    if type(turn) is _Turn:
        turn.account = account or turn.account
        if turn.account and time.perf_counter() > turn.deadline:
            _stop(turn, turn.account.platform)


@types.coroutine
def _steps(
    coroutine: Coroutine[Any, Any, T], seconds: float, account: "Account | None" = None
) -> Generator[Any, Any, T]:
    step: Callable[[], Any] = partial(coroutine.send, None)
    while True:
        turn = _idle.turns.pop() if _idle.turns else _Turn()
        turn.step = partial(_when_free, account, step) if account else step
        turn.gr_context = getcurrent().gr_context
        turn.enter(seconds)
        cancellation = (yield from _finish(turn, seconds).__await__()) if turn.is_working else None
        awaited, error, turn.result, turn.error = turn.result, turn.error, None, None
        if len(_idle.turns) < _MAX_IDLE:
            _idle.turns.append(turn)
        if isinstance(error, StopIteration) and not cancellation:
            result: T = error.value
            return result
        if error:
            raise cancellation or error
        try:
            if cancellation:
                raise cancellation
            step = partial(coroutine.send, (yield awaited))
        except GeneratorExit:
            coroutine.close()
            raise
        except BaseException as thrown:
            step = partial(coroutine.throw, thrown)


async def _finish(turn: _Turn, seconds: float) -> asyncio.CancelledError | None:
    """A step ends even if its task is cancelled, so that no account is left half-changed."""
    cancellation = None
    while turn.is_working:
        try:
            if turn.awaited:
                await turn.awaited.wait()
            else:
                time.sleep(_HANDOVER_SECONDS)
                await asyncio.sleep(0)
        except asyncio.CancelledError as error:
            cancellation = error
        turn.enter(inf if seconds == inf else _SLICE_SECONDS)
    return cancellation


def _stop(turn: _Turn, platform: "Account") -> None:
    # Changing its class guards every attribute, and costs nothing while no work has stopped.
    plain: type = platform.__class__
    turn.ended = turn.ended or asyncio.Event()
    _holders[id(platform)], platform.__class__ = turn, _guarded(plain)
    try:
        turn.leave()
    finally:
        object.__setattr__(platform, "__class__", plain)
        del _holders[id(platform)]


@cache
def _guarded(plain: type) -> type:
    def read(account: "Account", name: str) -> Any:
        _wait_for(account)
        return object.__getattribute__(account, name)

    def write(account: "Account", name: str, value: object) -> None:
        _wait_for(account)
        object.__setattr__(account, name, value)

    guards = {"__slots__": (), "__getattribute__": read, "__setattr__": write}
    return type(plain.__name__, (plain,), guards)


def _when_free(account: "Account", step: Callable[[], T]) -> T:
    _wait_for(account)
    return step()


def _wait_for(account: "Account") -> None:
    turn = getcurrent()
    while (holder := _holders.get(id(account))) and holder.thread == threading.get_ident():
        if type(turn) is _Turn and not turn.is_hurried:
            turn.account, turn.awaited = None, holder.ended
            turn.leave()
            turn.awaited = None
        else:
            holder.is_hurried = True
            holder.enter(inf)
            holder.is_hurried = False
