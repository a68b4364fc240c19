"""Kills the app and spares the shell: `python -m _guest.kill_app WORKSPACE [JOB...]`.

The app is whatever listens on a TCP port or runs one of the jobs, and all that those started.
It prints how many processes that was.
"""

import signal
import sys
import time

from . import callers, processes

_PATIENCE_SECONDS = 5


def _servers() -> set[int]:
    sockets = callers._sockets()
    held = {pid: callers._held_by(pid, sockets) for pid in processes.ids()}
    return {pid for pid in held if any(each.listens for each in held[pid])}


def _listening_ports() -> set[int]:
    return {each.port for each in callers._sockets().values() if each.listens}


def main(workspace: str, *jobs: str) -> None:
    sockets, servers = callers._sockets(), _servers()
    ports = {one.port for pid in servers for one in callers._held_by(pid, sockets) if one.listens}
    app: set[int] = set()
    found = servers | callers.running(jobs, workspace)
    while found:  # Stopped first, so that no child is lost to a dying parent.
        for pid in found:
            processes.send(pid, signal.SIGSTOP)
        app |= found
        found = {pid for pid, parent in processes.parents().items() if parent in app} - app
    for pid in app:
        processes.send(pid, signal.SIGKILL)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while ports & _listening_ports() and time.monotonic() < deadline:
        time.sleep(0.01)
    print(len(app))


if __name__ == "__main__":
    main(*sys.argv[1:])
