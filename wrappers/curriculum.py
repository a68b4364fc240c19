"""Harder tasks as the policy gets better."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import Any, SupportsFloat

import gymnasium
from filelock import FileLock
from gymnasium.utils import RecordConstructorArgs

from stripe_gym.env import Info, whole_number
from stripe_gym.instance import DIFFICULTIES
from stripe_gym.runs.folder import write_whole
from stripe_gym.wrappers.checks import fraction
from stripe_gym.wrappers.stateless import Stateless

FORMAT_VERSION = 1
REMEMBERED_SEEDS = 10_000


class Curriculum(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs, Stateless):
    """Starts at the bottom, and moves up when the last `window` scores average `threshold`.

    It climbs `level` in an env that has that setting, and `difficulty` in any other.
    Envs that name the same `file` share one curriculum. A seed keeps the rung that it was
    first given, so a group on one seed has one task even if the curriculum moves as it starts.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        file: str | os.PathLike[str],
        threshold: float = 0.7,
        window: int = 100,
    ) -> None:
        RecordConstructorArgs.__init__(self, file=file, threshold=threshold, window=window)
        super().__init__(env)
        self._threshold = fraction("threshold", threshold)
        self._window = whole_number("window", window, range(1, 10_001))
        self._file = Path(file).expanduser().absolute()
        self._levels = self.env.get_wrapper_attr("task_class").settings.get("level")
        self._climbs = "level" if self._levels else "difficulty"
        self._rungs = self._levels or DIFFICULTIES
        self._ladder(self._read())  # To refuse a wrong file now.

    @property
    def difficulty(self) -> str:
        """What a new seed gets in an env without levels."""
        return str(self._read()["difficulty"])

    @property
    def level(self) -> int | None:
        """What a new seed gets in an env with levels."""
        return self._ladder(self._read()).get("level")

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        if {"difficulty", "level", "snapshot"} & set(options or {}):
            return self.env.reset(seed=seed, options=options)
        # Envs that were seeded alike draw alike, so a group stays together through autoresets.
        drawn = self.np_random.integers(2**63) if seed is None else seed
        seed = whole_number("seed", drawn, range(2**63))
        with self._editing() as ladder:
            rung = ladder["seeds"].pop(str(seed), ladder[self._climbs])
            latest = [*ladder["seeds"].items(), (str(seed), rung)]
            ladder["seeds"] = dict(latest[-REMEMBERED_SEEDS:])
        return self.env.reset(seed=seed, options={**(options or {}), self._climbs: rung})

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, Info]:
        seen, reward, terminated, truncated, info = self.env.step(action)
        if info.get("outcome") == "graded" and info["split"] == "train":
            self._count((info | info["settings"]).get(self._climbs), info["score"])
        return seen, reward, terminated, truncated, info

    def _count(self, rung: object, score: float) -> None:
        with self._editing() as ladder:
            if rung != ladder[self._climbs]:
                return
            scores = ladder["scores"] = [*ladder["scores"], score][-self._window :]
            harder = self._rungs[self._rungs.index(ladder[self._climbs]) + 1 :]
            if harder and len(scores) == self._window and fmean(scores) >= self._threshold:
                ladder.update({self._climbs: harder[0], "scores": []})

    def _ladder(self, state: Info) -> Info:
        """Levels have a part of the file to themselves, so envs of both sorts can share it."""
        if not self._levels:
            return state
        ladder: Info = state.setdefault(
            "levels", {"level": self._levels[0], "scores": [], "seeds": {}}
        )
        match ladder:
            case {"level": int(level), "scores": list(), "seeds": dict()} if level in self._levels:
                return ladder
        raise ValueError(f"{self._file} is not at a level that this env has. Name a new file.")

    @contextmanager
    def _editing(self) -> Iterator[Info]:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._file.with_name(f".{self._file.name}.lock")):
            state = self._read()
            yield self._ladder(state)
            write_whole(self._file, json.dumps(state).encode())

    def _read(self) -> Info:
        state = {"format": FORMAT_VERSION, "difficulty": DIFFICULTIES[0], "scores": [], "seeds": {}}
        if not self._file.exists():
            return state
        problem = f"{self._file} is not a curriculum of format {FORMAT_VERSION}. Name a new file."
        try:
            found = json.loads(self._file.read_bytes())
        except ValueError as error:
            raise ValueError(problem) from error
        match found:
            case {"format": version, "difficulty": level, "scores": list(), "seeds": dict()} if (
                version == FORMAT_VERSION and level in DIFFICULTIES
            ):
                return dict(found)
        raise ValueError(problem)
