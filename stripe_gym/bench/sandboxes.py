"""Resets and shell steps against Docker's own commands, and the memory of idle episodes."""

import itertools
import shutil
import subprocess
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

import gymnasium
import psutil

from stripe_gym.agent import Env
from stripe_gym.bench.figure import Figure, in_turns, median_seconds, seconds
from stripe_gym.errors import InfraError, SetupError
from stripe_gym.registry import env_ids, task_of
from stripe_gym.sandbox import docker
from stripe_gym.sandbox.docker.engine import LABEL
from stripe_gym.task import call, load_task

CHECKOUT = "StripeCheckoutGym-v0"
OPEN_AT_ONCE = 64


def written_envs() -> list[str]:
    """Those that are made from products have figures of their own."""
    return [each for each in env_ids() if load_task(task_of(each)).category != "product"]


def resets() -> list[Figure]:
    others = [_reset(f"reset, {env_id}", env_id, "hard", 1) for env_id in written_envs()]
    return [_reset("reset, easy Checkout gym", CHECKOUT, "easy", 5), *others]


def shell_step() -> list[Figure]:
    with gymnasium.make(CHECKOUT, difficulty="easy", max_steps=10_000) as env, ExitStack() as stack:
        env.reset(seed=0)
        container = (image := _image()) and _container(image, stack)
        ours, baseline = in_turns(
            partial(median_seconds, partial(env.step, call("bash", command="true")), 50),
            lambda: median_seconds(partial(_docker, "exec", container, "true"), 3) if image else 0,
            rounds=9,
        )
    return [Figure("a bash step", "s", ours, "docker exec", baseline or None, "times faster", 15)]


def idle_memory() -> list[Figure]:
    each = idle_megabytes(partial(gymnasium.make, CHECKOUT, difficulty="easy"), OPEN_AT_ONCE)
    return [Figure(f"an idle episode, of {OPEN_AT_ONCE}", "MB", each, "", None, "at most", 30)]


def idle_megabytes(make: Callable[[], Env], count: int) -> float:
    """Resident memory counts a shared page once for each process, so this errs on the high side."""
    with ExitStack() as envs:

        def open_one(seed: int) -> None:
            env = envs.enter_context(make())
            env.reset(seed=seed)
            env.step(call("bash", command="true"))

        open_one(count)  # It pays for the imports.
        before = _resident_bytes()
        for seed in range(count):
            open_one(seed)
        return (_resident_bytes() - before) / count / 1e6


def _resident_bytes() -> int:
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(process.memory_info().rss for process in family)


def _reset(name: str, env_id: str, difficulty: str, target: int) -> Figure:
    seeds, image = itertools.count(), _image()
    with gymnasium.make(env_id, difficulty=difficulty) as env:

        def reset() -> None:
            env.reset(seed=next(seeds))

        def back_to_back() -> float:
            reset()  # It takes the spare sandbox, which has booted at leisure meanwhile.
            return median_seconds(reset, 3 * target)

        ours, baseline = in_turns(back_to_back, lambda: _start(image) if image else 0, rounds=3)
    against = "starting a container and running one command"
    return Figure(name, "s", ours, against, baseline or None, "times faster", target)


def _image() -> str:
    """Empty where there is no Docker to compare with."""
    try:
        return docker.image() if shutil.which("docker") else ""
    except SetupError:
        return ""


def _start(image: str) -> float:
    with ExitStack() as afterwards:
        return seconds(lambda: _docker("exec", _container(image, afterwards), "true"))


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
