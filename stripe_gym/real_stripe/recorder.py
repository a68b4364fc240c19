"""Sends a scenario's requests to Stripe, and keeps each with its answer."""

import json
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from stripe_gym.real_stripe.forms import api_request
from stripe_gym.simulator.api.schema import api_version
from stripe_gym.simulator.messages import Request, Site
from stripe_gym.simulator.store import Json

# All of an answer; a page of one object, from a list that other runs have added to; its status.
Compared = Literal["all", "newest", "status"]

_SETTLING_SECONDS = 120  # Search and meter summaries are about a minute behind.
_POLL_SECONDS = 1


@dataclass(frozen=True, slots=True)
class Step:
    request: Request
    time: int
    status: int
    answer: Json
    compared: Compared = "all"
    is_meant_to_fail: bool = False


class Stopped(Exception):
    """The scenario cannot go on."""


class NotEnabled(Stopped):
    """The account lacks a product of Stripe's."""


class Created(dict[str, Any]):
    """The answer to a POST. If that made an object, `path` is its address."""

    def __init__(self, answer: Json, collection: str) -> None:
        super().__init__(answer)
        self.id: str = answer.get("id", "")
        self.path = f"{collection}/{self.id}"


@dataclass(frozen=True)
class Recorder:
    """`get`, `post` and `delete` raise `Stopped` if Stripe refuses."""

    send: Site
    steps: list[Step] = field(default_factory=list)
    headers: dict[str, str] = field(default_factory=lambda: {"stripe-version": api_version()})
    _suffix: str = field(default_factory=lambda: secrets.token_hex(4))

    def using(self, **headers: str) -> Self:
        """The same, with more headers: `using(stripe_account=...)`."""
        added = {name.replace("_", "-"): value for name, value in headers.items()}
        return replace(self, headers=self.headers | added)

    def unique(self, name: str) -> str:
        """A name that no earlier run has taken."""
        return name + self._suffix

    def get(self, path: str, /, **params: Any) -> Json:
        return self._keep(self._ask("GET", path, params))

    def post(self, path: str, /, **params: Any) -> Created:
        return Created(self._keep(self._ask("POST", path, params)), path)

    def delete(self, path: str, /, **params: Any) -> Json:
        return self._keep(self._ask("DELETE", path, params))

    def refused(self, method: str, path: str, /, **params: Any) -> Json:
        """A request that should fail. Returns its error."""
        step = replace(self._ask(method, path, params), is_meant_to_fail=True)
        return dict(self._keep(step).get("error", {}))

    def glance(self, path: str, /, **params: Any) -> Json:
        """Reads what belongs to the whole account, so that only the status is compared."""
        return self._keep(replace(self._ask("GET", path, params), compared="status"))

    def until(self, path: str, is_settled: Callable[[Json], object], /, **params: Any) -> Json:
        """Reads until Stripe has done what it does in the background. Only the last is kept."""
        return self._keep(self._settled(path, is_settled, params))

    def newest(self, path: str, object_id: str, /, **params: Any) -> Json:
        """The first of a list that has no filter for our objects, once it names this id."""
        step = self._settled(path, lambda page: object_id in str(page), {**params, "limit": 1})
        return dict(self._keep(replace(step, compared="newest"))["data"][0])

    def _settled(self, path: str, is_settled: Callable[[Json], object], params: Json) -> Step:
        deadline = time.monotonic() + _SETTLING_SECONDS
        while (step := self._ask("GET", path, params)).status == 200:
            if is_settled(step.answer):
                break
            if time.monotonic() > deadline:
                raise Stopped(f"GET {path} did not show what it should in {_SETTLING_SECONDS} s.")
            time.sleep(_POLL_SECONDS)
        return step

    def _ask(self, method: str, path: str, params: Json) -> Step:
        request = api_request(method, path, params, self.headers)
        response = self.send(request)
        return Step(request, int(time.time()), response.status, json.loads(response.body))

    def _keep(self, step: Step) -> Json:
        self.steps.append(step)
        if step.status != 200 and not step.is_meant_to_fail:
            message = step.answer.get("error", {}).get("message")
            raise Stopped(f"{step.request.method} {step.request.path} was refused: {message}")
        return step.answer
