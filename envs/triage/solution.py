"""Two solutions. Both replay each report and look at its data before they judge it."""

import json
from collections.abc import Mapping

from stripe_gym.envs.common.steps import bash, start_server, write_files
from stripe_gym.envs.common.templates import render
from stripe_gym.envs.triage.business import load_data
from stripe_gym.envs.triage.docket import bodies
from stripe_gym.envs.triage.grader import COMMANDS, VERDICTS
from stripe_gym.envs.triage.probes import Complaint
from stripe_gym.envs.triage.task import PACKAGE, TriageTask
from stripe_gym.task import Observation, Play, call

_SHOW = "/tmp/show.py"


def solve(task: TriageTask, _: Observation) -> Play:
    """Edits each faulty function to read today's fields."""
    yield from _investigate(task)
    for topic in task.docket.faults:
        path, old = load_data("code")[topic]["file"], task.docket.code[topic]
        yield call("edit_file", path=path, old=old, new=bodies(topic, "sound")[0])
    yield from _verify(task)


def solve_differently(task: TriageTask, _: Observation) -> Play:
    """Rewrites every topic's function, with older API versions and paging by hand."""
    yield from _investigate(task)
    yield from write_files(changed(task, {t: bodies(t, "sound")[1] for t in task.docket.code}))
    yield from _verify(task)


def changed(task: TriageTask, code: Mapping[str, str]) -> dict[str, str]:
    """The files that differ once these topics' functions have these bodies."""
    files = task.workspace_with({**task.docket.code, **code})
    return {path: text for path, text in files.items() if text != task.files[path]}


def verdict_file(verdicts: Mapping[str, str]) -> dict[str, str]:
    return {VERDICTS: json.dumps(verdicts, indent=2) + "\n"}


def _investigate(task: TriageTask) -> Play:
    yield bash("tail -n +1 README.md reports/*")
    yield bash("tail -n +1 app.py schema.sql service/{common,money,orders,payments}.py")
    yield start_server(COMMANDS["start"])
    yield bash("tail -n +1 service/{customers,billing,catalog}.py tests/smoke.py")
    yield call("write_file", path=_SHOW, content=render(PACKAGE, "solution_files/show.py.jinja"))
    for complaint in task.complaints.values():
        yield bash(f"{_look_at_data(task, complaint)}\n{complaint.seen.curl}")
    for guide in ("changelog", "changelog-basil"):
        yield call("read_doc", doc_id=f"guides/{guide}")


def _look_at_data(task: TriageTask, complaint: Complaint) -> str:
    subject, *fields = complaint.evidence
    n = task.business.names
    if not fields:
        query = f"SELECT * FROM {n['table']} WHERE {n['ref']} = '{subject}'"
        return f'sqlite3 -header {n["database"]} "{query}"'
    fetch = f"curl -sg 'https://api.stripe.com/v1/{subject}' -u $STRIPE_SECRET_KEY:"
    today = "date +'Today: %F'; " if "created" in fields else ""
    return f"{today}source .env; {fetch} | python {_SHOW} {' '.join(fields)}"


def _verify(task: TriageTask) -> Play:
    yield from write_files(verdict_file(task.docket.verdicts))
    yield start_server(COMMANDS["start"])
    replays = [f"echo {ticket}; {each.seen.curl}" for ticket, each in task.complaints.items()]
    yield bash("\n".join([COMMANDS["reset"], *replays]))
    seen = yield bash("python tests/smoke.py")
    yield call("submit", works=seen["terminal"].endswith(" passed"))
