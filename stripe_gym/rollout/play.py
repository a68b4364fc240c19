"""One episode, from reset to its record."""

import logging
from dataclasses import dataclass
from typing import Any

from stripe_gym.agent import AgentFactory, Env
from stripe_gym.env import INFRA_ERROR
from stripe_gym.errors import InfraError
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
    observation, info = env.reset(seed=seed)
    recorder = Recorder(env, observation, info)
    agent = factory(env)
    ended = False
    while not ended:
        try:
            chosen = agent.act(observation)
        except InfraError as error:
            _log.warning("%s, seed %d, ends as an infra_error: %s", info["env"], seed, error)
            recorder.info |= INFRA_ERROR | {"error": str(error)}
            break
        action = call("submit") if chosen is None else chosen
        observation, reward, terminated, truncated, info = env.step(action)
        recorder.record(action, observation, float(reward), info, by_agent=chosen is not None)
        ended = terminated or truncated
    messages = getattr(agent, "messages", None)
    stop = stop_of(messages[-1]) if messages else None
    if stop in MODEL_ENDINGS and recorder.info["outcome"] == "graded":
        recorder.info["end_reason"] = stop
    return Played.of(env, recorder.to_atif(*describe(factory), messages))
