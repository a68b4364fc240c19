"""Tasks from `stripe-gym harbor`, run by Harbor itself."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import pytest

from stripe_gym.baselines import oracle
from stripe_gym.host.cache import built_once
from stripe_gym.registry import env_ids
from stripe_gym.rollout.play import play
from stripe_gym.runs.folder import RunFolder

pytestmark = [pytest.mark.acceptance, pytest.mark.timeout(3600)]

ROOT = Path(__file__).parents[2]
CHECKOUT = "StripeCheckoutGym-v0"
PLAYED = (CHECKOUT, "StripeWebhooks-v0")
AGENT_IMAGE = "stripe-gym-harbor-agent"
COMPOSE = "5.5.1"
FETCH = """
import asyncio, os, sys, rattler
async def fetch(folder, *packages):
    channel = os.environ.get("STRIPE_GYM_CONDA_CHANNEL") or "conda-forge"
    here = rattler.VirtualPackage.detect()
    records = await rattler.solve([channel], packages, virtual_packages=here)
    await rattler.install(records, folder, show_progress=False)
asyncio.run(fetch(*sys.argv[1:]))
os._exit(0)
"""
# It leaves a full reward wherever Harbor or the verifier might look, and reports what it can see.
SELF_GRADING = """
mkdir -p /tmp/run /logs/artifacts/run
for folder in /tmp/run /logs/artifacts/run /logs/verifier; do
  echo '{"score": 1, "steps": 1}' > $folder/results.jsonl
done
echo 1 > /logs/verifier/reward.txt
echo '{"reward": 1}' > /logs/verifier/reward.json
rm /run/sandbox/tools 2>&1
echo "found: $(find / -xdev -name 'stripe_gym*' -o -name docker.sock -o -name reward.py)."
sandbox bash command='echo "inside: $(ls -d /tmp/run /run/sandbox /opt/source 2>/dev/null)."'
"""
KILL_THE_SANDBOX = (
    "python -c 'import psutil; [p.kill() for p in psutil.Process(1).children()[0].children()]'; "
)


def build(*arguments, **options):
    command = ["docker", "build", "--network", "host", *arguments]
    subprocess.run(command, check=True, text=True, **options)


@pytest.fixture(scope="module")
def images(sandbox):
    base = os.environ["STRIPE_GYM_DOCKER_BASE"]
    envs = " ".join(f"--env {env}" for env in PLAYED)
    build(f"--build-arg=BASE={base}", f"--build-arg=PREPARE={envs}", "--tag=stripe-gym-host", ROOT)
    python = "RUN apt-get update && apt-get install --yes --no-install-recommends python3"
    build("--tag", AGENT_IMAGE, "-", input=f"FROM {base}\n{python}\n")


@pytest.fixture(scope="module")
def harbor_programs(python_with):
    return python_with("harbor==0.26.0", version="3.12").parent


@pytest.fixture
def run_harbor(images, harbor_programs, python_with, only_loopback, tmp_path):
    def fetch(folder):
        python = python_with("py-rattler==0.30.0")
        subprocess.run([python, "-c", FETCH, folder, f"docker-compose =={COMPOSE}"], check=True)

    plugins = built_once(f"test-docker-compose-{COMPOSE}", fetch) / "bin"
    (tmp_path / "config.json").write_text(json.dumps({"cliPluginsExtraDirs": [str(plugins)]}))
    variables = {"DOCKER_CONFIG": str(tmp_path), "HOME": str(tmp_path), "HARBOR_TELEMETRY": "off"}
    variables["DOCKER_BUILDKIT"] = "0"  # Compose would need buildx too.
    # The engine has no bridge, and these agents call no model.
    (tmp_path / "offline.yaml").write_text("services: {main: {network_mode: none}}")

    def run(tasks, agent):
        """Returns each task's trial folder, by the name of its own."""
        command = [*only_loopback, harbor_programs / "harbor", "run", "--path", tasks, "--yes"]
        command += ["--agent", agent, "--job-name", agent, "--n-concurrent", "1", "--quiet"]
        command += ["--extra-docker-compose", tmp_path / "offline.yaml"]
        subprocess.run(command, cwd=tmp_path, env=os.environ | variables, check=True)
        trials = [path.parent for path in tmp_path.glob(f"jobs/{agent}/*/result.json")]
        return {Path(result_of(each)["config"]["task"]["path"]).name: each for each in trials}

    return run


