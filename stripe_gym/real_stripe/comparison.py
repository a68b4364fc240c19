"""Plays the tour on Stripe, repeats it on the simulator, and says how each area went."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from stripe_gym.errors import InfraError, SetupError
from stripe_gym.host import runtime
from stripe_gym.real_stripe.clean_up import Made
from stripe_gym.real_stripe.connection import Connection, KeyRefused
from stripe_gym.real_stripe.differences import Difference, Replay
from stripe_gym.real_stripe.forms import error_of
from stripe_gym.real_stripe.recorder import NotEnabled, Recorder, Step, Stopped
from stripe_gym.real_stripe.tour import AREAS
from stripe_gym.simulator import Account, Profile, Request, Response
from stripe_gym.simulator.api.errors import ApiError
from stripe_gym.simulator.store import Json
from stripe_gym.simulator.versions.releases import parse_version

# What Stripe's refusal says when the account lacks a product.
_NOT_ENABLED = {
    "Connect": r"signed up for Connect|platform.profile|managing losses|Accounts v1",
    "Stripe Tax": r"stripe_tax_inactive|Stripe Tax has not been activated|head office",
    "The /v2 API": r"(?i)v2.*\b(only|not) .*\b(sandbox|test ?mode)",
}


@dataclass
class AreaResult:
    name: str
    compared: int = 0  # Requests.
    # By field, or by request for a status: each time that it differed, with the scenario.
    differences: dict[str, list[tuple[str, Difference]]] = field(default_factory=dict)
    not_run: dict[str, str] = field(default_factory=dict)  # Why, by scenario.
    unfinished: dict[str, str] = field(default_factory=dict)


class Comparison:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.recorded: dict[str, list[Step]] = {}  # By area and scenario.
        self.left_behind: list[str] = []
        self._last_met_outage = False
        try:
            response = connection.send(Request("GET", "/v1/account"))
        except KeyRefused as error:
            raise SetupError(str(error)) from None
        if response.status != 200:
            reason = error_of(response).get("message")
            raise SetupError(f"{connection.name} did not show the key's account: {reason}")
        self.account: Json = json.loads(response.body)
        # Events are written in the account's default version, which this answer is in.
        self._default_version = None
        with suppress(ApiError):
            self._default_version = parse_version(response.headers.get("Stripe-Version", ""))

    def compare(self, area: str) -> AreaResult:
        result = AreaResult(area)
        for scenario in AREAS[area]:
            name = scenario.__name__.replace("_", " ")
            steps, stop = self._record(scenario)
            if isinstance(stop, NotEnabled):
                result.not_run[name] = str(stop)
                continue
            self.recorded[f"{area}/{scenario.__name__}"] = steps
            replay = Replay(self._empty_account(steps[0].time if steps else 0))
            for one in replay.differences(steps):
                key = one.request if one.field == "HTTP status" else one.field
                result.differences.setdefault(key, []).append((name, one))
            result.compared += replay.compared
            if replay.compared < len(steps):
                rest = len(steps) - replay.compared
                result.unfinished[name] = f"Its last {rest} requests build on a difference."
            elif stop:
                result.unfinished[name] = str(stop)
        return result

    def _record(self, scenario: Callable[[Recorder], None]) -> tuple[list[Step], Stopped | None]:
        made = Made()

        def send(request: Request) -> Response:
            response = self._connection.send(request)
            made.note(request, response)
            return response

        recorder = Recorder(send)
        follows_outage, self._last_met_outage = self._last_met_outage, False
        try:
            scenario(recorder)
        except KeyRefused as error:
            return [], NotEnabled(str(error))
        except InfraError as error:
            # One may be a request that Stripe always fails on. Two in a row are an outage.
            if follows_outage:
                raise
            self._last_met_outage = True
            return recorder.steps, Stopped(str(error))
        except Stopped as stop:
            return recorder.steps, _lack(recorder.steps) or stop
        except (LookupError, TypeError) as error:
            return recorder.steps, Stopped(f"An answer lacks what the next step needs: {error!r}")
        finally:
            self.left_behind += runtime.run(made.clean_up(self._connection))
        return recorder.steps, None

    def _empty_account(self, now: int) -> Account:
        profile = Profile("Tour", self.account["country"], self.account["default_currency"])
        return Account("compare", now, profile, self._default_version)


def _lack(steps: list[Step]) -> NotEnabled | None:
    error = steps[-1].answer.get("error", {}) if steps else {}
    for product, pattern in _NOT_ENABLED.items():
        if re.search(pattern, f"{error.get('code')} {error.get('message')}"):
            return NotEnabled(f"{product} is not enabled on this account: {error.get('message')}")
    return None
