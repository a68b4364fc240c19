#!/usr/bin/env python3
"""Usage: sandbox TOOL [NAME=VALUE ...] [NAME]

Calls one of the sandbox's tools. A NAME with no value takes it from standard input.
With --mcp in place of a tool, this is an MCP server on standard input and output.
"""

# It runs in the agent's container, so it needs nothing but the standard library of Python 3.9.
from __future__ import annotations

import contextlib
import http.client
import json
import os
import socket
import sys
from typing import Any

SOCKET = os.path.join(os.environ.get("SANDBOX_SOCKETS", "/run/sandbox"), "tools")  # noqa: PTH118
HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
INTERNAL_ERROR = -32603


def send(message: bytes) -> Any:
    """The answer to a JSON-RPC message, or None if it needs none."""
    connection = http.client.HTTPConnection("localhost:1")  # The server answers only to loopback.
    with socket.socket(socket.AF_UNIX) as connection.sock:
        connection.sock.connect(SOCKET)
        with contextlib.suppress(BrokenPipeError):  # The answer says why it was not read.
            connection.request("POST", "/mcp", message, HEADERS)
        response = connection.getresponse()
        body = response.read()
    if response.status >= 400:
        raise OSError(f"The sandbox refused the request: {body.decode(errors='replace')}")
    return json.loads(body) if body else None


def ask(method: str, **parameters: Any) -> Any:
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
    answer = send(json.dumps(request).encode())
    if "error" in answer:
        raise OSError(answer["error"]["message"])
    return answer["result"]


def call(name: str, arguments: dict[str, Any]) -> bool:
    """Prints what the tool shows, and returns whether the call went through."""
    result = ask("tools/call", name=name, arguments=arguments)
    print(result["content"][0]["text"], flush=True)
    return not result.get("isError")


def read_arguments(tool: str, words: list[str]) -> dict[str, Any]:
    """A value is text, unless the tool takes a number or a boolean there."""
    schemas = {each["name"]: each["inputSchema"] for each in ask("tools/list")["tools"]}
    known = schemas.get(tool, {}).get("properties", {})
    arguments: dict[str, Any] = {}
    for word in words:
        name, has_value, value = word.partition("=")
        if not has_value and name not in known:
            raise ValueError(f"{word[:80]!r} is not NAME=VALUE, or an argument of {tool}.")
        arguments[name] = value if has_value else sys.stdin.buffer.read().decode()
        if name in known and known[name]["type"] != "string":
            with contextlib.suppress(ValueError):  # The tool says what it takes.
                arguments[name] = json.loads(arguments[name])
    return arguments


def relay() -> None:
    """One message at a time, so that calls keep their order."""
    for line in sys.stdin.buffer:
        try:
            answer = send(line)
        except OSError as error:
            answer = _refusal(line, error)
        if answer:
            print(json.dumps(answer), flush=True)


def _refusal(line: bytes, error: OSError) -> dict[str, Any] | None:
    try:
        asked = json.loads(line)["id"]
    except (ValueError, KeyError, TypeError):
        return None
    return {"jsonrpc": "2.0", "id": asked, "error": {"code": INTERNAL_ERROR, "message": str(error)}}


def main(words: list[str]) -> int | str:
    if words == ["--mcp"]:
        relay()
        return 0
    if not words or words[0].startswith("-"):
        return __doc__
    try:
        return 0 if call(words[0], read_arguments(words[0], words[1:])) else 1
    except (OSError, ValueError) as error:
        return f"Error: {error}"


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
