"""Watches a sandbox while the grader waits for it, to tell a dead app from a busy machine."""

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from stripe_gym.errors import InfraError
from stripe_gym.grading.fairness import current_try
from stripe_gym.host import runtime
from stripe_gym.sandbox import Sandbox

_POLL_SECONDS = 0.25
_IDLE_SHARE = 0.1  # Of one CPU.
_STALL_SECONDS = 3  # A look that comes this late means that the host itself stood still.
_SPINNING_SECONDS = 5
_AT_REST_SECONDS = 0.5


@dataclass
class Wait:
    seconds: float = 0
    cpu: float = 0  # What the sandbox's programs used.
    wanted: float = 0  # For how long one of them was ready to run.
    idle: float = 0  # For how long they have now done nothing, not even called Stripe.
    gave_up: bool = False
    is_over: bool = False

    @property
    def was_starved(self) -> bool:
        """A program that sleeps never wanted the CPU, and one that spins has had it."""
        return self.wanted - self.cpu > self.seconds / 3 and self.cpu < self.seconds / 2


class Waiter:
    def __init__(self, sandbox: Sandbox, calls_made: Callable[[], int]) -> None:
        self.attempt = current_try()
        self._sandbox, self._calls_made = sandbox, calls_made
        self._owner = threading.current_thread()

    @contextlib.contextmanager
    def waiting(
        self,
        give_up: Callable[[], object] | None = None,
        after_idle: float = 0,
        keeps_turn: float = _AT_REST_SECONDS,
    ) -> Iterator[Wait]:
        """Another grader has the turn once the app has idled for `keeps_turn` seconds, or spins."""
        wait = Wait()
        turn = self.attempt.turn if threading.current_thread() is self._owner else None

        def look() -> bool:
            if (
                turn
                and not wait.is_over
                and (wait.idle > keeps_turn or wait.cpu > _SPINNING_SECONDS)
            ):
                turn.give_up()
            if give_up and not wait.is_over and wait.idle > after_idle:
                wait.gave_up = True
                give_up()
            return wait.gave_up

        watching = runtime.start(self._watch(wait, look))
        try:
            yield wait
        finally:
            wait.is_over = True
            watching.cancel()
            if turn:
                turn.take()

    @property
    def for_stripe(self) -> float:
        """The seconds that the sandbox has waited for Stripe's test mode, and is excused."""
        return self._sandbox.postponed

    def own_time(self) -> float:
        return time.monotonic() - self.for_stripe

    def missed(self, wait: Wait) -> None:
        """Notes whose fault a missed deadline was."""
        self.attempt.host_was_slow |= wait.was_starved

    async def until_idle(self) -> None:
        wait = Wait()
        await self._watch(wait, lambda: wait.idle >= _AT_REST_SECONDS, _POLL_SECONDS / 2)

    async def _watch(
        self, wait: Wait, is_done: Callable[[], bool], every: float = _POLL_SECONDS
    ) -> None:
        last, cpu, calls = time.monotonic(), None, self._calls_made()
        with contextlib.suppress(InfraError):  # Whoever waits hears of a dead sandbox too.
            while not is_done():
                await asyncio.sleep(every)
                total, wants_cpu = await self._sandbox.activity()
                passed, used = time.monotonic() - last, max(total - (cpu or total), 0)
                is_kept_waiting = wants_cpu or passed > _STALL_SECONDS
                is_busy = used > _IDLE_SHARE * passed or calls != self._calls_made()
                wait.seconds += passed
                wait.cpu += used
                wait.wanted += passed * is_kept_waiting
                wait.idle = 0 if is_busy else wait.idle + passed * (not is_kept_waiting)
                last, cpu, calls = last + passed, total, self._calls_made()
