"""The Gymnasium environment that runs any task."""

import contextlib
import copy
import dataclasses
import io
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast

import gymnasium
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from stripe_gym import grading
from stripe_gym.browser import Browser, ChromiumLease
from stripe_gym.episode import CHANNELS, Episode, observation
from stripe_gym.episode.glimpse import glimpse
from stripe_gym.episode.sandbox_supply import SandboxSupply
from stripe_gym.episode.spaces import AnyText, ToolCall
from stripe_gym.episode.time_limit import steps_left
from stripe_gym.errors import InfraError, SetupError
from stripe_gym.host import runtime
from stripe_gym.host.forks import OwningProcess
from stripe_gym.instance import Instance, Setting
from stripe_gym.real_stripe.backend import Backend
from stripe_gym.sandbox import backends
from stripe_gym.snapshot import Snapshot, snapshot_for
from stripe_gym.task import Observation, Task, load_task
from stripe_gym.task.production import open_production, production_tools
from stripe_gym.task.settings import checked_settings, make_task, own_info
from stripe_gym.task.settings import whole_number as whole_number
from stripe_gym.tools import choose_tools

Info = dict[str, Any]

INFRA_ERROR: Info = {
    "score": None,
    "success": False,
    "checks": (),
    "harms": (),
    "outcome": "infra_error",
    "end_reason": "infra_error",
    "claim_is_true": False,
    "validated": False,
}

_OPTIONS = ("split", "difficulty", "snapshot")
_INFO_NAMES = (
    *("env", "split", "difficulty", "seed", "settings", "instance", "grader_revision", "steps"),
    *("max_steps", "output", "max_output", "milestones", "reward_components", "claim", "summary"),
    *("error", "stripe_calls", "operations", "screenshot", "backend", *INFRA_ERROR),
)

_log = logging.getLogger(__name__)


