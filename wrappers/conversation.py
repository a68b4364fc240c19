"""An episode as chat messages in OpenAI's format, the same for evaluation and for training."""

import json
import re
from collections import deque
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from stripe_gym.episode import observation_text
from stripe_gym.runs.trajectory import CUT, REFUSAL, json_object, stop_of
from stripe_gym.task import Action, Observation
from stripe_gym.text import valid_text

Json = dict[str, Any]

# Scores depend on these, so the standard suite needs them to stay as they are.
SYSTEM_PROMPT = files("stripe_gym.wrappers").joinpath("system_prompt.txt").read_text().strip()
REMINDER = "No tool call could be read in your reply. Call a tool, or call submit if you are done."
MAX_REMINDERS = 2
CUT_REPLY = "Your reply was cut off at the token limit. Think and write less, and call a tool."
CUT_CALL = (
    "Error: Your reply was cut off at the token limit, so this call was not run. "
    "Think and write less in one reply: a long file can be written in parts."
)


class Conversation:
    """Turns replies into a queue of calls, and what each call shows into a message."""

    def __init__(self, first: Observation) -> None:
        self.messages: list[Json] = [
            {"role": "system", "content": SYSTEM_PROMPT},
            {"role": "user", "content": observation_text(first)},
        ]
        self.waiting: deque[Json] = deque()
        self.stopped = False
        self._call_ids: set[str] = set()
        self._silent_replies = 0
        self._cut_call: Json | None = None

    def add_reply(self, reply: Json) -> None:
        message = {**reply, "role": "assistant", "content": valid_text(reply.get("content"))}
        if reasoning := message.pop("reasoning_content", None):
            message["reasoning_content"] = valid_text(reasoning)
        calls = [self._well_formed(call) for call in message.pop("tool_calls", None) or ()]
        self.messages.append(message | ({"tool_calls": calls} if calls else {}))
        if (stop := stop_of(message)) == REFUSAL:
            self.stopped = True
            return
        self.waiting.extend(calls)
        # Half of a command or of a file can be well formed, and do harm.
        self._cut_call = calls[-1] if calls and stop == CUT else None
        has_whole_call = any(call is not self._cut_call for call in calls)
        self._silent_replies = 0 if has_whole_call else self._silent_replies + 1
        self.stopped = self._silent_replies > MAX_REMINDERS
        if not calls and not self.stopped:
            told = CUT_REPLY if stop == CUT else REMINDER
            self.messages.append({"role": "user", "content": told})

    def next_action(self) -> Action | str:
        if self.waiting[0] is self._cut_call:
            return "(cut off)"  # It costs a step, as any malformed call does.
        function: Json = self.waiting[0]["function"]
        # Without a name it is text that could not be read, and the env says what is wrong.
        return dict(function) if function["name"] else str(function["arguments"])

    def add_result(self, seen: Observation) -> None:
        call = self.waiting.popleft()
        content = CUT_CALL if call is self._cut_call else observation_text(seen)
        self.messages.append({"role": "tool", "tool_call_id": call["id"], "content": content})

    def saved(self) -> Json:
        return {
            "messages": self.messages,
            "waiting": list(self.waiting),
            "stopped": self.stopped,
            "call_ids": sorted(self._call_ids),
            "silent_replies": self._silent_replies,
            "last_is_cut": self._cut_call in self.waiting,
        }

    def restore(self, saved: Json) -> None:
        self.messages, self.waiting = saved["messages"], deque(saved["waiting"])
        self.stopped, self._silent_replies = saved["stopped"], saved["silent_replies"]
        self._call_ids = set(saved["call_ids"])
        self._cut_call = self.waiting[-1] if saved["last_is_cut"] else None

    def _well_formed(self, call: object) -> Json:
        call = call if isinstance(call, dict) else {}
        function = call["function"] if isinstance(call.get("function"), dict) else {}
        call_id, number = valid_text(call.get("id")), len(self._call_ids)
        while not call_id or call_id in self._call_ids:
            number += 1
            call_id = f"call{number:05}"  # Mistral's templates want nine letters or digits.
        self._call_ids.add(call_id)
        function = {key: valid_text(function.get(key)) for key in ("name", "arguments")}
        return {**call, "id": call_id, "type": "function", "function": function}


def function_tools(tools: Iterable[Json]) -> list[Json]:
    return [{"type": "function", "function": tool} for tool in tools]


def as_history(message: Json) -> Json:
    """A message as it is shown to the model again, without what servers and templates refuse."""
    if message["role"] != "assistant":
        return message
    shown = {key: value for key, value in message.items() if key not in ("usage", "ending")}
    if calls := message.get("tool_calls"):
        shown["tool_calls"] = [{**call, "function": _mended(call["function"])} for call in calls]
    elif not message["content"].strip():
        shown["content"] = "(no reply)"
    return shown


def _mended(function: Json) -> Json:
    name = re.sub(r"[^a-zA-Z0-9_-]", "_", function["name"][:64]) or "unknown"
    arguments = json_object(function["arguments"]) or {}
    return {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}
