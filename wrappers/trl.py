"""An episode pool as the `environment_factory` of TRL's `GRPOTrainer`. It does not import TRL."""

import contextlib
import inspect
import reprlib
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from gymnasium.error import ResetNeeded

from stripe_gym.episode import observation_text
from stripe_gym.host import runtime
from stripe_gym.registry import task_of
from stripe_gym.rollout.pool import EpisodePool, PooledEpisode
from stripe_gym.runs.trajectory import json_object
from stripe_gym.task import Action, call, load_task

_ROW_ARGUMENTS = ("split", "difficulty")
_PYTHON_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool}
_OVER = "The episode is over. Make no more tool calls."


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
    _episode: PooledEpisode
    _return: float
    _fault: Exception | None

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
        names = (*_ROW_ARGUMENTS, *load_task(task_of(env)).settings)
        arguments = {name: row[name] for name in names if row.get(name) is not None}
        self._episode = runtime.run(self._pool.open(env, seed, **arguments))
        self._return, self._fault = 0.0, None
        self._playing.add(self)
        return observation_text(self._episode.observation)

    async def get_reward(self) -> float | None:
        """The return, or None after an `infra_error`. It submits for a model that did not."""
        await self._step(call("submit"))
        if self._fault:
            raise self._fault
        # Rounded, so that repaid shaping leaves no trace for GRPO to rank equal scores by.
        return None if self._episode.info["score"] is None else round(self._return, 9)

    async def _step(self, action: Action) -> str:
        """TRL shows the model what a tool raises, and trains on. So `get_reward` raises it."""
        if not self._fault:
            try:
                return await self._play(action)
            except Exception as error:
                self._fault = error
                await self._episode.close()
                self._playing.discard(self)
        return _OVER

    async def _play(self, action: Action) -> str:
        # TRL has no done flag: the model may go on calling tools.
        with contextlib.suppress(ResetNeeded):
            seen, reward, terminated, truncated, _ = await self._episode.step(action)
            self._return += reward
            if not (terminated or truncated):
                return observation_text(seen)
            self._playing.discard(self)
            return f"{observation_text(seen)}\n{_OVER}"
        return _OVER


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
