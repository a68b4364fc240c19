import json
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest

from stripe_gym.errors import SetupError
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import call

ENV = "StripeCheckoutGym-v0"


def test_importing_the_package_loads_nothing_heavy():
    script = "import sys, stripe_gym; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"ray", "stripe", "playwright", "aiohttp"} & set(loaded)


def test_a_step_fills_the_channel_of_its_tool_alone(player):
    seen, _ = player.env.reset(seed=0)
    steps = {
        "terminal": call("bash", command="echo é"),
        "browser": call("browser_snapshot"),
        "docs": call("search_docs", query="trial"),
        "error": call("read_doc", doc_id="nowhere"),
    }
    assert [name for name in seen if seen[name]] == ["task"]
    for channel, action in steps.items():
        seen = player.env.step(action)[0]
        assert seen in player.env.observation_space
        assert [name for name in seen if seen[name]] == [channel]


def test_options_choose_the_instance_of_one_episode(player):
    _, plain = player.env.reset(seed=5)
    _, chosen = player.env.reset(seed=5, options={"split": "test", "difficulty": "medium"})
    assert (chosen["split"], chosen["difficulty"], chosen["seed"]) == ("test", "medium", 5)
    assert chosen["instance"] != plain["instance"]
    assert player.env.reset(seed=np.int64(5))[1] == plain


def test_an_unseeded_reset_names_a_seed_that_repeats_it(player):
    seen, info = player.env.reset()
    assert player.env.reset(seed=info["seed"]) == (seen, info)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"split": "dev"}, ValueError, "split must be one of train, test"),
        ({"difficulty": 3}, ValueError, "difficulty must be one of"),
        ({"pages": 0}, ValueError, "pages must be a whole number from 1 to 100"),
        ({"page": 2}, TypeError, "Unknown arguments"),
        ({"max_steps": 1.5}, ValueError, "max_steps must be a whole number"),
        ({"shaping": -1}, ValueError, "shaping must be"),
        ({"tools": ["sh"]}, ValueError, "Unknown tools"),
        ({"sandbox": "none"}, ValueError, "sandbox must be"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        gym.make(ENV, **arguments)


def test_without_bubblewrap_nothing_runs(monkeypatch, player):
    monkeypatch.setenv("PATH", "/nowhere")
    monkeypatch.setattr("stripe_gym.sandbox.portable.bubblewrap_command", list)
    with pytest.raises(SetupError, match="needs bubblewrap"):
        player.env.reset(seed=0)


def test_a_subset_of_tools_keeps_submit_and_refuses_the_rest():
    with gym.make(ENV, difficulty="easy", tools=["bash"]) as env:
        env.reset(seed=0)
        assert [tool["name"] for tool in env.unwrapped.tools] == ["bash", "submit"]
        assert "There is no tool" in env.step(call("read_file", path=".env"))[0]["error"]


def test_malformed_calls_use_up_the_budget_and_the_end_is_graded():
    with gym.make(ENV, difficulty="easy", pages=1, max_steps=2) as env:
        env.reset(seed=0)
        answer = json.dumps(env.unwrapped.task.answers[0])
        assert env.step(call("write_file", path="answers/1.json", content=answer))[1:4] == (
            0,
            False,
            False,
        )
        _, reward, terminated, truncated, info = env.step("nonsense")
        assert (reward, terminated, truncated) == (1.0, False, True)
        assert (info["end_reason"], info["outcome"], info["success"]) == (
            "max_steps",
            "graded",
            True,
        )
        with pytest.raises(gym.error.ResetNeeded):
            env.step(call("submit"))


def test_a_milestone_pays_once_and_is_repaid(player):
    rewards = []
    for _ in range(2):
        player.browser_navigate(url="https://gallery.test/pages/1")
        rewards.append(player.reward)
    player.submit(works=True)
    assert [*rewards, player.reward] == [0.05, 0, -0.05]
    assert player.info["reward_components"] == {"score": 0, "shaping": -0.05}


def test_our_own_fault_is_an_infra_error_with_no_score(new_processes, other_player):
    for process in new_processes():
        if process.name() == "bwrap":
            process.kill()
            process.wait(30)
    *_, terminated, truncated, info = other_player.env.step(call("bash", command="sleep 5"))
    assert (terminated, truncated) == (False, True)
    assert (info["outcome"], info["score"], info["success"]) == ("infra_error", None, False)
    other_player.env.reset(seed=0)
    assert other_player.sh("echo again") == "again"


def test_programs_and_pages_see_the_accounts_time(player):
    now = player.env.unwrapped.task.account.now
    assert abs(int(player.sh("date +%s")) - now) < 120
    assert abs(float(player.sh("python -c 'import time; print(time.time())'")) - now) < 120
    page = player.serve({"index.html": "<script>document.write(Date.now())</script>"})
    assert abs(int(page.splitlines()[1]) / 1000 - now) < 300


def test_the_final_state_can_be_stored_and_graded_again(player):
    task = player.env.unwrapped.task
    player.write_file(path="answers/1.json", content=json.dumps(task.answers[0]))
    player.submit()
    state = Snapshot.from_bytes(player.env.unwrapped.final_state.to_bytes())
    assert state == player.env.unwrapped.final_state
    assert type(task)(state.instance).grade(state).success


def test_no_event_tells_how_the_account_was_set_up(player):
    events = player.sh(
        "source .env; curl -s https://api.stripe.com/v1/events -u $STRIPE_SECRET_KEY:"
    )
    assert json.loads(events)["data"] == []


def test_the_host_of_card_authentication_serves_pages(player):
    page = player.sh("curl -s https://checkout.stripe.com/nowhere")
    assert "<html" in page
    assert player.sh("curl -s https://hooks.stripe.com/nowhere") == page
