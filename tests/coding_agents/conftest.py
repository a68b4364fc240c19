import json
import shlex
import sys
from pathlib import Path

import gymnasium
import pytest

from stripe_gym import baselines
from stripe_gym.coding_agents import CodingAgent
from stripe_gym.rollout import evaluate
from stripe_gym.rollout.play import play
from stripe_gym.snapshot import Snapshot

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE))

from scripted_model import KEY, Model  # noqa: E402


class Run:
    """Plays one episode with a program of the tests' own, and a model that types commands."""

    def __init__(self, model, env, folder):
        self.model, self.env, self.folder = model, env, folder

    def agent(self, script=None, **options):
        definition = HERE / "small_agent.toml"
        if script:
            definition = self.folder / "mine.toml"
            definition.write_text(f"apis = ['chat']\nscript = {json.dumps(script)}")
        usual = {"base_url": f"{self.model.root}/v1", "retries": 2}
        return CodingAgent(definition, "some-model", **usual | options)

    def __call__(self, *commands, agent=None, **settings):
        self.model.calls = [{"name": "shell", "arguments": {"command": c}} for c in commands]
        settings = {"seeds": [0], "workers": 0, "out": self.folder / "run"} | settings
        done = evaluate(settings.pop("env", self.env), agent or self.agent(), **settings)
        self.result, self.trajectory = done.results[0], done.trajectories[0]
        self.printed = self.trajectory["extra"]["program"]["output"]
        self.outputs = outputs_in(self.trajectory)
        return self.result


def outputs_in(trajectory):
    turns = [step for step in trajectory["steps"] if "tool_calls" in step]
    return [result["content"] for turn in turns for result in turn["observation"]["results"]]


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with Model() as running:
        yield running


@pytest.fixture
def run(model, rounds_env, tmp_path):
    return Run(model, rounds_env, tmp_path)


class Work:
    """What the reference solution does through `gym.make`, and how that ends."""

    def __init__(self, env_id, **settings):
        with gymnasium.make(env_id, difficulty="easy", **settings) as env:
            played = play(env, baselines.oracle, 0)
        calls = [step["tool_calls"][0] for step in played.trajectory["steps"][1:]]
        self.calls = [(call["function_name"], call["arguments"]) for call in calls]
        self.ending = played.trajectory["extra"]
        self.state = Snapshot.from_bytes(played.state)

    @staticmethod
    def as_command(name, arguments):
        if name == "bash":
            return arguments["command"]
        if name == "read_file":
            return shlex.join(["cat", arguments["path"]])
        if name == "write_file":
            path, content = map(shlex.quote, (arguments["path"], arguments["content"]))
            return f'mkdir -p "$(dirname {path})"; printf %s {content} >{path}'
        return shlex.join(["tool", name, json.dumps(arguments)])


@pytest.fixture(scope="session")
def checkout_work():
    return Work("StripeCheckoutGym-v0", pages=1)


@pytest.fixture(scope="session")
def app_work():
    """It starts a server, and pays in the browser."""
    return Work("StripeCardToCheckout-v0")


@pytest.fixture
def as_command():
    return Work.as_command
