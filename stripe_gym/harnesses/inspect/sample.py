"""One sample in Inspect's terms: its set-up, tools, solver, scorer and clean-up."""

from typing import Any

import anyio
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, ContentImage, ContentText
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolDef, ToolParams, ToolResult, ToolSource
from inspect_ai.util import store

from stripe_gym.errors import InfraError
from stripe_gym.harnesses.inspect.threaded_episode import ThreadedEpisode
from stripe_gym.rollout.plan import Plan
from stripe_gym.runs.folder import Json
from stripe_gym.wrappers.conversation import MAX_REMINDERS, REMINDER, SYSTEM_PROMPT

_KEY = "stripe_gym:episode"
_LAST_REPLIES = ("model_length", "content_filter")
_REPORTED = ("success", "end_reason", "steps", "claim", "validated", "checks", "harms")

_open: dict[str, ThreadedEpisode] = {}  # A sample's store is logged, so it holds only the key.


def opening(plan: Plan) -> Solver:
    """The set-up of a task, which stays when its solver is replaced."""

    @solver(name="open_episode")  # type: ignore[untyped-decorator]
    def open_episode() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            episode = _open[state.uuid] = ThreadedEpisode(plan.recipes[state.metadata["env"]])
            state.store.set(_KEY, state.uuid)
            state.user_prompt.text = await episode.open(state.metadata["seed"])
            state.tools = await episode_tools().tools()
            return state

        return solve

    return open_episode()


def episode_tools() -> ToolSource:
    """The running sample's tools, for an agent that takes its own list, such as `react`."""
    return _EpisodeTools()


class _EpisodeTools:
    async def tools(self) -> list[Tool]:
        episode = _episode()
        return [_as_tool(episode, spec) for spec in episode.tools]


@solver  # type: ignore[untyped-decorator]
def play() -> Solver:
    """The prompt and the reminders of `stripe-gym eval`."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        episode, silent_replies = _episode(), 0
        state.messages.insert(0, ChatMessageSystem(content=SYSTEM_PROMPT))
        # Inspect answers a malformed call itself, so steps alone might never end the loop.
        turns_left = episode.info["max_steps"]
        while turns_left and not episode.is_over and not state.completed:
            state = await generate(state, tool_calls="single")
            if state.output.message.tool_calls:
                turns_left, silent_replies = turns_left - 1, 0
            elif silent_replies == MAX_REMINDERS or state.output.stop_reason in _LAST_REPLIES:
                break
            else:
                silent_replies += 1
                state.messages.append(ChatMessageUser(content=REMINDER))
        return state

    return solve


@scorer(metrics=[mean(), stderr()])  # type: ignore[untyped-decorator]
def grader() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        # Scoring gets half of a sample's time limit. Grading has deadlines of its own.
        with anyio.CancelScope(shield=True):
            info = await _episode().finish()
        return Score(value=info["score"], metadata={name: info[name] for name in _REPORTED})

    return score


async def close_episode(state: TaskState) -> None:
    if episode := _open.pop(state.uuid, None):
        await episode.close()


def _episode() -> ThreadedEpisode:
    if not (episode := _open.get(store().get(_KEY))):
        raise InfraError("This sample has no open episode. It cannot be resumed or scored again.")
    return episode


def _as_tool(episode: ThreadedEpisode, spec: Json) -> Tool:
    async def execute(**kwargs: Any) -> ToolResult:  # Inspect looks for the name `kwargs`.
        reply = await episode.step({"name": spec["name"], "arguments": kwargs})
        if not reply.screenshot:
            return reply.text
        picture = ContentImage(image=f"data:image/png;base64,{reply.screenshot}")
        return [ContentText(text=reply.text), picture]

    schema = spec["parameters"]
    described = {  # Inspect refuses a parameter with no description.
        name: {"description": name.replace("_", " "), **each}
        for name, each in schema["properties"].items()
    }
    parameters = ToolParams.model_validate(schema | {"properties": described})
    # The env clips each answer. Inspect's own limit would cut a long file or a round's task.
    return ToolDef(execute, spec["name"], spec["description"], parameters, max_output=0).as_tool()
