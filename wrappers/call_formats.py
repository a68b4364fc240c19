"""Finding tool calls in a model's raw text. `docs/models.md` lists the formats."""

import json
import re
from collections.abc import Sequence
from typing import Any

from stripe_gym.wrappers.call_arguments import gemma_arguments, python_arguments

Json = dict[str, Any]

MAX_CALLS = 128

_NAME = r"[\w.-]{1,100}"
_OPENING = re.compile(
    rf"(?:<tool_call>\s*)?<function=(?P<tagged>{_NAME})>"
    rf"|<tool_call>(?P<glm>{_NAME})(?=\s*+(?:<arg_key>|</tool_call>))"
    rf"|\[TOOL_CALLS\]\s*(?P<mistral>{_NAME})\[ARGS\]"
    rf"|(?:<\|channel\|>\w{{1,20}} )?to=functions\.(?P<harmony>{_NAME})[^{{]{{0,80}}?<\|message\|>"
    rf"|(?:<\|tool_call>|<start_function_call>)(?:\s*+call:(?P<gemma>{_NAME}))?"
    r"|(?P<olmo><function_calls>)"
    r"|<tool_call>|<\|python_tag\|>|\[TOOL_CALLS\]"
    # Unmarked JSON is a call only if it starts like one, since products have names too.
    r"|(?:^|```(?:json|tool_call)?)\s*+(?=\[?\s*+\{\s*+"
    rf'(?:"name"\s*+:\s*+"{_NAME}"\s*+(?:\}}|,\s*+"(?:arguments|parameters)")|"arguments"))'
)
_CLOSINGS = (
    r"</function>|</tool_call>|<\|call\|>|<\|eo[mt]_id\|>|</function_calls>"
    r"|<tool_call\|>|<\|tool_response>|<end_function_call>|<start_function_response>"
)
_CLOSING = re.compile(_CLOSINGS)
_CLOSED = re.compile(rf"(?:\s*(?:{_CLOSINGS}))*(?:\s*```(?!json|tool_call))?")
_PARAMETER = re.compile(rf"\s*<parameter=({_NAME})>\n?(.*?)\n?</parameter>", re.DOTALL)
_GLM_PARAMETER = re.compile(
    rf"\s*<arg_key>({_NAME})</arg_key>\s*<arg_value>(.*?)</arg_value>", re.DOTALL
)
# How a call that is written in tags begins, each of its arguments, and its end.
_TAGGED = (
    ("<parameter=", _PARAMETER, "</function>"),
    ("<arg_key>", _GLM_PARAMETER, "</tool_call>"),
)
_PYTHON_CALL = re.compile(rf"[\s,]*+({_NAME})\(")
# How reasoning begins and ends.
REASONING = (("<think>", "</think>"), ("<|channel>thought", "<channel|>"))
_SPACE = re.compile(r"\s*")
_ANOTHER = re.compile(r"\s*(?:;\s*)?(?=\{)")
# Models often put real line breaks in strings.
_JSON = json.JSONDecoder(strict=False)


def parse_reply(text: str, tools: Sequence[Json]) -> Json:
    """An assistant message. A call that cannot be read is kept, for the env to refuse."""
    reasoning, text = _split_reasoning(text)
    calls: list[Json] = []
    prose, position = [], 0
    while len(calls) < MAX_CALLS and (opening := _OPENING.search(text, position)):
        prose.append(text[position : opening.start()])
        start = _past(_SPACE, text, opening.end())
        if opening["gemma"]:
            found, end = _read_gemma(text, start, opening["gemma"], tools)
        elif opening["olmo"]:
            found, end = _read_olmo(text, start)
        else:
            name = opening["tagged"] or opening["glm"] or opening["mistral"] or opening["harmony"]
            found, end = _read(text, start, name or "", tools)
        calls += found
        position = max(_past(_CLOSED, text, end), opening.start() + 1)
    return {
        "content": "".join([*prose, text[position:]]).strip(),
        "reasoning_content": reasoning.strip(),
        "tool_calls": [{"function": call} for call in calls[:MAX_CALLS]],
    }


def _split_reasoning(text: str) -> tuple[str, str]:
    text = text.strip()
    for opening, closing in REASONING:
        before, closed, after = text.partition(closing)
        # Some templates put the opening tag in the prompt. A closing one within a call is data.
        if text.startswith(opening) or (closed and not _OPENING.search(before)):
            return before.removeprefix(opening), after.strip()
    return "", text


def _read(text: str, start: int, name: str, tools: Sequence[Json]) -> tuple[list[Json], int]:
    """The calls that begin at `start`, and where they end."""
    for first, pattern, last in _TAGGED:
        if name and text.startswith((first, last), start):
            arguments, end = {}, start
            while parameter := pattern.match(text, end):
                arguments[parameter[1]] = _typed(parameter[2], name, parameter[1], tools)
                end = parameter.end()
            if text.startswith(last, _past(_SPACE, text, end)):
                return [_call({"name": name, "arguments": arguments})], end
    try:
        value, end = _JSON.raw_decode(text, start)
        if name:
            return [_call({"name": name, "arguments": value})], end
        values = value if isinstance(value, list) and value else [value]
        while len(values) < MAX_CALLS and (another := _ANOTHER.match(text, end)):
            value, end = _JSON.raw_decode(text, another.end())
            values.append(value)
        return [_call(each) for each in values], end
    except (ValueError, RecursionError):
        return _unreadable(text, start, name)


def _read_gemma(text: str, start: int, name: str, tools: Sequence[Json]) -> tuple[list[Json], int]:
    try:
        given, end = gemma_arguments(text, start)
    except (ValueError, RecursionError):
        return _unreadable(text, start, name)
    # FunctionGemma may quote a number as it does a string.
    arguments = {
        k: _typed(v, name, k, tools) if isinstance(v, str) else v for k, v in given.items()
    }
    return [_call({"name": name, "arguments": arguments})], end


def _read_olmo(text: str, start: int) -> tuple[list[Json], int]:
    calls: list[Json] = []
    end = start
    while len(calls) < MAX_CALLS and (begun := _PYTHON_CALL.match(text, end)):
        try:
            arguments, end = python_arguments(text, begun.end())
        except (ValueError, RecursionError):
            unread, end = _unreadable(text, begun.end() - 1, begun[1])
            return calls + unread, end
        calls.append(_call({"name": begun[1], "arguments": arguments}))
    return (calls, end) if calls else _unreadable(text, start, "")


def _unreadable(text: str, start: int, name: str) -> tuple[list[Json], int]:
    closing = _CLOSING.search(text, start)
    end = closing.start() if closing else len(text)
    return [{"name": name, "arguments": text[start:end].strip()}], end


def _call(value: object) -> Json:
    if not isinstance(value, dict) or not isinstance(value.get("name"), str):
        return {"name": "", "arguments": json.dumps(value)}
    if not value.keys() <= {"name", "arguments", "parameters", "id", "type"}:
        return {"name": "", "arguments": json.dumps(value)}  # The env names the stray key.
    arguments = value.get("arguments", value.get("parameters", {}))
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"name": value["name"], "arguments": text}


def _typed(text: str, tool: str, parameter: str, tools: Sequence[Json]) -> object:
    """Tags carry no types, so the tool's schema tells the number 5 from the string."""
    properties = {each["name"]: each["parameters"]["properties"] for each in tools}
    if properties.get(tool, {}).get(parameter, {}).get("type", "string") == "string":
        return text
    try:
        return json.loads(text.lower())  # Templates write Python's True.
    except (ValueError, RecursionError):
        return text


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position
