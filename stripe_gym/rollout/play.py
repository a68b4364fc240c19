"""One episode, from reset to its record."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

import gymnasium

from stripe_gym.agent import AgentFactory, Env, Program, ProgramFactory, Restorable
from stripe_gym.env import INFRA_ERROR, StripeEnv
from stripe_gym.errors import InfraError, SnapshotError
from stripe_gym.runs.checkpoint import Checkpoint
from stripe_gym.runs.trajectory import MODEL_ENDINGS, Json, Recorder, stop_of
from stripe_gym.task import call

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Played:
    trajectory: Json
    state: bytes | None  # `Snapshot.to_bytes()`, unless the episode was not graded.
    about: Json  # The task's own `info`.

    @classmethod
    def of(cls, env: Env, trajectory: Json) -> "Played":
        state = env.get_wrapper_attr("final_state")
        return cls(trajectory, state and state.to_bytes(), env.get_wrapper_attr("task_info"))


def describe(factory: AgentFactory) -> tuple[str, dict[str, Any]]:
    """The name and the settings that an agent is recorded under."""
    fallback = getattr(factory, "__name__", type(factory).__name__)
    return getattr(factory, "name", fallback), dict(getattr(factory, "settings", {}))


def play(env: Env, factory: AgentFactory, seed: int) -> Played:
    game = _Game(env, factory, seed)
    while not game.ended:
        game.step()
    return game.record()


def play_in_stages(
    env: Env, factory: AgentFactory, seed: int, checkpoint: bytes | None
) -> Iterator[bytes | Played]:
    """Goes on from `checkpoint` if it can. Yields one after each deploy, and then the record."""
    game = _resumed(env, factory, seed, checkpoint) if checkpoint else _Game(env, factory, seed)
    while not game.ended:
        game.step()
        # Of all the tools, only `deploy` answers in this channel.
        if not game.ended and game.seen["task"] and (taken := game.checkpoint()):
            yield taken.to_bytes()
    yield game.record()


class _Game:
    def __init__(
        self, env: Env, factory: AgentFactory, seed: int, options: Json | None = None
    ) -> None:
        self._env, self._factory = env, factory
        folder = factory.install_program() if isinstance(factory, ProgramFactory) else None
        cast(StripeEnv, env.unwrapped).agent_folder = folder
        self.seen, info = env.reset(seed=seed, options=options)
        self._name = f"{info['env']}, seed {seed},"
        self._recorder = Recorder(env, self.seen, info)
        self._agent = factory(env)
        self.ended = False

    def step(self) -> None:
        try:
            chosen = self._agent.act(self.seen)
        except InfraError as error:
            _log.warning("%s ends as an infra_error: %s", self._name, error)
            self._recorder.end_unpaid(INFRA_ERROR | {"error": str(error)})
            self.ended = True
            return
        action = call("submit") if chosen is None else chosen
        self.seen, reward, terminated, truncated, info = self._env.step(action)
        self._recorder.record(action, self.seen, float(reward), info, by_agent=chosen is not None)
        self.ended = terminated or truncated

    def record(self) -> Played:
        messages, recorder = getattr(self._agent, "messages", None), self._recorder
        stop = stop_of(messages[-1]) if messages else None
        if stop in MODEL_ENDINGS and recorder.info["outcome"] == "graded":
            recorder.info["end_reason"] = stop
        trajectory = recorder.to_atif(*describe(self._factory), messages)
        if isinstance(self._agent, Program):
            self._agent.stop()
            self._agent.amend(trajectory, recorder.saved()["steps"])
        return Played.of(self._env, trajectory)

    def checkpoint(self) -> Checkpoint | None:
        if isinstance(self._agent, Program):
            return None  # A snapshot holds no running program.
        try:
            trajectory, agent, *wrappers = (part.saved() for part in self._parts())
            snapshot = self._env.get_wrapper_attr("snapshot")()
        except (SnapshotError, InfraError) as error:  # The next step judges whose fault that is.
            _log.warning("%s cannot be resumed from this deploy. %s", self._name, error)
            return None
        return Checkpoint(snapshot.to_bytes(), self.seen, trajectory, agent, wrappers)

    def restore(self, checkpoint: Checkpoint) -> None:
        """The env has been reset to its snapshot."""
        revision = self._recorder.info["grader_revision"]
        states = checkpoint.trajectory, checkpoint.agent, *checkpoint.wrappers
        for part, saved in zip(self._parts(), states, strict=True):
            part.restore(saved)
        if self._recorder.info["grader_revision"] != revision:
            raise ValueError("Another revision of the grader judged its deploys.")
        self.seen = checkpoint.observation

    def _parts(self) -> list[Restorable]:
        parts: list[Any] = [self._recorder, self._agent]
        env = self._env
        while isinstance(env, gymnasium.Wrapper):
            parts.append(env)
            env = env.env
        if unfit := [type(part).__name__ for part in parts if not isinstance(part, Restorable)]:
            raise SnapshotError(f"{unfit[0]} lacks saved() and restore().")
        return parts


def _resumed(env: Env, factory: AgentFactory, seed: int, stored: bytes) -> _Game:
    try:
        checkpoint = Checkpoint.from_bytes(stored)
        game = _Game(env, factory, seed, {"snapshot": checkpoint.snapshot})
        game.restore(checkpoint)
    except (ValueError, SnapshotError) as error:
        _log.warning("Seed %d starts again, since its checkpoint cannot be used. %s", seed, error)
        return _Game(env, factory, seed)
    return game
