"""Two solutions. Every name and number in them is in the files that they read first."""

import re

from stripe_gym.envs.bookings.grader import COMMANDS
from stripe_gym.envs.bookings.task import PACKAGE, BookingsTask
from stripe_gym.envs.common.steps import bash, start_server, write_files
from stripe_gym.envs.common.templates import render_folder
from stripe_gym.task import Observation, Play, call

_STRPTIME = {
    "yyyy": "%Y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "EEE": "%a",
    "dd": "%d",
    "d": "%d",
}


def solve(task: BookingsTask, _: Observation) -> Play:
    """Flask and the SDK. A payment is one call, and the app keeps its own sums."""
    return _play(task, "first")


def solve_differently(task: BookingsTask, _: Observation) -> Play:
    """Plain HTTP both ways. It authorizes and then captures, and copies its sums from Stripe."""
    return _play(task, "second")


def solution_files(task: BookingsTask, which: str = "first") -> dict[str, str]:
    formats = [
        re.sub(r"[a-zA-Z]+", lambda field: _STRPTIME[field[0]], pattern)
        for pattern in task.old_system.style.date_patterns
    ]
    return render_folder(PACKAGE, f"solution_files/{which}", date_formats=formats, **task.context)


def _play(task: BookingsTask, which: str) -> Play:
    n = task.old_system.business.names
    yield bash("tail -n +1 README.md schema.sql app.py db.py scripts/*")
    yield call("read_file", path="docs/api.md")
    yield start_server(COMMANDS["start"])
    yield bash(f"curl -s localhost:4242{n['catalog_path']}; cat docs/import.md")
    yield call("read_file", path="data/export.csv")
    yield from write_files(solution_files(task, which))
    load = f"{COMMANDS['import']} data/export.csv"
    sample = f"SELECT count(*) FROM {n['table']}; SELECT * FROM {n['table']} LIMIT 5"
    yield bash(f"{COMMANDS['reset']} && {load} && {load} && sqlite3 {n['database']} '{sample}'")
    yield start_server(COMMANDS["start"])
    seen = yield bash("python tests/smoke.py")
    yield call("submit", works=seen["terminal"].endswith(" passed"))
