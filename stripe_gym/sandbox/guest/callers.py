"""Telling whether a connection to Stripe is the app's. It opens only the kernel's own files."""

import contextlib
import os
import re
from collections.abc import Sequence, Set
from typing import NamedTuple

from . import processes

_LISTENING = "0A"
_LINE_BYTES = 1 << 15  # A class path can be long.
_PYTHON = re.compile(r"python[\d.]*")
_PYTHON_OPTION = re.compile(r"-[^-cmWX]*([cmWX])(.*)", re.DOTALL)  # One that takes a value.
_NODE_RUNS_TEXT = ("-", "-e", "-p", "-pe", "--eval", "--print")
_NODE_TAKES_VALUE = ("-r", "--require", "--import", "--env-file")
_JAVA_TAKES_VALUE = ("-cp", "-classpath", "--class-path", "--add-modules", "--add-opens")


class _Socket(NamedTuple):
    port: int
    peer_port: int
    listens: bool


def running(jobs: Sequence[str], workspace: str) -> set[int]:
    """The processes that run one of these files of the workspace."""
    wanted = {os.path.normpath(f"{workspace}/{job}") for job in jobs}
    found = set()
    for pid in processes.ids() if jobs else ():
        with contextlib.suppress(OSError), open(f"/proc/{pid}/cmdline", "rb", 0) as line:  # noqa: PTH123
            for file in _main_files(os.fsdecode(line.read(_LINE_BYTES)).split("\0")):
                # A job may have left the folder in which it was started.
                folders = (os.readlink(f"/proc/{pid}/cwd"), workspace)  # noqa: PTH115
                if wanted & {os.path.normpath(os.path.join(each, file)) for each in folders}:  # noqa: PTH118
                    found.add(pid)
    return found


def is_app(caller_port: int, stripe_port: int, app_port: int, jobs: Set[int]) -> bool:
    """The app is the server on `app_port`, the `jobs`, and all that they started."""
    parents, sockets = processes.parents(), _sockets()
    held = {pid: _held_by(pid, sockets) for pid in parents}
    app = {*jobs, *(pid for pid in held if _Socket(app_port, 0, True) in held[pid])}
    while children := {pid for pid, parent in parents.items() if parent in app} - app:
        app |= children
    callers = {pid for pid in held if _Socket(caller_port, stripe_port, False) in held[pid]}
    # A proxy has accepted a connection from the app. A smoke test has only made one to it.
    listening = {each.port for each in sockets.values() if each.listens}
    accepted = {
        _Socket(each.peer_port, each.port, False)
        for pid in app
        for each in held.get(pid, ())
        if each.peer_port in listening
    }
    return any(pid in app or held[pid] & accepted for pid in callers)


def connected_to(port: int) -> set[int]:
    """The processes that hold a connection to this port."""
    sockets = {name: each for name, each in _sockets().items() if each.peer_port == port}
    return {pid for pid in processes.ids() if _held_by(pid, sockets)}


def _main_files(argv: list[str]) -> list[str]:
    """The names that the file which this command line runs could have."""
    program, words = argv[0].rpartition("/")[2], iter(argv[1:])
    if _PYTHON.fullmatch(program):
        for word in words:
            if word == "-" or not word.startswith("-"):
                return [word]
            if option := _PYTHON_OPTION.fullmatch(word):
                module = (option[2] or next(words, "")).replace(".", "/")
                if option[1] in "cm":
                    return [f"{module}.py", f"{module}/__main__.py"] if option[1] == "m" else []
    elif program == "node":
        for word in words:
            if word.partition("=")[0] in _NODE_RUNS_TEXT:
                break
            if word in _NODE_TAKES_VALUE:
                next(words, "")
            elif not word.startswith("-"):
                return [word, f"{word}.js"]
    elif program == "java":
        for word in words:
            if word in _JAVA_TAKES_VALUE:
                next(words, "")
            elif not word.startswith(("-", "@")):  # A jar, a source file or a class.
                return [word, f"src/main/java/{word.replace('.', '/')}.java"]
    return []


def _sockets() -> dict[str, _Socket]:
    """The TCP sockets, by the name that a link in /proc/PID/fd gives them."""
    sockets = {}
    for table in ("/proc/net/tcp", "/proc/net/tcp6"):
        with contextlib.suppress(FileNotFoundError), open(table) as rows:  # noqa: PTH123
            for row in map(str.split, list(rows)[1:]):
                port, peer_port = (int(address[-4:], 16) for address in row[1:3])
                sockets[f"socket:[{row[9]}]"] = _Socket(port, peer_port, row[3] == _LISTENING)
    return sockets


def _held_by(pid: int, sockets: dict[str, _Socket]) -> set[_Socket]:
    names = set()
    with contextlib.suppress(OSError):  # The process has ended.
        for number in os.listdir(f"/proc/{pid}/fd"):  # noqa: PTH208
            with contextlib.suppress(OSError):  # It has closed this one.
                names.add(os.readlink(f"/proc/{pid}/fd/{number}"))  # noqa: PTH115
    return {sockets[name] for name in names & sockets.keys()}
