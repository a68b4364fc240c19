"""A model's episode on call, through a killed evaluation, a spent cap and a full context."""

import json
import subprocess
import sys
import threading

import pytest

from stripe_gym.rollout import CapReached, evaluate
from stripe_gym.runs.folder import RunFolder
from stripe_gym.wrappers.examples import as_examples

WITH_THE_ENV = """
import runpy
from stripe_gym.registry import register
register("Rounds-v0", "rounds_env:RoundsTask")
runpy.run_module("stripe_gym.cli", run_name="__main__")
"""
PRICES = {"input": 0, "output": 1_000_000 / 7}  # A dollar a request.


def answer(number):
    return "write_file", {"path": "answer", "content": str(number)}


def replies(server):
    """The first has calls after its deploy, of which the last was cut off."""
    deploy, cut = ("deploy", {}), ("bash", {"command": "rm answer"})
    return [
        server.stops("cut", answer(1), deploy, answer(2), cut, thought="One."),
        server.says(("bash", {"command": "cat answer"}), thought="Two."),
        server.says(deploy),
        server.says(answer(3), deploy),
        server.says(("submit", {"works": True})),
    ]


@pytest.mark.parametrize("server", ["chat"], indirect=True)
@pytest.mark.parametrize("workers", [0, pytest.param(1, marks=pytest.mark.acceptance)])
def test_a_killed_evaluation_goes_on_from_the_last_deploy(server, rounds_env, tmp_path, workers):
    line = f"eval --env {rounds_env} --rounds 3 --seeds 0:1 --workers {workers} --out {tmp_path}"
    line += f" --agent m --base-url {server.url} --prices input=0,output={PRICES['output']}"
    command = [sys.executable, "-c", WITH_THE_ENV, *line.split()]
    script, waiting, killed = replies(server), threading.Event(), threading.Event()

    def answer_twice(body):
        if len(server.requests) <= 2:
            return script[len(server.requests) - 1]
        waiting.set()
        killed.wait()
        return None

    server.answer = answer_twice
    with subprocess.Popen(command) as evaluation:
        while not waiting.wait(0.1):
            assert evaluation.poll() is None
        evaluation.kill()
    killed.set()
    assert [each.name for each in tmp_path.glob("checkpoints/*")] == ["Rounds-v0.seed0.run0.zip"]
    spent = len((tmp_path / "spending.jsonl").read_text().splitlines())

    def answer_by_turn(body):
        return script[sum(each["role"] == "assistant" for each in body["messages"])]

    server.answer, before = answer_by_turn, server.requests[:]
    subprocess.run(command, check=True)
    assert server.requests[-4] == before[1] and before[0] not in server.requests[1:]
    (result,) = RunFolder(tmp_path).results()
    assert (result["score"], result["steps"], result["turns"]) == (1, 9, 5)
    assert (result["prompt_tokens"], result["cost_usd"]) == (500, pytest.approx(5))
    assert len((tmp_path / "spending.jsonl").read_text().splitlines()) == spent + 4
    assert not any(tmp_path.glob("checkpoints/*"))


def test_a_higher_cap_goes_on_with_the_same_conversation(server, rounds_env, tmp_path):
    def run(script, **settings):
        server.script, server.requests = script, []
        model = server.model(prices=PRICES)
        return evaluate(rounds_env, model, seeds=[0], workers=0, **settings), server.requests

    whole, requests = run(replies(server))
    with pytest.raises(CapReached):
        run(replies(server), out=tmp_path, max_cost=1.5)
    with pytest.raises(CapReached, match=r"spent \$4\.00"):
        run(replies(server)[1:], out=tmp_path, max_cost=3.5)
    resumed, last = run(replies(server)[3:], out=tmp_path, max_cost=6.5)
    assert (resumed.trajectories, last) == (whole.trajectories, requests[3:])
    assert resumed.scores.item() == 1


@pytest.mark.parametrize("server", ["chat"], indirect=True)
def test_the_rounds_text_outlasts_shortening(server, rounds_env):
    filler = server.says(("write_file", {"path": "notes", "content": "x" * 1000}))
    script = [server.says(("deploy", {}))] * 2 + [server.says(("deploy", {"wrong": 1}))]
    script += [filler] * 12 + [server.says(("submit", {}))]
    answered = []

    def answer_what_fits(body):
        if len(json.dumps(body["messages"])) > 8000:
            return server.fails(400, "prompt is too long: 200001 tokens > 200000 maximum")
        answered.append(body["messages"])
        return script[len(answered) - 1]

    server.answer = answer_what_fits
    done = evaluate(rounds_env, server.model(shorten_history=True), seeds=[0], workers=0)
    assert done.results[0]["shortenings"] > 1
    assert all(str(messages).count("Round 3 of 3.") == 1 for messages in answered[2:])
    assert "Round 2" not in str(answered[-1])
    assert as_examples(done.trajectories[0])[-1]["messages"][:-1] == answered[-1]
