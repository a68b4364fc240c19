"""The agent loop through verl's own dataset, worker, queue and replay buffer."""

import asyncio
import shlex

import hydra
import numpy as np
import pytest
import ray
import transfer_queue as tq
from datasets import Dataset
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
from verl import DataProto
from verl.experimental.agent_loop import AgentLoopWorker
from verl.trainer.ppo.v1.agent_loop_tq import AgentLoopWorkerTQ
from verl.trainer.ppo.v1.replay_buffer import ReplayBuffer
from verl.utils import tensordict_utils
from verl.utils.dataset.rl_dataset import RLHFDataset, collate_fn
from verl.workers.rollout.replica import TokenOutput

from stripe_gym.rollout.loopback import NODE_OPTIONS, ray_on_loopback
from stripe_gym.trainers.shared import shared_pool
from stripe_gym.trainers.verl import dataset_rows

POOL = {"size": 2, "workers": 1}


@pytest.fixture(autouse=True, scope="module")
def folder(rounds_env, tmp_path_factory):
    with ray_on_loopback():
        ray.init("local", num_cpus=4, object_store_memory=1 << 28, **NODE_OPTIONS)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("verl"))
        loop = recipe("verl", "yaml")[0].replace("size: 32, workers: 2", "size: 2, workers: 1")
        (folder / "agent_loop.yaml").write_text(loop)
        yield folder


class Client(ScriptedModel):
    """The weights change at every request."""

    async def generate(self, request_id, *, prompt_ids, sampling_params):
        ids, logprobs, _ = await self(prompt_ids, sampling_params["max_tokens"])
        version = dict.fromkeys(("min_global_steps", "max_global_steps"), len(self.requests))
        return TokenOutput(
            token_ids=ids, log_probs=logprobs, stop_reason="completed", extra_fields=version
        )


def configured(*more):
    given = shlex.split(recipe("verl", "sh")[0].replace("\\\n", ""))[3:]
    given += [f"actor_rollout_ref.model.path={MODEL_FOLDER}", "data.filter_overlong_prompts=false"]
    given += ["actor_rollout_ref.rollout.calculate_log_probs=true"]
    with hydra.initialize_config_module("verl.trainer.config", version_base=None):
        return hydra.compose("ppo_trainer", [*given, *more])


def loaded(config, rows=None):
    if rows:
        Dataset.from_list(dataset_rows(rows)).to_parquet("train.parquet")
    dataset = RLHFDataset(config.data.train_files, tokenizer(), config.data)
    return collate_fn([dataset[index] for index in range(len(dataset))])


async def generate(client, config, columns):
    worker = AgentLoopWorker(config, client)
    return await worker.generate_sequences(DataProto.from_single_dict(columns))


def test_the_recipe_earns_the_score_of_a_real_env():
    exec(recipe("verl", "python")[0].replace("1000", "1"), {})
    client, config = Client(), configured()
    output = asyncio.run(generate(client, config, loaded(config)))
    batch = output.batch[0]
    assert batch["rm_scores"].sum().item() == score_of(CHECKOUT, checkout_solution()) == 1.0
    in_prompt, in_response = batch["attention_mask"].bool().split([4096, 28672])
    names = ("responses", "response_mask", "rollout_log_probs")
    response = (batch[name][in_response].tolist() for name in names)
    assert client.wrote(batch["prompts"][in_prompt].tolist(), *response)
    columns = output.non_tensor_batch
    assert (columns["min_global_steps"][0], columns["max_global_steps"][0]) == (
        1,
        len(client.requests),
    )
    assert columns["success"].tolist() == [1.0]


def test_the_trainer_gets_cut_episodes_graded_and_no_infra_error():
    limits = ("data.max_response_length=1000", "actor_rollout_ref.rollout.n=1")
    limits += ("actor_rollout_ref.rollout.multi_turn.max_assistant_turns=7",)
    config = configured(*limits, "transfer_queue.backend.SimpleStorage.num_data_storage_units=1")
    rounds = [SOLVES, CUT_SHORT, TOO_LONG, OUTAGE]  # More than the pool holds.
    uids = np.array(list(map(str, rounds)), dtype=object)
    batch = tensordict_utils.get_tensordict(loaded(config, list(map(row, rounds))) | {"uid": uids})
    tensordict_utils.assign_non_tensor_data(batch, "global_steps", 1)
    tq.init(config.transfer_queue)
    tags = [{"is_prompt": True, "status": "pending", "global_steps": 1} for _ in rounds]
    tq.kv_batch_put(keys=list(uids), partition_id="train", tags=tags)

    async def play():
        # The actor's class, in this process, where the small env is registered.
        worker = AgentLoopWorkerTQ.__ray_actor_class__(config, Client())
        await worker.generate_sequences(batch)
        await asyncio.gather(*worker.background_tasks)

    asyncio.run(play())
    assert tq.kv_list("train")["train"][str(OUTAGE)]["status"] == "failure"
    buffer = ReplayBuffer("sync", config.trainer.v1.sync, None, "drop", {})
    sampled, _ = buffer.sample(1, "train", len(rounds))
    data = tq.kv_batch_get(keys=sampled.keys, partition_id="train", select_fields=["rm_scores"])
    rewards = {
        key: each.sum().item() for key, each in zip(sampled.keys, data["rm_scores"], strict=True)
    }
    scores = {
        f"{n}_0_0": score_of(row(n), SCRIPTS[n][: 3 if n == TOO_LONG else 7]) for n in rounds[:3]
    }
    assert rewards == pytest.approx(scores) and min(scores.values()) > 0
    tq.close()


def test_no_episode_outlives_a_failure_or_a_cancellation():
    async def main(client, config):
        with pytest.raises(KeyError, match="The engine broke"):
            await generate(client, config, loaded(config, [row(FAILS)]))
        await cancel_when_it_hangs(client, generate(client, config, loaded(config, [row(HANGS)])))
        short = configured("data.max_prompt_length=100")
        with pytest.raises(ValueError, match="The limit is 100"):
            await generate(client, short, loaded(short, [row(SOLVES)]))
        return await is_empty(shared_pool(POOL))

    assert asyncio.run(main(Client(), configured()))
