"""A generator for SkyRL. `docs/trainers/skyrl.md` has the recipe.

SkyRL's own loop for a text env neither grades an episode that outgrows its context, nor closes one
when a request fails. So this is a generator, which plays its other envs as SkyRL does.
"""

import asyncio
import statistics
import time
import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from typing import Any, NoReturn

import skyrl_gym
from skyrl.train.generators.skyrl_gym_generator import SkyRLGymGenerator, TrajectoryOutput
from skyrl_gym.envs.base_text_env import BaseTextEnv

from stripe_gym.errors import InfraError
from stripe_gym.runs.trajectory import FULL_CONTEXT
from stripe_gym.trainers.chat_template import ChatTemplate
from stripe_gym.trainers.shared import label, measures, shared_pool
from stripe_gym.trainers.token_rollout import Completion, TokenRollout, rollout
from stripe_gym.wrappers.conversation import Json

NAME = "stripe_gym"
_LEFT_OUT = "infra_error"  # A stop reason, and a metric.
_batch: ContextVar[list[Any]] = ContextVar("batch")  # The tasks that play its rollouts.


def dataset_rows(tasks: Iterable[Json]) -> list[Json]:
    """The rows of `tasks()`, in the columns that SkyRL reads."""
    return [
        {"env_class": NAME, "data_source": row["env"], "prompt": label(row), **row} for row in tasks
    ]


class _Entry(BaseTextEnv):  # type: ignore[misc]
    """SkyRL looks up an env's class in skyrl-gym's registry, to average its metrics."""

    def __init__(self, **_: Any) -> NoReturn:
        raise ValueError(f"{NAME} needs StripeGymGenerator. Run stripe_gym.trainers.skyrl_main.")


skyrl_gym.register(NAME, _Entry)


class StripeGymGenerator(SkyRLGymGenerator):  # type: ignore[misc]
    """`pool` holds the arguments of `EpisodePool`. The rest are `SkyRLGymGenerator`'s."""

    def __init__(self, *given: Any, pool: Mapping[str, Any] | None = None, **named: Any) -> None:
        super().__init__(*given, **named)
        config, engine = self.generator_cfg, self.generator_cfg.inference_engine
        unfit = {
            "batched": config.batched,
            "step_wise_trajectories": config.step_wise_trajectories,
            "chat_template": self.custom_chat_template,
            "inference_engine.enable_return_routed_experts": engine.enable_return_routed_experts,
            "inference_engine.enable_return_sample_support_set": (
                engine.enable_return_sample_support_set
            ),
        }
        if chosen := [name for name, value in unfit.items() if value]:
            raise ValueError(f"{NAME} does not work with generator.{chosen[0]}.")
        if config.max_turns < 2:
            raise ValueError("An episode takes many replies. Raise generator.max_turns.")
        self._template = ChatTemplate(self.tokenizer, **config.chat_template_kwargs)
        self._pool = shared_pool(pool or {})

    async def generate(self, input_batch: Json, disable_tqdm: bool = False) -> Json:
        playing: list[asyncio.Task[Any]] = []
        _batch.set(playing)
        try:
            output: Json = await super().generate(input_batch, disable_tqdm)
        finally:
            # SkyRL leaves a batch's rollouts running when it is cancelled, or one of them raises.
            for task in playing:
                task.cancel()
            await asyncio.gather(*playing, return_exceptions=True)
        if _LEFT_OUT in output["stop_reasons"]:
            _give_group_means(output, [each.instance_id for each in input_batch["trajectory_ids"]])
        # Its other envs give a reward for each token, but `zero_variance_filter` needs totals.
        if set(input_batch["env_classes"]) == {NAME}:
            output["rewards"] = [each[-1] for each in output["rewards"]]
        return output

    async def agent_loop(
        self,
        prompt: list[Json],
        env_class: str,
        env_extras: Json,
        max_tokens: int,
        max_input_length: int,
        **named: Any,
    ) -> Any:
        if env_class != NAME:
            given = (prompt, env_class, env_extras, max_tokens, max_input_length)
            return await super().agent_loop(*given, **named)
        _batch.get([]).append(asyncio.current_task())
        client, session, started = self.inference_engine_client, uuid.uuid4().hex, time.monotonic()
        sampling = named["sampling_params"]
        most = sampling["max_tokens"]  # Evaluation has a limit of its own.

        async def generate(prompt_ids: list[int], max_tokens: int) -> Completion:
            request = {
                "prompt_token_ids": [prompt_ids],
                "session_ids": [session],
                "sampling_params": sampling | {"max_tokens": max_tokens, "logprobs": 0},
                "cache_salt": named["cache_salt"],
            }
            reply = await client.generate(request, model=self.policy_model_name)
            if (stop := reply["stop_reasons"][0]) in ("abort", "error"):
                raise InfraError("SkyRL's engine gave up a request.")
            ids, logprobs = reply["response_ids"][0], reply["response_logprobs"][0]
            return Completion(ids, logprobs, cut=stop != "stop")

        try:
            played = await rollout(
                self._pool,
                env_extras,
                generate,
                self._template,
                max_length=max_input_length + most,
                max_prompt_tokens=max_input_length,
                max_reply_tokens=most,
                max_turns=self.max_turns,
            )
        finally:
            await client.finish_session(session)
        return self._output(played, time.monotonic() - started)

    def _output(self, played: TokenRollout, seconds: float) -> TrajectoryOutput:
        if played.reward is None:
            one = [self.tokenizer.eos_token_id]
            return TrajectoryOutput(
                prompt_ids=one,
                response_ids=one,
                loss_mask=[0],
                rollout_logprobs=[0.0],
                reward=[0.0],
                stop_reason=_LEFT_OUT,
                env_metrics={_LEFT_OUT: 1.0},
                e2e_time=seconds,
            )
        tokens = played.tokens
        return TrajectoryOutput(
            prompt_ids=tokens.prompt_ids,
            response_ids=tokens.response_ids,
            loss_mask=tokens.loss_mask,
            rollout_logprobs=tokens.logprobs,
            reward=[0.0] * (len(tokens.response_ids) - 1) + [played.reward],
            stop_reason="length" if played.info["end_reason"] == FULL_CONTEXT else "stop",
            env_metrics=measures(played.info) | {_LEFT_OUT: 0.0},
            e2e_time=seconds,
        )


def _give_group_means(output: Json, groups: list[str]) -> None:
    """SkyRL counts a masked rollout in its group's baseline. The others' mean does not move it."""
    rows = list(zip(groups, output["rewards"], output["stop_reasons"], strict=True))
    graded = defaultdict(list)
    for group, rewards, stop in rows:
        if stop != _LEFT_OUT:
            graded[group].append(sum(rewards))
    for group, rewards, stop in rows:
        if stop == _LEFT_OUT and graded[group]:
            rewards[-1] = statistics.mean(graded[group])
