"""The page's list of every episode, and where each one's trajectory is put.

A page opened from disk may not fetch, but may load scripts. So a trajectory that does not fit in
the page is a script in a folder beside it. Its name is a hash of its content, and a page therefore
never shows one that was written for another report.
"""

import hashlib
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from pathlib import Path

from stripe_gym.report import trajectories
from stripe_gym.report.pooling import Entry, Episode, plain
from stripe_gym.report.reading import Run, is_graded
from stripe_gym.report.summary import Summary
from stripe_gym.report.usage import USAGE_FIELDS
from stripe_gym.runs.fields import CALL_COUNTS
from stripe_gym.runs.folder import EpisodeKey, Json, RunError
from stripe_gym.runs.harms import harms_of

MAX_BYTES = 30_000_000  # Of trajectories inside a page.
USUAL_COUNT = 200  # By default a page holds this many, and more while it is small enough to mail.
MAILABLE_BYTES = 15_000_000
_FROM_RESULT = (
    *("run", "success", "claim", "end_reason", "turns"),
    *("prompt_tokens", "completion_tokens", *USAGE_FIELDS, *CALL_COUNTS),
)
_OUR_FILE = re.compile(r"[0-9a-f]{20}\.js")
_DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)

_Listed = tuple[Episode, Json]


@dataclass
class Viewer:
    folder: Path
    episodes: list[Json]
    embedded: dict[str, str] = field(default_factory=dict)  # Packed trajectories, by their hash.
    files: set[str] = field(default_factory=set)  # The hashes of those in `folder`.
    notes: list[str] = field(default_factory=list)


def build(summary: Summary, limit: int | None, page: Path) -> Viewer:
    """Writes the trajectories that `page` has no room for. With a `limit` of 0 it reads none."""
    names = _run_names(summary.runs)
    listed = [
        (episode, _listing(episode, names[episode.run], number, entry))
        for number, entry in enumerate(summary.entries)
        for episode in entry.episodes
    ]
    listings = sorted((listing for _, listing in listed), key=_place)
    viewer = Viewer(page.with_suffix(".trajectories"), listings)
    if limit == 0:
        viewer.notes.append("Trajectories and checks are left out (--trajectories 0).")
    else:
        _add_trajectories(viewer, listed, limit)
    return viewer


def remove_stale_files(viewer: Viewer) -> None:
    """Those of the page that this one replaced. Whatever else is in the folder stays."""
    stale = [
        path
        for path in viewer.folder.glob("*.js")
        if _OUR_FILE.fullmatch(path.name) and path.stem not in viewer.files
    ]
    for path in stale:
        path.unlink()
    if stale and not viewer.folder.is_symlink() and not any(viewer.folder.iterdir()):
        viewer.folder.rmdir()


def _run_names(runs: list[Run]) -> dict[Run, str]:
    """For links, which must outlive the page: a run's name does not depend on its place in it."""
    paths = {run: run.folder.path.resolve() for run in runs}
    names = {run: re.sub(r"[^\w.-]", "_", path.name) for run, path in paths.items()}
    uses = Counter(names.values())
    return {
        run: name if uses[name] == 1 else f"{name}-{_hash(bytes(paths[run]))[:8]}"
        for run, name in names.items()
    }


def _listing(episode: Episode, run_name: str, agent: int, entry: Entry) -> Json:
    result = episode.result
    task = sorted((name, value) for name, value in entry.conditions.items() if name != "wrappers")
    return (
        {name: result.get(name) for name in _FROM_RESULT}
        | {
            "id": f"{run_name}/{EpisodeKey.of(result)}",
            "instance": episode.instance,
            "agent": agent,
            "env": plain(result["env"]),
            "seed": str(result["seed"]),  # JavaScript would round a large one.
            "conditions": _hash(ascii(task).encode())[:8],
            "score": result["score"] if is_graded(result) else None,
            "harmKinds": harms_of(result),
            "earlier": [grade["score"] for grade in result.get("earlier_grades") or []],
        }
    )


def _place(listing: Json) -> tuple[str, int, int, int]:
    return listing["env"], int(listing["seed"]), listing["agent"], listing["run"]


def _add_trajectories(viewer: Viewer, listed: list[_Listed], limit: int | None) -> None:
    unreadable: list[str] = []
    size = inside = 0
    for (run, result), listing in _by_priority(listed, limit or USUAL_COUNT):
        listing["error"] = result.get("error")
        try:
            stored = run.folder.trajectory(result)
            if stored is None and is_graded(result):
                raise RunError("missing")
            shown = trajectories.contents(stored or {"steps": [], "extra": {}})
        except _DAMAGE:
            unreadable.append(f"{EpisodeKey.of(result)} in {run.folder.path}")
            listing["damaged"] = True
            continue
        packed = trajectories.pack(shown)
        key = listing["trajectory"] = _hash(packed.encode())
        listing["failed"] = [plain(each["name"]) for each in shown["checks"] if not each["passed"]]
        room = MAX_BYTES if inside < (limit or USUAL_COUNT) else 0 if limit else MAILABLE_BYTES
        if key in viewer.embedded:
            inside += 1
        elif size + len(packed) <= room:
            viewer.embedded[key] = packed
            size, inside = size + len(packed), inside + 1
        else:
            viewer.folder.mkdir(parents=True, exist_ok=True)
            (viewer.folder / f"{key}.js").write_text(f'receiveTrajectory("{key}", "{packed}");\n')
            viewer.files.add(key)
    if outside := len(listed) - inside - len(unreadable):
        viewer.notes.append(
            f"The page lists every episode, and holds {inside:,} of {inside + outside:,} "
            f"trajectories, the lowest scores of each agent and env first. The other {outside:,} "
            f"load from the folder {viewer.folder.name}, which must stay beside it."
        )
    if unreadable:
        viewer.notes.append(
            f"Trajectories that are missing or damaged: {len(unreadable):,}, such as "
            f"{unreadable[0]}. Their episodes are listed without steps or checks."
        )


def _by_priority(listed: list[_Listed], first: int) -> list[_Listed]:
    """Agents and envs take turns, so that each is seen. After the `first`, successes go last."""
    queues = defaultdict(list)
    for episode, listing in sorted(listed, key=_rank):
        queues[listing["env"], listing["agent"]].append((episode, listing))
    turns = [*filter(None, chain.from_iterable(zip_longest(*(queues[k] for k in sorted(queues)))))]
    return turns[:first] + sorted(turns[first:], key=lambda each: each[1]["success"])


def _rank(listed: _Listed) -> float:
    return 2.0 if (score := listed[1]["score"]) is None else float(score)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]
