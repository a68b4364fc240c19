"""What the checks share: a real tokenizer, a scripted model, and servers for any model."""

import asyncio
import contextlib
import functools
import json
import os
import re
from pathlib import Path

import gymnasium as gym
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from rounds_env import DEPLOY, SOLUTION, answer
from transformers import AutoTokenizer

from stripe_gym.baselines import oracle
from stripe_gym.task import call

MODEL_FOLDER = os.environ["MODEL_FOLDER"]
CHECKOUT = {"env": "StripeCheckoutGym-v0", "split": "train", "difficulty": "easy", "seed": 0}
LOUD = call("bash", command="seq 3000")  # Thousands of tokens.
# By the number of rounds, which a prompt shows. Writing a file earns shaping.
SOLVES, CUT_SHORT, OUTAGE, TOO_LONG, HANGS, FAILS = range(3, 9)
SCRIPTS = {
    SOLVES: SOLUTION,
    CUT_SHORT: [answer(1), DEPLOY, *[answer(2)] * 50],
    OUTAGE: [answer(1), DEPLOY, answer("outage"), DEPLOY],
    TOO_LONG: [answer(1), DEPLOY, answer(2), *[LOUD] * 20],
    HANGS: [answer(1), DEPLOY, answer(2)],
    FAILS: [answer(1)],
}


def row(rounds):
    return {"env": "Rounds-v0", "split": "train", "difficulty": "easy", "rounds": rounds, "seed": 0}


def score_of(task, actions):
    """What `gym.make` gives for these actions, and a submission if they have none."""
    settings = {name: value for name, value in task.items() if name not in ("env", "seed")}
    with gym.make(task["env"], **settings) as env:
        env.reset(seed=task["seed"])
        for action in [*actions, call("submit")]:
            *_, info = env.step(action)
            if "score" in info:
                break
    return info["score"]


@functools.cache
def checkout_solution():
    with gym.make(CHECKOUT["env"], difficulty="easy") as env:
        seen, info = env.reset(seed=0)
        agent, actions = oracle(env), []
        while "score" not in info:
            actions.append(agent.act(seen))
            seen, *_, info = env.step(actions[-1])
    return actions


@functools.cache
def tokenizer():
    return AutoTokenizer.from_pretrained(MODEL_FOLDER)


def recipe(page, language):
    text = (Path(__file__).parents[2] / f"docs/trainers/{page}.md").read_text()
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


async def is_empty(pool):
    """Whether every place in the pool can be taken."""
    opening = asyncio.gather(*(pool.open(**row(1)) for _ in range(pool.size)))
    for episode in await asyncio.wait_for(opening, 120):
        await episode.close()
    return True


class ScriptedModel:
    """It spells "tool" letter by letter, as its tokenizer never would."""

    def __init__(self, own=None, turn="<|start_of_role|>assistant", end="<|end_of_text|>"):
        self.tokenizer, self.turn, self.end = own or tokenizer(), turn, end
        self.requests = []
        self.hanging = asyncio.Event()

    async def next_action(self, text, turn):
        found = re.search(r"Round 1 of (\d+)", text)
        rounds = found and int(found[1])
        script = SCRIPTS[rounds] if rounds else await asyncio.to_thread(checkout_solution)
        if turn == len(script) and rounds == FAILS:
            raise KeyError("The engine broke.")
        if turn == len(script) and rounds == HANGS:
            self.hanging.set()
            await asyncio.Event().wait()
        return script[turn]

    async def __call__(self, prompt_ids, max_tokens):
        """The ids, their log-probabilities and why it stopped."""
        encode = functools.partial(self.tokenizer.encode, add_special_tokens=False)
        text = self.tokenizer.decode(prompt_ids)
        action = await self.next_action(text, text.count(self.turn) - 1)
        whole = [encode(letter)[0] for letter in "tool"]
        whole += encode(f"\n<tool_call>\n{json.dumps(action)}\n</tool_call>{self.end}")
        ids = whole[:max_tokens]
        self.requests.append((list(prompt_ids), ids))
        return ids, logprobs_of(ids), "stop" if ids == whole else "length"

    def wrote(self, prompt_ids, response_ids, mask, logprobs):
        """Whether the marked tokens are its replies, each after the prompt that it answered."""
        sequence, marked = prompt_ids + response_ids, [0] * len(prompt_ids + response_ids)
        for prompt, ids in self.requests:
            if sequence[: len(prompt + ids)] == prompt + ids:
                marked[len(prompt) : len(prompt + ids)] = [1] * len(ids)
        expected = [each * bit for each, bit in zip(logprobs_of(response_ids), mask, strict=True)]
        return marked == [0] * len(prompt_ids) + mask and mask[-1] == 1 and logprobs == expected


async def cancel_when_it_hangs(model, playing):
    playing = asyncio.ensure_future(playing)
    hanging = asyncio.ensure_future(model.hanging.wait())
    await asyncio.wait([playing, hanging], return_when=asyncio.FIRST_COMPLETED)
    playing.cancel()
    with pytest.raises(asyncio.CancelledError):
        await playing


def logprobs_of(ids):
    return [-(1 + number % 64) / 64 for number in ids]  # Exact in 32 bits.


@contextlib.asynccontextmanager
async def serving(*routes):
    app = web.Application()
    app.add_routes(routes)
    async with TestServer(app) as server:
        yield str(server.make_url(""))


def token_routes(model):
    """The fields that vLLM 0.33 and SGLang 0.5.23 read and write, for a prompt of ids."""

    async def vllm(request):
        body = await request.json()
        ids, logprobs, stop = await model(body["prompt"], body.get("max_tokens", 16))
        choice = {
            "token_ids": ids if body.get("return_token_ids") else None,
            "logprobs": None if body.get("logprobs") is None else {"token_logprobs": logprobs},
        }
        return web.json_response({"choices": [choice | {"text": "", "finish_reason": stop}]})

    async def sglang(request):
        body = await request.json()
        most = body["sampling_params"].get("max_new_tokens", 128)
        ids, logprobs, stop = await model(body["input_ids"], most)
        about = {"finish_reason": {"type": stop}}
        if body.get("return_logprob"):
            about["output_token_logprobs"] = [
                [*pair, None] for pair in zip(logprobs, ids, strict=True)
            ]
        return web.json_response({"text": "", "output_ids": ids, "meta_info": about})

    return web.post("/v1/completions", vllm), web.post("/generate", sglang)
