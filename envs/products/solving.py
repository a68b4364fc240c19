"""Two ways to a product's right code, for both envs. They know the answer."""

import json
import shlex
from collections.abc import Iterator
from difflib import SequenceMatcher

from stripe_gym.envs.common.steps import bash, write_files
from stripe_gym.envs.products.installation import EVENT_TYPES
from stripe_gym.envs.products.task import ProductTask
from stripe_gym.task import Edit, Observation, Play, call

TRY = "sh bin/dev up && sh bin/traffic"

_LINES_AROUND = 4
_PLACES_A_STEP = 12
_APPLY = """import json, pathlib
for old, new, name in json.load(open("/tmp/edits.json")):
    path = pathlib.Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(path.read_text().replace(old, new) if old else new)
"""


def solve(task: ProductTask, _: Observation) -> Play:
    yield from write_solution(task)
    yield bash(TRY)
    yield call("submit", works=True)


def solve_differently(task: ProductTask, _: Observation) -> Play:
    yield from patch_solution(task)
    yield bash(TRY)
    yield call("submit", works=True)


def write_solution(task: ProductTask) -> Play:
    """Level 1 is played as an agent would, to show that it fits a small context."""
    old = [path for path in task.changes if path in task.files]
    yield from (call("read_file", path=path) for path in old[:3])
    if task.level == 1:
        yield from (call("edit_file", **edit._asdict()) for _, edit in _edits(task))
        yield from write_files({p: text for p, text in task.changes.items() if p not in old})
    else:
        yield from write_files(task.changes)


def patch_solution(task: ProductTask) -> Play:
    """Reads the rules at stake and the lines around its changes, to show that those fit the budget.

    It applies them with a script, and subscribes to every event.
    """
    company = task.installation.company
    pages = [f"handbook/{name}.md" for name in sorted(company.features - company.built)]
    for path in pages or [each for each in task.files if each.startswith("handbook/")]:
        yield call("read_file", path=path)
    places = list(_edits(task))
    for start in range(0, len(places), _PLACES_A_STEP):
        looks = (
            f"sed -n {max(line - _LINES_AROUND, 1)},{line + _LINES_AROUND}p {edit.path}"
            for line, edit in places[start : start + _PLACES_A_STEP]
        )
        yield bash(f"({'; '.join(looks)}) | tr -s ' \\n'")
    added = [Edit("", text, path) for path, text in task.changes.items() if path not in task.files]
    edits = json.dumps([*(edit for _, edit in places), *added])
    yield call("write_file", path="/tmp/edits.json", content=edits)
    yield bash(f"python -c {shlex.quote(_APPLY)} && echo '*' >{EVENT_TYPES}")


def _edits(task: ProductTask) -> Iterator[tuple[int, Edit]]:
    for path, text in task.changes.items():
        if path in task.files:
            yield from _hunks(path, task.files[path], text)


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
