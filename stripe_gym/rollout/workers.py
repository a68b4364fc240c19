"""The Ray actors that envs live in, and the cluster that they run on."""

import contextlib
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from unittest.mock import patch

import psutil
import ray
from ray.exceptions import RayError, RayTaskError

from stripe_gym.errors import InfraError, SetupError
from stripe_gym.host.forks import OwningProcess
from stripe_gym.rollout.loopback import NODE_OPTIONS, ray_on_loopback
from stripe_gym.rollout.recipe import Recipe, Slots

_CLOSE_SECONDS = 20
_LOCAL_CLUSTER: dict[str, Any] = {**NODE_OPTIONS, "object_store_memory": 1 << 29}

_connecting = threading.Lock()
_users_of_our_connection: set["Workers"] = set()
_after_shutdown = contextlib.ExitStack()
_connected_in: list[OwningProcess] = []
# The reaper waits for the end of its pipe, which a forked child would otherwise hold open.
os.register_at_fork(after_in_child=_after_shutdown.close)


class WorkerLost(InfraError):
    """A worker died, and the episodes in it with it. A new one has taken its place."""


class Call:
    """A function that is running in a slot."""

    def __init__(self, reference: Any, on_loss: Callable[[], None]) -> None:
        self.reference = reference
        self._on_loss = on_loss

    def result(self) -> Any:
        """What the function returned. It raises what the function raised, or `WorkerLost`."""
        try:
            return ray.get(self.reference)
        except RayTaskError as error:
            raise error.cause from error
        except RayError as error:
            self._on_loss()
            raise WorkerLost(f"A Ray worker was lost: {error}") from error


class Workers:
    """Slots dealt out over actors. Each slot has a thread, so none waits for another."""

    def __init__(
        self, count: int | None, slots: int, actor_options: Mapping[str, Any] | None = None
    ) -> None:
        """`count` actors, or one for each of the cluster's CPUs, and no more than `slots`."""
        _connect(self)
        self.owner = OwningProcess("This group of Ray workers")
        count = min(count or max(int(ray.cluster_resources().get("CPU", 1)), 1), slots)
        self._options = {
            "num_cpus": 0,  # Episodes mostly wait, and a reserved CPU could block a trainer.
            "memory": 1,  # Ray ignores the strategy of an actor that asks for nothing at all.
            "scheduling_strategy": "SPREAD",
            **(actor_options or {}),
            "max_concurrency": -(-slots // count) + 1,
        }
        self._actors = [self._start() for _ in range(count)]

    def call(
        self, slot: int, recipe: Recipe, function: Callable[..., Any], *arguments: Any
    ) -> Call:
        """Starts `function(env, *arguments)` on the slot's env, which is built if need be."""
        return self.send(slot, "apply", recipe, function, *arguments)

    def send(self, slot: int, method: str, *arguments: Any) -> Call:
        """Starts a method of `Slots`, for this slot."""
        self.owner.require()
        index = slot % len(self._actors)
        actor = self._actors[index]

        def replace() -> None:
            if self._actors[index : index + 1] == [actor]:
                ray.kill(actor)
                self._actors[index] = self._start()

        return Call(getattr(actor, method).remote(slot, *arguments), replace)

    def glimpse(self, slot: int, steps_seen: int | None) -> Any:
        """For a thread that only looks on, and so replaces no worker."""
        with _connecting:  # On a Ray that has been shut down, a call would start another.
            asked = self._actors and self.send(slot, "glimpse", steps_seen).reference.future()
        return asked and asked.result(_CLOSE_SECONDS)

    def close(self, wait: bool = True) -> None:
        """Without `wait`, running episodes are cut off. Their sandboxes die with the actors."""
        if not self.owner.is_this_one:
            return
        actors, self._actors = self._actors, []
        if actors and ray.is_initialized():
            if wait:
                with contextlib.suppress(RayError):
                    ray.get([actor.close.remote() for actor in actors], timeout=_CLOSE_SECONDS)
            for actor in actors:
                ray.kill(actor)
        _disconnect(self)

    def _start(self) -> Any:
        return ray.remote(Slots).options(**self._options).remote()


def _connect(user: Workers) -> None:
    """Uses the caller's own connection, or joins `RAY_ADDRESS`, or starts a local cluster."""
    if ray.is_initialized():
        for owner in _connected_in:
            owner.require()
    with _connecting:
        _connected_in[:] = [OwningProcess("Ray")]
        if not ray.is_initialized():
            os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
            os.environ.setdefault("RAY_raylet_start_wait_time_s", "180")  # For a busy machine.
            address = os.environ.get("RAY_ADDRESS")
            local = {} if address else _LOCAL_CLUSTER
            before = set(psutil.Process().children())
            try:
                with ray_on_loopback(), _without_uploads():
                    ray.init(address or "local", logging_level=logging.WARNING, **local)
            except Exception as error:  # Ray raises some of these bare.
                raise SetupError(f"Ray did not start (RAY_ADDRESS={address}): {error}") from error
            _users_of_our_connection.clear()
            if local:
                _end_agents_with_us(set(psutil.Process().children()) - before)
        elif not _users_of_our_connection:
            return
        _users_of_our_connection.add(user)


def _without_uploads() -> contextlib.AbstractContextManager[object]:
    """Under `uv run`, Ray would copy the working folder, with its runs and keys, to every node."""
    setting = "RAY_ENABLE_UV_RUN_RUNTIME_ENV"
    if setting in os.environ:
        return contextlib.nullcontext()
    return patch(f"ray._private.ray_constants.{setting}", False)


def _end_agents_with_us(started: set[psutil.Process]) -> None:
    agents: list[psutil.Process] = []
    for process in started:
        with contextlib.suppress(psutil.Error):
            agents += process.children() if process.name() == "raylet" else []
    script = Path(__file__).with_name("process_reaper.py")
    command = [sys.executable, "-P", str(script), *(str(agent.pid) for agent in agents)]
    _after_shutdown.enter_context(
        subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
    )


def _disconnect(user: Workers) -> None:
    with _connecting:
        if user in _users_of_our_connection:
            _users_of_our_connection.remove(user)
            if not _users_of_our_connection:
                ray.shutdown()
                _after_shutdown.close()
