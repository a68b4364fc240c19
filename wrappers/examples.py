"""A trajectory as an example for supervised fine-tuning."""

import json
from collections.abc import Iterator
from itertools import count, takewhile

from stripe_gym.runs.trajectory import SHORTENED
from stripe_gym.wrappers.conversation import SYSTEM_PROMPT, Json, as_history
from stripe_gym.wrappers.shortening import contexts


def as_examples(trajectory: Json, for_templates: bool = False) -> list[Json]:
    """The `messages` and `tools` that the agent saw, anew after each shortening of its history."""
    messages = [as_history(each) for step in trajectory["steps"] for each in _messages(step)]
    return [_example(trajectory, each, for_templates) for each in contexts(messages)]


def _example(trajectory: Json, messages: list[Json], for_templates: bool) -> Json:
    if trajectory["agent"]["name"] == "oracle" and messages[0]["role"] != "system":
        # The model that learns from it will be evaluated with this prompt.
        messages.insert(0, {"role": "system", "content": SYSTEM_PROMPT})
    if for_templates:
        messages = _for_templates(messages)
    while messages[-1]["role"] != "assistant":
        messages.pop()  # Nothing that follows the last reply was shown to the model.
    return {"messages": messages, "tools": trajectory["agent"]["tool_definitions"]}


def _for_templates(given: list[Json]) -> list[Json]:
    """The one form that the common chat templates all render rightly."""
    messages: list[Json] = []
    ids = (f"call{number:05}" for number in count(1))  # Mistral's want nine letters or digits.
    for place, message in enumerate(given):
        if message["role"] == "assistant":
            results = takewhile(lambda each: each["role"] == "tool", given[place + 1 :])
            messages += _call_by_call(message, list(results), ids)
        elif message["role"] != "tool":
            _add_prompt(messages, message)
    return messages


def _call_by_call(reply: Json, results: list[Json], ids: Iterator[str]) -> Iterator[Json]:
    """Of several calls in a message, gpt-oss's template shows the first, and Llama's raises."""
    said = {name: value for name, value in reply.items() if name != "tool_calls"}
    calls = reply.get("tool_calls", [])
    if reasoning := said.get("reasoning_content"):
        # gpt-oss reads this field, and refuses it beside both text and a call. Left out, it is
        # filled in by Transformers.
        said["thinking"] = "" if calls and said["content"] else reasoning
    if not calls:
        yield said
    # Calls after the episode's end never ran.
    for number, call in enumerate(calls[: len(results) or 1]):
        # Given text, templates quote it a second time or raise.
        function = call["function"] | {"arguments": json.loads(call["function"]["arguments"])}
        call_id = next(ids)
        yield said | {"tool_calls": [call | {"id": call_id, "function": function}]}
        if results:
            yield results[number] | {"tool_call_id": call_id}
        said = {"role": "assistant", "content": ""}


def _add_prompt(messages: list[Json], prompt: Json) -> None:
    """Mistral's templates take a user's message only at the start, or after a plain reply."""
    last = messages[-1]["role"] if messages else None
    if last in ("user", "tool") or last == prompt["role"]:
        # A copy, since another example of the episode may hold the same message.
        joined = f"{messages[-1]['content']}\n\n{prompt['content']}"
        messages[-1] = messages[-1] | {"content": joined}
    else:
        messages.append(prompt | ({"role": "user"} if last else {}))


def _messages(step: Json) -> Iterator[Json]:
    if step["source"] != "agent":
        mark = {name: value for name, value in step.get("extra", {}).items() if name == SHORTENED}
        yield {"role": step["source"], "content": step["message"], **mark}
        return
    reply = {"role": "assistant", "content": step["message"]}
    if reasoning := step.get("reasoning_content"):
        reply["reasoning_content"] = reasoning
    if calls := step.get("tool_calls"):
        reply["tool_calls"] = [_chat_call(call) for call in calls]
    yield reply
    for result in step.get("observation", {}).get("results", ()):
        yield {
            "role": "tool",
            "tool_call_id": result["source_call_id"],
            "content": result["content"],
        }


def _chat_call(call: Json) -> Json:
    function = {"name": call["function_name"], "arguments": json.dumps(call["arguments"])}
    return {"id": call["tool_call_id"], "type": "function", "function": function}
