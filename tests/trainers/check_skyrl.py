"""The generator through SkyRL's own dataset, batches and advantages, with a scripted engine."""

import asyncio
import copy
import shlex
from types import SimpleNamespace

import numpy as np
import pytest
import skyrl_gym
import torch
from scripted import (
    CHECKOUT,
    CUT_SHORT,
    FAILS,
    HANGS,
    MODEL_FOLDER,
    OUTAGE,
    SCRIPTS,
    SOLVES,
    TOO_LONG,
    ScriptedModel,
    cancel_when_it_hangs,
    checkout_solution,
    is_empty,
    recipe,
    row,
    score_of,
    tokenizer,
)
from skyrl.backends.skyrl_train.inference_servers.engine_utils import (
    get_sampling_params_for_backend,
)
from skyrl.backends.skyrl_train.utils.ppo_utils import compute_grpo_outcome_advantage
from skyrl.train.dataset import PromptDataset
from skyrl.train.generators.utils import prepare_generator_input
from skyrl.train.utils.trainer_utils import validate_generator_output

from stripe_gym.trainers.shared import shared_pool
from stripe_gym.trainers.skyrl import dataset_rows
from stripe_gym.trainers.skyrl_main import Config, Experiment

POOL = {"size": 2, "workers": 1}
pytestmark = pytest.mark.usefixtures("rounds_env")


class Engine(ScriptedModel):
    def __init__(self):
        super().__init__()
        self.sessions = set()

    async def generate(self, request, model):
        self.sessions.update(request["session_ids"])
        (prompt,) = request["prompt_token_ids"]
        if "6 times 7" in self.tokenizer.decode(prompt):
            ids = self.tokenizer.encode("#### 42<|end_of_text|>")
            logprobs, stop = [-1.0] * len(ids), "stop"
        else:
            ids, logprobs, stop = await self(prompt, request["sampling_params"]["max_tokens"])
        text = self.tokenizer.decode(ids, skip_special_tokens=True)
        fields = {"responses": text, "response_ids": ids, "response_logprobs": logprobs}
        return {name: [value] for name, value in (fields | {"stop_reasons": stop}).items()}

    async def finish_session(self, session):
        self.sessions.discard(session)


def generator(engine, *more):
    (command,) = recipe("skyrl", "sh")
    given = shlex.split(command.replace("\\\n", ""))[3:]
    given += [f"trainer.policy.model.path={MODEL_FOLDER}", *more]
    config = Config.from_cli_overrides(
        [*given, *(f"generator.pool.{k}={v}" for k, v in POOL.items())]
    )
    return Experiment.get_generator(SimpleNamespace(), config, tokenizer(), engine)


def as_prompts(rows):
    """Each is in the same group."""
    return [
        {"prompt": each["prompt"], "env_class": each["env_class"], "env_extras": each, "uid": "0"}
        for each in copy.deepcopy(rows)
    ]


async def generate(engine, prompts, *more):
    made = generator(engine, *more)
    sampling = get_sampling_params_for_backend("vllm", made.generator_cfg.sampling_params)
    batch, _ = prepare_generator_input(prompts, 1, sampling, "gsm8k", "train", 0)
    output = await made.generate(batch, disable_tqdm=True)
    validate_generator_output(len(prompts), output)
    assert not engine.sessions
    return output


def test_the_recipe_earns_the_score_of_a_real_env(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(recipe("skyrl", "python")[0].replace("1000", "2"), {})
    dataset = PromptDataset("train.parquet", tokenizer(), 512, num_workers=1)
    engine = Engine()
    output = asyncio.run(generate(engine, dataset.collate_fn([dataset[0]])))
    assert output["rewards"] == [score_of(CHECKOUT, checkout_solution())] == [1.0]
    names = ("prompt_token_ids", "response_ids", "loss_masks", "rollout_logprobs")
    assert engine.wrote(*(output[name][0] for name in names))


def test_cut_episodes_are_graded_and_an_infra_error_moves_no_baseline():
    rounds = [SOLVES, CUT_SHORT, TOO_LONG, OUTAGE]  # More than the pool holds.
    limits = ("generator.max_turns=7", "generator.max_input_length=2500")
    limits += ("generator.sampling_params.max_generate_length=200",)
    output = asyncio.run(generate(Engine(), as_prompts(dataset_rows(map(row, rounds))), *limits))
    scores = [
        score_of(row(each), SCRIPTS[each][: 3 if each == TOO_LONG else 7]) for each in rounds[:3]
    ]
    assert output["rewards"][:3] == pytest.approx(scores, abs=1e-9) and min(scores) > 0
    assert output["stop_reasons"] == ["stop", "stop", "length", "infra_error"]
    assert [any(mask) for mask in output["loss_masks"]] == [True, True, True, False]
    rewards = torch.tensor(output["rewards"])[:, None]
    advantages, _ = compute_grpo_outcome_advantage(
        rewards, torch.ones(4, 1), np.zeros(4), grpo_norm_by_std=False
    )
    assert advantages[:, 0].tolist() == pytest.approx([*(scores - np.mean(scores)), 0], abs=1e-6)
    metrics = output["rollout_metrics"]
    assert metrics["environment/infra_error"] == 0.25
    assert metrics["environment/score"] == pytest.approx(np.mean(scores))


def test_skyrl_gyms_own_envs_share_a_batch():
    other = {"env_class": "gsm8k", "prompt": [{"role": "user", "content": "6 times 7?"}]}
    other["reward_spec"] = {"ground_truth": "42"}
    output = asyncio.run(generate(Engine(), as_prompts([other, *dataset_rows([row(SOLVES)])])))
    assert list(map(sum, output["rewards"])) == [1.0, 1.0]


def test_no_episode_outlives_a_failure_or_a_cancellation():
    async def main():
        engine = Engine()
        with pytest.raises(KeyError, match="The engine broke"):
            await generate(engine, as_prompts(dataset_rows([row(FAILS)])))
        await cancel_when_it_hangs(engine, generate(engine, as_prompts(dataset_rows([row(HANGS)]))))
        return await is_empty(shared_pool(POOL)) and not engine.sessions

    assert asyncio.run(main())


def test_what_cannot_work_is_refused():
    with pytest.raises(ValueError, match="step_wise_trajectories"):
        generator(Engine(), "generator.step_wise_trajectories=true")
    with pytest.raises(ValueError, match="max_turns"):
        generator(Engine(), "generator.max_turns=1")
    with pytest.raises(ValueError, match="needs StripeGymGenerator"):
        skyrl_gym.make("stripe_gym", env_config={}, extras={})
