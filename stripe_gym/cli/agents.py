"""From `--agent` and the options of a model to a factory."""

import importlib.util
import json
import os
import pkgutil
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stripe_gym.errors import SetupError

if TYPE_CHECKING:
    from stripe_gym.agent import Agent, AgentFactory, Env


_PANEL = "Options of a model"


def _option(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel=_PANEL)


Name = Annotated[
    str,
    typer.Option(
        help="oracle, noop, random, a model's name, cli:NAME for a coding agent such as "
        "cli:codex, or package.module:factory."
    ),
]
BaseUrl = Annotated[str | None, _option("Your own server, such as http://localhost:8000/v1.")]
Provider = Annotated[str | None, _option("openai, or anthropic (the default for claude... names).")]
Api = Annotated[
    str | None, _option("For openai: responses (the default for its own models) or chat.")
]
Temperature = Annotated[float | None, _option("The server's own by default.")]
TopP = Annotated[float | None, _option("The server's own by default.")]
MaxTokens = Annotated[int | None, _option("The limit of one reply; 32000, or 64000 for cli:NAME.")]
ExtraBody = Annotated[str | None, _option("A JSON object that is added to every request.")]
ShortenHistory = Annotated[
    bool,
    typer.Option(
        "--shorten-history",
        help="When the context is full, leave out its oldest half and go on.",
        rich_help_panel=_PANEL,
    ),
]
Timeout = Annotated[float | None, _option("Seconds for a reply; 600 + max tokens / 10 by default.")]
Retries = Annotated[int | None, _option("Tries after a rate limit or an outage; 8 by default.")]
Prices = Annotated[
    str | None, _option("Dollars for a million tokens, as in input=2,output=10,cached=0.2.")
]
MaxCost = Annotated[float | None, _option("Stop when the whole run has spent this many dollars.")]
Estimate = Annotated[
    bool,
    typer.Option(
        "--estimate", help="Estimate tokens and cost, and play nothing.", rich_help_panel=_PANEL
    ),
]


def _coding_option(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Options of a coding agent")


Model = Annotated[str | None, _coding_option("The model that it talks to.")]
TimeLimit = Annotated[int | None, _coding_option("Seconds for an episode; 7200 by default.")]
TokenLimit = Annotated[int | None, _coding_option("Tokens for an episode, in and out together.")]

CODING_PREFIX = "cli:"
_CODING_OPTIONS = ("model", "time_limit", "token_limit")
_FACTORY = re.compile(r"([^\W\d]\w*)(\.[^\W\d]\w*)*:[^\W\d][\w.]*")


def load_agent(name: str, **model_options: Any) -> "AgentFactory":
    from stripe_gym import baselines

    given = {option: value for option, value in model_options.items() if value is not None}
    if _is_coding_agent(name, "model" in given):
        from stripe_gym.coding_agents import CodingAgent

        if "model" not in given:
            raise ValueError(f"{name} needs --model, with the name of the model that it talks to.")
        return CodingAgent(name.removeprefix(CODING_PREFIX), **_parsed(given))
    if misplaced := [option for option in given if option in _CODING_OPTIONS]:
        raise ValueError(f"Only a coding agent, such as cli:codex, takes {_flags(misplaced)}.")
    scripted = {"oracle": baselines.oracle, "noop": baselines.noop, "random": baselines.random}
    if "provider" not in given and (name in scripted or _is_factory(name, "base_url" in given)):
        if given:
            flags = _flags(given)
            raise ValueError(
                f"Only a model takes {flags}. If {name} is one, say so with --provider openai."
            )
        return scripted.get(name) or _Imported(name)
    return baselines.LLM(name, **_parsed(given))


def _is_coding_agent(name: str, has_model: bool) -> bool:
    """A user's own module may be called cli."""
    if not name.startswith(CODING_PREFIX):
        return False
    _search_first(str(Path.cwd()))
    return has_model or not importlib.util.find_spec("cli")


def _flags(options: Iterable[str]) -> str:
    return ", ".join(f"--{option.replace('_', '-')}" for option in options)


def _parsed(given: dict[str, Any]) -> dict[str, Any]:
    if "extra_body" in given:
        try:
            given["extra_body"] = json.loads(given["extra_body"])
        except (ValueError, RecursionError) as error:
            raise ValueError(f"--extra-body is not valid JSON: {error}") from error
    if "prices" in given:
        given["prices"] = _parse_prices(given["prices"])
    return given


def _parse_prices(text: str) -> dict[str, float]:
    price = r"\s*(\w+)\s*=\s*\$?([0-9]+\.?[0-9]*|\.[0-9]+)\s*"
    found = [re.fullmatch(price, part) for part in text.split(",")]
    prices = {each[1]: float(each[2]) for each in found if each}
    if len(prices) < len(found):
        raise ValueError(f"--prices takes each price once, as in input=2,output=10, not {text!r}")
    return prices


def _is_factory(name: str, has_server: bool) -> bool:
    """Ollama's names, such as mistral:instruct, look the same, but name no module."""
    if re.search(r"\.py:\w+$", name) and Path(name.rpartition(":")[0]).is_file():
        raise ValueError(f"--agent takes a module, as in agents.mine:factory, not a file: {name}")
    if not (found := _FACTORY.fullmatch(name)):
        return False
    _search_first(str(Path.cwd()))
    if importlib.util.find_spec(found[1]):
        return True
    if has_server or os.environ.get("OPENAI_BASE_URL"):
        return False
    raise ValueError(
        f"There is no module {found[1]!r}, here or installed. If {name} is a model, add --base-url."
    )


def _search_first(folder: str) -> None:
    if folder not in sys.path:
        sys.path.insert(0, folder)


class _Imported:
    """A user's factory. Each worker imports it anew, so it need not be picklable."""

    def __init__(self, reference: str) -> None:
        self._reference = reference
        self._folder = str(Path.cwd())
        factory = self._load()
        if not callable(factory):
            raise ValueError(f"{reference} must be a function or class that takes an env.")
        self.name = str(getattr(factory, "name", reference))
        try:
            self.settings = json.loads(json.dumps(dict(getattr(factory, "settings", {}))))
        except (TypeError, ValueError) as error:
            raise ValueError(f"The settings of {reference} are not JSON: {error}") from error

    def __call__(self, env: "Env") -> "Agent":
        agent: Agent = self._load()(env)
        if not callable(getattr(agent, "act", None)):
            raise SetupError(f"{self._reference} must return an object with act(observation).")
        return agent

    def _load(self) -> Any:
        _search_first(self._folder)
        try:
            return pkgutil.resolve_name(self._reference)
        except Exception as error:
            raise SetupError(
                f"{self._reference} could not be loaded on {os.uname().nodename}. "
                f"{type(error).__name__}: {error}"
            ) from error
