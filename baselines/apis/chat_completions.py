"""OpenAI's Chat Completions, which most other servers speak too."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from stripe_gym.baselines.apis.base import (
    encodable,
    ending,
    is_count,
    is_openai,
    metrics,
    screenshot_url,
    without,
)
from stripe_gym.runs.trajectory import CUT, REFUSAL
from stripe_gym.text import valid_text
from stripe_gym.wrappers.conversation import Json, function_tools

_FAILED = ("error", "insufficient_system_resource", "abort", "aborted", "network_error")
_AT_THE_LIMIT = ("length", "model_length", "max_tokens", "max_output_tokens")
_FILTERED = ("content_filter", "refusal", "sensitive")


class ChatCompletions:
    provider = "openai"
    client = "OpenAI"
    path = "/chat/completions"

    def request(self, messages: list[Json], tools: list[Json], options: Json, url: str) -> Json:
        body = dict(options)
        # OpenAI's reasoning models refuse the old name, and other servers ignore the new one.
        if "max_completion_tokens" in body or is_openai(url):
            body["max_completion_tokens"] = body.pop("max_tokens")
        sent = [
            without(each, "native", "reasoning_content", "screenshot") | each.get("native", {})
            for each in _with_pictures(messages)
        ]
        # DeepSeek, once it thinks, wants the field beside every call, even an empty one.
        if any("reasoning_content" in message for message in sent):
            for message in sent:
                if "tool_calls" in message:
                    message.setdefault("reasoning_content", "")
        return {**body, "messages": sent, "tools": function_tools(tools)}

    def error(self, response: Any) -> object:
        if error := response.get("error"):  # Gateways send 200 before the model has run.
            return error
        choice = response["choices"][0]
        reason, native = _reasons(choice)
        if reason in _FAILED and "malformed_function_call" not in native:
            return choice.get("error") or f"The reply ended with {reason}."
        return choice.get("error")

    def usage(self, response: Any) -> Json:
        usage = response.get("usage") or {}
        prompt, completion = usage.get("prompt_tokens"), usage.get("completion_tokens")
        if is_count(prompt) and is_count(total := usage.get("total_tokens")):
            # Gemini bills thinking as output, but counts it only in the total.
            completion = max(completion or 0, total - prompt)
        cache = usage.get("prompt_tokens_details") or {}
        counted = metrics(
            prompt,
            completion,
            cache.get("cached_tokens", usage.get("prompt_cache_hit_tokens")),
            cache_write_tokens=cache.get("cache_write_tokens"),
            reasoning_tokens=(usage.get("completion_tokens_details") or {}).get("reasoning_tokens"),
            service_tier=response.get("service_tier"),
        )
        # OpenRouter says what it charged. With the user's own key, that is only its fee.
        cost = usage.get("cost")
        is_charged = isinstance(cost, int | float) and 0 < cost < 10**6 and not usage.get("is_byok")
        return counted | ({"cost_usd": cost} if is_charged else {})

    def reply(self, response: Any) -> Json:
        choice = response["choices"][0]
        reason, native_reason = _reasons(choice)
        # Gemini leaves the message out when it has filtered it.
        message = (choice.get("message") or {}) if reason else choice["message"]
        content = message.get("content") or message.get("refusal")
        if isinstance(content, list):
            content = "".join(valid_text(part.get("text")) for part in content)
        # Servers that show reasoning want it back, each under its own name.
        native = {n: message[n] for n in ("reasoning", "reasoning_details") if message.get(n)}
        if message.get("reasoning_content") is not None:
            native["reasoning_content"] = message["reasoning_content"]
        native = encodable(native)
        stop = None
        if message.get("refusal") or reason.startswith(_FILTERED) or native_reason in _FILTERED:
            stop = REFUSAL
        elif reason in _AT_THE_LIMIT or native_reason in _AT_THE_LIMIT:
            stop = CUT
        calls = message.get("tool_calls") or ()
        return {
            "content": content,
            "reasoning_content": native.get("reasoning_content") or native.get("reasoning"),
            "tool_calls": [without(call, "index") for call in calls if isinstance(call, dict)],
            "native": native,
            "ending": ending(choice.get("finish_reason"), stop, choice.get("native_finish_reason")),
        }


def _with_pictures(messages: list[Json]) -> Iterator[Json]:
    """A result holds only text here, and nothing may come between the results of one reply."""
    for _, run in groupby(messages, lambda message: message["role"]):
        together = list(run)
        yield from together
        if urls := [screenshot_url(each) for each in together if "screenshot" in each]:
            parts = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
            yield {"role": "user", "content": parts}


def _reasons(choice: Json) -> tuple[str, str]:
    """The server's, and that of the provider behind it if it is OpenRouter."""
    reason, native = choice.get("finish_reason"), choice.get("native_finish_reason")
    return valid_text(reason).lower(), valid_text(native).lower()
