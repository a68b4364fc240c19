"""An episode's record, in Harbor's Agent Trajectory Interchange Format (ATIF)."""

import contextlib
import difflib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any

from stripe_gym.agent import Env
from stripe_gym.episode import observation_text
from stripe_gym.snapshot import Link, Snapshot
from stripe_gym.task import Observation
from stripe_gym.task.protocol import HasNonCode
from stripe_gym.text import as_bytes, clip, valid_text

Json = dict[str, Any]

SCHEMA_VERSION = "ATIF-v1.7"
FORMAT_VERSION = 1  # Of what we put in `extra`.
CUT, REFUSAL = "cut", "refusal"  # How a model's reply can stop, other than by being complete.
FULL_CONTEXT, REJECTED = "full_context", "rejected"  # Why its server takes no more requests.
MODEL_ENDINGS = (REFUSAL, FULL_CONTEXT, REJECTED)  # Each is an `end_reason`.
SHORTENED = "shortened"  # Marks the note from which on a model saw only part of its history.
_MAX_DIFF_CHARACTERS = 200_000
_NOT_SHOWN = "({} bytes, not shown)"
_MAX_DIFFED_FILE_BYTES = 100_000
_MAX_NESTING = 16  # No tool needs any, and pickle and servers' JSON parsers have limits.


@dataclass(frozen=True)
class _Step:
    action: Any
    shown: str
    reward: float
    milestones: Mapping[str, bool]
    by_agent: bool


class Transcript:
    """What can be recorded without the env at hand, as of an episode in a pool. It has no diff."""

    def __init__(self, tools: Sequence[Json], observation: Observation, info: Json) -> None:
        """Starts from what the reset returned."""
        self._tools = tools
        self._task = observation_text(observation)
        self._steps: list[_Step] = []
        self.info = dict(info)

    def record(
        self,
        action: Any,
        observation: Observation,
        reward: float,
        info: Json,
        by_agent: bool = True,
    ) -> None:
        """`by_agent` is false for a submission made on behalf of an agent that had stopped."""
        shown = observation_text(observation)
        self._steps.append(_Step(action, shown, float(reward), info["milestones"], by_agent))
        self.info = dict(info)

    @property
    def total_reward(self) -> float:
        return sum(step.reward for step in self._steps)

    def end_unpaid(self, ending: Json) -> None:
        """For an infrastructure error between steps. The last one takes the return back to 0."""
        self.info |= ending
        if self._steps:
            *before, last = self._steps
            self._steps[-1] = replace(last, reward=0.0 - sum(step.reward for step in before))

    def saved(self) -> Json:
        steps = [
            vars(step) | {"action": json_object(step.action) or str(step.action)}
            for step in self._steps
        ]
        return {"task": self._task, "steps": steps, "info": self.info}

    def restore(self, saved: Json) -> None:
        self._task, self.info = saved["task"], saved["info"]
        self._steps = [_Step(**step) for step in saved["steps"]]

    def to_atif(
        self, agent: str, settings: Json | None = None, messages: Sequence[Json] | None = None
    ) -> Json:
        """The trajectory so far. `messages` is a chat agent's own conversation."""
        steps = [{"step_id": n, **step} for n, step in enumerate(self._turns(messages), 1)]
        ending = {name: value for name, value in self.info.items() if name != "reward_components"}
        return {
            "schema_version": SCHEMA_VERSION,
            "session_id": self.info["instance"],
            "agent": {
                "name": agent,
                "version": version("stripe-gym"),
                **({"model_name": settings["model"]} if settings and "model" in settings else {}),
                "tool_definitions": [
                    {"type": "function", "function": tool} for tool in self._tools
                ],
                "extra": settings or {},
            },
            "steps": steps,
            "final_metrics": {"total_steps": len(steps), **_totals(steps)},
            "extra": {
                "format": FORMAT_VERSION,
                **ending,
                "return": self.total_reward,
                "diff": self._diff(),
            },
        }

    def _diff(self) -> str:
        return ""

    def _turns(self, messages: Sequence[Json] | None) -> Iterator[Json]:
        # Calls meet their results by order, since some servers give every call the same id.
        taken = [step for step in self._steps if step.by_agent]
        if messages is None:
            calls = [_as_chat_call(step.action, f"call_{n}") for n, step in enumerate(taken, 1)]
            messages = [{"role": "user", "content": self._task}]
            messages += [{"role": "assistant", "tool_calls": [call]} for call in calls]
        pending = iter(taken)
        for place, message in enumerate(messages):
            if message["role"] == "assistant":
                turn = _agent_turn(message, pending)
                if stop_of(message) == CUT:
                    _show_what_was_told(turn, messages[place + 1 :])
                yield turn
            elif message["role"] != "tool":
                facts = {"stop": stop_of(message), SHORTENED: message.get(SHORTENED)}
                extra = {name: value for name, value in facts.items() if value}
                prompt = {"source": message["role"], "message": message["content"]}
                yield prompt | ({"extra": extra} if extra else {})
        for step in self._steps:
            if not step.by_agent:
                observation = {"results": [_result(step)]}
                text = "The agent stopped, and its work was submitted for it."
                yield {"source": "system", "message": text, "observation": observation}


