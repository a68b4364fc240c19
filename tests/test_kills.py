"""Our own parts, killed from outside."""

import contextlib
import subprocess
import sys
import time
from functools import partial

import gymnasium as gym
import psutil
import pytest

from stripe_gym import baselines
from stripe_gym.grading.trial import Trial
from stripe_gym.grading.visitor import Visitor
from stripe_gym.rollout.play import play
from stripe_gym.task import call

GALLERY = "https://gallery.test/"
TRAINER = """
import sys, gymnasium, stripe_gym
from stripe_gym.task import call
make = {"vectorization_mode": sys.argv[1], "difficulty": "easy"}
envs = gymnasium.make_vec("StripeCheckoutGym-v0", 1, **make)
envs.reset(seed=0)
envs.step([call("bash", command="setsid nohup sleep 1000 &>/dev/null &")])
envs.step([call("browser_navigate", url="https://gallery.test/")])
print("ready", flush=True)
input()
"""


def is_sandbox(process):
    return process.cmdline()[:1] == ["/opt/python/bin/python3"] and "_guest" in process.cmdline()


def is_chromium(process):
    return "headless" in process.name() or "chromium" in process.name()


def is_driver(process):
    return "run-driver" in process.cmdline()


def kill(is_wanted):
    """Among this process's own descendants."""
    wanted = []
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            wanted += [process] * is_wanted(process)
    assert wanted
    for process in wanted:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    assert survivors(wanted) == []


def survivors(processes, seconds=30):
    """It reaps nothing, so the owners of these processes still hear of their ends."""

    def is_alive(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    for _ in range(seconds * 10):
        if not (processes := list(filter(is_alive, processes))):
            break
        time.sleep(0.1)
    return processes


def test_a_killed_sandbox_ends_the_episode_unscored(player):
    kill(is_sandbox)
    player.sh("true")
    assert (player.info["outcome"], player.info["score"]) == ("infra_error", None)
    player.env.reset(seed=0)
    assert player.sh("echo again") == "again"


@pytest.mark.parametrize("is_wanted", [is_chromium, is_driver])
def test_a_killed_browser_is_started_again(player, is_wanted):
    player.browser_navigate(url=GALLERY)
    kill(is_wanted)
    player.browser_snapshot()
    assert "Checkout pages" in player.browser_navigate(url=GALLERY)
    kill(is_wanted)
    player.env.reset(seed=0)
    assert "Checkout pages" in player.browser_navigate(url=GALLERY)
    kill(is_wanted)
    player.env.close()


def kill_once_before(monkeypatch, owner, method, is_wanted):
    original = getattr(owner, method)

    def killing(*arguments, **keywords):
        monkeypatch.undo()
        kill(is_wanted)
        return original(*arguments, **keywords)

    monkeypatch.setattr(owner, method, killing)


def test_a_sandbox_killed_under_the_grader_gives_no_score(monkeypatch):
    kill_once_before(monkeypatch, Trial, "request", is_sandbox)
    with gym.make("StripeSubscriptionGym-v0", difficulty="easy") as env:
        assert play(env, baselines.oracle, 0).trajectory["extra"]["outcome"] == "infra_error"


@pytest.mark.acceptance
@pytest.mark.parametrize("is_wanted", [is_chromium, is_driver])
def test_a_browser_killed_under_the_grader_lowers_no_score(monkeypatch, is_wanted):
    kill_once_before(monkeypatch, Visitor, "stripe_frame", is_wanted)
    with gym.make("StripeEmbeddedCheckout-v0", difficulty="easy") as env:
        assert play(env, baselines.oracle, 0).trajectory["extra"]["score"] == 1


@pytest.mark.parametrize(
    "mode", ["sync", pytest.param("vector_entry_point", marks=pytest.mark.acceptance)]
)
def test_nothing_outlives_a_killed_trainer(mode):
    command = [sys.executable, "-c", TRAINER, mode]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as trainer:
        assert b"ready\n" in iter(trainer.stdout.readline, b"")
        family = psutil.Process(trainer.pid).children(recursive=True)
        assert any(map(is_sandbox, family)) and any(map(is_chromium, family))
        trainer.kill()
    assert [each.cmdline() for each in survivors(family)] == []


def test_a_process_keeps_one_spare_sandbox_and_survives_its_loss(new_processes):
    with contextlib.ExitStack() as stack:
        make = partial(gym.make, "StripeCheckoutGym-v0", difficulty="easy")
        envs = [stack.enter_context(make()) for _ in range(2)]
        for env in envs * 3:
            env.reset(seed=0)
            assert "mark" not in env.step(call("bash", command="ls; touch mark"))[0]["terminal"]
        for _ in range(300):  # The spare may still be on its way.
            if (running := sum(map(is_sandbox, new_processes()))) == 3:
                break
            time.sleep(0.1)
        assert running == 3
        kill(is_sandbox)
        envs[0].reset(seed=0)
        assert envs[0].step(call("bash", command="echo again"))[0]["terminal"] == "again"
    assert new_processes() == []
