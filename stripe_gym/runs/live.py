"""The open episodes of a running evaluation. They are written only while someone watches."""

import contextlib
import json
import shutil
import time

from stripe_gym.runs.folder import EpisodeKey, Json, RunFolder, write_whole

_WATCHED_SECONDS = 15


class LiveFolder:
    def __init__(self, run: RunFolder) -> None:
        self._path = run.path / "live"
        self._mark = self._path / "watched"

    def watch(self) -> list[tuple[str, Json]]:
        """Each open episode's name and `env.glimpse()`. It also asks the run for more of them."""
        found = []
        with contextlib.suppress(FileNotFoundError):  # The run has not begun, or has ended.
            self._mark.touch()
        for path in sorted(self._path.glob("*.json")):
            with contextlib.suppress(FileNotFoundError):
                found.append((path.stem, json.loads(path.read_bytes())))
        return found

    def is_watched(self) -> bool:
        return self._mark.exists() and time.time() - self._mark.stat().st_mtime < _WATCHED_SECONDS

    def open(self) -> None:
        self.close()  # A crash may have left one.
        self._path.mkdir(parents=True, exist_ok=True)

    def show(self, key: EpisodeKey, glimpse: Json) -> None:
        write_whole(self._path / f"{key}.json", json.dumps(glimpse).encode())

    def remove(self, key: EpisodeKey) -> None:
        (self._path / f"{key}.json").unlink(missing_ok=True)

    def close(self) -> None:
        shutil.rmtree(self._path, ignore_errors=True)
