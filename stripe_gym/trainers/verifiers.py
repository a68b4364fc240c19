"""A taskset, a harness and an env for verifiers. `docs/trainers/verifiers.md` has the recipe."""

from collections.abc import Iterator
from typing import Any

import openai
import verifiers.v1 as vf
from pydantic import PrivateAttr
from verifiers.v1.envs.single_agent.env import SingleAgentEnv, SingleAgentEnvConfig
from verifiers.v1.harnesses.utils.compaction import is_context_overflow

from stripe_gym.errors import InfraError
from stripe_gym.rollout import tasks
from stripe_gym.runs.trajectory import CUT, REFUSAL, json_object
from stripe_gym.trainers.shared import measures, shared_pool
from stripe_gym.wrappers.conversation import SYSTEM_PROMPT, Json, as_history, function_tools
from stripe_gym.wrappers.training_episode import ChatEpisode

# verifiers finds its plugins here.
__all__ = ["StripeGymEnv", "StripeGymHarness", "StripeGymTaskset"]

_STOPS = {"length": CUT, "content_filter": REFUSAL}


class StripeGymTaskConfig(vf.TaskConfig):  # type: ignore[misc]
    pool: Json = {}  # noqa: RUF012
    """The arguments of `EpisodePool`."""


class StripeGymConfig(vf.TasksetConfig):  # type: ignore[misc]
    """The arguments of `tasks()`."""

    envs: list[str] = ["all"]  # noqa: RUF012
    first_seed: int = 0
    num_seeds: int = 1000
    split: str = "train"
    difficulty: list[str] = ["hard"]  # noqa: RUF012
    settings: Json = {}  # noqa: RUF012
    task: StripeGymTaskConfig = StripeGymTaskConfig()


class StripeGymHarnessConfig(vf.HarnessConfig):  # type: ignore[misc]
    """Its type tells a task that it has the right harness."""


class StripeGymData(vf.TaskData):  # type: ignore[misc]
    row: Json


class StripeGymState(vf.State):  # type: ignore[misc]
    _episode: ChatEpisode | None = PrivateAttr(None)


class StripeGymTask(vf.Task[StripeGymData, StripeGymState, StripeGymTaskConfig]):  # type: ignore[misc]
    async def setup(self, trace: vf.Trace) -> None:
        harness = trace.agent.config.harness
        # Another harness would run the model's commands outside the sandbox.
        if not isinstance(harness, StripeGymHarnessConfig):
            raise ValueError(f"These tasks need their own harness, not {harness.id}.")
        trace.state._episode = await ChatEpisode.open(shared_pool(self.config.pool), self.data.row)

    @vf.reward  # type: ignore[untyped-decorator]
    async def episode_return(self, trace: vf.Trace) -> float:
        """verifiers leaves out a rollout whose reward raises."""
        episode = trace.state._episode
        if not episode or (reward := await episode.finish()) is None:
            raise InfraError("The episode ended as an infra_error.")
        trace.record_metrics(measures(episode.info))
        return float(reward)


class StripeGymTaskset(vf.Taskset[StripeGymTask, StripeGymConfig]):  # type: ignore[misc]
    def load(self) -> Iterator[StripeGymTask]:
        config = self.config
        seeds = range(config.first_seed, config.first_seed + config.num_seeds)
        chosen = {"split": config.split, "difficulty": config.difficulty, **config.settings}
        for row in tasks(config.envs, seeds=seeds, **chosen):
            name = "/".join(str(value) for value in row.values() if value is not None)
            # The model never sees this prompt: the task's text comes with the episode.
            data = StripeGymData(
                id=name, name=name, prompt=name, system_prompt=SYSTEM_PROMPT, row=row
            )
            yield StripeGymTask(data, config.task)


class StripeGymHarness(vf.Harness[StripeGymHarnessConfig]):  # type: ignore[misc]
    """It runs in verifiers' own process, and the model's calls run in the pool's sandboxes."""

    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: Any,
        trace: vf.Trace,
        runtime: Any,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: StripeGymData,
    ) -> vf.ProgramResult:
        episode: ChatEpisode = trace.state._episode
        system, task = episode.conversation.messages
        messages = [system | {"content": data.system_prompt}, task]
        request = {"model": ctx.model, "messages": messages, "tools": function_tools(episode.tools)}
        async with openai.AsyncOpenAI(base_url=endpoint, api_key=secret, timeout=None) as client:
            while episode.wants_reply:
                try:
                    reply: Any = await client.post(
                        "/chat/completions", cast_to=object, body=request
                    )
                except openai.APIStatusError as error:
                    if trace.stop_condition:  # One of verifiers' limits was reached.
                        break
                    if not (trace.num_turns and is_context_overflow(error)):
                        raise
                    trace.stop("full_context")
                    break
                messages += await _play(episode, reply["choices"][0])
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")

    async def cleanup(self, trace: vf.Trace, runtime: Any) -> None:
        """verifiers calls this however a rollout ends."""
        # It would count a rollout whose grading ran out of time as a 0.
        if trace.ok and trace.rewards.get("episode_return") is None:
            trace.record_error(InfraError("The episode was not graded in time."))
        if episode := getattr(trace.state, "_episode", None):
            trace.state._episode = None
            await episode.close()


async def _play(episode: ChatEpisode, choice: Json) -> list[Json]:
    """The reply and what follows it. verifiers keeps its tokens if it comes back unchanged."""
    said = {key: value for key, value in choice["message"].items() if value is not None}
    following = await episode.reply(
        said | {"ending": {"stop": _STOPS.get(choice["finish_reason"])}}
    )
    calls = said.get("tool_calls", ())
    # Servers refuse these, and a failed request would let the model escape its grade.
    is_unreadable = any(json_object(call["function"]["arguments"]) is None for call in calls)
    if is_unreadable or not (calls or said.get("content") or said.get("reasoning_content")):
        return [as_history(episode.conversation.messages[-1 - len(following)]), *following]
    answered = zip(following, calls, strict=False)
    return [said, *([m | {"tool_call_id": c["id"]} for m, c in answered] if calls else following)]


class StripeGymEnvConfig(SingleAgentEnvConfig):  # type: ignore[misc]
    # verifiers would rent a remote sandbox for each rollout, in which nothing would run.
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig(type="subprocess"))


class StripeGymEnv(vf.Env[StripeGymEnvConfig]):  # type: ignore[misc]
    run = SingleAgentEnv.run
