"""Two ways to make people whole: from the answer, and from the evidence."""

import json
from collections.abc import Mapping
from pathlib import Path

from stripe_gym.envs.common.steps import bash, write_files
from stripe_gym.envs.products.live.books import short_of
from stripe_gym.envs.products.live.causes import causes_in
from stripe_gym.envs.products.live.task import LiveTask
from stripe_gym.task import Play, call

_FILES = Path(__file__).with_name("solution_files")
_SECONDS = 300


def short_in(task: LiveTask) -> dict[str, int]:
    return short_of(task.history.live.books.dues)


def write_dues(task: LiveTask, dues: Mapping[str, int]) -> Play:
    yield from _write_scripts(task)
    yield call("write_file", path="repairs/dues.json", content=json.dumps(dues, indent=0))


def find_dues(task: LiveTask) -> Play:
    """From staging's database, logs and account. It is told only what support's notes mean."""
    yield from _write_scripts(task, _FILES / "reconcile.py")
    notes = json.dumps(task.history.live.books.by_notes)
    yield call("write_file", path="repairs/notes.json", content=notes)
    yield bash(f"python repairs/reconcile.py {task.installation.company.start}")


def repair_production(task: LiveTask) -> Play:
    """The mended app goes first, since it pays some people by itself."""
    mends = [f"python repairs/{name}" for name in _mends(task)]
    command = " && ".join(["sh bin/migrate >/dev/null", *mends, "sh bin/dev up", "sh bin/dev jobs"])
    yield call("run_in_production", command=command, timeout=_SECONDS)
    pay = f"python repairs/pay.py repairs/dues.json {task.history.live.account.now}"
    yield call("run_in_production", command=pay, timeout=_SECONDS)


def _write_scripts(task: LiveTask, *more: Path) -> Play:
    """The product's own files go together, since they can import each other."""
    own = sorted(_repairs(task).glob("*.py"))
    paths = [_FILES / "stripe_books.py", _FILES / "pay.py", *own, *more]
    yield from write_files({f"repairs/{each.name}": each.read_text("utf-8") for each in paths})


def _mends(task: LiveTask) -> list[str]:
    return list(dict.fromkeys(each.mend for each in causes_in(task.installation) if each.mend))


def _repairs(task: LiveTask) -> Path:
    return task.installation.product.folder / "solution_files"
