"""OpenAI's Responses API. Nothing is stored there: each request carries all earlier reasoning."""

import re
from typing import Any

from stripe_gym.baselines.apis.base import encodable, ending, metrics, screenshot_url, without
from stripe_gym.runs.trajectory import CUT, REFUSAL
from stripe_gym.wrappers.conversation import Json

# These refuse a request for their reasoning, since they have none.
_NO_REASONING = re.compile(r"(ft:)?(chat)?gpt-[34]|.*chat-latest")
# Settings under the names that Chat Completions gives them, and their place here.
_MOVED = {"reasoning_effort": ("reasoning", "effort"), "verbosity": ("text", "verbosity")}


class Responses:
    provider = "openai"
    client = "OpenAI"
    path = "/responses"

    def request(self, messages: list[Json], tools: list[Json], options: Json, url: str) -> Json:
        system, *rest = messages
        body = {"store": False, **without(options, "max_tokens", "max_completion_tokens", *_MOVED)}
        if not _NO_REASONING.match(options["model"]):
            body.setdefault("include", ["reasoning.encrypted_content"])
        for name, (group, field) in _MOVED.items():
            if name in options and isinstance(others := body.get(group, {}), dict):
                body[group] = {field: options[name], **others}
        return {
            **body,
            "max_output_tokens": options["max_tokens"],
            "instructions": system["content"],
            "input": [item for message in rest for item in _items(message)],
            # Strict, which is the default here, would make every optional argument required.
            "tools": [{"type": "function", **tool, "strict": False} for tool in tools],
        }

    def error(self, response: Any) -> object:
        status = response.get("status") or "completed"
        unfinished = status not in ("completed", "incomplete")
        return response.get("error") or (unfinished and f"The response is {status}.")

    def usage(self, response: Any) -> Json:
        usage = response.get("usage") or {}
        cache = usage.get("input_tokens_details") or {}
        return metrics(
            usage.get("input_tokens"),
            usage.get("output_tokens"),
            cache.get("cached_tokens"),
            cache_write_tokens=cache.get("cache_write_tokens"),
            reasoning_tokens=(usage.get("output_tokens_details") or {}).get("reasoning_tokens"),
            service_tier=response.get("service_tier"),
        )

    def reply(self, response: Any) -> Json:
        items, status = response["output"], response.get("status")
        said = [part for item in items if item["type"] == "message" for part in item["content"]]
        thoughts = [
            part["text"]
            for item in items
            if item["type"] == "reasoning"
            for part in item.get("content") or item.get("summary") or ()
        ]
        reason = (response.get("incomplete_details") or {}).get("reason") or status
        stop = CUT if status == "incomplete" else None
        if reason == "content_filter" or any(part["type"] == "refusal" for part in said):
            stop = REFUSAL
        return {
            "content": "\n".join(part.get("text") or part.get("refusal") or "" for part in said),
            "reasoning_content": "\n".join(thoughts),
            "tool_calls": [
                {"id": item.get("call_id"), "function": item}
                for item in items
                if item["type"] == "function_call"
            ],
            "native": encodable(_to_send_back(items)),
            "ending": ending(reason, stop),
        }


def _to_send_back(items: list[Json]) -> list[Json]:
    kept = [without(item, "arguments", *(n for n in item if item[n] is None)) for item in items]
    while kept and kept[-1]["type"] == "reasoning":  # It is refused without what it led to.
        kept.pop()
    thoughts = [item for item in kept if item["type"] == "reasoning"]
    if all(item.get("encrypted_content") or item.get("content") for item in thoughts):
        return kept
    # The server would look for that reasoning in its store, by its own id or by the next item's.
    return [without(item, "id") for item in kept if item["type"] != "reasoning"]


def _items(message: Json) -> list[Json]:
    shown = message["content"]
    if "screenshot" in message:
        picture = {"type": "input_image", "image_url": screenshot_url(message), "detail": "auto"}
        shown = [{"type": "input_text", "text": shown}, picture]
    if message["role"] == "tool":
        return [
            {"type": "function_call_output", "call_id": message["tool_call_id"], "output": shown}
        ]
    calls = iter(message.get("tool_calls", ()))
    items = []
    for item in message.get("native", ()):
        if item["type"] == "function_call":
            call = next(calls)
            item = item | {"call_id": call["id"], **call["function"]}
        items.append(item if item["type"] == "message" else without(item, "status"))
    return items or [{"role": message["role"], "content": shown}]
