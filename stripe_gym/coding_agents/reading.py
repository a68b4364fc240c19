"""Prompts, tool calls and their results, out of any of the three APIs' requests and replies.

A request comes from the sandbox, so it may have any shape.
"""

from collections.abc import Iterator
from typing import Any

from stripe_gym.runs.folder import Json
from stripe_gym.text import clip, valid_text

_MAX_CHARACTERS = 100_000
_SOURCES = {"system": "system", "developer": "system", "user": "user"}


def prompts_in(body: Json) -> Iterator[tuple[str, str]]:
    """Each text that the program wrote for the model, after `system` or `user`."""
    given = [("system", body.get("system")), ("system", body.get("instructions"))]
    given += [(str(each.get("role")), each.get("content")) for each in _objects(_history(body))]
    for role, content in given:
        if role in _SOURCES:
            yield from ((_SOURCES[role], _kept(text)) for text in _texts(content) if text.strip())


def offers_tools(body: Json) -> bool:
    return any(each.get("tools") for each in (body, *_objects(_history(body))))


def results_in(body: Json) -> dict[str, Any]:
    """By the id of their call. `result_text` reads one."""
    results = {}
    for item in _objects(_history(body)):
        if item.get("role") == "tool":
            results[str(item.get("tool_call_id"))] = item.get("content")
        elif str(item.get("type")).endswith("_output"):
            results[str(item.get("call_id"))] = item.get("output", item.get("tools"))
        for block in _objects(item.get("content")):
            if block.get("type") == "tool_result":
                results[str(block.get("tool_use_id"))] = block.get("content")
    return results


def result_text(result: Any) -> str:
    """A picture, or any other part that is not text, shows as its type."""
    if not isinstance(result, list):
        return _kept(result)
    parts = (part.get("text", f"[{part.get('type')}]") for part in _objects(result))
    return _kept("\n".join(map(valid_text, parts)))


def calls_in(api: str, response: Json, reply: Json) -> list[Json]:
    """In OpenAI's chat format. `reply` is the response as the LLM baseline reads it."""
    if api == "responses":  # It has kinds of call that the baseline never offers.
        items = (item for item in response["output"] if "call_id" in item)
        return [_call(each["call_id"], each.get("name") or each["type"], each) for each in items]
    return [
        _call(call.get("id"), function.get("name"), function)
        for call in reply["tool_calls"]
        if (function := call.get("function") or call.get("custom"))
    ]


def _call(call_id: object, name: object, fields: Json) -> Json:
    others = {key: fields[key] for key in ("input", "action", "operation") if key in fields}
    arguments = valid_text(fields.get("arguments", others))
    return {
        "id": valid_text(call_id),
        "function": {"name": valid_text(name), "arguments": arguments},
    }


def _history(body: Json) -> Any:
    history = body.get("messages", body.get("input"))
    return [{"role": "user", "content": history}] if isinstance(history, str) else history


def _objects(items: Any) -> list[Json]:
    return [each for each in items if isinstance(each, dict)] if isinstance(items, list) else []


def _texts(content: Any) -> list[str]:
    texts = [content, *(part.get("text") for part in _objects(content))]
    return [text for text in texts if isinstance(text, str)]


def _kept(text: object) -> str:
    return clip(valid_text(text), _MAX_CHARACTERS)
