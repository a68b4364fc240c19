"""What plays an episode."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import gymnasium

from stripe_gym.task import Action, Observation, Play, Script

Env = gymnasium.Env[Observation, Any]


class Agent(Protocol):
    """One episode's player.

    A chat agent also keeps `messages`, its conversation in OpenAI's format, in which each
    assistant message may have `usage`, `reasoning_content` and `ending`. Trajectories record them.
    """

    def act(self, observation: Observation) -> Action | str | None:
        """The next tool call, or None to stop and be graded. Raises `InfraError` in an outage."""


@runtime_checkable
class Restorable(Protocol):
    """An agent or a wrapper whose episode can go on from its last deploy, in another process."""

    def saved(self) -> dict[str, Any]:
        """Its state, as JSON. An agent has called `deploy`, and has not yet seen the answer."""

    def restore(self, saved: dict[str, Any]) -> None:
        """Called on a new one, after the reset. A `ValueError` starts the episode again."""


AgentFactory = Callable[[Env], Agent]
"""Makes the agent for an env that has just been reset. Runs record its `name` and `settings`."""


@runtime_checkable
class ProgramFactory(Protocol):
    """A factory whose agents are programs that run inside the episode's sandbox."""

    def install_program(self) -> Path:
        """The folder that the sandbox must hold. It is asked for before each reset."""


@runtime_checkable
class Program(Protocol):
    """Such an agent. Its model's calls and the env's steps do not pair off by their order."""

    def stop(self) -> None:
        """Called when the episode is over, however that came about."""

    def amend(self, trajectory: dict[str, Any], steps: list[dict[str, Any]]) -> None:
        """Gives each call in `trajectory` its own result, from the recorder's `steps`."""


class Meter(Protocol):
    """Counts what a run's requests use."""

    def permit(self) -> None:
        """Raises if the run may make no more requests."""

    def add(self, usage: dict[str, Any]) -> None:
        """`usage` is one request's, as ATIF's metrics."""


@runtime_checkable
class PaidFactory(Protocol):
    """A factory whose agents' requests a run can count, and cap."""

    def cost(self, usage: dict[str, Any]) -> float | None:
        """US dollars for a request, or None if no price is known."""

    def metered(self, meter: Meter) -> AgentFactory: ...


class ScriptedAgent:
    """Plays a reference solution or a cheat."""

    def __init__(self, script: Script, env: Env) -> None:
        self._script = script
        self._task = env.get_wrapper_attr("task")
        self._play: Play | None = None
        self._seen: list[Observation] = []

    def saved(self) -> dict[str, Any]:
        return {"seen": self._seen}

    def restore(self, saved: dict[str, Any]) -> None:
        """A script that is shown the same things comes to the same place."""
        for observation in saved["seen"]:
            self.act(observation)

    def act(self, observation: Observation) -> Action | None:
        self._seen.append(observation)
        try:
            if self._play:
                return self._play.send(observation)
            self._play = self._script(self._task, observation)
            return next(self._play)
        except StopIteration:
            return None
