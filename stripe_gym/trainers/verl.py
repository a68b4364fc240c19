"""An agent loop for verl. `docs/trainers/verl.md` has the recipe."""

import functools
import time
import uuid
from collections.abc import Iterable
from typing import Any

from omegaconf import OmegaConf
from verl.experimental.agent_loop.agent_loop import AgentLoopBase, AgentLoopOutput

from stripe_gym.errors import InfraError
from stripe_gym.trainers.chat_template import ChatTemplate
from stripe_gym.trainers.shared import label, measures, shared_pool
from stripe_gym.trainers.token_rollout import Completion, rollout
from stripe_gym.wrappers.conversation import Json

NAME = "stripe_gym"


def dataset_rows(tasks: Iterable[Json]) -> list[Json]:
    """The rows of `tasks()`, in the columns that verl reads."""
    return [
        {
            "agent_name": NAME,
            "data_source": row["env"],
            "prompt": label(row),
            "reward_model": {"style": "rule", "ground_truth": ""},
            "extra_info": {"index": index, **row},
        }
        for index, row in enumerate(tasks)
    ]


class StripeGymAgentLoop(AgentLoopBase):  # type: ignore[misc]
    """`pool` holds the arguments of `EpisodePool`. Each of verl's agent workers has one."""

    def __init__(
        self, *given: Any, pool: Any = None, max_reply_tokens: int | None = None, **named: Any
    ) -> None:
        super().__init__(*given, **named)
        options: Json = OmegaConf.to_container(OmegaConf.create(pool or {}), resolve=True)
        self._pool = shared_pool(options)
        self._max_reply_tokens = max_reply_tokens

    async def run(self, sampling_params: Json, **columns: Any) -> AgentLoopOutput:
        """An `infra_error` is raised, which is how verl is told to leave a rollout out."""
        config, model = self.rollout_config, _Model(self.server_manager, sampling_params)
        longest = config.prompt_length + config.response_length
        played = await rollout(
            self._pool,
            columns["extra_info"],
            model.generate,
            ChatTemplate(self.tokenizer, **self.apply_chat_template_kwargs),
            max_length=min(longest, config.max_model_len or longest),
            max_prompt_tokens=config.prompt_length,
            max_response_tokens=config.response_length,
            max_reply_tokens=self._max_reply_tokens,
            max_turns=config.multi_turn.max_assistant_turns,
        )
        if played.reward is None:
            cause = played.info.get("error", "The log of its worker has the cause.")
            raise InfraError(f"The episode ended as an infra_error. {cause}")
        tokens = played.tokens
        return AgentLoopOutput(
            prompt_ids=tokens.prompt_ids,
            response_ids=tokens.response_ids,
            response_mask=tokens.loss_mask,
            response_logprobs=tokens.logprobs if sampling_params.get("logprobs") else None,
            routed_experts=model.routed_experts,
            reward_score=played.reward,
            num_turns=2 * played.turns,  # verl counts the prompt and the results too.
            metrics={"generate_sequences": model.seconds},
            extra_fields=model.extra_fields | {"reward_extra_info": measures(played.info)},
        )


class _Model:
    """One rollout's requests, and what verl wants to know of them."""

    def __init__(self, client: Any, sampling: Json) -> None:
        # One id keeps a rollout on one server, which has its prefix cached.
        self._send = functools.partial(client.generate, request_id=uuid.uuid4().hex)
        self._sampling = sampling
        self.seconds = 0.0
        self.routed_experts: Any = None
        self.extra_fields: Json = {}

    async def generate(self, prompt_ids: list[int], max_tokens: int) -> Completion:
        started = time.monotonic()
        sampling = self._sampling | {"max_tokens": max_tokens, "logprobs": True}
        output = await self._send(prompt_ids=prompt_ids, sampling_params=sampling)
        self.seconds += time.monotonic() - started
        if output.stop_reason in ("abort", "aborted"):
            raise InfraError("verl's server gave up a request.")
        self.routed_experts = output.routed_experts
        # verl judges how stale a rollout is by the oldest and the newest weights that wrote it.
        newest = {"max_global_steps": output.extra_fields.get("max_global_steps")}
        self.extra_fields = (self.extra_fields or output.extra_fields) | newest
        return Completion(output.token_ids, output.log_probs or [])
