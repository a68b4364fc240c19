"""A real model samples a few dozen tokens, and its trainer's forward pass agrees with them."""

import asyncio

import pytest
import torch
from scripted import MODEL_FOLDER, SOLVES, row, serving, token_routes, tokenizer
from transformers import AutoModelForCausalLM

from stripe_gym.rollout import EpisodePool
from stripe_gym.trainers import ChatTemplate, Tokens, VllmServer, rollout


@torch.no_grad()
def test_one_pass_over_the_sequence_gives_the_sampled_log_probabilities(rounds_env):
    model = AutoModelForCausalLM.from_pretrained(MODEL_FOLDER, dtype=torch.float32)
    torch.manual_seed(0)

    async def sample(prompt_ids, max_tokens):
        options = {"do_sample": True, "output_logits": True, "return_dict_in_generate": True}
        done = model.generate(torch.tensor([prompt_ids]), max_new_tokens=max_tokens, **options)
        ids = done.sequences[0, len(prompt_ids) :].tolist()
        logprobs = [
            each[0].log_softmax(-1)[i].item() for each, i in zip(done.logits, ids, strict=True)
        ]
        return ids, logprobs, "stop" if ids[-1] == tokenizer().eos_token_id else "length"

    async def main(pool):
        async with serving(*token_routes(sample)) as url, VllmServer(url) as server:
            limits = {"max_length": 2000, "max_reply_tokens": 30, "max_turns": 2}
            return await rollout(pool, row(SOLVES), server, ChatTemplate(tokenizer()), **limits)

    with EpisodePool(1, workers=1, tools=["bash"]) as pool:
        played = asyncio.run(main(pool))
    assert (played.turns, played.reward, played.info["outcome"]) == (2, 0.0, "graded")
    tokens = Tokens.from_trajectory(played.trajectory())
    print(tokenizer().decode(tokens.response_ids))
    sequence, count = (
        torch.tensor([tokens.prompt_ids + tokens.response_ids]),
        len(tokens.response_ids),
    )
    logprobs = model(sequence, logits_to_keep=count + 1).logits[0, :-1].log_softmax(-1)
    again = logprobs[range(count), tokens.response_ids] * torch.tensor(tokens.loss_mask)
    assert 0 < sum(tokens.loss_mask) < count
    assert again.tolist() == pytest.approx(tokens.logprobs, abs=1e-3)
