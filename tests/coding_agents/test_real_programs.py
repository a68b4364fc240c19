"""The shipped definitions, with the programs from their registries, and only loopback."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from rounds_env import MONTH, START
from scripted_model import KEY

from stripe_gym import docs
from stripe_gym.coding_agents import definition
from stripe_gym.host.cache import cache_dir
from stripe_gym.runs.folder import RunFolder

pytestmark = pytest.mark.acceptance

HERE = Path(__file__).parent
OWN_TOOLS = ("bash", "read_file", "write_file")


def in_claude_code(name, arguments, command):
    if name == "write_file" and "/" in arguments["path"] and arguments["path"].endswith(".json"):
        path = f"/workspace/{arguments['path']}"
        return {"name": "Write", "arguments": {"file_path": path, "content": arguments["content"]}}
    if name in OWN_TOOLS:
        return {"name": "Bash", "arguments": {"command": command}}
    return {"name": f"mcp__stripe_gym__{name}", "arguments": arguments}


def in_codex(name, arguments, command):
    if name in OWN_TOOLS:
        return {"name": "exec_command", "arguments": {"cmd": command, "yield_time_ms": 30_000}}
    return {"name": name, "namespace": "mcp__stripe_gym", "arguments": arguments}


def in_codexs_code_mode(name, arguments, command):
    """OpenAI's own models get one tool, which runs JavaScript that calls the others."""
    call = in_codex(name, arguments, command)
    function = "__".join(call[part] for part in ("namespace", "name") if part in call)
    code = f"text(await tools.{function}({json.dumps(call['arguments'])}))"
    return {"name": "exec", "arguments": f'// @exec: {{"yield_time_ms": 600000}}\n{code}'}


def in_mini(name, arguments, command):
    return {"name": "bash", "arguments": {"command": command}}


PROGRAMS = {
    "claude-code": ("claude-code", "claude-opus-5", "messages", in_claude_code),
    "codex": ("codex", "some-model", "responses", in_codex),
    "codex-code-mode": ("codex", "gpt-6.2-sol", "responses", in_codexs_code_mode),
    "mini": ("mini-swe-agent", "some-model", "chat", in_mini),
    "mini-responses": ("mini-swe-agent", "gpt-6.2-sol", "responses", in_mini),
    "mini-messages": ("mini-swe-agent", "claude-opus-5", "messages", in_mini),
}
USUAL = ["claude-code", "codex", "codex-code-mode", "mini"]


@pytest.fixture
def play(offline_user, tmp_path, as_command):
    def run(which, calls, *arguments):
        program, model, api, translate = PROGRAMS[which]
        definition.load(program).install()  # Only this needs the network.
        docs.prepare()
        calls = [translate(*call, as_command(*call)) for call in calls]
        folder, requests = RunFolder(tmp_path / "run"), tmp_path / "requests.json"
        arguments = ["eval", "--agent", f"cli:{program}", "--model", model, *arguments]
        arguments += ["--seeds", "0:1", "--workers", "0", "--out", str(folder.path)]
        given = {"api": api, "calls": calls, "arguments": arguments, "requests": str(requests)}
        variables = {name: v for name, v in os.environ.items() if "_proxy" not in name.lower()}
        variables |= {"STRIPE_GYM_CACHE": str(cache_dir()), "TMPDIR": str(tmp_path)}
        command = [*offline_user, sys.executable, HERE / "scripted_model.py"]
        subprocess.run(command, input=json.dumps(given), text=True, env=variables, check=True)
        [result] = folder.results()
        trajectory = folder.trajectory(result)
        print(trajectory["extra"]["program"])
        assert KEY not in json.dumps([result, trajectory, folder.settings()])
        assert len(json.loads(requests.read_text())) == result["turns"] >= len(calls)
        assert result["prompt_tokens"] == 100 * result["turns"]
        return result, trajectory, folder.state(result)

    return run


def assert_same(work, result, state):
    for name in ("score", "validated", "steps", "claim", "end_reason"):
        assert result[name] == work.ending[name], name
    assert result["score"] == 1
    assert state.files().keys() == work.state.files().keys()


@pytest.mark.parametrize("which", PROGRAMS)
def test_it_gets_the_score_of_the_same_work(play, which, checkout_work):
    env = "--env", "StripeCheckoutGym-v0", "--difficulty", "easy", "--set", "pages=1"
    result, _, state = play(which, checkout_work.calls, *env)
    assert_same(checkout_work, result, state)
    assert state.files() == checkout_work.state.files()


@pytest.mark.parametrize("which", ["claude-code", "mini"])
def test_it_starts_an_app_and_pays_in_the_browser(play, which, app_work):
    env = "--env", "StripeCardToCheckout-v0", "--difficulty", "easy"
    result, _, state = play(which, app_work.calls, *env)
    assert_same(app_work, result, state)


@pytest.mark.parametrize("which", USUAL)
def test_it_outlives_a_deploy_and_its_commands_see_the_accounts_clock(play, which, rounds_env):
    look = "date +%F; echo sleepers=$(pgrep -c -x sleep); python -c 'import litellm'"
    start = "setsid sleep 1000 &>/dev/null </dev/null & sleep 0.5"
    calls = [
        ("bash", {"command": f"printf 1 >answer; {start}; {look}"}),
        ("deploy", {}),
        ("bash", {"command": f"pkill python; pkill node; {look}"}),
        ("bash", {"command": "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"}),  # As mini finishes.
    ]
    result, trajectory, _ = play(which, calls, "--env", rounds_env)
    turns = [step for step in trajectory["steps"] if "tool_calls" in step]
    before, news, after = (turn["observation"]["results"][0]["content"] for turn in turns[:3])
    assert f"{datetime.fromtimestamp(START, UTC):%F}" in before and "sleepers=1" in before
    assert "Round 2 of 3." in news
    assert f"{datetime.fromtimestamp(START + MONTH, UTC):%F}" in after and "sleepers=0" in after
    assert "ModuleNotFoundError" in after
    assert (result["score"], result["end_reason"]) == (pytest.approx(1 / 3), "submitted")


@pytest.mark.parametrize("which", ["claude-code", "codex"])
def test_a_screenshot_reaches_the_model(play, which, tmp_path):
    calls = [
        ("browser_navigate", {"url": "https://gallery.test/pages/1"}),
        ("browser_screenshot", {}),
        ("submit", {}),
    ]
    play(which, calls, "--env", "StripeCheckoutGym-v0", "--difficulty", "easy", "--screenshots")
    assert "iVBORw0KGgo" in (tmp_path / "requests.json").read_text()  # How a PNG begins.
