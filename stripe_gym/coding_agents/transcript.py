"""The model's turns as the proxy saw them, and which of the env's steps each call took.

Every call of the model's costs one step. A call that reaches the env's tools, over MCP or by the
`tool` command, takes theirs. Any other takes one when its result goes back to the model.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from stripe_gym.coding_agents.reading import prompts_in, result_text, results_in
from stripe_gym.episode.own_call import OwnCall
from stripe_gym.runs.folder import Json
from stripe_gym.runs.trajectory import json_object

_MAX_NOTES = 100


@dataclass(eq=False)
class _Call:
    id: str
    name: str
    arguments: Json
    output: str | None = None  # As the model was shown it.
    steps: list[int] = field(default_factory=list)


class Transcript:
    def __init__(self) -> None:
        self.messages: list[Json] = []
        self._prompts: set[tuple[str, str]] = set()
        self._calls: list[_Call] = []
        self._open: list[_Call] = []
        self._unowned: list[int] = []  # Steps that were taken while no call was running.
        self._steps = self._notes = 0

    @property
    def has_calls(self) -> bool:
        return bool(self._calls)

    def add_turn(self, request: Json, reply: Json) -> None:
        """A text that the program sends with every request is recorded once."""
        for role, text in prompts_in(request):
            if (role, text) not in self._prompts:
                self._prompts.add((role, text))
                self.messages.append({"role": role, "content": text})
        self.messages.append(reply)
        for call in reply["tool_calls"]:
            name, arguments = call["function"]["name"], call["function"]["arguments"]
            self._calls.append(_Call(call["id"], name, json_object(arguments) or {}))
            self._open.append(self._calls[-1])

    def add_note(self, text: str) -> None:
        self._notes += 1
        if self._notes <= _MAX_NOTES:
            self.messages.append({"role": "system", "content": text})

    def take_results(self, request: Json) -> Iterator[OwnCall]:
        """The steps that are owed for the calls which `request` answers."""
        results = results_in(request)
        for call in [each for each in self._open if each.id in results]:
            self._open.remove(call)
            call.output = result_text(results[call.id])
            if not call.steps and not call.name.endswith("get_task"):
                call.steps.append(self._next_step())
                yield OwnCall(call.name, call.arguments, call.output)

    def take_step(self, tool: str) -> None:
        """The next step is a call of one of the env's tools."""
        unused = [call for call in self._open if not call.steps]
        owners = (
            [call for call in unused if call.name.endswith(tool)]
            or [call for call in unused if tool in str(call.arguments)]
            or self._open[::-1]
        )
        (owners[0].steps if owners else self._unowned).append(self._next_step())

    def add_results(self, trajectory: Json, steps: list[Json]) -> None:
        """`trajectory` was made from `messages`, and `steps` are the env's."""
        calls = iter(self._calls)
        for turn in trajectory["steps"]:
            if "tool_calls" in turn:
                own = [next(calls) for _ in turn["tool_calls"]]
                turn["observation"]["results"] = [
                    {"source_call_id": call.id, **_result(call.output, call.steps, steps)}
                    for call in own
                    if call.steps or call.output is not None
                ]
        if self._unowned:
            turns = trajectory["steps"]
            results = [_result(None, [number], steps) for number in self._unowned]
            text = "Programs in the background called these tools."
            turn = {"source": "system", "message": text, "observation": {"results": results}}
            turns.append({"step_id": len(turns) + 1, **turn})
            trajectory["final_metrics"]["total_steps"] = len(turns)

    def _next_step(self) -> int:
        self._steps += 1
        return self._steps - 1


def _result(output: str | None, numbers: list[int], steps: list[Json]) -> Json:
    taken = [steps[number] for number in numbers]
    return {
        "content": "\n".join(step["shown"] for step in taken) if output is None else output,
        "extra": {
            "reward": sum((step["reward"] for step in taken), 0.0),
            "milestones": taken[-1]["milestones"] if taken else {},
            "steps": [number + 1 for number in numbers],
        },
    }
