import os
import runpy
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import gymnasium as gym
import pytest

from stripe_gym import baselines
from stripe_gym.errors import SetupError
from stripe_gym.grading.trial import Trial
from stripe_gym.rollout.play import play
from stripe_gym.sandbox import backends
from stripe_gym.sandbox.docker import engine
from stripe_gym.simulator import Account, Profile
from stripe_gym.snapshot import pack
from stripe_gym.task import call

REGISTRY_SUITE = runpy.run_path(str(Path(__file__).parents[1] / "envs/test_every_env.py"))
ENV = "StripeCheckoutGym-v0"
GALLERY = "https://gallery.test/"
TRAINER = """
import gymnasium, stripe_gym
from stripe_gym.task import call
env = gymnasium.make("StripeCheckoutGym-v0", difficulty="easy")
env.reset(seed=0)
env.step(call("bash", command="setsid nohup sleep 1000 &>/dev/null &"))
print(env.step(call("browser_navigate", url="https://gallery.test/"))[0]["browser"][:5], flush=True)
input()
"""


def containers():
    return engine.client().containers(all=True, filters={"label": engine.LABEL})


@pytest.fixture(autouse=True)
def none_is_left(module_player):
    yield
    module_player.env.close()
    assert containers() == []


def ending(env_id, sandbox):
    with gym.make(env_id, difficulty="easy", sandbox=sandbox) as env:
        trajectory = play(env, baselines.oracle, 0).trajectory
    return trajectory["steps"][0], trajectory["extra"]


@REGISTRY_SUITE["every_env_but_in_ci_only"](ENV)
def test_the_task_and_its_ending_are_those_of_bubblewrap(env_id, monkeypatch):
    expected = ending(env_id, "bubblewrap")
    monkeypatch.setenv("PATH", "/nowhere")  # So that the grader cannot use bubblewrap either.
    assert ending(env_id, "docker") == expected
    assert expected[1]["score"] == 1


def test_a_grader_drives_a_server_in_a_container():
    account = Account("trial", 1_900_000_000, Profile("Shop"))
    with backends.using("docker"), Trial(account, pack({"index.html": "Open"})) as trial:
        assert trial.start("python -m http.server 4242").ok
        assert (trial.request("GET", "/").text, len(containers())) == ("Open", 1)


def test_containers_have_no_network_no_capability_and_limits(player):
    player.browser_navigate(url=GALLERY)
    settings = [engine.client().inspect_container(each)["HostConfig"] for each in containers()]
    assert len(settings) == 2
    for each in settings:
        assert (each["NetworkMode"], each["CapDrop"], each["Binds"]) == ("none", ["ALL"], None)
        assert each["ReadonlyRootfs"] and each["Memory"] and each["PidsLimit"] and each["CpuQuota"]
    status = player.sh("grep -hE '^(CapBnd|NoNewPrivs)' /proc/1/status | cut -f2; id -un")
    assert status.split() == ["0" * 16, "1", "agent"]


def test_a_fork_crosses_from_bubblewrap(player):
    with gym.make(ENV, difficulty="easy", sandbox="bubblewrap") as env:
        env.reset(seed=5)
        env.step(call("bash", command="echo across > note"))
        player.env.reset(options={"snapshot": env.unwrapped.snapshot()})
    assert player.sh("cat note") == "across"


def test_killed_containers_end_the_episode_and_the_next_one_works(player):
    player.browser_navigate(url=GALLERY)
    for each in containers():
        engine.client().kill(each)
    player.sh("true")
    assert player.info["outcome"] == "infra_error"
    player.env.reset(seed=0)
    assert "Checkout pages" in player.browser_navigate(url=GALLERY)


def test_auto_picks_docker_and_a_killed_trainer_leaves_no_container(tmp_path):
    without_bubblewrap = os.environ | {"PATH": "/nowhere", "STRIPE_GYM_CACHE": tmp_path}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": without_bubblewrap}
    with subprocess.Popen([sys.executable, "-c", TRAINER], **pipes) as trainer:
        assert trainer.stdout.readline() == b"url: \n"
        assert len(containers()) == 2
        trainer.kill()
    for _ in range(600):
        if not containers():
            break
        time.sleep(0.1)


@pytest.mark.acceptance
def test_an_engine_over_tcp_runs_an_episode(monkeypatch):
    path = os.environ["DOCKER_HOST"].removeprefix("unix://")

    def copy(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_WR)

    def relay(listener):
        with suppress(OSError):
            while client := listener.accept()[0]:
                (server := socket.socket(socket.AF_UNIX)).connect(path)
                for ends in ((client, server), (server, client)):
                    threading.Thread(target=copy, args=ends, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener, monkeypatch.context() as patch:
        threading.Thread(target=relay, args=[listener], daemon=True).start()
        patch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{listener.getsockname()[1]}")
        assert ending(ENV, "docker")[1]["score"] == 1
        listener.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("DOCKER_HOST", "unix:///nonexistent/docker.sock", "Docker does not answer"),
        ("STRIPE_GYM_DOCKER_BASE", "NOT A NAME", "STRIPE_GYM_DOCKER_BASE names another"),
    ],
)
def test_what_is_missing_is_named(monkeypatch, variable, value, message):
    with monkeypatch.context() as patch, gym.make(ENV, sandbox="docker") as env:
        patch.setenv(variable, value)
        with pytest.raises(SetupError, match=message):
            env.reset(seed=0)


@pytest.mark.acceptance
def test_an_engine_without_the_images_loads_them_from_a_prepared_cache(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "stripe_gym.cli", *arguments, "--sandbox", "docker"]
        there = os.environ | {"STRIPE_GYM_CACHE": str(tmp_path)}
        return subprocess.run(command, env=there, capture_output=True, text=True, check=True)

    run("prepare")
    for image in engine.client().images():
        for tag in image["RepoTags"] or []:
            if tag.startswith(("stripe-gym-sandbox", "stripe-gym-browser")):
                engine.client().remove_image(tag)
    assert "Building" not in run("doctor").stderr
