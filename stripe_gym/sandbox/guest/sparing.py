"""Killing what a coding agent has started, while the agent itself waits for the answer."""

import asyncio
import os
import signal
from collections.abc import Set

from . import callers, processes

_AGENT_FOLDER = "/opt/agent/"  # As in agent_program.py.
_POLL_SECONDS = 0.01


async def kill_others(commands: Set[int], port: int) -> None:
    """Spares `commands`, the agent's own executables, and whoever waits for the host on `port`."""
    processes.send(-1, signal.SIGSTOP)
    try:
        parents = processes.parents()
        spared = callers.connected_to(port)
        while readers := _reading_from(spared) - spared:  # As `head` in `tool deploy | head`.
            spared |= readers
        spared |= commands
        spared |= {pid for pid in parents if _link(pid, "exe").startswith(_AGENT_FOLDER)}
        while above := {parents.get(pid, 1) for pid in spared} - spared:
            spared |= above
        for pid in (killed := parents.keys() - spared):
            processes.send(pid, signal.SIGKILL)
    finally:
        processes.send(-1, signal.SIGCONT)
    while any(map(processes.resident_bytes().get, killed)):  # A spared parent may reap nobody.
        await asyncio.sleep(_POLL_SECONDS)


def _reading_from(writers: Set[int]) -> set[int]:
    pipes = {name for pid in writers if (name := _link(pid, "fd/1")).startswith("pipe:")}
    return {pid for pid in processes.ids() if _link(pid, "fd/0") in pipes}


def _link(pid: int, name: str) -> str:
    try:
        return os.readlink(f"/proc/{pid}/{name}")  # noqa: PTH115
    except OSError:
        return ""
