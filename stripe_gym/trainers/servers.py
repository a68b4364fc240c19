"""Inference servers that take token ids, and give token ids with their log-probabilities."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self
from urllib.parse import urlsplit

import openai

from stripe_gym.env import whole_number
from stripe_gym.errors import InfraError, SetupError
from stripe_gym.text import clip
from stripe_gym.trainers.token_rollout import Completion
from stripe_gym.wrappers.conversation import Json


class _Server(ABC):
    """A `generate` for `rollout`. `sampling`, such as `temperature`, goes with every request."""

    _PATH: ClassVar[str]
    _OWN_FIELDS: ClassVar[set[str]]

    def __init__(
        self,
        url: str,
        *,
        api_key: str = "none",
        timeout: float = 3600,
        retries: int = 4,
        **sampling: Any,
    ) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
            raise ValueError("url must be an address such as http://localhost:8000, with no user.")
        if taken := sorted(self._OWN_FIELDS & set(sampling)):
            raise ValueError(f"{taken[0]} cannot be set here: the rollout sets it.")
        self._url = url.rstrip("/").removesuffix("/v1")
        self._sampling = sampling
        retries = whole_number("retries", retries, range(1001))
        self._client = openai.AsyncOpenAI(
            base_url=self._url, api_key=api_key, timeout=timeout, max_retries=retries
        )

    async def __call__(self, prompt_ids: list[int], max_tokens: int) -> Completion:
        body = self._request(prompt_ids, max_tokens)
        try:
            reply = await self._client.post(self._PATH, cast_to=object, body=body)
        except openai.APIConnectionError as error:
            raise InfraError(f"{self._url} did not answer. {error}") from error
        except openai.APIStatusError as error:
            said = f"{self._url} answered {error.status_code}: {clip(error.response.text, 500)}"
            if error.status_code in (408, 409, 429, 499) or error.status_code >= 500:
                raise InfraError(said) from error
            # Nothing that a model writes makes ids invalid, so the next request would fail too.
            raise SetupError(f"{said}\nCheck the key, the options and max_length.") from error
        try:
            ids, logprobs, stop = self._read(reply)
            if stop not in ("stop", "length", "repetition"):
                raise InfraError(f"{self._url} gave up a request: {clip(repr(stop), 100)}")
            pairs = zip(ids, logprobs, strict=True)
            is_finite = all(type(i) is int and math.isfinite(logprob) for i, logprob in pairs)
        except (LookupError, TypeError, ValueError) as error:
            raise SetupError(
                f"{self._url}{self._PATH} gave no token ids with log-probabilities. "
                f"It said: {clip(repr(reply), 500)}"
            ) from error
        if not is_finite:
            raise InfraError(f"{self._url} gave a token with no finite log-probability.")
        return Completion(ids, logprobs, cut=stop != "stop")

    async def close(self) -> None:
        await self._client.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @abstractmethod
    def _request(self, prompt_ids: list[int], max_tokens: int) -> Json: ...

    @abstractmethod
    def _read(self, reply: Any) -> tuple[Any, Any, Any]:
        """The ids, their log-probabilities, and why the model stopped."""


class VllmServer(_Server):
    _PATH = "/v1/completions"
    _OWN_FIELDS: ClassVar = {"prompt", "max_tokens", "logprobs", "n", "echo", "stream"}

    def _request(self, prompt_ids: list[int], max_tokens: int) -> Json:
        own = {"prompt": prompt_ids, "max_tokens": max_tokens}
        return self._sampling | own | {"logprobs": 0, "return_token_ids": True}

    def _read(self, reply: Any) -> tuple[Any, Any, Any]:
        choice = reply["choices"][0]
        return choice["token_ids"], choice["logprobs"]["token_logprobs"], choice["finish_reason"]


class SGLangServer(_Server):
    _PATH = "/generate"
    _OWN_FIELDS: ClassVar = {"max_new_tokens", "max_tokens", "n"}

    def _request(self, prompt_ids: list[int], max_tokens: int) -> Json:
        sampling = self._sampling | {"max_new_tokens": max_tokens}
        return {"input_ids": prompt_ids, "sampling_params": sampling, "return_logprob": True}

    def _read(self, reply: Any) -> tuple[Any, Any, Any]:
        about = reply["meta_info"]
        # Each is the log-probability, the id and the text. An aborted request has none.
        rows = about.get("output_token_logprobs")
        stop = about["finish_reason"]["type"]
        return rows and [row[1] for row in rows], rows and [row[0] for row in rows], stop
