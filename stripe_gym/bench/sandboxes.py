"""Resets and shell steps against Docker's own commands, and the memory of idle episodes."""

import itertools
import shutil
import statistics
import subprocess
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial

import gymnasium
import psutil

from stripe_gym.bench.figure import Figure, median_seconds, seconds
from stripe_gym.errors import InfraError, SetupError
from stripe_gym.registry import env_ids
from stripe_gym.sandbox import docker
from stripe_gym.sandbox.docker.engine import LABEL
from stripe_gym.task import call

CHECKOUT = "StripeCheckoutGym-v0"
OPEN_AT_ONCE = 64


def resets() -> list[Figure]:
    against = "starting a container and running one command"
    baseline = _with_docker(lambda image: statistics.median(_start(image) for _ in range(7)))
    easy = _reset_seconds(CHECKOUT, "easy", 40)
    figures = [Figure("reset, easy Checkout gym", "s", easy, against, baseline, "times faster", 5)]
    for env_id in env_ids():
        hard = _reset_seconds(env_id, "hard", 7)
        figures += [Figure(f"reset, {env_id}", "s", hard, against, baseline, "times faster", 1)]
    return figures


def shell_step() -> list[Figure]:
    with gymnasium.make(CHECKOUT, difficulty="easy", max_steps=1000) as env:
        env.reset(seed=0)
        ours = median_seconds(partial(env.step, call("bash", command="true")), 500)
    baseline = _with_docker(_exec_seconds)
    return [Figure("a bash step", "s", ours, "docker exec", baseline, "times faster", 15)]


def idle_memory() -> list[Figure]:
    """Resident memory counts a shared page once for each process, so this errs on the high side."""
    with ExitStack() as envs:

        def open_one(seed: int) -> None:
            env = envs.enter_context(gymnasium.make(CHECKOUT, difficulty="easy"))
            env.reset(seed=seed)
            env.step(call("bash", command="true"))

        open_one(OPEN_AT_ONCE)  # It pays for the imports.
        before = _resident_bytes()
        for seed in range(OPEN_AT_ONCE):
            open_one(seed)
        each = (_resident_bytes() - before) / OPEN_AT_ONCE / 1e6
    return [Figure(f"an idle episode, of {OPEN_AT_ONCE}", "MB", each, "", None, "at most", 30)]


def _resident_bytes() -> int:
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(process.memory_info().rss for process in family)


def _reset_seconds(env_id: str, difficulty: str, rounds: int) -> float:
    seeds = itertools.count()
    with closing(gymnasium.make(env_id, difficulty=difficulty)) as env:
        return median_seconds(lambda: env.reset(seed=next(seeds)), rounds)


def _with_docker(measure: Callable[[str], float]) -> float | None:
    """None where there is no Docker to compare with."""
    try:
        return measure(docker.image()) if shutil.which("docker") else None
    except SetupError:
        return None


def _start(image: str) -> float:
    with ExitStack() as afterwards:
        return seconds(lambda: _docker("exec", _container(image, afterwards), "true"))


def _exec_seconds(image: str) -> float:
    with ExitStack() as afterwards:
        return median_seconds(partial(_docker, "exec", _container(image, afterwards), "true"), 30)


def _container(image: str, afterwards: ExitStack) -> str:
    options = ("--detach", "--rm", "--network=none", f"--label={LABEL}")
    container = _docker("run", *options, image, "sleep", "300")
    afterwards.callback(_docker, "rm", "--force", container)
    return container


def _docker(*arguments: str) -> str:
    done = subprocess.run(["docker", *arguments], capture_output=True, text=True)
    if done.returncode:
        raise InfraError(f"docker {arguments[0]} failed: {done.stderr}")
    return done.stdout.strip()
