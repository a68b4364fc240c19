"""Anthropic's Messages API."""

import json
from typing import Any

from stripe_gym.baselines.apis.base import encodable, ending, metrics, without
from stripe_gym.runs.trajectory import CUT, REFUSAL
from stripe_gym.wrappers.conversation import Json

_STOPS = {"max_tokens": CUT, "model_context_window_exceeded": CUT, "refusal": REFUSAL}


class Messages:
    provider = "anthropic"
    client = "Anthropic"
    path = "/v1/messages"

    def request(self, messages: list[Json], tools: list[Json], options: Json, url: str) -> Json:
        system, *rest = messages
        turns: list[Json] = []
        for message in rest:
            role = "assistant" if message["role"] == "assistant" else "user"
            if not turns or turns[-1]["role"] != role:
                turns.append({"role": role, "content": []})
            turns[-1]["content"] += _blocks(message)
        return {
            "cache_control": {"type": "ephemeral"},  # Each request extends the one before.
            **options,
            "system": system["content"],
            "messages": turns,
            "tools": [without(t, "parameters") | {"input_schema": t["parameters"]} for t in tools],
        }

    def error(self, response: Any) -> object:
        return response.get("error")

    def usage(self, response: Any) -> Json:
        if not (usage := response.get("usage")):
            return {}
        read = usage.get("cache_read_input_tokens")
        written = usage.get("cache_creation_input_tokens")
        for_an_hour = (usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens")
        return metrics(
            sum(part or 0 for part in (usage.get("input_tokens"), read, written)),
            usage.get("output_tokens"),
            read,
            cache_write_tokens=written,
            cache_write_1h_tokens=for_an_hour,
            speed=usage.get("speed"),
        )

    def reply(self, response: Any) -> Json:
        blocks, reason = response["content"], response.get("stop_reason")
        if reason == "schema_enforcement_failed":  # Its calls must not be run.
            blocks = []
        uses = [block for block in blocks if block["type"] == "tool_use"]
        return {
            "content": "\n".join(block["text"] for block in blocks if block["type"] == "text"),
            "reasoning_content": "\n".join(b["thinking"] for b in blocks if "thinking" in b),
            "tool_calls": [
                {"id": use.get("id"), "function": {"name": use["name"], "arguments": use["input"]}}
                for use in uses
            ],
            # Thinking is signed, and has to come back whole and in its place.
            "native": encodable(
                [without(block, "input") for block in blocks if not _is_cut(block, reason)]
            ),
            "ending": ending(reason, _STOPS.get(reason), response.get("stop_details")),
        }


def _is_cut(block: Json, reason: str) -> bool:
    """Thinking that was cut off may lack its signature, and would be refused."""
    return _STOPS.get(reason) == CUT and block["type"] == "thinking" and not block.get("signature")


def _blocks(message: Json) -> list[Json]:
    text = message["content"]
    shown = [{"type": "text", "text": text}]
    if "screenshot" in message:
        source = {"type": "base64", "media_type": "image/png", "data": message["screenshot"]}
        shown.append({"type": "image", "source": source})
    if message["role"] == "tool":
        result = shown if "screenshot" in message else text
        return [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": result}]
    calls = iter(message.get("tool_calls", ()))
    blocks = [
        _tool_use(next(calls)) if block["type"] == "tool_use" else block
        for block in message.get("native", ())
        if block["type"] != "text" or block["text"].strip()
    ]
    has_spoken = any(block["type"] in ("text", "tool_use") for block in blocks)
    return blocks if has_spoken else [*blocks, *shown]


def _tool_use(call: Json) -> Json:
    name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
    return {"type": "tool_use", "id": call["id"], "name": name, "input": arguments}
