"""A model's side of one episode, and whose fault it is when no reply comes."""

import base64
import io
import logging

from PIL import Image

from stripe_gym.agent import Env
from stripe_gym.baselines.apis.base import ending
from stripe_gym.baselines.endpoint import Endpoint
from stripe_gym.baselines.failures import Failure
from stripe_gym.browser.browser import VIEWPORT
from stripe_gym.episode import observation
from stripe_gym.errors import InfraError, SetupError
from stripe_gym.runs.trajectory import CUT, FULL_CONTEXT, REFUSAL, REJECTED
from stripe_gym.task import Action, Observation
from stripe_gym.wrappers.conversation import Conversation, Json, as_history
from stripe_gym.wrappers.shortening import in_context, shortening_note

_TRIALS_OF_A_500 = 3
_LEAST_MAX_TOKENS = 250
_LEAST_BEFORE_SHORTENING = 4000  # Room for a reply matters more than old history.
_HARMLESS_TASK = "Say OK, and call a tool that only looks around."

_log = logging.getLogger(__name__)


class _ConversationRefused(Exception):
    """The server works, but takes no more of this conversation. The episode is graded."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Player:
    def __init__(self, endpoint: Endpoint, env: Env, shortens: bool = False) -> None:
        self._shortens = shortens
        self._endpoint = endpoint
        self._env = env
        self._tools: list[Json] = env.get_wrapper_attr("tools")
        self._max_tokens: int = endpoint.options["max_tokens"]
        self._conversation: Conversation | None = None
        self.messages: list[Json] = []

    def act(self, observation: Observation) -> Action | str | None:
        if self._conversation:
            self._conversation.add_result(observation)
            if observation["browser"] and (picture := self._env.get_wrapper_attr("screenshot")):
                self.messages[-1]["screenshot"] = picture
        else:
            self._conversation = Conversation(observation)
            self.messages = self._conversation.messages
        conversation = self._conversation
        while not conversation.waiting:
            if conversation.stopped:
                return None
            try:
                reply = self._ask(self.messages)
            except _ConversationRefused as refused:
                self._note_ending(refused.failure)
                return None
            conversation.add_reply(reply)
        return conversation.next_action()

    def saved(self) -> Json:
        assert self._conversation
        return {"conversation": self._conversation.saved(), "max_tokens": self._max_tokens}

    def restore(self, saved: Json) -> None:
        self._conversation = Conversation(observation())
        self._conversation.restore(saved["conversation"])
        self.messages, self._max_tokens = self._conversation.messages, saved["max_tokens"]

    def _note_ending(self, failure: Failure) -> None:
        note = f"The server takes no more of this conversation. {self._endpoint.shown(failure)}"
        _log.warning("An episode is graded as it stands. %r", note)
        stop = FULL_CONTEXT if failure.is_full_context else REJECTED
        self.messages.append({"role": "system", "content": note, "ending": {"stop": stop}})

    def _ask(self, messages: list[Json]) -> Json:
        """The next reply. Raises `_ConversationRefused`, `InfraError` or `SetupError`."""
        endpoint = self._endpoint
        try:
            return self._send(messages)
        except Failure as caught:
            failure = caught
        has_spoken = any(message["role"] == "assistant" for message in messages)
        if _is_never_the_models(failure) and not (failure.status == 500 and has_spoken):
            raise endpoint.fault(failure)
        if failure.is_full_context and has_spoken:
            raise _ConversationRefused(failure)
        if failure.is_full_context:
            raise SetupError(
                f"The task and the tools alone do not fit in the context at {endpoint.url}. "
                f"Give the server a larger one.\n{endpoint.shown(failure)}"
            )
        # The conversation is at fault if it keeps failing while a harmless one is answered.
        for _ in range(_TRIALS_OF_A_500 if failure.is_outage else 1):
            try:
                self._hold_harmless_conversation(retry=not failure.is_outage)
            except Failure as second:
                raise endpoint.fault(second) from None
            try:
                return self._send(messages, retry=not failure.is_outage)
            except Failure as second:
                is_the_same_500 = second.status == failure.status == 500 and second.is_outage
                if _is_never_the_models(second) and not is_the_same_500:
                    raise endpoint.fault(second) from None
        shown = endpoint.shown(failure)
        if failure.is_filtered:
            return {"ending": ending("error", REFUSAL, shown)}
        if failure.in_a_success or failure.is_the_servers_own or not has_spoken:
            raise InfraError(f"{endpoint.url} failed, through no fault of the model. {shown}")
        raise _ConversationRefused(failure)

    def _hold_harmless_conversation(self, retry: bool) -> None:
        """It has two turns, since a server may refuse every result, or its own reply sent back."""
        harmless = Conversation(observation(task=_HARMLESS_TASK))
        harmless.add_reply(self._send(harmless.messages, retry))
        while harmless.waiting:
            harmless.add_result(observation(terminal="OK"))  # The call is not run.
        if any("screenshot" in message for message in self.messages):
            harmless.messages[-1]["screenshot"] = _blank_picture()  # The model may take none.
        if not harmless.stopped:
            self._send(harmless.messages, retry)

    def _send(self, messages: list[Json], retry: bool = True) -> Json:
        """Halves the reply's limit until the server takes it. Only shortening raises it again."""
        limit, too_long = self._max_tokens, None
        while True:
            history = list(map(as_history, in_context(messages)))
            try:
                reply = self._endpoint.send(history, self._tools, limit, retry)
                break
            except Failure as failure:
                if not failure.may_fit_a_shorter_reply:
                    raise
                is_cramped = failure.is_full_context and limit // 2 < _LEAST_BEFORE_SHORTENING
                if is_cramped and self._shorten(messages):
                    limit, too_long = self._endpoint.options["max_tokens"], None
                    continue
                # A halved limit can bring a complaint of its own, which is not the cause.
                too_long = failure if failure.is_full_context else too_long or failure
                if (limit := limit // 2) < _LEAST_MAX_TOKENS:
                    raise too_long from None
        self._max_tokens = limit
        end = dict(reply.get("ending", {}))
        if reply.get("usage", {}).get("completion_tokens") == limit:
            end.setdefault("stop", CUT)  # Some servers say `tool_calls` if there is any call.
        if limit < self._endpoint.options["max_tokens"]:
            end["max_tokens"] = limit
        return reply | {"ending": end}

    def _shorten(self, messages: list[Json]) -> bool:
        # Anthropic refuses thinking that it signed for a history that has changed since.
        keeps_reasoning = self._endpoint.api.provider != "anthropic"
        if note := self._shortens and shortening_note(messages, keeps_reasoning):
            messages.append(note)
        return bool(note)


def _blank_picture() -> str:
    Image.new("RGB", VIEWPORT).save(file := io.BytesIO(), "PNG")
    return base64.b64encode(file.getvalue()).decode()


def _is_never_the_models(failure: Failure) -> bool:
    return failure.is_outage or failure.is_account_limit or failure.status == 401
