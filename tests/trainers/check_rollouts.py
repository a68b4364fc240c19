"""Token-exact rollouts in a real pool, with a real tokenizer and a scripted model."""

import asyncio
import json

import pytest
from aiohttp import web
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
    serving,
    token_routes,
    tokenizer,
)

from stripe_gym.errors import SetupError
from stripe_gym.task import call
from stripe_gym.trainers import ChatTemplate, Completion, SGLangServer, Tokens, VllmServer, rollout
from stripe_gym.trainers.shared import shared_pool
from stripe_gym.wrappers.conversation import CUT_CALL
from stripe_gym.wrappers.training_episode import TrainingEpisode

TEMPLATE = ChatTemplate(tokenizer())


@pytest.fixture(scope="module")
def pool(rounds_env):
    return shared_pool({"size": 1, "workers": 1})


def play(pool, task, routes=None, client=VllmServer, **limits):
    model = ScriptedModel()

    async def main():
        async with (
            serving(*(routes or token_routes(model))) as url,
            client(url, retries=0) as server,
        ):
            return await rollout(pool, task, server, TEMPLATE, **{"max_length": 30_000} | limits)

    return asyncio.run(main()), model


@pytest.mark.parametrize("client", [VllmServer, SGLangServer])
def test_a_whole_episode_keeps_the_models_own_tokens(pool, client):
    played, model = play(pool, row(SOLVES) | {"prompt": "ignored"}, client=client)
    assert played.reward == score_of(row(SOLVES), SCRIPTS[SOLVES]) == 1.0
    tokens = played.tokens
    assert model.wrote(*vars(tokens).values())
    assert sum(tokens.loss_mask) == sum(len(ids) for _, ids in model.requests)
    assert tokenizer().encode(tokenizer().decode(tokens.response_ids)) != tokens.response_ids

    trajectory = json.loads(json.dumps(played.trajectory()))
    metrics = [step["metrics"] for step in trajectory["steps"] if step["source"] == "agent"]
    assert [(m["prompt_token_ids"], m["completion_token_ids"]) for m in metrics] == model.requests
    assert trajectory["final_metrics"]["total_completion_tokens"] == sum(tokens.loss_mask)
    assert (trajectory["extra"]["format"], trajectory["extra"]["score"]) == (1, 1.0)
    assert Tokens.from_trajectory(trajectory) == tokens
    metrics[1]["prompt_token_ids"][0] += 1
    with pytest.raises(ValueError, match="extend the one before"):
        Tokens.from_trajectory(trajectory)
    del metrics[0]["logprobs"]
    with pytest.raises(ValueError, match="no token ids"):
        Tokens.from_trajectory(trajectory)


@pytest.mark.parametrize(
    ("rounds", "limit", "reason"),
    [
        (CUT_SHORT, {"max_turns": 3}, "max_turns"),
        (CUT_SHORT, {"max_response_tokens": 300}, "full_context"),
        (TOO_LONG, {"max_length": 3000}, "full_context"),
    ],
)
def test_an_episode_that_reaches_a_limit_is_graded_and_repays_its_shaping(
    pool, rounds, limit, reason
):
    played, model = play(pool, row(rounds), **limit)
    assert played.reward == round(score_of(row(rounds), SCRIPTS[rounds][:3]), 9) > 0
    assert played.info["end_reason"] == reason
    assert played.info["reward_components"]["shaping"] < 0
    tokens = played.tokens
    assert model.wrote(*vars(tokens).values())
    assert len(tokens.prompt_ids + tokens.response_ids) <= limit.get("max_length", 30_000)
    assert len(tokens.response_ids) <= limit.get("max_response_tokens", 30_000)


def test_a_cut_reply_is_not_run_and_its_turn_is_ended_for_it(pool):
    played, model = play(pool, row(CUT_SHORT), max_reply_tokens=12)
    assert (played.reward, played.turns) == (0.0, 3)
    assert model.wrote(*vars(played.tokens).values())
    shown = tokenizer().decode(played.tokens.response_ids[12:])
    assert shown.startswith("<|end_of_text|>\n") and CUT_CALL in shown