class Recorder(Transcript):
    def __init__(self, env: Env, observation: Observation, info: Json) -> None:
        super().__init__(env.get_wrapper_attr("tools"), observation, info)
        self._env = env

    def _diff(self) -> str:
        if not (state := self._env.get_wrapper_attr("final_state")):
            return ""
        task = self._env.get_wrapper_attr("task")
        return diff(task.files, state, task.not_code if isinstance(task, HasNonCode) else ())


def stop_of(message: Json) -> str | None:
    """`CUT`, one of `MODEL_ENDINGS`, or None."""
    ending = message.get("ending")
    return ending.get("stop") if isinstance(ending, dict) else None


def _totals(steps: list[Json]) -> Json:
    metrics = [step["metrics"] for step in steps if "metrics" in step]
    names = ["prompt_tokens", "completion_tokens"] if metrics else []
    if any("cached_tokens" in each for each in metrics):
        names.append("cached_tokens")
    if metrics and all("cost_usd" in each for each in metrics):
        names.append("cost_usd")
    return {f"total_{name}": sum(each.get(name) or 0 for each in metrics) for name in names}


def _show_what_was_told(turn: Json, following: Sequence[Json]) -> None:
    """Of a call that was cut off, the model hears that, and not the env's answer."""
    results = turn.get("observation", {}).get("results", ())
    for result, message in zip(results, following, strict=False):
        if message["role"] == "tool":
            result["content"] = message["content"]


def _agent_turn(message: Json, pending: Iterator[_Step]) -> Json:
    turn: Json = {"source": "agent", "message": message.get("content") or ""}
    if reasoning := message.get("reasoning_content"):
        turn["reasoning_content"] = reasoning
    if usage := message.get("usage"):
        turn["metrics"] = usage
    if ending := json_object(message.get("ending")):
        turn["extra"] = ending
    if calls := message.get("tool_calls"):
        turn["tool_calls"] = [_as_atif_call(call) for call in calls]
        answered = zip(calls, pending, strict=False)  # The episode may end within a turn.
        results = [{"source_call_id": call["id"], **_result(step)} for call, step in answered]
        turn["observation"] = {"results": results}
    return turn


def _result(step: _Step) -> Json:
    return {"content": step.shown, "extra": {"reward": step.reward, "milestones": step.milestones}}


def _as_chat_call(action: Any, call_id: str) -> Json:
    call = json_object(action) or {"name": "", "arguments": str(action)}
    call = json_object(call.get("function")) or call
    return {"id": call_id, "function": call}


def _as_atif_call(call: Json) -> Json:
    given = call["function"].get("arguments") or {}
    arguments = json_object(given)
    return {
        "tool_call_id": call["id"],
        "function_name": str(call["function"].get("name", "")),
        "arguments": arguments or {},
        **({"extra": {"malformed_arguments": str(given)}} if arguments is None else {}),
    }


def json_object(value: Any) -> Json | None:
    """A copy of `value` if it is a JSON object, or the text of one, that any reader takes."""
    with contextlib.suppress(ValueError, TypeError, RecursionError):
        parsed = json.loads(value) if isinstance(value, str) else value
        parsed = json.loads(json.dumps(parsed, allow_nan=False, ensure_ascii=False).encode())
        return parsed if isinstance(parsed, dict) and _is_shallow(parsed, _MAX_NESTING) else None
    return None


def _is_shallow(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return True
    inner = value.values() if isinstance(value, dict) else value
    return levels > 0 and all(_is_shallow(each, levels - 1) for each in inner)


def diff(
    starter: Mapping[str, str | bytes], state: Snapshot, data_folders: Sequence[str] = ()
) -> str:
    """What the agent did to the workspace outside `data_folders`, as a unified diff."""
    data = tuple(f"{folder}/" for folder in data_folders)
    final = {str(path): content for path, content in state.files().items()}
    lines: list[str] = []
    for path in sorted(each for each in {*starter, *final} if not each.startswith(data)):
        if (old := as_bytes(starter.get(path, ""))) == (new := final.get(path, b"")):
            continue
        before, after = _as_text(old).splitlines(), _as_text(new).splitlines()
        if before == after == [_NOT_SHOWN.format(len(old))]:
            after = [f"({len(old)} other bytes, not shown)"]
        lines += difflib.unified_diff(before, after, f"a/{path}", f"b/{path}", lineterm="")
    return valid_text(clip("\n".join(lines), _MAX_DIFF_CHARACTERS))


def _as_text(content: bytes | Link) -> str:
    if isinstance(content, Link):
        return f"(a link to {content.target})"
    if len(content) > _MAX_DIFFED_FILE_BYTES or b"\0" in content:
        return _NOT_SHOWN.format(len(content))
    return content.decode(errors="replace")
