"""The tokens around a model's replies. A reply itself is decoded, and never encoded."""

import re
import uuid
from collections.abc import Sequence
from typing import Any

from stripe_gym.wrappers.call_formats import REASONING
from stripe_gym.wrappers.conversation import Json, as_history, function_tools

# No message holds these, and no template changes them.
_REPLY, _NEXT, _BREAK = (uuid.uuid4().hex for _ in range(3))
_QUESTION = {"role": "user", "content": "Go on."}


class ChatTemplate:
    """`tokenizer` is from `transformers`. Its template gets `options`, like `enable_thinking`."""

    def __init__(self, tokenizer: Any, **options: Any) -> None:
        self._tokenizer, self._options = tokenizer, options
        added = tokenizer.added_tokens_decoder
        self._markers = {number: token.content for number, token in added.items()}
        self._special = {number for number, token in added.items() if token.special}
        spellings = (re.escape(self._markers[number]) for number in self._special)
        self._spelled = re.compile("|".join(spellings) or "(?!)")
        said = self._after({"content": _REPLY}, [_QUESTION]).lstrip()
        endings = (each for each in self._markers.values() if said.startswith(each))
        self._end_of_turn = max(endings, key=len, default="")

    def prompt(self, messages: Sequence[Json], tools: Sequence[Json]) -> list[int]:
        text = self._render([self._as_text(each) for each in messages], function_tools(tools))
        if tools[0]["description"].partition(".")[0] not in text:
            raise ValueError("The model's chat template does not show tools. Use one that does.")
        return self._encode(text)

    def read(self, prompt_ids: Sequence[int], ids: Sequence[int]) -> str:
        """A reply's text, with the special tokens that mark its calls."""
        before = self._decode(prompt_ids[-8:]).rstrip()
        thinking = next((opening for opening, _ in REASONING if before.endswith(opening)), "")
        return thinking + self._decode(ids[:-1] if self.has_ended(ids) else ids)

    def has_ended(self, ids: Sequence[int]) -> bool:
        return bool(ids) and ids[-1] in self._special

    def between(self, reply: Json, stop_id: int | None, following: Sequence[Json]) -> list[int]:
        """What comes after a reply, up to where the next begins. One that was cut has no `stop_id`.

        Templates rewrite earlier turns, so these are cut from a short stand-in conversation.
        """
        calls = as_history(reply).get("tool_calls", ())
        names = {call["id"]: call["function"]["name"] for call in calls}
        # Some templates take only one call in a turn.
        function = {"name": next(iter(names.values()), ""), "arguments": {"text": _REPLY}}
        stand_in: Json = {"content": _REPLY}
        if calls:
            stand_in = {"content": "", "tool_calls": [calls[0] | {"function": function}]}
            following = [each | {"name": names[each["tool_call_id"]]} for each in following]
        joint = self._after(stand_in, [following[0] | {"content": _NEXT}]).partition(_NEXT)[0]
        start = self._end_of_reply(joint, stand_in, stop_id)
        ids = self._encode(self._after(stand_in, [self._as_text(m) for m in following])[start:])
        return ids[1:] if ids[0] == stop_id else ids

    def _end_of_reply(self, joint: str, stand_in: Json, stop_id: int | None) -> int:
        """Where in `joint` the token is at which the model stopped, or should have."""
        for ending in (self._markers.get(stop_id), self._end_of_turn):
            if ending and ending in joint:
                return joint.index(ending)
        closed = self._after(stand_in, []).rstrip()
        endings = [each for each in self._markers.values() if closed.endswith(each)]
        if not endings or not joint.startswith(closed):
            raise ValueError("The model's chat template ends a reply with no token of its own.")
        return len(closed) - max(map(len, endings))

    def _after(self, reply: Json, following: Sequence[Json]) -> str:
        messages = [_QUESTION, {"role": "assistant", **reply}, *following]
        _, found, after = self._render(messages, None, bool(following)).rpartition(_REPLY)
        if not found:
            raise ValueError("The model's chat template does not show calls. Use one that does.")
        return after

    def _render(self, messages: list[Json], tools: list[Json] | None, asks: bool = True) -> str:
        text: str = self._tokenizer.apply_chat_template(
            messages, tools=tools, add_generation_prompt=asks, tokenize=False, **self._options
        )
        return text

    def _as_text(self, message: Json) -> Json:
        """A command's output that spells a special token must not end a turn, or forge one."""
        broken = self._spelled.sub(
            lambda each: each[0][0] + _BREAK + each[0][1:], message["content"]
        )
        return message | {"content": broken}

    def _encode(self, text: str) -> list[int]:
        parts = (self._tokenizer.encode(p, add_special_tokens=False) for p in text.split(_BREAK))
        return [number for part in parts for number in part]

    def _decode(self, ids: Sequence[int]) -> str:
        text: str = self._tokenizer.decode(
            list(ids), skip_special_tokens=False, clean_up_tokenization_spaces=False
        )
        return text
