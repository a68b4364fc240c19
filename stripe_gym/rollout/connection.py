"""This process's connection to a Ray cluster, which lasts while anything uses it."""

import contextlib
import logging
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any
from unittest.mock import patch

import psutil
import ray

from stripe_gym.errors import SetupError
from stripe_gym.host.forks import OwningProcess
from stripe_gym.rollout.loopback import NODE_OPTIONS, ray_on_loopback

_LOCAL_CLUSTER: dict[str, Any] = {**NODE_OPTIONS, "object_store_memory": 1 << 29}

changing = threading.Lock()
_users_of_our_connection: set[object] = set()
_after_shutdown = contextlib.ExitStack()
_connected_in: list[OwningProcess] = []
# The reaper waits for the end of its pipe, which a forked child would otherwise hold open.
os.register_at_fork(after_in_child=_after_shutdown.close)


def connect(user: object) -> None:
    """Uses the caller's own connection, or joins `RAY_ADDRESS`, or starts a local cluster."""
    if ray.is_initialized():
        for owner in _connected_in:
            owner.require()
    with changing:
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


def disconnect(user: object) -> None:
    with changing:
        if user in _users_of_our_connection:
            _users_of_our_connection.remove(user)
            if not _users_of_our_connection:
                ray.shutdown()
                _after_shutdown.close()
