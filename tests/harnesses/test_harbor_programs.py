"""Harbor's tasks, with their programs run outside containers. `tests/docker/` runs Harbor."""

import asyncio
import fcntl
import json
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import time
import tomllib
from contextlib import contextmanager
from pathlib import Path

import gymnasium as gym
import pytest
import yaml
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from rounds_env import TASK
from typer.testing import CliRunner

from stripe_gym.cli import app
from stripe_gym.runs.folder import RunFolder

CHECKOUT = "StripeCheckoutGym-v0"
EASY = ("--env", CHECKOUT, "--difficulty", "easy", "--set", "pages=1")
SERVICE = f"""
import sys
from stripe_gym.harnesses.harbor.service import main
from stripe_gym.registry import register
register("Rounds-v0", "{TASK}")
main(*sys.argv[1:])
"""


def export(out, *options):
    return CliRunner().invoke(app, ["harbor", "--out", str(out), *options])


def one_task(out, *options):
    assert export(out, "--seeds", "3:4", *options).exit_code == 0
    (task,) = out.iterdir()
    return task


class Trial:
    """What Harbor does with a task."""

    def __init__(self, task, folder, **changes):
        self.task, self.folder, self.run = task, folder, folder / "run"
        self.variables = os.environ | {"SANDBOX_SOCKETS": str(folder)}
        services = yaml.safe_load((task / "environment/docker-compose.yaml").read_text())
        order = json.loads(services["services"]["episode"]["entrypoint"][-3]) | changes
        self.command = [sys.executable, "-c", SERVICE, json.dumps(order), folder, self.run]

    def program(self, name, *arguments, **options):
        command = [sys.executable, "-I", "-S", self.task / name, *arguments]
        return subprocess.run(
            command, env=self.variables, capture_output=True, text=True, **options
        )

    def sandbox(self, *words, **options):
        return self.program("environment/sandbox", *words, **options)

    def solve(self, key):
        return self.program("solution/solve.py", self.task / "environment/sandbox", key)

    def reward(self):
        self.service.send_signal(signal.SIGUSR1)
        with Path(f"{self.run}.lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
        reward = self.folder / "reward.txt"
        self.verdict = self.program("tests/reward.py", self.run, reward)
        return float(reward.read_text()) if reward.exists() else None


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def started(task):
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        trial = Trial(task, Path(folder))
        with subprocess.Popen(trial.command) as trial.service:
            try:
                wait_until(lambda: trial.service.poll() or Path(folder, "tools").exists())
                yield trial
            finally:
                trial.service.kill()


@pytest.fixture(scope="module")
def rounds_task(rounds_env, tmp_path_factory):
    return one_task(tmp_path_factory.mktemp("tasks"), "--env", rounds_env)


def test_the_oracle_needs_the_key_which_only_the_solution_has(tmp_path):
    task = one_task(tmp_path / "tasks", *EASY)
    with gym.make(CHECKOUT, difficulty="easy", pages=1) as env:
        text = env.reset(seed=3)[0]["task"]
    assert (task / "instruction.md").read_text().startswith(text)
    assert tomllib.loads((task / "task.toml").read_text())["metadata"]["pages"] == 1
    key = task / "solution/key"
    files = [path for path in task.rglob("*") if path.is_file()]
    assert [path for path in files if key.read_text() in path.read_text()] == [key]

    with started(task) as trial:
        (tmp_path / "guess").write_text("0" * 64)
        refused = trial.solve(tmp_path / "guess")
        assert (refused.returncode, refused.stdout) == (1, "")
        assert trial.solve(key).returncode == 0
        assert trial.reward() == 1


def test_a_shell_and_an_mcp_client_share_one_episode_which_is_graded_as_it_is_left(rounds_task):
    with started(rounds_task) as trial:
        text = "a = 'ü $HOME'\n\n"
        assert trial.sandbox("write_file", "path=1", "content", input=text).returncode == 0
        assert text.strip() in trial.sandbox("bash", "command=cat 1", "timeout=30").stdout
        wrong = trial.sandbox("bash", "command=ls", "timeout=soon")
        assert wrong.returncode == 1 and "not of type 'number'" in wrong.stdout
        assert "is not NAME=VALUE" in trial.sandbox("bash", "ls").stderr
        huge = trial.sandbox("write_file", "path=2", "content", input="x" * 20_000_000)
        assert huge.returncode == 1 and "too large" in huge.stderr
        assert trial.sandbox("write_file", "path=answer", "content=1").returncode == 0

        async def deploy():
            arguments = [str(rounds_task / "environment/sandbox"), "--mcp"]
            relay = StdioServerParameters(
                command=sys.executable, args=arguments, env=trial.variables
            )
            async with Client(stdio_client(relay)) as client:
                assert "deploy" in [tool.name for tool in (await client.list_tools()).tools]
                return (await client.call_tool("deploy", {})).content[0].text

        assert asyncio.run(deploy()) == "Round 2 of 3."
        assert trial.reward() == pytest.approx(1 / 3)


def test_an_agent_that_makes_no_call_scores_0_and_gets_no_second_episode(rounds_task):
    with started(rounds_task) as trial:
        assert trial.reward() == 0
        again = subprocess.run(trial.command, capture_output=True, text=True)
        assert again.returncode == 1 and "Address already in use" in again.stderr


def test_an_infra_error_leaves_no_reward(rounds_task):
    with started(rounds_task) as trial:
        trial.sandbox("write_file", "path=answer", "content=outage")
        assert "The episode is over" in trial.sandbox("deploy").stdout
        assert "The episode is over" in trial.sandbox("submit").stdout
        assert trial.reward() is None and "infra_error" in trial.verdict.stderr


def test_calls_that_still_wait_when_the_agent_stops_are_dropped(rounds_task):
    call = {"name": "bash", "arguments": {"command": "sleep 2"}}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
    head = "POST /mcp HTTP/1.1\r\nHost: localhost:1\r\nContent-Type: application/json\r\n"
    head += f"Accept: application/json, text/event-stream\r\nContent-Length: {len(body)}\r\n\r\n"
    with started(rounds_task) as trial:
        clients = [socket.socket(socket.AF_UNIX) for _ in range(30)]
        for client in clients:
            client.connect(str(trial.folder / "tools"))
            client.sendall((head + body).encode())
        assert select.select(clients, [], [], 300)[0]
        assert trial.reward() == 0
        assert 2 <= RunFolder(trial.run).results()[0]["steps"] < len(clients)
        for client in clients:
            client.close()


def test_an_image_with_another_version_of_the_task_does_not_start(rounds_task, tmp_path):
    trial = Trial(rounds_task, tmp_path, grader_revision=0)
    done = subprocess.run(trial.command, capture_output=True, text=True)
    assert done.returncode == 1 and "another version of this task" in done.stderr
    verdict = trial.program("tests/reward.py", trial.run, tmp_path / "reward.txt")
    assert "recorded no result" in verdict.stderr and not (tmp_path / "reward.txt").exists()


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ((), "--env or --suite"),
        (("--env", "Nothing-v0"), "There is no env"),
        ((*EASY, "--seeds", "5"), "--seeds takes A:B"),
        ((*EASY, "--seeds", "0:100001"), "at most 100,000"),
        ((*EASY, "--level", "3"), "level"),
        ((*EASY, "--set", "sandbox=docker"), "always bubblewrap"),
        ((*EASY, "--agent-image", "debian\nRUN true"), "not the name of a Docker image"),
        ((*EASY, "--allow-host", "https://model.example"), "not a host name"),
        (("--suite", "quick", "--split", "train"), "fixes split"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(tmp_path, options, reason):
    done = export(tmp_path, *options)
    assert done.exit_code == 2 and reason in done.output
    assert not list(tmp_path.iterdir())


def test_a_task_is_never_written_over(rounds_env, rounds_task):
    done = export(rounds_task.parent, "--env", rounds_env, "--seeds", "0:5")
    assert done.exit_code == 2 and "exists" in done.output
    assert list(rounds_task.parent.iterdir()) == [rounds_task]