def test_an_infra_error_has_no_reward(pool):
    played, _ = play(pool, row(OUTAGE))
    assert (played.reward, played.info["outcome"]) == (None, "infra_error")
    played, _ = play(pool, row(FAILS))  # The server answers 500, after shaping was paid.
    ending = played.trajectory()["extra"]
    assert (played.reward, ending["score"], ending["return"]) == (None, None, 0.0)
    assert "answered 500" in ending["error"]


def answering(body, status=200):
    async def handle(request):
        return web.json_response(body, status=status)

    return [web.post("/{path:.*}", handle)]


def choice(**changes):
    usual = {"token_ids": [5], "logprobs": {"token_logprobs": [-1.0]}, "finish_reason": "stop"}
    return {"choices": [usual | changes]}


@pytest.mark.parametrize(
    ("client", "body"),
    [
        (VllmServer, choice(finish_reason="abort")),
        (VllmServer, choice(logprobs={"token_logprobs": [float("nan")]})),
        (VllmServer, choice(token_ids=[], logprobs={"token_logprobs": []})),
        (SGLangServer, {"meta_info": {"finish_reason": {"type": "abort"}}}),
    ],
)
def test_a_request_that_the_server_gave_up_is_an_infra_error(pool, client, body):
    assert play(pool, row(SOLVES), answering(body), client)[0].reward is None


def test_a_wrong_setup_raises_and_leaks_nothing(pool):
    with pytest.raises(SetupError, match=r"(?s)answered 400.*maximum context.*max_length"):
        play(pool, row(SOLVES), answering({"error": "maximum context length"}, 400))
    with pytest.raises(SetupError, match="gave no token ids"):
        play(pool, row(SOLVES), answering(choice(token_ids=None)))
    with pytest.raises(ValueError, match=r"take \d+ tokens. The limit is 100"):
        play(pool, row(SOLVES), max_prompt_tokens=100)
    with pytest.raises(ValueError, match="max_turns"):
        play(pool, row(SOLVES), max_turns=0)
    with pytest.raises(ValueError, match="needs env and seed"):
        play(pool, {"prompt": ""})
    with pytest.raises(ValueError, match="max_tokens cannot be set"):
        VllmServer("http://localhost:8000", max_tokens=5)
    with pytest.raises(ValueError, match="url must be"):
        SGLangServer("localhost:8000")
    with pytest.raises(ValueError, match="env_wrappers must be"):
        shared_pool({"env_wrappers": "StepPenalty"})
    assert asyncio.run(is_empty(pool))


def test_cancelled_rollouts_free_their_places(pool):
    async def main():
        model = ScriptedModel()

        async def generate(prompt_ids, max_tokens):
            return Completion(*(await model(prompt_ids, max_tokens))[:2])

        started = (rollout(pool, row(HANGS), generate, TEMPLATE, max_length=9000) for _ in range(2))
        await cancel_when_it_hangs(model, asyncio.gather(*started))  # The second waits for room.
        return await is_empty(pool)

    assert asyncio.run(main())


def test_a_step_whose_caller_gave_up_still_counts(pool):
    async def main():
        async with await TrainingEpisode.open(pool, row(SOLVES)) as episode:
            stepping = asyncio.ensure_future(episode.step(call("bash", command="true")))
            await asyncio.sleep(0)
            stepping.cancel()
            return await episode.finish(), episode.info

    reward, info = asyncio.run(main())
    assert (reward, info["steps"]) == (0.0, 2) and info["reward_components"]["shaping"] < 0


def test_the_manuals_example_earns_the_score_of_a_real_env(pool):
    (example,) = recipe("tokens", "python")
    example = example.replace("Qwen/Qwen3-4B", MODEL_FOLDER).replace("range(2)", "[0]")
    names = {}

    async def main():
        async with serving(*token_routes(ScriptedModel())) as url:
            code = example.replace("http://localhost:8000", url).replace("Pool()", "Pool(1)")
            await asyncio.to_thread(exec, code, names)

    asyncio.run(main())
    assert (
        [each.reward for each in names["rollouts"]]
        == [score_of(CHECKOUT, checkout_solution())]
        == [1]
    )
