"""The agent factory behind `--agent cli:NAME`."""

import logging
import os
from pathlib import Path
from typing import Any

from stripe_gym.agent import Agent, Env
from stripe_gym.baselines import LLM
from stripe_gym.baselines.apis import PROVIDERS
from stripe_gym.coding_agents import definition
from stripe_gym.coding_agents.player import Player, Setup
from stripe_gym.env import whole_number
from stripe_gym.errors import SetupError

DEFAULT_TIME_LIMIT = 7200
DEFAULT_MAX_TOKENS = 64_000  # What Claude Code asks for.

_log = logging.getLogger(__name__)


class CodingAgent(LLM):
    """A model that plays through a program. `docs/coding-agents.md` describes the arguments."""

    def __init__(
        self,
        program: str | os.PathLike[str],
        model: str,
        *,
        time_limit: int = DEFAULT_TIME_LIMIT,
        token_limit: int | None = None,
        **options: Any,
    ) -> None:
        """`options` are those of `LLM`."""
        found = definition.load(program)
        if options.get("shorten_history"):
            raise ValueError("A coding agent shortens its history itself. Leave that option out.")
        time_limit = whole_number("time_limit", time_limit, range(1, 10**7 + 1))
        if token_limit is not None:
            token_limit = whole_number("token_limit", token_limit, range(1, 10**12 + 1))
        options = {"max_tokens": DEFAULT_MAX_TOKENS, **_only_choices(found.apis), **options}
        super().__init__(model, **options)
        apis = PROVIDERS[self.settings["provider"]]
        api = next(name for name in apis if apis[name].path == self._endpoint.api.path)
        if api not in found.apis:
            ways = (f"--provider {definition.APIS[each]} --api {each}" for each in found.apis)
            raise ValueError(f"{found.name} does not speak {api}. It takes {' or '.join(ways)}.")
        if found.caution:
            _log.warning("%s", found.caution)

        self._setup = Setup(found, api, time_limit, token_limit)
        self.name = f"cli:{found.name}/{model}"
        self.settings |= {
            "program": str(found.packages) or found.name,
            "definition": found.digest,
            "time_limit": time_limit,
            "token_limit": token_limit,
        }

    def install_program(self) -> Path:
        return self._setup.definition.install()

    def __call__(self, env: Env) -> Agent:
        if not env.get_wrapper_attr("agent_folder"):
            raise SetupError("This env was reset without the agent's program. Use `evaluate`.")
        return Player(env, self._endpoint, self._setup)


def _only_choices(apis: tuple[str, ...]) -> dict[str, str]:
    """What a program that speaks these leaves no choice about."""
    choices = {"api": set(apis), "provider": {definition.APIS[api] for api in apis}}
    return {name: values.pop() for name, values in choices.items() if len(values) == 1}
