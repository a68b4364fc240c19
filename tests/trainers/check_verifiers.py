"""The taskset through verifiers itself, with a scripted model."""

import asyncio
import json
import os
import sys
from pathlib import Path

import pytest
import verifiers.v1 as vf
from aiohttp import web
from scripted import (
    CHECKOUT,
    CUT_SHORT,
    FAILS,
    HANGS,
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
    serving,
    tokenizer,
)
from verifiers.v1.clients import ModelContext
from verifiers.v1.utils.loaders import load_environment, resolve_env_config

from stripe_gym.trainers import verifiers as adapter
from stripe_gym.trainers.shared import shared_pool

POOL = {"size": 1, "workers": 1}


@pytest.fixture(autouse=True)
def plugin(rounds_env, monkeypatch):
    monkeypatch.setitem(sys.modules, "stripe_tasks", adapter)


def chat_route(model, first=None):
    """As strict as vLLM about the history that it is sent. `first` replaces its first call."""

    async def handle(request):
        body = await request.json()
        text, calls = json.dumps(body["messages"]), []
        for message in body["messages"]:
            calls = message.get("tool_calls", calls)
            assert all(json.loads(each["function"]["arguments"]) is not None for each in calls)
            assert message["role"] != "tool" or message["tool_call_id"] == calls[0]["id"]
        if len(text) > 20_000 and "Round 1" in text:
            error = {"message": "This model's maximum context length is 8000 tokens."}
            return web.json_response({"error": error}, status=400)
        turn = sum(each["role"] == "assistant" for each in body["messages"]) - bool(first)
        try:
            action = await model.next_action(text, turn)
        except KeyError:
            return web.json_response({"error": {"message": "No such model."}}, status=404)
        assert action["name"] in [tool["function"]["name"] for tool in body["tools"]]
        function = first if turn < 0 else action | {"arguments": json.dumps(action["arguments"])}
        call = {"id": "call_0", "type": "function", "function": function}
        message = {"role": "assistant", "content": None, "tool_calls": [call]}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls"}
        usual = {"id": "1", "object": "chat.completion", "created": 0, "model": "scripted"}
        return web.json_response(usual | {"choices": [choice]})

    return web.post("/v1/chat/completions", handle)


async def play(rounds, route=None, client=None, **agent):
    taskset = {"id": "stripe-tasks", "envs": ["Rounds-v0"], "difficulty": ["easy"], "num_seeds": 1}
    taskset |= {"settings": {"rounds": rounds}, "task": {"pool": POOL}}
    env = load_environment(resolve_env_config({"taskset": taskset, "agent": agent}))
    (task,) = env.taskset
    async with serving(route or chat_route(ScriptedModel())) as url, env.serving():
        kind = vf.TrainClientConfig if client else vf.EvalClientConfig
        config = kind(base_url=f"{url}/v1", api_key_var="NO_KEY", **client or {})
        context = ModelContext(client=config, model="scripted", sampling=vf.SamplingConfig())
        episode = await env.run_episode(task, context)
    assert not episode.errors
    (trace,) = episode.traces
    assert episode.ok == trace.ok and await is_empty(shared_pool(POOL))
    return trace


def test_a_whole_episode_earns_its_score():
    trace = asyncio.run(play(SOLVES))
    assert trace.ok and trace.reward == score_of(row(SOLVES), SCRIPTS[SOLVES]) == 1.0
    assert (trace.metrics["steps"], len(trace.branches)) == (len(SCRIPTS[SOLVES]), 1)


def test_the_train_client_keeps_the_models_tokens_in_one_branch(tmp_path):
    own = tokenizer.__wrapped__()
    own.add_tokens(["<|im_start|>", "<|im_end|>", "<|endoftext|>"], special_tokens=True)
    own.save_pretrained(tmp_path)
    model = ScriptedModel(own, "<|im_start|>assistant", "<|im_end|>")

    async def handle(request):
        ids, logprobs, stop = await model((await request.json())["token_ids"], 1000)
        rows = [
            {"token": f"token_id:{i}", "logprob": p} for i, p in zip(ids, logprobs, strict=True)
        ]
        choice = {"token_ids": ids, "logprobs": {"content": rows}, "finish_reason": stop}
        return web.json_response({"choices": [choice]})

    client = {"renderer": {"name": "qwen3"}, "renderer_model_name": str(tmp_path)}
    trace = asyncio.run(play(SOLVES, web.post("/inference/v1/generate", handle), client))
    assert trace.ok and trace.reward == 1.0
    (branch,) = trace.branches
    assert model.wrote([], branch.token_ids, list(map(int, branch.sampled_mask)), branch.logprobs)


@pytest.mark.parametrize(
    ("rounds", "limit", "stop"),
    [
        (CUT_SHORT, {"max_turns": 3}, "max_turns"),
        (TOO_LONG, {}, "full_context"),
        (HANGS, {"timeout": {"rollout": 30}}, "agent_timeout"),
    ],
)
def test_an_episode_that_is_cut_short_is_graded_and_repays_its_shaping(rounds, limit, stop):
    trace = asyncio.run(play(rounds, **limit))
    assert (trace.ok, trace.stop_condition) == (True, stop)
    assert trace.reward == pytest.approx(score_of(row(rounds), SCRIPTS[rounds][:3]), abs=1e-9)
    assert trace.reward > 0


def test_unreadable_arguments_cost_a_step_and_not_the_grade():
    route = chat_route(ScriptedModel(), first={"name": "bash", "arguments": '{"command": '})
    trace = asyncio.run(play(SOLVES, route))
    assert (trace.ok, trace.reward, trace.metrics["steps"]) == (True, 1.0, len(SCRIPTS[SOLVES]) + 1)


@pytest.mark.parametrize(
    ("rounds", "agent", "cause"),
    [
        (OUTAGE, {}, "infra_error"),
        (FAILS, {}, "No such model"),
        (SOLVES, {"timeout": {"setup": 1e-6}}, "infra_error"),
        (CUT_SHORT, {"max_turns": 3, "timeout": {"scoring": 1e-6}}, "not graded in time"),
        (SOLVES, {"harness": {"id": "null"}}, "need their own harness"),
    ],
)
def test_what_is_not_graded_is_an_error_and_no_zero(rounds, agent, cause):
    trace = asyncio.run(play(rounds, **agent))
    assert not trace.ok and trace.rewards.get("episode_return") is None
    assert cause in trace.last_error.message


def test_a_cancelled_rollout_frees_its_place():
    async def main():
        model = ScriptedModel()
        await cancel_when_it_hangs(model, play(HANGS, chat_route(model)))
        return await is_empty(shared_pool(POOL))

    assert asyncio.run(main())


def test_the_recipe_earns_the_score_of_a_real_env(tmp_path):
    (script,) = recipe("verifiers", "sh")
    script = script.partition("\n")[2].replace("num_seeds = 2", "num_seeds = 1")
    script = script.replace("size = 64", "size = 1")

    async def main():
        async with serving(chat_route(ScriptedModel())) as url:
            path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
            command = ("bash", "-ec", script.replace("http://localhost:8000", url))
            run = await asyncio.create_subprocess_exec(
                *command, cwd=tmp_path, env=os.environ | path
            )
            return await run.wait()

    assert asyncio.run(main()) == 0
    (file,) = tmp_path.rglob("traces.jsonl")
    (trace,) = json.loads(file.read_text())["traces"]
    assert (
        trace["rewards"]["episode_return"]["score"] == score_of(CHECKOUT, checkout_solution()) == 1
    )
