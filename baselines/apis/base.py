"""What the APIs have in common."""

import json
from typing import Any, Protocol, TypeGuard
from urllib.parse import urlsplit

from stripe_gym.text import valid_text
from stripe_gym.wrappers.conversation import Json


class Api(Protocol):
    provider: str  # Also the name of its client's package, and the prefix of its variables.
    client: str
    path: str

    def request(self, messages: list[Json], tools: list[Json], options: Json, url: str) -> Json:
        """The body. `options` has the model, `max_tokens`, sampling and the user's extras."""

    def error(self, response: Any) -> object:
        """What went wrong, if this answer only looks like a success."""

    def usage(self, response: Any) -> Json:
        """What the answer is billed for, as ATIF's metrics."""

    def reply(self, response: Any) -> Json:
        """An assistant message, with its `ending`."""


def is_openai(url: str) -> bool:
    """Whether it is OpenAI's own server, in any region."""
    return f".{urlsplit(url).hostname}".endswith(".api.openai.com")


def ending(reason: object, stop: str | None, details: object = None) -> Json:
    """Why a reply ended: the server's own word, and whether that means `cut` or `refusal`."""
    fields = {"stop_reason": reason, "stop": stop, "stop_details": details}
    return {name: valid_text(value) for name, value in fields.items() if value}


def metrics(prompt: object, completion: object, cached: object, **extra: object) -> Json:
    """`prompt` includes the tokens of the cache, and `completion` those of reasoning."""
    counts = {"prompt_tokens": prompt, "completion_tokens": completion, "cached_tokens": cached}
    found: Json = {name: count for name, count in counts.items() if is_count(count)}
    details = {
        name: value
        for name, value in extra.items()
        if value and (is_count(value) if name.endswith("_tokens") else isinstance(value, str))
    }
    return found | ({"extra": encodable(details)} if found and details else {})


def is_count(value: object) -> TypeGuard[int]:
    return type(value) is int and 0 <= value < 10**12


def screenshot_url(message: Json) -> str:
    return f"data:image/png;base64,{message['screenshot']}"


def without(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}


def encodable(value: object) -> Any:
    return json.loads(valid_text(value))
