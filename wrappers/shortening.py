"""The one way to shorten a history that has filled a context: its oldest half is left out.

No message is changed or lost. A note among them says what later requests leave out, so a model's
requests and an exported episode are made by the same function.
"""

import json
from collections.abc import Sequence
from itertools import accumulate

from stripe_gym.runs.trajectory import SHORTENED, Json

METHOD = "oldest-half-1"  # Runs record it. A change to this file's rules needs a new name.
_CALLS_LISTED = 20
_CALL_CHARACTERS = 100
_OPENING = 2  # The system prompt and the task.
_THINKING = ("thinking", "redacted_thinking")


def shortening_note(messages: Sequence[Json], keeps_reasoning: bool) -> Json | None:
    """The next one, or None if only the latest reply is left."""
    notes, turns = _notes(messages), _turns(messages)
    gone = notes[-1][SHORTENED]["replies_left_out"] if notes else 0
    if len(turns) - gone < 2:
        return None
    sizes = list(accumulate(sum(map(_size, turn)) for turn in turns[gone:]))
    gone += 1 + sum(size < sizes[-1] / 2 for size in sizes[:-2])
    calls = [call["function"] for turn in turns[:gone] for call in turn[0].get("tool_calls", ())]
    lines = [
        f"The context was full, so your oldest replies ({gone}) and their results are left out. "
        "What they did still stands. The last calls in them began:",
        *(f"{call['name']} {call['arguments']}" for call in calls[-_CALLS_LISTED:]),
    ]
    lines[1:] = [" ".join(line[:_CALL_CHARACTERS].split()) for line in lines[1:]] or ["(none)"]
    if not _rounds(turns[gone:]) and (rounds := _rounds(turns[:gone])):
        lines += ["", "The last deploy in them answered:", rounds[-1]]
    facts = {"replies_left_out": gone, "replies": len(turns), "keeps_reasoning": keeps_reasoning}
    return {"role": "system", "content": "\n".join(lines), SHORTENED: facts}


def in_context(messages: Sequence[Json]) -> list[Json]:
    """What a request holds. The note joins the task, since some templates take one prompt only."""
    if not (notes := _notes(messages)):
        return list(messages)
    (system, task), facts = messages[:_OPENING], notes[-1][SHORTENED]
    shown = [system, task | {"content": f"{task['content']}\n\n{notes[-1]['content']}"}]
    for number, (reply, *following) in enumerate(_turns(messages)):
        if number >= facts["replies_left_out"]:
            is_whole = facts["keeps_reasoning"] or number >= facts["replies"]
            shown += [reply if is_whole else _without_reasoning(reply), *following]
    return shown


def contexts(messages: Sequence[Json]) -> list[list[Json]]:
    """The conversation before each shortening and at the end, where it had new replies."""
    ends = [place for place, message in enumerate(messages) if SHORTENED in message]
    return [
        in_context(messages[:end])
        for start, end in zip([0, *ends], [*ends, len(messages)], strict=True)
        if any(message["role"] == "assistant" for message in messages[start:end])
    ]


def _notes(messages: Sequence[Json]) -> list[Json]:
    return [message for message in messages if SHORTENED in message]


def _turns(messages: Sequence[Json]) -> list[list[Json]]:
    """Each reply, with the results or the reminder that followed it."""
    turns: list[list[Json]] = []
    for message in messages[_OPENING:]:
        if message["role"] == "assistant":
            turns.append([])
        if SHORTENED not in message:
            turns[-1].append(message)
    return turns


def _rounds(turns: Sequence[list[Json]]) -> list[str]:
    """What each deploy answered, which is the task of the round after it."""
    return [
        result["content"]
        for reply, *results in turns
        for call, result in zip(reply.get("tool_calls", ()), results, strict=False)
        if call["function"]["name"] == "deploy" and not result["content"].startswith("Error: ")
    ]


def _size(message: Json) -> int:
    calls = [call["function"] for call in message.get("tool_calls", ())]
    return len(json.dumps([message["content"], message.get("reasoning_content"), calls]))


def _without_reasoning(reply: Json) -> Json:
    blocks = [block for block in reply.get("native", ()) if block["type"] not in _THINKING]
    rest = {name: value for name, value in reply.items() if name != "reasoning_content"}
    return rest | ({"native": blocks} if "native" in reply else {})
