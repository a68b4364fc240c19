"""A run's folder: its settings, a result for each episode, trajectories and final states.

`results.jsonl` is written last, so an episode that has a line there has its files too.
"""

import fcntl
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from stripe_gym.runs import fields, records
from stripe_gym.runs.fields import Json
from stripe_gym.runs.records import FORMAT_VERSION, EpisodeKey, Results, RunError
from stripe_gym.snapshot import Snapshot

__all__ = ["EpisodeKey", "Json", "RunError", "RunFolder", "write_whole"]


class RunFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self._results = self.path / "results.jsonl"

    def settings(self) -> Json:
        if not (self.path / "run.json").is_file():
            raise RunError(f"{self.path} holds no run: it has no run.json.")
        # A folder that gains one episode at a time has no plan before its first.
        no_plan: Json = {"envs": [], "seeds": [], "runs": 0, "grader_revisions": {}}
        found = records.read_settings(self.path / "run.json")
        found |= {name: empty for name, empty in no_plan.items() if name not in found}
        return records.checked(found, fields.SETTINGS, self.path / "run.json")

    def results(self) -> list[Json]:
        """Every finished episode, once, without a last line that is half written."""
        return self.read_results().lines

    def read_results(self) -> Results:
        return records.read_results(self._results, self.settings())

    def trajectory(self, result: Json) -> Json | None:
        """The episode's ATIF trajectory. One that was lost with its worker has none."""
        path = self._file("trajectories", result, "json")
        return records.read_object(path) if path.exists() else None

    def has_state(self, result: Json) -> bool:
        return self._file("states", result, "zip").exists()

    def state(self, result: Json) -> Snapshot:
        path = self._file("states", result, "zip")
        try:
            return Snapshot.from_bytes(path.read_bytes())
        except ValueError as error:
            raise RunError(f"{path}: {error}") from error

    def is_locked(self) -> bool:
        """Whether a writer has the folder. It changes nothing, so the folder may be read-only."""
        try:
            with (self.path / ".lock").open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    @contextmanager
    def locked(self, wait_seconds: float = 0.5) -> Iterator[None]:
        """Keeps other writers out of the folder. With -1, it waits its turn without limit.

        The default outlasts a reader's `is_locked`.
        """
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / ".lock", timeout=wait_seconds).acquire()
        except Timeout as error:
            raise RunError(f"Another process is writing to {self.path}.") from error
        with held:
            yield

    def begin(self, settings: Json) -> None:
        """Starts a run, or checks that the one to be resumed has these settings."""
        wanted = json.loads(json.dumps({"format": FORMAT_VERSION, **settings}))
        if not (self.path / "run.json").exists():
            if self._results.exists():
                raise RunError(f"{self._results} is not from a run. Choose another folder.")
            self.replace_settings(wanted)
        elif not self.results() and not any(self.path.glob("checkpoints/*.zip")):
            self.replace_settings(wanted)  # It stopped at once, perhaps because of a setting.
        found = self.settings()
        changed = [each for n in wanted for each in _differences(n, found.get(n), wanted[n])]
        if changed:
            advice = "Choose another folder."
            if all(each.startswith("grader_revisions.") for each in changed):
                advice = f"`stripe-gym regrade {self.path}` brings it to the installed graders."
            raise RunError(f"{self.path} holds a different run: {'; '.join(changed)}. {advice}")

    def add(self, result: Json, trajectory: Json | None, state: bytes | None) -> None:
        if trajectory:
            self.replace_trajectory(result, trajectory)
        if state:
            write_whole(self._file("states", result, "zip"), state)
        with self._results.open("ab") as file:
            file.write(_line(result))
            file.flush()
            os.fsync(file.fileno())
        self.remove_checkpoint(EpisodeKey.of(result))

    def checkpoint(self, key: EpisodeKey) -> bytes | None:
        """`Checkpoint.to_bytes()`, for an unfinished episode that has deployed."""
        path = self._checkpoint(key)
        return path.read_bytes() if path.exists() else None

    def replace_checkpoint(self, key: EpisodeKey, checkpoint: bytes) -> None:
        write_whole(self._checkpoint(key), checkpoint)

    def remove_checkpoint(self, key: EpisodeKey) -> None:
        self._checkpoint(key).unlink(missing_ok=True)

    def replace_settings(self, settings: Json) -> None:
        write_whole(self.path / "run.json", json.dumps(settings, indent=2).encode() + b"\n")

    def replace_results(self, results: Iterable[Json]) -> None:
        write_whole(self._results, b"".join(map(_line, results)))

    def replace_trajectory(self, result: Json, trajectory: Json) -> None:
        write_whole(self._file("trajectories", result, "json"), json.dumps(trajectory).encode())

    def _checkpoint(self, key: EpisodeKey) -> Path:
        return self.path / "checkpoints" / f"{key}.zip"

    def _file(self, kind: str, result: Json, suffix: str) -> Path:
        return self.path / kind / f"{EpisodeKey.of(result)}.{suffix}"


def write_whole(path: Path, content: bytes) -> None:
    """Replaces a file so that a crash leaves the old content or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _line(result: Json) -> bytes:
    return json.dumps({"format": FORMAT_VERSION, **result}).encode() + b"\n"


def _differences(name: str, was: Any, wanted: Any) -> Iterator[str]:
    if isinstance(was, dict) and isinstance(wanted, dict):
        for inner in was | wanted:
            yield from _differences(f"{name}.{inner}", was.get(inner), wanted.get(inner))
    elif was != wanted:
        yield f"{name} was {_brief(was)}, not {_brief(wanted)}"


def _brief(value: Any) -> str:
    text = json.dumps(value)
    return text if len(text) <= 200 else f"{text[:100]} ... {text[-100:]}"
