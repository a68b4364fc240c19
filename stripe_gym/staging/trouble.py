"""The faults that an agent aims at its own app's calls to Stripe. It lives on the I/O thread."""

import asyncio
import contextlib
import fnmatch
import re
from argparse import Namespace
from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial

from stripe_gym.sandbox import WORKSPACE, Sandbox
from stripe_gym.simulator import Account
from stripe_gym.simulator.api import routes
from stripe_gym.simulator.api.errors import ApiError
from stripe_gym.simulator.messages import Request, Response, Site
from stripe_gym.staging import faults
from stripe_gym.staging.network import Aim, FaultyNetwork
from stripe_gym.staging.stripe_calls import ANY_CALL, MOVES_MONEY

MAX_FAULTS = 50
_NAMED = {"money": MOVES_MONEY, "any": ANY_CALL}
_CALL = re.compile(r"(GET|POST|DELETE) (/[\w/.*-]{1,200})", re.ASCII)
_CATCH_SECONDS = 10


class Trouble(FaultyNetwork):
    def __init__(self, account: Account, sandbox: Sandbox, jobs: Sequence[str]) -> None:
        super().__init__(account, self._begin_to_kill)
        self._sandbox, self._jobs = sandbox, jobs
        self._wanted: dict[Aim, tuple[str, int]] = {}  # What each was asked as, and how often.
        self._held: list[asyncio.Event] = []
        self._has_caught = asyncio.Event()
        self._is_over = False

    def fail(self, given: Namespace) -> str:
        if given.seconds and not given.how.startswith("hold"):
            raise ValueError("Only hold and hold-answer take --seconds.")
        about = [given.about] if given.about else []
        if about and not any(each.get(given.about) for each in self._account.family()):
            raise ValueError(f"There is nothing with the id {given.about!r}.")
        call, at = _pattern(given.call, self._account)
        self._make_room()
        turns = [faults.passes] * given.skip + [self._fault(given)] * given.times
        name = " ".join([call, given.how, *about])
        self._wanted[self.aim(turns, *about, at=at)] = name, given.times
        return f"Armed: {name}"

    def mend(self) -> None:
        super().mend()
        self._wanted.clear()
        self.release()

    def release(self) -> int:
        held, self._held = self._held, []
        self._has_caught.clear()
        for each in held:
            each.set()
        return len(held)

    async def caught(self) -> str:
        try:
            await asyncio.wait_for(self._has_caught.wait(), _CATCH_SECONDS)
        except TimeoutError:
            raise ValueError(f"No call was held within {_CATCH_SECONDS} s.") from None
        return f"Held calls: {len(self._held)}"

    def status(self) -> list[str]:
        lines = [
            f"{name}: struck {min(aim.strikes, times)} of {times}"
            for aim, (name, times) in self._wanted.items()
        ]
        lines += ["Blackout, until mend."] if self._blackout else []
        counts = {"Held calls": len(self._held), "Delayed calls": len(self._in_flight)}
        return lines + [f"{name}: {count}" for name, count in counts.items() if count]

    async def kill(self) -> str:
        argv = ["python3", "-IS", "-m", "_guest.kill_app", WORKSPACE, *self._jobs]
        done = await asyncio.to_thread(self._sandbox.run, argv)
        if done.status != 0:
            raise ValueError("The app could not be killed.")
        return f"Processes killed: {done.output.decode(errors='replace').strip()}"

    def stop(self) -> None:
        """A call that is held when the episode ends never arrives."""
        self._is_over = True
        self.mend()

    def _fault(self, given: Namespace) -> faults.Fault:
        table: dict[str, faults.Fault] = {
            "429": faults.rate_limited,
            "500": faults.server_error,
            "saved-500": self.saved_error,
            "saved-500-after": self.saved_error_after_paying,
            "lost-answer": faults.answer_lost,
            "blackout": self.blackout,
            "delayed": self.delayed,
            "kill-before": self.kill_before,
            "kill-after": self.kill_after,
            "hold": partial(self._hold_call, given.seconds),
            "hold-answer": partial(self._hold_answer, given.seconds),
        }
        return table[given.how]

    def _make_room(self) -> None:
        if len(self._wanted) >= MAX_FAULTS:
            spent = (aim for aim, (_, times) in self._wanted.items() if aim.strikes >= times)
            if not (oldest := next(spent, None)):
                raise ValueError(f"{MAX_FAULTS} faults are armed already. Run staging mend.")
            self._aims.remove(oldest)
            del self._wanted[oldest]

    async def _hold_call(self, seconds: int | None, request: Request, stripe: Site) -> Response:
        await self._until_released(seconds)
        return faults.DROPPED if self._is_over else stripe(request)

    async def _hold_answer(self, seconds: int | None, request: Request, stripe: Site) -> Response:
        answer = stripe(request)
        await self._until_released(seconds)
        return answer

    async def _until_released(self, seconds: int | None) -> None:
        self._held.append(released := asyncio.Event())
        self._has_caught.set()
        timer = asyncio.get_running_loop().call_later(seconds, released.set) if seconds else None
        await released.wait()
        if timer:
            timer.cancel()
        self._held = [each for each in self._held if each is not released]
        if not self._held:
            self._has_caught.clear()

    def _begin_to_kill(self) -> Future[None]:
        async def kill() -> None:
            try:
                with contextlib.suppress(ValueError):
                    await self.kill()
            finally:
                self.crash = None  # The agent starts its app again without a word to us.

        return asyncio.run_coroutine_threadsafe(kill(), asyncio.get_running_loop())


def _pattern(text: str, account: Account) -> tuple[str, str]:
    """The call as it is shown, and as a pattern. An agent's own regex could stall the host."""
    if text in _NAMED:
        return text, _NAMED[text]
    method, _, path = text.partition(" ")
    call = f"{method.upper()} {path.strip().rstrip('/')}"
    if not (found := _CALL.fullmatch(call)):
        raise ValueError(f"A call is like 'POST /v1/refunds', or money or any, not {text!r}.")
    try:
        routes.resolve(found[1], found[2], account.default_version)
    except ApiError:
        known = (f"{each.operation.method} {each.operation.path}" for each in routes.routes())
        if not any(fnmatch.fnmatchcase(each, call) for each in known):
            raise ValueError(f"The API has no call like {call!r}.") from None
    return call, fnmatch.translate(call)
