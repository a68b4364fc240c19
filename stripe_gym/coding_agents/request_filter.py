"""What of a program's request goes on to the model's server.

A server can search the web, fetch an address or read what an account has stored. Each would be a
way out of the sandbox, so only the fields and the kinds of tool that are listed here pass.
"""

import json
import re
from typing import Any, NoReturn

from stripe_gym.runs.folder import Json

_COMMON = {"model", "stream", "temperature", "top_p", "tools", "tool_choice"}
_OPENAI = {
    *("parallel_tool_calls", "prompt_cache_key", "prompt_cache_options", "prompt_cache_retention"),
    *("reasoning", "stream_options"),
}
_FIELDS = {
    "messages": {
        *(*_COMMON, "messages", "system", "max_tokens", "stop_sequences", "top_k", "thinking"),
        *("cache_control", "compaction", "context_management", "output_config"),
    },
    "responses": {
        *(*_COMMON, *_OPENAI, "input", "instructions", "max_output_tokens", "include", "text"),
        *("context_management", "store", "truncation"),
    },
    "chat": {
        *(*_COMMON, *_OPENAI, "messages", "max_tokens", "max_completion_tokens", "stop", "seed"),
        *("frequency_penalty", "presence_penalty", "reasoning_effort", "response_format"),
        *("thinking", "top_k", "verbosity"),
    },
}
# The program runs these itself. A tool search looks only among the request's own tools.
_OWN_TOOL = re.compile(
    r"function|custom|namespace|local_shell|apply_patch|tool_search\w*|(bash|text_editor|memory)_\d+"
)
_FREE_FORM = ("input", "arguments", "parameters", "input_schema", "output_schema", "schema")
_STORED = ("file_id", "file_ids", "container_id", "vector_store_ids")
_ADDRESS = re.compile(r"\s*[a-z][\w+.-]*:/", re.IGNORECASE)


class Refused(Exception):
    """The request does not leave the proxy. The program is told why."""


def filtered(api: str, content: bytes) -> tuple[Json, list[str]]:
    """The request's body, and the names of the fields that were left out of it."""
    try:
        given = json.loads(content)
        json.dumps(given, allow_nan=False)
        if not isinstance(given, dict):
            raise Refused("The request is not a JSON object.")
        body = {name: value for name, value in given.items() if name in _FIELDS[api]}
        for name, value in body.items():
            _check_field(name, value)
    except (ValueError, RecursionError) as error:
        raise Refused(f"The request is not valid JSON: {error}") from None
    if api == "responses":
        body["store"] = False
        if isinstance(items := body.get("input"), list) and any(map(_is_reference, items)):
            _refuse("a stored item")
    if api == "chat" and body.get("stream"):
        body["stream_options"] = {"include_usage": True}  # Or no token would be counted.
    return body, sorted(given.keys() - body.keys())


def _check_field(name: str, value: Any) -> None:
    name = name.casefold()  # As some servers read it.
    if name in ("tools", "definition") and isinstance(value, dict | list):
        for tool in value if isinstance(value, list) else [value]:
            _check_tool(tool)
    if name in _STORED and value:
        _refuse("a stored file")
    if isinstance(value, str):
        names_address = name == "url" or name.endswith("_url")
        holds_content = name in ("data", "file_data", "image", "video", "audio")
        is_inline = value.startswith("data:")
        if not is_inline and (names_address or (holds_content and _ADDRESS.match(value))):
            _refuse("an address to fetch")
    elif isinstance(value, list):
        for item in value:
            _check_field(name if isinstance(item, str) else "", item)
    elif isinstance(value, dict):
        for inner, item in value.items():
            if inner not in _FREE_FORM:
                _check_field(inner, item)


def _check_tool(tool: Any) -> None:
    fields = tool.items() if isinstance(tool, dict) else [("type", tool)]
    for kind in (str(value) for name, value in fields if name.casefold() == "type" and value):
        if not _OWN_TOOL.fullmatch(kind):
            _refuse(f"the server's own tool {kind[:80]!r}")


def _is_reference(item: Any) -> bool:
    return (
        isinstance(item, dict)
        and "id" in item
        and (item.get("type") == "item_reference" or not (item.get("type") or item.get("role")))
    )


def _refuse(what: str) -> NoReturn:
    raise Refused(f"The sandbox has no way out, so a request cannot name {what}.")
