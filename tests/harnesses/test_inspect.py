"""The tasks, played by the real `inspect eval`."""

import json
import os
import subprocess
from pathlib import Path

import gymnasium as gym
import pytest
from rounds_env import DEPLOY, SOLUTION, TASK, answer

from stripe_gym.baselines import oracle
from stripe_gym.episode import observation_text
from stripe_gym.host.cache import cache_dir
from stripe_gym.registry import env_ids
from stripe_gym.rollout.plan import SUITES
from stripe_gym.task import call
from stripe_gym.wrappers.conversation import REMINDER, SYSTEM_PROMPT

pytestmark = pytest.mark.acceptance

CHECKOUT = "StripeCheckoutGym-v0"
PLUGIN = Path(__file__).with_name("inspect_plugin")
ENTRY_POINTS = f"[inspect_ai]\nscripted = scripted_model\n[stripe_gym.envs]\nRounds-v0 = {TASK}\n"
ONE_ROUND = [answer(1), DEPLOY]
LOOK = call("bash", command="ls")


@pytest.fixture
def in_inspect(python_with, offline_user, tmp_path):
    """Runs a program of Inspect's environment, with the scripted model and Rounds-v0 installed."""
    programs = python_with("--editable", ".", "inspect-ai==0.3.299").parent
    (about := tmp_path / "site/plugin-1.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text("Name: plugin\nVersion: 1\n")
    (about / "entry_points.txt").write_text(ENTRY_POINTS)
    path = [about.parent, PLUGIN, PLUGIN.parents[1] / "production"]
    variables = {"PYTHONPATH": os.pathsep.join(map(str, path)), "SCRIPTS": "scripts.json"}
    variables |= {"STRIPE_GYM_CACHE": str(cache_dir()), "XDG_DATA_HOME": str(tmp_path)}

    def run(program, *arguments):
        command = [*offline_user, programs / program, *arguments]
        there = {"cwd": tmp_path, "env": os.environ | variables}
        done = subprocess.run(command, capture_output=True, text=True, **there)
        return done.stdout + done.stderr

    return run


@pytest.fixture
def evaluate(in_inspect, tmp_path):
    def run(task, scripts, *options):
        (tmp_path / "scripts.json").write_text(json.dumps(scripts))
        fixed = ("--model", "scripted/model", "--log-format", "json", "--display", "plain")
        shown = in_inspect("inspect", "eval", f"stripe_gym/{task}", *fixed, *options)
        logs = list(tmp_path.glob("logs/2*.json"))
        assert len(logs) == 1, shown
        log = json.loads(logs[0].read_text())
        assert log["status"] == "success", shown
        return log

    return run


def score_of(sample):
    assert not sample.get("error"), sample["error"]["traceback"]
    return sample["scores"]["grader"]["value"]


def metrics_of(log):
    return {name: each["value"] for name, each in log["results"]["scores"][0]["metrics"].items()}


def play(env, seed, skips):
    """The reference solution's calls but those that `skips`, what they show, and the last info."""
    seen, info = env.reset(seed=seed)
    agent, calls, shown = oracle(env), [], [observation_text(seen)]
    while "score" not in info:
        if not skips(action := agent.act(seen)):
            seen, *_, info = env.step(action)
            calls.append(action)
            shown.append(observation_text(seen))
    return calls, shown, info


def test_the_same_calls_show_and_earn_the_same_as_in_gymnasium(evaluate):
    with gym.make(CHECKOUT, difficulty="easy", pages=2) as env:
        whole = play(env, 0, lambda action: False)
        half = play(env, 1, lambda action: action["arguments"].get("path") == "answers/2.json")
        tools = [tool["name"] for tool in env.unwrapped.tools]
    assert whole[2]["score"] == 1 and 0 < half[2]["score"] < 1

    options = ("-T", "episodes=2", "-T", "difficulty=easy", "-T", "pages=2")
    log = evaluate(CHECKOUT, [whole[0], half[0]], *options)
    for sample, (_, shown, info) in zip(log["samples"], (whole, half), strict=True):
        assert score_of(sample) == info["score"]
        assert sample["scores"]["grader"]["metadata"]["checks"] == info["checks"]
        told = [each["content"] for each in sample["messages"] if each["role"] != "assistant"]
        assert told[:-1] == [SYSTEM_PROMPT, *shown[:-1]]
        assert sample["output"]["metadata"]["tools"] == tools


def test_every_ending_is_graded_or_an_error_and_closes_its_episode(evaluate):
    scripts = [
        [answer("outage"), DEPLOY],
        [*ONE_ROUND, "crash"],
        [*ONE_ROUND, "That is all."],
        [*ONE_ROUND, call("bash", unknown=1)],
        [*ONE_ROUND, LOOK],
        SOLUTION,
    ]
    options = ("-T", f"episodes={len(scripts)}", "-T", "max_steps=8", "--max-samples", "1")
    log = evaluate("Rounds-v0", scripts, *options)
    outage, crash, silent, malformed, endless, solved = log["samples"]

    assert "infra_error" in outage["error"]["message"] and not outage.get("scores")
    assert "server is down" in crash["error"]["message"] and not crash.get("scores")
    assert [each["content"] for each in silent["messages"]].count(REMINDER) == 2
    assert endless["scores"]["grader"]["metadata"]["end_reason"] == "max_steps"
    scores = [score_of(each) for each in (silent, malformed, endless, solved)]
    assert scores == pytest.approx([1 / 3, 1 / 3, 1 / 3, 1])
    assert metrics_of(log)["mean"] == pytest.approx(sum(scores) / 4)
    assert [each["output"]["metadata"]["sandboxes"] for each in log["samples"]] == [1] * 6


@pytest.mark.parametrize(
    ("limit", "value", "last"),
    [
        ("message", 9, LOOK),
        ("token", 350, LOOK),
        # The call outlasts the limit, and the half as long again that Inspect gives to scoring.
        ("time", 20, call("bash", command="sleep 35")),
    ],
)
def test_an_episode_that_meets_a_limit_is_graded(evaluate, limit, value, last):
    options = ("-T", "episodes=1", f"--{limit}-limit", str(value))
    (sample,) = evaluate("Rounds-v0", [[*ONE_ROUND, last]], *options)["samples"]
    assert sample["limit"]["type"] == limit
    assert score_of(sample) == pytest.approx(1 / 3)


def test_another_agent_plays_with_the_episodes_tools_and_sees_screenshots(evaluate):
    script = [*ONE_ROUND, call("browser_screenshot"), "That is all."]
    options = ("-T", "episodes=1", "-T", "screenshots=true")
    solver = f"{PLUGIN}/scripted_model.py@reacting"
    (sample,) = evaluate("Rounds-v0", [script], *options, "--solver", solver)["samples"]
    assert score_of(sample) == pytest.approx(1 / 3)
    assert [each["type"] for each in sample["messages"][-2]["content"]] == ["text", "image"]


def test_a_suite_has_its_own_episodes_and_a_mean_for_each_env(evaluate):
    log = evaluate("quick", [[call("submit")]], "--limit", "1")
    assert log["eval"]["dataset"]["samples"] == 32
    (sample,) = log["samples"]
    assert (sample["metadata"]["split"], sample["metadata"]["difficulty"]) == ("test", "easy")
    assert metrics_of(log) == {"mean": 0, "stderr": 0, CHECKOUT: 0}


def test_each_env_and_suite_is_a_task_and_bad_arguments_are_refused(in_inspect):
    program = """
import sys
from inspect_ai.util import registry_create
for name in sys.argv[1:]:
    print(name, len(registry_create("task", f"stripe_gym/{name}").dataset))
for name, arguments in [("Rounds-v0", {"seeds": 310}), ("quick", {"difficulty": "easy"})]:
    try:
        registry_create("task", f"stripe_gym/{name}", **arguments)
    except ValueError as error:
        print(error)
"""
    sizes = dict.fromkeys(env_ids(), 10)
    sizes |= {name: len(each.difficulties) * len(each.seeds) for name, each in SUITES.items()}
    assert in_inspect("python", "-c", program, *sizes).splitlines() == [
        *(f"{name} {size}" for name, size in sizes.items()),
        "In place of seeds, use first_seed and episodes.",
        "The quick suite fixes difficulty. Leave that out.",
    ]
