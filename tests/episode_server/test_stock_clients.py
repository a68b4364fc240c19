"""OpenEnv's own clients, against `stripe-gym host` on every address of a private network."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import pytest

from stripe_gym.envs.checkout.solution import solve
from stripe_gym.host.cache import cache_dir
from stripe_gym.task import call
from stripe_gym.tools import PRODUCTION_TOOLS, TOOLS

ENV = "StripeCheckoutGym-v0"
TASK = {"split": "test", "difficulty": "easy", "pages": 2}
STRIPE_GYM = """
import rounds_env
from stripe_gym import cli, registry
registry.register(rounds_env.ENV, rounds_env.TASK)
cli.main()
"""


@pytest.fixture(scope="module")
def local():
    """The reference solution with one answer removed, so that the score is neither 0 nor 1."""
    with gym.make(ENV, **TASK) as env:
        first, _ = env.reset(seed=4)
        script, actions, observations, seen = solve(None, first), [], [first], None
        while (action := script.send(seen))["name"] != "submit":
            actions.append(action)
            observations.append(seen := env.step(action)[0])
        for last in (call("bash", command="rm answers/1.json"), action):
            actions.append(last)
            seen, *_, info = env.step(last)
            observations.append(seen)
    return {"actions": actions, "observations": observations, "score": info["score"]}


@pytest.fixture(scope="module")
def seen(local, rounds_env, python_with, offline_user):
    left_out = "tests/episode_server/left_out_of_openenv.txt"
    python = python_with("openenv==0.10.0", "--excludes", left_out)
    host = [sys.executable, "-c", STRIPE_GYM, "host", "--address", "0.0.0.0", "--port", "0"]
    host += ["--env", ENV, "--env", rounds_env, "--size", "2", "--workers", "1"]
    asked = {"command": host, "row": {"env": ENV, "seed": 4, **TASK}, "actions": local["actions"]}
    page = (Path(__file__).parents[2] / "docs/episode-server.md").read_text()
    asked["examples"] = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    variables = {name: value for name, value in os.environ.items() if "_proxy" not in name.lower()}
    variables |= {"STRIPE_GYM_CACHE": str(cache_dir()), "RAY_TMPDIR": "/run", "HOME": "/run"}
    variables |= {"STRIPE_GYM_TOKEN": "a-token-for-these-tests"}
    command = [*offline_user, python, Path(__file__).with_name("stock_clients.py")]
    printed = subprocess.check_output(command, input=json.dumps(asked), text=True, env=variables)
    return json.loads(printed)


def test_a_whole_episode_goes_as_under_gym_make(seen, local):
    episode, steps = seen["episode"], len(local["actions"])
    assert 0 < local["score"] < 1
    assert episode["reward"] == [None] * steps + [local["score"]]
    assert episode["done"] == [False] * steps + [True]
    assert episode["observation"] == local["observations"]


def test_the_manuals_examples_run(seen):
    assert seen["examples"].split()[:2] == ["0.0", "shared"]


def test_the_tool_client_lists_and_calls_tools_and_is_paid(seen):
    played = seen["mcp"]
    assert played["task"] == "Round 1 of 2."
    assert {*TOOLS, *PRODUCTION_TOOLS} == set(played["tools"])
    deployed, mistaken, submitted = played["texts"]
    assert deployed == "Round 2 of 2." and mistaken.startswith("Error: ") and "over" in submitted
    assert played["ending"] == [0.5, True]


def test_a_rollout_that_is_cut_short_is_graded(seen):
    assert seen["cut_short"] == [0.5]


def test_an_infra_error_is_raised(seen):
    for message in (*seen["infra_error"], seen["failed_rollout"]):
        assert message.endswith("(code: INFRA_ERROR)")


def test_a_full_server_and_a_missing_token_are_raised(seen):
    assert seen["full"].endswith("(code: CAPACITY_REACHED)")
    assert "401" in seen["no_token"]


def test_openenvs_validator_passes_it(seen):
    assert seen["validation"]["passed_count"] == seen["validation"]["total_count"] > 0


def test_it_stops_cleanly_with_an_episode_open(seen):
    assert seen["status"] == 0