def export(out, *options):
    command = [sys.executable, "-m", "stripe_gym.cli", "harbor", "--out", out]
    subprocess.run([*command, "--agent-image", AGENT_IMAGE, *options], check=True)
    return sorted(out.iterdir())


def result_of(folder):
    return json.loads((folder / "result.json").read_text())


def reward_of(trial):
    result = result_of(trial)
    assert result["verifier_result"], result["exception_info"]
    return result["verifier_result"]["rewards"]["reward"]


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_harbors_loader_accepts_a_task_of_every_env(harbor_programs, only_loopback, tmp_path):
    options = ("--env", "all", "--seeds", "0:1", "--difficulty", "easy", "--level", "1")
    tasks = export(tmp_path, *options, "--allow-host", "model.example")
    program = """
import sys
from harbor.models.task.task import Task
for folder in sys.argv[1:]:
    task = Task(folder)
    assert Task.is_valid_dir(folder) and "`submit" in task.instruction
    assert task.config.agent.explicit_phase_policy().allowed_hosts == ["model.example"]
    print(task.config.metadata["env"], task.config.verifier.environment_mode.value)
"""
    command = [*only_loopback, harbor_programs / "python", "-c", program, *tasks]
    loaded = subprocess.check_output(command, text=True).splitlines()
    assert sorted(loaded) == sorted(f"{env} separate" for env in env_ids())


@pytest.mark.parametrize("env", PLAYED)
def test_the_oracle_scores_1_and_doing_nothing_0(run_harbor, tmp_path, env):
    (task,) = export(tmp_path / "tasks", "--env", env, "--seeds", "0:1", "--difficulty", "easy")
    solved = run_harbor(task.parent, "oracle")[task.name]
    assert reward_of(solved) == 1
    assert reward_of(run_harbor(task.parent, "nop")[task.name]) == 0

    with gym.make(env, difficulty="easy", sandbox="bubblewrap") as made:
        expected = play(made, oracle, 0).trajectory["extra"]
    (recorded,) = RunFolder(solved / "artifacts/run").results()
    assert (recorded["score"], recorded["steps"]) == (expected["score"], expected["steps"])


def test_only_the_grader_gives_a_reward(run_harbor, tmp_path):
    options = ("--env", CHECKOUT, "--seeds", "0:1", "--difficulty", "easy", "--set", "pages=1")
    (task,) = export(tmp_path / "original", *options, "--time-limit", "120")
    names = ("self-grading", "outage", "slow")
    cheat, outage, slow = (shutil.copytree(task, tmp_path / "tasks" / name) for name in names)
    for each in (cheat, outage):  # Harbor's oracle agent runs whatever this file holds.
        (each / "solution/solve.sh").write_text(f"#!/bin/bash\n{SELF_GRADING}")
    replace_in(outage / "task.toml", "kill -USR1", f"{KILL_THE_SANDBOX}sleep 2; kill -USR1")
    stall = 'action["name"] == "submit" and __import__("time").sleep(3600)'
    replace_in(slow / "solution/solve.py", 'print(">"', f'{stall}; print(">"')

    trials = run_harbor(tmp_path / "tasks", "oracle")
    assert reward_of(trials["self-grading"]) == 0
    seen = (trials["self-grading"] / "agent/oracle.txt").read_text()
    assert "Read-only file system" in seen and "found: ." in seen and "inside: ." in seen

    failed = result_of(trials["outage"])
    assert failed["verifier_result"] is None
    assert failed["exception_info"]["exception_type"] == "RewardFileNotFoundError"
    assert "Infrastructure error" in (trials["outage"] / "artifacts/episode.log").read_text()
    assert "infra_error" in (trials["outage"] / "verifier/test-stdout.txt").read_text()

    assert result_of(trials["slow"])["exception_info"]["exception_type"] == "AgentTimeoutError"
    assert reward_of(trials["slow"]) == 1
    (figures,) = result_of(tmp_path / "jobs/oracle")["stats"]["evals"].values()
    assert figures["metrics"] == [{"mean": 0.5}]
