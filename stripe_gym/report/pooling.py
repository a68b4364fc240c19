"""Which episodes may be averaged together, and the name that tells them from the others."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from stripe_gym.report.reading import Run, is_graded
from stripe_gym.runs.fields import is_same
from stripe_gym.runs.folder import Json, RunFolder
from stripe_gym.runs.task_settings import graded_on, instance_of, played_on, settings_of

_LONGEST_VALUE = 40


class Episode(NamedTuple):
    run: Run
    result: Json

    @property
    def instance(self) -> str | None:
        return instance_of(self.result, self.run.settings)


@dataclass
class Entry:
    """One agent, with one set of settings, under one set of conditions."""

    agent: str
    settings: Json
    conditions: Json  # Split, difficulty, env arguments and wrappers.
    graders: Json  # The revisions of those envs that the report has several of.
    label: str = ""
    episodes: list[Episode] = field(default_factory=list)


def read_runs(paths: Iterable[Path], notes: list[str]) -> list[Run]:
    """The runs in `paths`, or in the folders just inside them, each once."""
    folders: dict[Path, RunFolder] = {}
    for folder in (folder for path in paths for folder in _folders(path.expanduser())):
        if folders.setdefault(folder.path.resolve(), folder) is not folder:
            notes.append(f"{folder.path} was given twice, and counts once.")
    runs = [Run.read(folder) for folder in folders.values()]
    kept: list[Run] = []
    for run in sorted(runs, key=lambda run: -len(run.results)):
        if original := next((other for other in kept if _is_copy(run, other)), None):
            notes.append(f"{run.folder.path} only repeats {original.folder.path}, and is left out.")
        else:
            kept.append(run)
    return [run for run in runs if run in kept]


def _folders(path: Path) -> list[RunFolder]:
    inside = [] if (path / "run.json").exists() else sorted(path.glob("*/run.json"))
    return [RunFolder(each.parent) for each in inside] or [RunFolder(path)]


def _is_copy(run: Run, other: Run) -> bool:
    """A copy may have been taken before the original was finished."""
    shared = other.results[: len(run.results)]
    return bool(shared) and run.settings == other.settings and is_same(run.results, shared)


def pool(runs: Sequence[Run], notes: list[str]) -> list[Entry]:
    revisions = defaultdict(set)
    for result in (result for run in runs for result in run.results if is_graded(result)):
        revisions[result["env"]].add(result["grader_revision"])
    disputed = sorted(env for env in revisions if len(revisions[env]) > 1)
    for env in disputed:
        notes.append(
            f"{env} has scores from grader revisions {', '.join(map(str, sorted(revisions[env])))}"
            ", which are kept apart. `stripe-gym regrade DIR` brings a run up to date."
        )
    entries: dict[str, Entry] = {}
    for run in runs:
        alike = defaultdict(list)
        for result in run.results:
            names = ("agent", "split", "difficulty", "env", "grader_revision")
            settings = _canonical(settings_of(result, run.settings))
            alike[(*(result[name] for name in names), settings, graded_on(result))].append(result)
        for results in alike.values():
            entry = _entry(run, results[0], disputed)
            pooled = entries.setdefault(_key(entry), entry)
            pooled.episodes += [Episode(run, each) for each in results]
    _name(list(entries.values()))
    return list(entries.values())


def joined(
    entries: Sequence[Entry], across: Collection[str], keep: Callable[[Episode], bool]
) -> list[Entry]:
    """New entries, each of those that differ only in the conditions named in `across`."""
    found: dict[str, Entry] = {}
    for entry in entries:
        if episodes := list(filter(keep, entry.episodes)):
            conditions = {n: value for n, value in entry.conditions.items() if n not in across}
            wider = Entry(entry.agent, entry.settings, conditions, entry.graders)
            found.setdefault(_key(wider), wider).episodes += episodes
    _name(list(found.values()))
    return list(found.values())


def _key(entry: Entry) -> str:
    return _canonical([entry.agent, entry.settings, entry.conditions, entry.graders])


def _entry(run: Run, result: Json, disputed: list[str]) -> Entry:
    conditions = run.settings["env_arguments"] | {n: result[n] for n in ("split", "difficulty")}
    if "difficulties" in run.settings:  # The suite has one for each env, and is averaged whole.
        conditions["difficulty"] = f"as in the {run.settings.get('suite')} suite"
    conditions |= settings_of(result, run.settings)  # A wrapper may have chosen them.
    if graded_on(result) != played_on(run.settings):
        conditions["regraded_on"] = graded_on(result)
    if wrappers := run.settings["env_wrappers"]:
        conditions["wrappers"] = wrappers
    revisions = run.settings["grader_revisions"] | {result["env"]: result["grader_revision"]}
    graders = {f"{env} grader": revisions[env] for env in disputed if env in revisions}
    return Entry(result["agent"], run.settings["agent_settings"], conditions, graders)


def _name(entries: Sequence[Entry]) -> None:
    """Each label is the agent's name, with whatever sets the entry apart."""
    taken: set[str] = set()
    for entry in entries:
        namesakes = [other.settings for other in entries if other.agent == entry.agent]
        differences = [
            *_differing(entry.settings, namesakes),
            *_differing(entry.conditions, [other.conditions for other in entries]),
            *entry.graders.items(),
        ]
        label = plain(entry.agent + (f" ({describe(differences)})" if differences else ""))
        entry.label, number = label, 1
        while entry.label in taken:
            number += 1
            entry.label = f"{label} #{number}"
        taken.add(entry.label)


def _differing(own: Json, everyone: Sequence[Json]) -> Iterator[tuple[str, Any]]:
    for name, value in own.items():
        if any(name not in other or other[name] != value for other in everyone):
            yield name, value


def describe(settings: Iterable[tuple[str, Any]]) -> str:
    def brief(value: Any) -> str:
        text = value if isinstance(value, str) else _canonical(value)
        return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 3]}..."

    return ", ".join(f"{name}={brief(value)}" for name, value in settings)


def plain(text: str) -> str:
    """One line that cannot drive a terminal or reorder the text beside it."""
    return "".join(each if each.isprintable() else "\N{REPLACEMENT CHARACTER}" for each in text)


def _canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)
