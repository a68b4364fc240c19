"""A score is the submission's own: neither a busy machine nor a bug of ours may lower it."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace

from stripe_gym.errors import InfraError
from stripe_gym.grading.call_meter import CallMeter
from stripe_gym.grading.checks import CallCounts, Check, Grade
from stripe_gym.grading.stripe_calls import MOVES_MONEY, is_like
from stripe_gym.grading.turns import Turn
from stripe_gym.simulator import Request

Grading = Callable[[], Grade | Sequence[Check]]


@dataclass
class GradingTry:
    """One try at grading."""

    turn: Turn | None = None
    submission: bytes | None = None
    meters: list[CallMeter] = field(default_factory=list)  # Of the trials that ran it.
    host_was_slow: bool = False
    grader_met_fault: bool = False
    # The calls on which the simulator failed, if the submission may have paid for them.
    simulator_faults: list[Request] = field(default_factory=list)

    def meter_for(self, workspace: bytes) -> CallMeter:
        """A grader may also run the starting code, which can equal the submission but is not it."""
        meter = CallMeter()
        if workspace is self.submission:
            self.meters.append(meter)
        return meter

    def counts(self) -> CallCounts | None:
        calls = sum(meter.stripe_calls for meter in self.meters)
        operations = sum(meter.operations for meter in self.meters)
        return CallCounts(calls, operations) if self.meters else None


_current: ContextVar[GradingTry] = ContextVar("attempt")


def current_try() -> GradingTry:
    return _current.get(None) or GradingTry()


def grade_fairly(grade: Grading, submission: bytes | None = None) -> Grade:
    """If the host made it miss a deadline, a second try takes the place of the first.

    The better of the two would reward luck. A harm that either one saw counts.
    `submission` is the snapshot's own `workspace`. The calls of its trials are counted.
    """
    result, attempt = _try(grade, submission)
    if attempt.host_was_slow and not result.success:
        again, attempt = _try(grade, submission)
        result = again.with_harms(result.harms)
    faults = attempt.simulator_faults
    # Else an app that does nothing could meet a bug on purpose, to be rid of its zero.
    moves_money = any(is_like(each, MOVES_MONEY) for each in faults)
    is_earnest = result.score > 0 or moves_money or attempt.grader_met_fault
    if faults and is_earnest and not result.success and not result.harms:
        raise InfraError(f"The simulator failed on {faults[0].method} {faults[0].path}.")
    return result


def _try(grade: Grading, submission: bytes | None) -> tuple[Grade, GradingTry]:
    turn = Turn()
    token = _current.set(attempt := GradingTry(turn, submission))
    try:
        turn.take()
        result = Grade.of(grade())
        return replace(result, counts=attempt.counts() or result.counts), attempt
    finally:
        turn.give_up()
        _current.reset(token)
