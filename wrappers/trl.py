"""An episode pool as the `environment_factory` of TRL's `GRPOTrainer`. It does not import TRL."""

import inspect
import reprlib
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from stripe_gym.episode import OVER, observation_text
from stripe_gym.host import runtime
from stripe_gym.rollout.pool import EpisodePool
from stripe_gym.runs.trajectory import json_object
from stripe_gym.task import Action
from stripe_gym.wrappers.training_episode import TrainingEpisode

_PYTHON_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool}


def environment_factory(pool: EpisodePool, envs: str | Iterable[str] = ()) -> Callable[[], Any]:
    """For a dataset with the columns of `tasks()`. The caller closes the pool after training.

    TRL shows every rollout the same tools, so name the `envs` that have some of their own.
    """
    tools = {tool["name"]: _as_method(tool) for tool in pool.tools_for(envs)}
    # TRL logs the reward under the class's name.
    return type("StripeGym", (_Rollout,), {"_pool": pool, "_playing": set(), **tools})


class _Rollout:
    """TRL shows the model every public method but these two, so all else is private."""

    _pool: ClassVar[EpisodePool]
    _playing: ClassVar[set["_Rollout"]]
    _episode: TrainingEpisode

    def reset(self, env: str, seed: int, **row: Any) -> str:
        """Returns the task, which TRL appends to the row's prompt."""
        if self in self._playing:
            runtime.run(self._episode.close())
            self._playing.remove(self)
        # TRL resets a whole batch before it plays any of it, so waiting for room would never end.
        if len(self._playing) >= self._pool.size:
            raise ValueError(
                f"The batch has more rollouts than the pool's size, {self._pool.size}. "
                "Make the pool at least as large as this process's generation batch."
            )
        if lacked := [t["name"] for t in self._pool.tools_for(env) if not hasattr(self, t["name"])]:
            raise ValueError(f"{env} needs {lacked[0]}. Name it in environment_factory's envs.")
        self._episode = runtime.run(
            TrainingEpisode.open(self._pool, {**row, "env": env, "seed": seed})
        )
        self._playing.add(self)
        return observation_text(self._episode.first)

    async def get_reward(self) -> float | None:
        """The return, or None after an `infra_error`. It submits for a model that did not."""
        try:
            return await self._episode.finish()
        finally:
            self._playing.discard(self)

    async def _step(self, action: Action) -> str:
        """TRL has no done flag: the model may go on calling tools."""
        seen = await self._episode.step(action)
        shown = [observation_text(seen)] if seen else []
        if self._episode.ended:
            self._playing.discard(self)
            shown.append(OVER)
        return "\n".join(shown)


def _as_method(tool: dict[str, Any]) -> Callable[..., Any]:
    """TRL reads a tool's schema from its signature, annotations and docstring."""

    # It takes any arguments, so that the env says how to mend a bad call and counts the step.
    async def method(self: _Rollout, /, **arguments: Any) -> str:
        # What is nested too deeply to be sent is the model's mistake, and must not stop training.
        given = reprlib.repr(arguments) if json_object(arguments) is None else arguments
        return await self._step({"name": tool["name"], "arguments": given})

    schema, parameter = tool["parameters"], inspect.Parameter
    types = {name: _PYTHON_TYPES[each["type"]] for name, each in schema["properties"].items()}
    defaults = {name: parameter.empty if name in schema["required"] else None for name in types}
    parameters = [
        parameter(name, parameter.KEYWORD_ONLY, default=defaults[name], annotation=kind)
        for name, kind in types.items()
    ]
    described = "".join(f"\n    {name}: {name.replace('_', ' ')}" for name in types)
    method.__name__ = method.__qualname__ = tool["name"]
    method.__doc__ = tool["description"] + (f"\n\nArgs:{described}" if types else "")
    method.__annotations__ = types
    receiver = parameter("self", parameter.POSITIONAL_ONLY)
    vars(method)["__signature__"] = inspect.Signature([receiver, *parameters])
    return method
