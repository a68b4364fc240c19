"""One HTTP exchange with a submitted app, whose answer can be anything."""

import contextlib
import http.client
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from stripe_gym.grading.connection import Connection
from stripe_gym.text import clip

PORT = 4242
MAX_BYTES = 4 << 20  # Of a reply, a file or a query's rows.
_MAX_DEPTH = 50
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


@dataclass(frozen=True)
class Reply:
    status: int  # 0 if there was no whole reply, and then `text` says why.
    text: str
    json: Any = None  # None unless the body is JSON.
    headers: Sequence[tuple[str, str]] = ()

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def fields(self) -> dict[str, Any]:
        """The body if it is a JSON object, and otherwise an empty one."""
        return self.json if isinstance(self.json, dict) else {}

    def __str__(self) -> str:
        return f"{self.status or 'no reply'}: {clip(self.text, 300)}"


def exchange(
    connection: Connection, method: str, path: str, body: Any, headers: Mapping[str, str]
) -> Reply:
    client = http.client.HTTPConnection("localhost", PORT)
    client.sock = connection
    content = body if isinstance(body, bytes | None) else json.dumps(body).encode()
    kind = {"Content-Type": "application/json"} if content else {}
    try:
        client.request(method, path, content, {**kind, **headers})
        response = client.getresponse()
        received = response.read(MAX_BYTES + 1)
        if response.getheader("Content-Encoding", "").lower() in ("gzip", "deflate"):
            received = zlib.decompressobj(_GZIP_OR_ZLIB).decompress(received, MAX_BYTES + 1)
    except (OSError, ValueError, zlib.error, http.client.HTTPException):
        return Reply(0, "the server is not running, or broke off")
    if len(received) > MAX_BYTES:
        return Reply(0, f"a reply over {MAX_BYTES >> 20} MiB")
    text = received.decode(errors="replace")
    return Reply(response.status, text, parsed(received), response.getheaders())


def parsed(content: bytes) -> Any:
    """JSON that a grader can compare and print: not deeply nested, and with no NaN or surrogate."""
    with contextlib.suppress(ValueError, RecursionError):
        value = json.loads(content)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
        level = [value]
        for _ in range(_MAX_DEPTH):
            if not level:
                break
            containers = (each for each in level if isinstance(each, dict | list))
            level = [v for c in containers for v in (c.values() if isinstance(c, dict) else c)]
        return None if level else value
    return None