class StripeEnv(gymnasium.Env[Observation, Any]):
    """Make one with `gym.make`. `docs/environments.md` describes the arguments and `info`."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        env_id: str,
        task: str,
        *,
        split: str = "train",
        difficulty: str = "hard",
        max_steps: int | None = None,
        max_output: int | None = None,
        shaping: float = 0.1,
        tools: Iterable[str] | None = None,
        screenshots: bool = False,
        sandbox: str = "auto",
        backend: str = "simulator",
        shared_account: bool = False,
        render_mode: str | None = None,
        **settings: Setting | None,
    ) -> None:
        self.task_class = load_task(task)
        checked = checked_settings(self.task_class, settings)
        self._defaults = Instance(env_id, split, difficulty, 0, checked)
        if max_steps is not None:
            max_steps = whole_number("max_steps", max_steps, range(1, 10**6 + 1))
        if max_output is not None:
            max_output = whole_number("max_output", max_output, range(1, 10**12 + 1))
        self._max_steps, self._max_output = max_steps, max_output
        if not isinstance(shaping, int | float) or not 0 <= shaping <= 1:
            raise ValueError(f"shaping must be a number from 0 to 1, not {shaping!r}")
        self._backend = backends.checked(sandbox)
        self._stripe = Backend(backend, shared_account)
        self._stripe.admit(env_id, self.task_class)
        if render_mode not in (None, "rgb_array"):
            raise ValueError(f"render_mode must be rgb_array or None, not {render_mode!r}")
        self.render_mode = render_mode
        self._shaping = float(shaping)
        self._tools = choose_tools(tools, production_tools(self.task_class), screenshots)
        self.tools = [tool.spec() for tool in self._tools.values()]
        channels = gymnasium.spaces.Dict([(name, AnyText()) for name in CHANNELS])
        self.observation_space = cast(gymnasium.Space[Observation], channels)
        self.action_space = ToolCall(self._tools)
        self.final_state: Snapshot | None = None
        self.task_info: Info = {}  # What the current task adds to `info`.
        self.agent_folder: Path | None = None  # A coding agent's program, from the next reset on.
        self._chromium = ChromiumLease(self._backend)
        self._episode: Episode | None = None
        self._sandboxes = SandboxSupply(self._backend, self.task_class)
        self._owner: OwningProcess | None = None
        self._running = False
        self._potential = 0.0
        self._paid = 0.0  # Of the score, before the episode's end.
        self._budget = 0

    @property
    def task(self) -> Task:
        """The current instance, answers included. It is for graders and reference solutions."""
        return self._current().task

    @property
    def browser(self) -> Browser:
        """The current episode's, for wrappers."""
        return self._current().browser

    @property
    def episode(self) -> Episode:
        """The running parts, for a coding agent that is started among them."""
        return self._current()

    @property
    def max_steps(self) -> int:
        """The current episode's step budget."""
        return self._budget

    @property
    def screenshot(self) -> str | None:
        """`info["screenshot"]` of the last step, for agents, which are shown no `info`."""
        return self._current().screenshot

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        self._owner = self._owner or OwningProcess("This env")
        self._owner.require()
        options = dict(options or {})
        known = (*_OPTIONS, *self.task_class.settings)
        if unknown := set(options) - set(known):
            raise ValueError(f"Unknown options {sorted(unknown)}. They are: {', '.join(known)}")
        seed = None if seed is None else whole_number("seed", seed, range(2**63))
        snapshot = snapshot_for(self._defaults.env_id, options.pop("snapshot", None), options)
        if snapshot:
            self._stripe.check_fork(snapshot)
            self._check_settings_of(snapshot)
        self._stripe.get_ready()
        super().reset(seed=seed)
        drawn = int(self.np_random.integers(2**63)) if seed is None else seed
        instance = self._instance(drawn, options)
        with backends.using(self._backend):  # A history is played in sandboxes of its own.
            episode = self._open_episode(snapshot.instance if snapshot else instance, snapshot)
        # A fork is paid as the original would be, so with the steps before it, it earns the score.
        self._potential = self._potential_of(episode) if snapshot else 0.0
        self._paid = _score_so_far(episode)
        self._running, self.final_state = True, None
        self._set_budget(episode)
        return observation(task=episode.task.text), self._info(episode, 0.0, 0.0)

    def snapshot(self) -> Snapshot:
        """The episode as it is now, for `reset(options={"snapshot": ...})` in any process."""
        return self._unfinished().snapshot()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        episode = self._unfinished()
        self._set_budget(episode)
        try:
            with backends.using(self._backend):  # Production has sandboxes of its own.
                seen = episode.act(action, self._tools)
            over = episode.submitted or episode.steps >= self._budget
            ending = self._grade(episode) if over else {}
        except SetupError:
            raise
        except Exception:
            _log.exception("Infrastructure error in %s", episode.instance)
            seen = observation(error="The environment failed, through no fault of yours.")
            ending = INFRA_ERROR

        # Every ending repays the potential, so that the return is the score.
        potential = 0.0 if ending else self._potential_of(episode)
        shaping, self._potential = potential - self._potential, potential
        earned = ending["score"] or 0.0 if ending else _score_so_far(episode)
        score, self._paid = earned - self._paid, earned
        info = self._info(episode, score, shaping)
        if ending:
            self._running = False
            info |= ending | {"claim": episode.claim, "summary": episode.summary}
        elif episode.screenshot:
            info["screenshot"] = episode.screenshot
        terminated = ending.get("end_reason") == "submitted"
        return seen, score + shaping, terminated, bool(ending) and not terminated, info

    def render(self) -> NDArray[np.uint8]:
        """A screenshot of the browser, as an RGB array."""
        screenshot = self._current().browser.screenshot()
        return np.array(Image.open(io.BytesIO(screenshot)).convert("RGB"))

    def glimpse(self, steps_seen: int | None = None) -> Info | None:
        """The open episode's latest steps, if there are new ones. Any thread may ask."""
        episode = self._episode
        if not (episode and self._running) or episode.latest[0] == steps_seen:
            return None
        return glimpse(episode) | {"max_steps": self._budget}

    def close(self) -> None:
        if self._owner and self._owner.is_this_one:
            self._close_episode()
            self._sandboxes.close()
            self._chromium.release()
            self._owner = None

    def _instance(self, seed: int, options: dict[str, Any]) -> Instance:
        common = {name: value for name, value in options.items() if name in _OPTIONS}
        own = {name: value for name, value in options.items() if name not in _OPTIONS}
        settings = checked_settings(self.task_class, {**self._defaults.settings, **own})
        return dataclasses.replace(self._defaults, seed=seed, settings=settings, **common)

    def _check_settings_of(self, snapshot: Snapshot) -> None:
        try:
            checked_settings(self.task_class, snapshot.instance.settings)
        except TypeError as error:
            raise ValueError(f"This snapshot is damaged. {error}") from None

    def _current(self) -> Episode:
        if not self._episode or not self._owner:
            raise gymnasium.error.ResetNeeded("There is no episode. Call reset().")
        self._owner.require()
        return self._episode

    def _unfinished(self) -> Episode:
        episode = self._current()
        if not self._running:
            raise gymnasium.error.ResetNeeded("The episode has ended. Call reset().")
        return episode

    def _potential_of(self, episode: Episode) -> float:
        reached = list(episode.milestones.values())
        return self._shaping * sum(reached) / max(len(reached), 1)

    def _set_budget(self, episode: Episode) -> None:
        self._budget = self._max_steps or episode.task.max_steps
        if (left := steps_left(self)) is not None:
            self._budget = min(self._budget, episode.steps + left)

    def _grade(self, episode: Episode) -> Info:
        validated = episode.validation.holds()
        state = self.final_state = episode.finish()
        self._chromium.hold()
        with backends.using(self._backend), self._stripe.grading(episode.task.account):
            grade = grading.grade_fairly(lambda: episode.task.grade(state), state.workspace)
        return grade.as_info() | {
            "claim_is_true": episode.claim == ("works" if grade.success else "fails"),
            "validated": validated,
            "outcome": "graded",
            "end_reason": "submitted" if episode.submitted else "max_steps",
        }

    def _info(self, episode: Episode, score: float, shaping: float) -> Info:
        instance, reading = episode.instance, episode.reading
        output = {"output": reading.used, "max_output": reading.limit}
        return {
            **copy.deepcopy(self.task_info),
            "env": instance.env_id,
            "split": instance.split,
            "difficulty": instance.difficulty,
            "seed": instance.seed,
            "settings": dict(instance.settings),
            "backend": self._stripe.name,
            "instance": instance.name,
            "grader_revision": self.task_class.grader_revision,
            "steps": episode.steps,
            "max_steps": self._budget,
            **({} if reading.limit is None else output),
            "milestones": dict(episode.milestones),
            "reward_components": {"score": score, "shaping": shaping},
        }

    def _open_episode(self, instance: Instance, snapshot: Snapshot | None) -> Episode:
        # An env that is reset only once would waste a spare.
        takes_spare = self._episode and not self.agent_folder
        if takes_spare and (booted := self._sandboxes.take_spare()):
            with contextlib.suppress(InfraError):  # It may have been killed while it waited.
                return self._open_in(booted, instance, snapshot)
        # The sandbox boots while the task is made and the last episode closes.
        return self._open_in(self._sandboxes.launch(self.agent_folder), instance, snapshot)

    def _open_in(
        self, started: backends.FirstProcess, instance: Instance, snapshot: Snapshot | None
    ) -> Episode:
        try:
            # If it refuses, the episode goes on.
            task = self._stripe.make_task(lambda: make_task(self.task_class, instance))
            task_info = own_info(task, _INFO_NAMES)
            production = open_production(task, snapshot)
            self._close_episode()
            self.task_info = task_info
            started = self._sandboxes.fitted(started, task, self.agent_folder)
            self._episode = Episode(
                *(instance, task, self._chromium, started, snapshot, self._max_output, production),
                holds_agent=bool(self.agent_folder),
            )
        except BaseException:
            runtime.run(started.stop())
            raise
        return self._episode

    def _close_episode(self) -> None:
        episode, self._episode, self._running = self._episode, None, False
        if episode:
            episode.close()


def _score_so_far(episode: Episode) -> float:
    return episode.production.score_so_far if episode.production else 0.0
