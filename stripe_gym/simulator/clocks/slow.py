"""Test clocks that take a while to advance, as Stripe's do. Only `stripe-gym serve` has them."""

import json
import re
import time
from dataclasses import replace
from typing import NamedTuple

from stripe_gym.simulator.account import Account
from stripe_gym.simulator.api.answers import answer_text
from stripe_gym.simulator.api.dispatch import error_response, handle
from stripe_gym.simulator.api.errors import ApiError
from stripe_gym.simulator.messages import Request, Response

_CLOCKS = "/v1/test_helpers/test_clocks"
ADVANCE_PATH = re.compile(rf"(?P<clock>{_CLOCKS}/[^/]+)/advance")
UNDERWAY = "Test clock advancement underway"
_BILLING_ID = re.compile(r"\b(?:clock|cus|sub|sub_sched|si|in|ii)_[A-Za-z0-9]+\b")


class _Advance(NamedTuple):
    ends: float
    request: Request
    response: Response


class SlowClocks:
    """Those of one account. An advance is checked at once, and takes effect when its time is up."""

    def __init__(self, account: Account, seconds: float) -> None:
        self._account = account
        self._seconds = seconds
        self._advances: dict[str, _Advance] = {}

    def finish_due(self) -> None:
        for clock_id, advance in list(self._advances.items()):
            if advance.ends <= time.monotonic() and clock_id in self._advances:
                del self._advances[clock_id]
                handle(self._account, advance.request)

    def answer(self, request: Request) -> Response:
        if request.method == "GET" or request.path.endswith("preview"):
            response = handle(self._account, request)
            is_of_clocks = request.path.startswith(_CLOCKS) and response.status == 200
            return self._with_advances(response) if is_of_clocks and self._advances else response
        if self._advances and (clock_id := self._advancing_clock(request)):
            first, key = self._advances[clock_id], request.headers.get("idempotency-key")
            if key and key == first.request.headers.get("idempotency-key"):
                return first.response
            message = f"{UNDERWAY} - cannot perform modifications: {clock_id}"
            refusal = error_response(ApiError(message, status=429))
            reason = {"Stripe-Rate-Limited-Reason": "resource-specific"}
            return replace(refusal, headers={**refusal.headers, **reason})
        if self._seconds and ADVANCE_PATH.fullmatch(request.path):
            trial = handle(self._account.copy(), request)
            if trial.status == 200 and "Idempotent-Replayed" not in trial.headers:
                ends = time.monotonic() + self._seconds
                self._advances[json.loads(trial.body)["id"]] = _Advance(ends, request, trial)
                return trial
        return handle(self._account, request)

    def _with_advances(self, response: Response) -> Response:
        body = json.loads(response.body)
        for clock in body.get("data", [body]):
            if advance := self._advances.get(clock["id"]):
                clock.update(json.loads(advance.response.body))
        return replace(response, body=answer_text(body))

    def _advancing_clock(self, request: Request) -> str | None:
        """That of any object which the request names."""
        for name in _BILLING_ID.findall(f"{request.path} {request.body.decode(errors='replace')}"):
            obj = self._account.get(name) or {}
            if name.startswith("si_") and "subscription" in obj:
                obj = self._account.get(obj["subscription"]) or {}
            if (clock_id := obj.get("test_clock", name)) in self._advances:
                return str(clock_id)
        return None
