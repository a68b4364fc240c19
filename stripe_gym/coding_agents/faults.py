"""Whose fault it is when a model's server fails, or a program ends. Only the agent's is graded."""

from collections.abc import Callable

from stripe_gym.baselines.endpoint import Endpoint
from stripe_gym.baselines.failures import Failure
from stripe_gym.coding_agents.model_server import Answer, is_passing
from stripe_gym.errors import InfraError, SetupError
from stripe_gym.runs.trajectory import FULL_CONTEXT, REFUSAL, REJECTED, stop_of

CRASHED = "crashed"


class Faults:
    def __init__(self, endpoint: Endpoint, send_harmless: Callable[[], Answer]) -> None:
        self._endpoint, self._send_harmless = endpoint, send_harmless
        self._has_replied = self._has_called = False
        self._last_stop: str | None = None
        # Of the latest request with tools, and of the latest without, such as one for a title.
        self._latest: dict[bool, Failure | None] = {}
        self.refusal = ""  # The proxy's latest.

    @property
    def _failure(self) -> Failure | None:
        return self._latest.get(True, self._latest.get(False))

    def on_answer(self, answer: Answer, offered_tools: bool) -> str | None:
        """The episode's ending, unless the program is to get the answer and deal with it."""
        failure = self._latest[offered_tools] = answer.failure
        if not failure:
            self._has_replied, self._last_stop = True, stop_of(answer.message)
            self._has_called |= bool(answer.message["tool_calls"])
            return None
        # Some servers answer what a model wrote with a 500, and an error can quote its words.
        may_be_quoting = failure.is_account_limit and failure.status not in (402, 429)
        if self._has_called and (may_be_quoting or (failure.status == 500 and is_passing(failure))):
            return self._judge(failure)
        if is_passing(failure) or failure.is_account_limit or failure.status in (200, 401):
            raise self._endpoint.fault(failure)
        return None

    def on_exit(self, status: int | None, output: str) -> str | None:
        """The episode's ending, unless the program has simply finished."""
        if self._failure:
            return self._judge(self._failure)
        if not self._has_replied:
            raise self.never_started(f"ended with status {status}", output)
        if self._last_stop == REFUSAL:
            return REFUSAL
        if (status or self.refusal) and not (self._has_called or self._last_stop):
            reason = f"The program failed before its model had called a tool. {self.refusal}"
            raise InfraError(f"{reason.strip()}\n{output}")
        return CRASHED if status else None

    def on_limit(self) -> None:
        """A program may try a hopeless request again and again, until a limit ends that."""
        if self._failure:
            self._judge(self._failure)
        elif not self._has_replied:
            raise InfraError("A limit was reached before the program had a reply from its model.")

    def never_started(self, how: str, output: str) -> SetupError:
        reason = f"The coding agent {how}, and had no reply from its model. {self.refusal}"
        return SetupError(f"{reason.strip()}\nIt printed:\n{output}")

    def _judge(self, failure: Failure) -> str:
        """The conversation is at fault if the model has had a hand in it, and others are served."""
        endpoint = self._endpoint
        if not (self._has_called or failure.is_unreadable_output):
            if failure.is_full_context:
                raise SetupError(
                    f"The program's first prompt does not fit in the context at {endpoint.url}. "
                    f"Give the server a larger one.\n{endpoint.shown(failure)}"
                )
            if not failure.is_filtered:
                raise endpoint.fault(failure)
        if failure.is_full_context:
            return FULL_CONTEXT
        if (second := self._send_harmless().failure) and not second.is_unreadable_output:
            raise endpoint.fault(second)
        if failure.is_filtered:
            return REFUSAL
        if failure.in_a_success or failure.is_the_servers_own:
            shown = endpoint.shown(failure)
            raise InfraError(f"{endpoint.url} failed, through no fault of the model. {shown}")
        return REJECTED
