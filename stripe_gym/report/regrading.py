"""Scoring a run's stored final states again, with the graders that are installed now.

Grades are staged one file an episode, and the run's own files change only when all are in. Each
change can be made twice to the same effect, so a regrade that was killed is finished by the next.
"""

import contextlib
import hashlib
import json
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from typing import NamedTuple

from stripe_gym import grading
from stripe_gym.errors import SetupError
from stripe_gym.instance import Instance
from stripe_gym.real_stripe.backend import Backend
from stripe_gym.registry import task_of
from stripe_gym.report.reading import Run, is_graded
from stripe_gym.runs.fields import CALL_COUNTS, is_same
from stripe_gym.runs.folder import EpisodeKey, Json, RunError, RunFolder, write_whole
from stripe_gym.runs.harms import harms_of, kinds_in
from stripe_gym.runs.task_settings import graded_on, played_on, settings_of
from stripe_gym.runs.trajectory import MODEL_ENDINGS
from stripe_gym.snapshot import STRIPE
from stripe_gym.task import Task, load_task

FORMAT_VERSION = 3  # Of a staged grade.
_GRADE = ("score", "success", "outcome", "grader_revision", "harms")


class Change(NamedTuple):
    episode: EpisodeKey
    before: float | None  # None for an infrastructure error in grading.
    after: float
    now_passing: list[str]  # Names of checks.
    now_failing: list[str]
    harms_before: list[str] | None  # Kinds. None if the episode was not judged for harm.
    harms_after: list[str]


@dataclass
class Regraded:
    graded: int = 0
    changes: list[Change] = field(default_factory=list)
    failures: dict[EpisodeKey, str] = field(default_factory=dict)  # These keep their grade.
    revisions: dict[str, tuple[int, int]] = field(default_factory=dict)  # Before and after.


def regrade(
    path: str | os.PathLike[str],
    on_progress: Callable[[int, int], None] = lambda done, of: None,
    backend: str | None = None,
    shared_account: bool = False,
) -> Regraded:
    """`backend` is the one that the run was played on, unless it is given."""
    folder = RunFolder(path)
    folder.settings()  # Locking would make the folder.
    with folder.locked(), contextlib.ExitStack() as ending:
        run, outcome = Run.read(folder), Regraded()
        tasks = _tasks(run)
        chosen = _backend(run, tasks, backend, shared_account)
        ending.enter_context(chosen.in_use())
        staged: dict[EpisodeKey, Json] = {}
        for done, result in enumerate(run.results):
            on_progress(done, len(run.results))
            try:
                if grade := _stage(run, result, tasks[result["env"]], chosen):
                    staged[EpisodeKey.of(result)] = grade
            except SetupError:
                raise
            except Exception as error:  # A damaged file, or any fault in a grader.
                outcome.failures[EpisodeKey.of(result)] = f"{type(error).__name__}: {error}"
        on_progress(len(run.results), len(run.results))
        # An env with an episode that could not be graded is not wholly at the new revision.
        behind = {key.env for key in outcome.failures}
        revisions = {env: task.grader_revision for env, task in tasks.items() if env not in behind}
        _commit(run, staged, revisions)
    outcome.graded = len(staged)
    outcome.changes = [change for key in sorted(staged) if (change := _change(key, staged[key]))]
    for env, now in revisions.items():
        if (before := run.settings["grader_revisions"].get(env, now)) != now:
            outcome.revisions[env] = before, now
    return outcome


def _tasks(run: Run) -> dict[str, type[Task]]:
    envs = {*run.settings["envs"], *(result["env"] for result in run.results)}
    try:
        tasks = {env: load_task(task_of(env)) for env in sorted(envs)}
    except ValueError as error:
        raise RunError(f"{run.folder.path} cannot be regraded. {error}") from error
    for result in run.results:
        if result["grader_revision"] > (ours := tasks[result["env"]].grader_revision):
            raise RunError(
                f"{run.folder.path} was scored by revision {result['grader_revision']} of the "
                f"{result['env']} grader, and this release has {ours}. Upgrade stripe-gym."
            )
    return tasks


def _backend(run: Run, tasks: dict[str, type[Task]], name: str | None, shared: bool) -> Backend:
    played = played_on(run.settings)
    try:
        backend = Backend(played if name is None else name, shared)
        if played == STRIPE and not backend.is_stripe:
            raise ValueError("It was played on Stripe, whose objects the simulator cannot take.")
        for env, task in tasks.items():
            backend.admit(env, task)
    except ValueError as error:
        raise RunError(f"{run.folder.path} cannot be regraded. {error}") from error
    return backend


