"""Trajectories from a training loop."""

import copy
import json
import os
import re
import uuid
from pathlib import Path
from typing import Any, SupportsFloat

import gymnasium
from gymnasium.utils import RecordConstructorArgs

from stripe_gym.agent import Env
from stripe_gym.env import Info
from stripe_gym.runs.folder import write_whole
from stripe_gym.runs.trajectory import Recorder
from stripe_gym.task import Observation
from stripe_gym.wrappers.checks import require_channels


class RecordTrajectory(
    gymnasium.Wrapper[Observation, Any, Observation, Any], RecordConstructorArgs
):
    """Writes each episode to a new ATIF file in `folder`, which many envs may share.

    An episode that is reset or closed before its end is written too, with no `outcome`.
    """

    def __init__(self, env: Env, folder: str | os.PathLike[str], agent: str = "policy") -> None:
        RecordConstructorArgs.__init__(self, folder=folder, agent=agent)
        super().__init__(env)
        require_channels(self)
        if not isinstance(agent, str):
            raise TypeError(f"agent must be a name, not {agent!r}")
        self._agent = agent
        self._folder = Path(folder).expanduser().absolute()
        self._folder.mkdir(parents=True, exist_ok=True)
        self._recorder: Recorder | None = None

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        self._write()  # If the reset is refused, the episode goes on and its file is replaced.
        seen, info = self.env.reset(seed=seed, options=options)
        self._recorder = Recorder(self.env, seen, info)
        name = re.sub(r"[^\w.-]", "_", f"{info['env']}.seed{info['seed']}.{uuid.uuid4().hex}")
        self._file = self._folder / f"{name}.json"
        return seen, info

    def step(self, action: Any) -> tuple[Observation, SupportsFloat, bool, bool, Info]:
        seen, reward, terminated, truncated, info = self.env.step(action)
        if self._recorder:
            self._recorder.record(copy.deepcopy(action), seen, float(reward), info)
        if terminated or truncated:
            self._write()
            self._recorder = None
        return seen, reward, terminated, truncated, info

    def saved(self) -> Info:
        assert self._recorder
        return {"recorder": self._recorder.saved(), "name": self._file.name}

    def restore(self, saved: Info) -> None:
        assert self._recorder
        self._recorder.restore(saved["recorder"])
        self._file = self._folder / Path(saved["name"]).name  # It may hold the earlier part.

    def close(self) -> None:
        try:
            self._write()
        finally:
            self._recorder = None
            super().close()

    def _write(self) -> None:
        if self._recorder and self._recorder.info["steps"]:
            write_whole(self._file, json.dumps(self._recorder.to_atif(self._agent)).encode())
