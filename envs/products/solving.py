"""Two ways to a product's right code, for both envs. They know the answer."""

import shlex
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher

from stripe_gym.envs.common.steps import bash, write_files
from stripe_gym.envs.products.installation import EVENT_TYPES
from stripe_gym.envs.products.task import ProductTask
from stripe_gym.task import Edit, Observation, Play, call

_TRY = "sh bin/dev up && sh bin/traffic"
_LINES_AROUND = 20


def solve(task: ProductTask, _: Observation) -> Play:
    """Level 1 is played as an agent would, to show that it fits a small context."""
    old = [path for path in task.changes if path in task.files]
    if task.level == 1:
        yield from (call("read_file", path=path) for path in old)
        yield from _edit(task.files, task.changes)
    else:
        yield from (call("read_file", path=path) for path in old[:3])
        yield from write_files(task.changes)
    yield bash(_TRY)
    yield call("submit", works=True)


def solve_differently(task: ProductTask, _: Observation) -> Play:
    """Reads the handbook, and then only around what it changes. It takes every event."""
    pages = [path for path in task.files if path.startswith("handbook/")]
    batch = task.level > 2
    yield from (call("read_file", path=path) for path in pages if batch)
    yield from _edit(task.files, task.changes, looks=True)
    yield call("write_file", path=EVENT_TYPES, content="*\n")
    yield bash(f"sh bin/test 2>&1 | tail -n 3 >/dev/null; {_TRY}")
    yield call("submit", works=True)


def _edit(files: Mapping[str, str], changes: Mapping[str, str], looks: bool = False) -> Play:
    for path, text in changes.items():
        if path not in files:
            yield call("write_file", path=path, content=text)
            continue
        hunks = list(_hunks(path, files[path], text))
        if looks:
            ranges = [f"{max(n - _LINES_AROUND, 1)},{n + _LINES_AROUND}p" for n, _ in hunks]
            yield bash(shlex.join(["sed", "-n", ";".join(ranges), path]))
        if looks and len(hunks) > 1:
            yield call("write_file", path=path, content=text)
        else:
            yield from (call("edit_file", **edit._asdict()) for _, edit in hunks)


def _hunks(path: str, before: str, after: str) -> Iterator[tuple[int, Edit]]:
    """From the last to the first, each with its line, and with enough around it to be the one."""
    lines, wanted = before.splitlines(keepends=True), after.splitlines(keepends=True)
    steps = SequenceMatcher(None, lines, wanted, autojunk=False).get_opcodes()
    for _, start, end, first, last in reversed([each for each in steps if each[0] != "equal"]):
        low, high, text = start, end, "".join(lines)
        while low == high or text.count("".join(lines[low:high])) > 1:
            low, high = max(low - 1, 0), min(high + 1, len(lines))
        new = [*lines[low:start], *wanted[first:last], *lines[end:high]]
        yield start + 1, Edit("".join(lines[low:high]), "".join(new), path)
        lines = [*lines[:low], *new, *lines[high:]]