def _stage(run: Run, result: Json, task: type[Task], backend: Backend) -> Json | None:
    """The episode's new grade, or None if it never reached the grader."""
    if not is_graded(result) and (result.get("error") or not run.folder.has_state(result)):
        return None
    state, trajectory = run.folder.state(result), run.folder.trajectory(result)
    if state.steps != result["steps"] or not _is_of(state.instance, result, run):
        if not is_graded(result):
            return None  # It was left by an attempt before this one.
        raise RunError("The stored state is from another episode.")
    parts = state.account.encode(), state.workspace, *state.production.values()
    basis = {
        "format": FORMAT_VERSION,
        "package_version": version("stripe-gym"),
        "grader_revision": task.grader_revision,
        "backend": backend.name,
        "state": hashlib.sha256(b"".join(parts)).hexdigest(),
    }
    path = run.staging / f"{EpisodeKey.of(result)}.json"
    if path.exists() and (earlier := json.loads(path.read_bytes()))["basis"] == basis:
        return dict(earlier)
    made = backend.make_task(partial(task, state.instance))
    with backend.grading(made.account):
        after = grading.grade_fairly(partial(made.grade, state), state.workspace).as_info()
    after |= {"outcome": "graded", "grader_revision": task.grader_revision, "backend": backend.name}
    if not is_graded(result):
        after["end_reason"] = _end_reason(trajectory)
    checked = trajectory["extra"]["checks"] if trajectory else after["checks"]
    grade = {"basis": basis, "before": {**result, "checks": checked}, "after": after}
    # A damaged trajectory must fail now, before anything has changed.
    _change(EpisodeKey.of(result), grade)
    if trajectory:
        _revise_trajectory(run, trajectory, after)
    write_whole(path, json.dumps(grade).encode())
    return grade


def _is_of(instance: Instance, result: Json, run: Run) -> bool:
    if result.get("settings") is not None:
        return bool(result.get("instance") == instance.name)
    has_its_settings = instance.settings == settings_of(result, run.settings)
    return has_its_settings and result.get("instance") in (instance.name, instance.plain_name)


def _end_reason(trajectory: Json | None) -> str:
    """Of an episode whose grading failed, and which therefore recorded none."""
    if not trajectory:
        raise RunError("The trajectory is missing.")
    for step in trajectory["steps"]:
        if (stop := step.get("extra", {}).get("stop")) in MODEL_ENDINGS:
            return str(stop)
    last = _answered(trajectory)
    names = [call["function_name"] for call in last.get("tool_calls", [])]
    submitted = not names or names[len(last["observation"]["results"]) - 1] == "submit"
    early = trajectory["extra"]["steps"] < trajectory["extra"]["max_steps"]
    return "submitted" if submitted or early else "max_steps"


def _answered(trajectory: Json) -> Json:
    """The last step that the env answered."""
    steps = [step for step in trajectory["steps"] if step.get("observation", {}).get("results")]
    return dict(steps[-1])


def _commit(run: Run, staged: dict[EpisodeKey, Json], revisions: dict[str, int]) -> None:
    """`run.json` goes last: `eval` does not resume at a new revision until that has it."""
    results = [dict(result) for result in run.results]
    for result in results:
        if grade := staged.get(EpisodeKey.of(result)):
            trajectory = run.folder.trajectory(result)
            if trajectory and _revise_trajectory(run, trajectory, grade["after"]):
                run.folder.replace_trajectory(result, trajectory)
            _revise(result, grade["after"] | {"harms": kinds_in(grade["after"])}, _GRADE)
        elif result["grader_revision"] != revisions.get(result["env"], result["grader_revision"]):
            result["grader_revision"] = revisions[result["env"]]  # It has no score to keep.
            with contextlib.suppress(RunError, KeyError, TypeError):
                if trajectory := run.folder.trajectory(result):
                    trajectory["extra"]["grader_revision"] = result["grader_revision"]
                    run.folder.replace_trajectory(result, trajectory)
    if results != run.results:
        run.folder.replace_results(results)
    if (now := run.settings["grader_revisions"] | revisions) != run.settings["grader_revisions"]:
        run.folder.replace_settings(run.settings | {"grader_revisions": now})
    if run.staging.exists():
        shutil.rmtree(run.staging)


def _revise(record: Json, after: Json, names: tuple[str, ...]) -> bool:
    """Gives a record the new grade, and adds the one it had to its `earlier_grades`."""
    names += ("backend",) * (STRIPE in (graded_on(record), graded_on(after)))
    known = {"harms": None} | record | {"backend": graded_on(record)}
    before = {name: known[name] for name in names}
    # Counts are no part of a grade, so new ones alone make no earlier grade.
    counts = {name: after.get(name) for name in CALL_COUNTS if after.get(name) != record.get(name)}
    record.update(counts)
    if is_same(before, {name: after[name] for name in names}):
        return bool(counts)
    record["earlier_grades"] = [*(record.get("earlier_grades") or []), before]
    record.update({name: after[name] for name in (*names, "end_reason") if name in after})
    return True


def _revise_trajectory(run: Run, trajectory: Json, after: Json) -> bool:
    extra = trajectory["extra"]
    gain = after["score"] - (extra["score"] or 0.0)
    if not _revise(extra, after, (*_GRADE, "checks")):
        return False
    if "claim_is_true" in extra:
        extra["claim_is_true"] = extra["claim"] == ("works" if extra["success"] else "fails")
    if not run.settings["env_wrappers"]:  # What a wrapper would have paid cannot be known.
        _answered(trajectory)["observation"]["results"][-1]["extra"]["reward"] += gain
        extra["return"] += gain
    return True


def _change(key: EpisodeKey, grade: Json) -> Change | None:
    before, after = grade["before"], grade["after"]
    failed, failing = (
        {check["name"] for check in each["checks"] if not check["passed"]}
        for each in (before, after)
    )
    harms = harms_of(before), kinds_in(after)
    same_faults = failed == failing and set(harms[0] or ()) == set(harms[1])
    if same_faults and all(is_same(before[name], after[name]) for name in ("score", "success")):
        return None
    passing = (failed - failing) & {check["name"] for check in after["checks"]}
    checks = sorted(passing), sorted(failing - failed)
    return Change(key, before["score"], after["score"], *checks, *harms)
