"""A streamed reply, put together as the API would have sent it in one piece."""

import contextlib
import json
import re
from collections.abc import Callable, Iterator

from stripe_gym.runs.folder import Json

_BROKEN_OFF: Json = {"error": "The stream ended before the reply did."}


def whole_response(api: str, content: bytes) -> Json:
    """Raises `ValueError`, `LookupError`, `TypeError` or `AttributeError` if it is no reply."""
    if content.lstrip().startswith(b"{"):
        return dict(json.loads(content))
    if not (events := list(_events(content.decode(errors="replace")))):
        raise ValueError("It has no event.")
    for event in events:
        if event.get("error") or event.get("type") == "error":
            return {"error": event.get("error") or event}
    return _ASSEMBLERS[api](events)


def _events(text: str) -> Iterator[Json]:
    for event in re.split(r"\r?\n\r?\n", text):
        data = "\n".join(re.findall(r"^data:(.*)", event, re.MULTILINE)).strip()
        if data and data != "[DONE]":
            yield json.loads(data)


def _messages(events: list[Json]) -> Json:
    message: Json = {}
    blocks: dict[int, Json] = {}
    for event in events:
        if event["type"] == "message_start":
            message = event["message"]
        elif event["type"] == "content_block_start":
            blocks[event["index"]] = event["content_block"]
        elif event["type"] == "content_block_delta":
            _append(blocks[event["index"]], event["delta"], "text", "thinking", "partial_json")
        elif event["type"] == "message_delta":
            counts = {name: n for name, n in (event.get("usage") or {}).items() if n is not None}
            message |= event["delta"] | {"usage": (message.get("usage") or {}) | counts}
    for block in blocks.values():
        if text := block.pop("partial_json", ""):
            block["input"] = text
            with contextlib.suppress(ValueError, RecursionError):  # It may have been cut off.
                block["input"] = json.loads(text)
    is_whole = message.get("stop_reason")
    return message | {"content": list(blocks.values())} if is_whole else _BROKEN_OFF


def _responses(events: list[Json]) -> Json:
    items = [event["item"] for event in events if event["type"] == "response.output_item.done"]
    for event in events:
        if event["type"] in ("response.completed", "response.incomplete", "response.failed"):
            response: Json = event["response"]
            return response | {"output": response.get("output") or items}
    return _BROKEN_OFF


def _chat(events: list[Json]) -> Json:
    response: Json = {}
    choice: Json = {}
    message: Json = {}
    calls: dict[object, Json] = {}
    for event in events:
        response |= {name: value for name, value in event.items() if value}
        for piece in (event.get("choices") or [])[:1]:
            choice |= {name: value for name, value in piece.items() if value}
            delta = piece.get("delta") or {}
            _append(message, delta, "content", "refusal", "reasoning", "reasoning_content")
            for part in delta.get("tool_calls") or ():
                call = calls.setdefault(part.get("index", part.get("id")), {"function": {}})
                call["id"] = call.get("id") or part.get("id")
                _append(call["function"], part.get("function") or {}, "name", "arguments")
    choice["message"] = message | {"tool_calls": list(calls.values())}
    return response | {"choices": [choice]} if choice.get("finish_reason") else _BROKEN_OFF


def _append(whole: Json, piece: Json, *names: str) -> None:
    for name in names:
        if isinstance(piece.get(name), str):
            whole[name] = (whole.get(name) or "") + piece[name]


_ASSEMBLERS: dict[str, Callable[[list[Json]], Json]] = {
    "messages": _messages,
    "responses": _responses,
    "chat": _chat,
}
