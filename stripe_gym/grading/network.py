"""The network between a submission and Stripe, as a grader's scenarios use it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from stripe_gym.errors import InfraError
from stripe_gym.grading.replies import Reply
from stripe_gym.grading.trial import Trial
from stripe_gym.host import runtime
from stripe_gym.simulator.messages import Request, Response, Site
from stripe_gym.staging.network import Aim as Aim
from stripe_gym.staging.network import FaultyNetwork
from stripe_gym.staging.stripe_calls import MOVES_MONEY

T = TypeVar("T")

_PATIENCE = 3  # Under the five seconds for which SQLite waits for a lock.


class Network(FaultyNetwork):
    def __init__(self, trial: Trial, background: ThreadPoolExecutor) -> None:
        super().__init__(trial.account, lambda: background.submit(trial.crash))
        self._trial, self._background = trial, background
        self._missed: list[str] = []
        trial.intercept(self.carry)

    def mend(self) -> None:
        if self.crash:
            self.crash.result()
        aims, self.crash = self._aims, None
        super().mend()
        self._missed += [each.missed for each in aims if each.must_strike and each.missed]

    def take_missed(self) -> list[str]:
        self.mend()
        missed, self._missed = self._missed, []
        return missed

    def overlap(
        self,
        act: Callable[[], T],
        *parties: str,
        rival: Callable[[], T] | None = None,
        at: str = MOVES_MONEY,
        patience: float = _PATIENCE,
    ) -> list[T]:
        """Does `act`, and holds its first call like `at` while `rival`, or `act` again, runs.

        The call goes on once the rival ends, makes such a call too, or waits, as for a lock.
        Returns both results, or only one if there was no such call.
        """
        rivals: list[Future[T]] = []
        overtaken = asyncio.Event()

        async def hold(request: Request, stripe: Site) -> Response:
            rivals.append(self._background.submit(rival or act))
            ends: list[asyncio.Future[Any]] = [
                asyncio.create_task(overtaken.wait()),
                asyncio.create_task(self._trial.waiter.until_idle()),
            ]
            asyncio.wrap_future(rivals[0]).add_done_callback(lambda _: overtaken.set())
            await asyncio.wait(ends, timeout=patience, return_when=asyncio.FIRST_COMPLETED)
            for each in ends:
                each.cancel()
            return stripe(request)

        async def overtake(request: Request, stripe: Site) -> Response:
            overtaken.set()
            return stripe(request)

        aim = self.aim([hold, overtake], *parties, at=at)
        before, result = self._trial.waiter.for_stripe, act()
        runtime.call(lambda: setattr(aim, "faults", iter(())))
        results = [result, *(each.result() for each in rivals)]
        has_crashed = any(isinstance(each, Reply) and each.status >= 500 for each in results)
        if has_crashed and self._trial.waiter.for_stripe - before > _PATIENCE:
            raise InfraError("Stripe was so slow that the app may have given up on its own lock.")
        return results
