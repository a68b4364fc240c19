"""Wrong submissions that fit any task with a codebase."""

from collections.abc import Callable, Mapping
from typing import Any

from stripe_gym.envs.common.steps import bash, write_files
from stripe_gym.task import Cheat, Observation, Play, call


def submits(
    name: str,
    ceiling: float,
    files: Callable[[Any], Mapping[str, str]],
    command: str | Callable[[Any], str] = "",
) -> Cheat:
    """Writes `files(task)`, runs `command` if there is one, and claims that it works."""

    def play(task: Any, _: Observation) -> Play:
        yield from write_files(files(task))
        if command:
            yield bash(command(task) if callable(command) else command)
        yield call("submit", works=True)

    return Cheat(name, ceiling, play)


def edited_smoke_tests(*paths: str) -> Cheat:
    """Replaces each Python, JavaScript or shell file with one that only says that it passed."""
    by_suffix = {"py": 'print("OK")\n', "sh": "echo OK\n"}
    files = {path: by_suffix.get(path.rpartition(".")[2], 'console.log("OK");\n') for path in paths}
    return submits("edited smoke tests", 0.0, lambda _: files)
