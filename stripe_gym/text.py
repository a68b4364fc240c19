import json
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

MAX_CHARACTERS = 8000
NOTE_ROOM = 400  # For what a tool says after a text that it has cut.


def valid_text(value: object) -> str:
    """`value` as text that files and model APIs take: half of a surrogate pair becomes `?`.

    Call it where text enters from a model, a page or a file's name.
    """
    if not isinstance(value, str):
        value = "" if value is None else json.dumps(value, ensure_ascii=False)
    return value.encode(errors="replace").decode()


def as_text(content: str | bytes) -> str:
    return content if isinstance(content, str) else content.decode(errors="replace")


def as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def clip(text: str, limit: int = MAX_CHARACTERS, already_cut: int = 0, remedy: str = "") -> str:
    """Keeps the head and the tail of a long text, and says how much lay between them.

    `remedy` tells the reader how to see that.
    """
    if len(text) <= limit:
        return text
    remedy = f": {remedy}" if remedy else ""
    kept = (limit - 50 - len(remedy)) // 2
    cut = len(text) - 2 * kept + already_cut
    return f"{text[:kept]}\n[... {cut} characters cut{remedy} ...]\n{text[-kept:]}"


def lines_from(lines: Sequence[str], start_line: int, limit: int, tool: str) -> str:
    """As many of `lines` as fit, from `start_line` on, and how `tool` shows the next."""
    wanted = lines[start_line - 1 :]
    if not wanted:
        return f"(nothing there: it has {len(lines)} lines)"
    ends = list(accumulate(map(len, wanted)))
    if ends[-1] <= limit:
        return "".join(wanted)
    room = limit - NOTE_ROOM
    count = bisect_right(ends, room)
    shown = "".join(wanted[:count]).removesuffix("\n")
    if not count:
        count, shown = 1, f"{wanted[0][:room]}\n[this line is too long: see its end with bash]"
    if count == len(wanted):
        return shown
    following = start_line + count
    return f"{shown}\n[cut: call {tool} with start_line={following} for the rest]"
