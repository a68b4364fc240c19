"""A language model that plays through tool calls."""

import copy
import dataclasses
import json
import math
import os
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from stripe_gym.agent import Agent, Env, Meter
from stripe_gym.baselines.apis import DEFAULT_URLS, PROVIDERS, default_api
from stripe_gym.baselines.endpoint import Endpoint
from stripe_gym.baselines.player import Player
from stripe_gym.baselines.prices import Prices, checked_prices
from stripe_gym.env import whole_number
from stripe_gym.errors import SetupError
from stripe_gym.wrappers import shortening
from stripe_gym.wrappers.conversation import Json

# Without a limit, a model could write until its request timed out, and so escape its grade.
DEFAULT_MAX_TOKENS = 32_000
_MAX_TOKENS = range(1, 10**7 + 1)
_SLOWEST_TOKENS_PER_SECOND = 10
_OWN_FIELDS = ("model", "messages", "input", "system", "instructions", "tools", "stream")


class LLM:
    """An agent factory. `docs/models.md` describes the arguments.

    The key is read here and travels with the factory, so workers need no variable of their own.
    """

    def __init__(
        self,
        model: str,
        *,
        provider: str | None = None,
        api: str | None = None,
        base_url: str | None = None,
        temperature: float | None = None,
        top_p: float | None = None,
        max_tokens: int = DEFAULT_MAX_TOKENS,
        extra_body: Mapping[str, Any] | None = None,
        shorten_history: bool = False,
        timeout: float | None = None,
        retries: int = 8,
        prices: Mapping[str, float] | None = None,
    ) -> None:
        if not isinstance(model, str) or not model.strip() or not model.isprintable():
            raise ValueError(f"model must be a model's name, not {model!r}")
        provider = provider or ("anthropic" if model.startswith("claude") else "openai")
        if provider not in PROVIDERS:
            raise ValueError(f"provider must be {' or '.join(PROVIDERS)}, not {provider!r}")
        default_url, apis = DEFAULT_URLS[provider], PROVIDERS[provider]
        url = _address(base_url or os.environ.get(f"{provider.upper()}_BASE_URL") or default_url)
        api = default_api(provider, model, url) if api is None else api
        if api not in apis:
            raise ValueError(f"api must be {' or '.join(apis)} for {provider}, not {api!r}")
        max_tokens = whole_number("max_tokens", max_tokens, _MAX_TOKENS)
        sampling = {
            "temperature": _number("temperature", temperature, 0, 100),
            "top_p": _number("top_p", top_p, 0, 1),
            "max_tokens": max_tokens,
        }
        extras = _extras(extra_body)
        limit = extras.get("max_completion_tokens", max_tokens)
        limit = whole_number("max_completion_tokens", limit, _MAX_TOKENS)
        if timeout is None:
            timeout = 600 + limit / _SLOWEST_TOKENS_PER_SECOND
        _number("timeout", timeout, 0.001, 10**7)
        retries = whole_number("retries", retries, range(1001))
        if not isinstance(shorten_history, bool):
            raise ValueError(f"shorten_history must be True or False, not {shorten_history!r}")
        key = _api_key(f"{provider.upper()}_API_KEY", model, required=url == default_url)

        self.name = model
        self.settings: Json = {
            "model": model,
            "provider": provider,
            **({"api": api} if api == "responses" else {}),  # Else the provider says which.
            "base_url": url,
            **sampling,
            "extra_body": extras,
            **({"shorten_history": shortening.METHOD} if shorten_history else {}),
        }
        self._shortens = shorten_history
        given = {name: value for name, value in sampling.items() if value is not None}
        options = {"model": model} | given | extras | {"max_tokens": limit}
        rates = Prices(model, url, checked_prices(prices), extras)
        self._endpoint = Endpoint(apis[api], url, options, timeout, retries, rates, key)

    def __call__(self, env: Env) -> Agent:
        self._endpoint.check_address()
        return Player(self._endpoint, env, self._shortens)

    def cost(self, usage: Json) -> float | None:
        """US dollars for a request with these token counts, or None if no price is known."""
        return self._endpoint.prices.cost(usage)

    def metered(self, meter: Meter) -> "LLM":
        """A copy that asks `meter` before each request, and tells it what each used."""
        metered = copy.copy(self)
        metered._endpoint = dataclasses.replace(self._endpoint, meter=meter)
        return metered


def _address(url: str) -> str:
    # The address is recorded, and these errors do not repeat it, in case it holds a secret.
    if re.search(r"[@?#]", url):
        raise ValueError("base_url must have no user, password or query. Keys go in variables.")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not re.fullmatch(r"[!-~]+", url):
        raise ValueError("base_url must be an address such as http://localhost:8000/v1")
    return url.rstrip("/")


def _api_key(variable: str, model: str, required: bool) -> str:
    key = os.environ.get(variable, "").strip()
    if required and not key:
        raise SetupError(f"The model {model!r} needs {variable}, or your own server's base URL.")
    if not re.fullmatch(r"[!-~]*", key):
        raise SetupError(f"{variable} has a space or a character that no key has.")
    return key


def _number(name: str, value: float | None, lowest: float, highest: float) -> float | None:
    if value is None:
        return None
    if not isinstance(value, int | float) or math.isnan(value) or not lowest <= value <= highest:
        raise ValueError(f"{name} must be a number from {lowest} to {highest}, not {value!r}")
    return float(value)


def _extras(extra_body: Mapping[str, Any] | None) -> Json:
    if not isinstance(extra_body, Mapping | None):
        raise TypeError(f"extra_body must be a JSON object, not {extra_body!r}")
    try:
        text = json.dumps(dict(extra_body or {}), allow_nan=False, ensure_ascii=False)
        extras: Json = json.loads(text.encode())
    except (ValueError, TypeError) as error:
        raise ValueError(f"extra_body is not valid JSON: {error}") from error
    if taken := [name for name in _OWN_FIELDS if name in extras]:
        raise ValueError(f"extra_body cannot set {', '.join(taken)}: the agent does.")
    if extras.keys() & {"max_tokens", "max_output_tokens"}:
        raise ValueError("max_tokens is a setting of its own. Leave it out of extra_body.")
    return extras
