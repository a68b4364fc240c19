"""The simulator outside an episode: an account for every test key."""

import json
import re
import time
from collections.abc import Callable
from functools import partial

from stripe_gym.simulator import limits, stripejs, turns, web
from stripe_gym.simulator.account import Account, Profile
from stripe_gym.simulator.api import errors
from stripe_gym.simulator.api.auth import presented_key, unknown_key
from stripe_gym.simulator.api.dispatch import bounded, error_response
from stripe_gym.simulator.clocks.slow import SlowClocks
from stripe_gym.simulator.connect.embedded import handle_connect, is_connect_path
from stripe_gym.simulator.messages import Request, Response
from stripe_gym.simulator.versions.releases import parse_version

_API_PATH = re.compile(r"/v[12](/|$)")
_TEST_KEY = re.compile(r"[ps]k_test_([!-~]{1,247})")
# The paths that give out short-lived keys, with the field that holds one.
_ISSUED = {
    "/v1/ephemeral_keys": "secret",
    "/v2/billing/meter_event_session": "authentication_token",
}


class Standalone:
    """An account follows the real clock until `Stripe-Gym-Now` stops it at a chosen time.

    `on_change` hears of accounts that may have webhooks to send.
    """

    def __init__(
        self,
        base_url: str,
        on_change: Callable[[list[Account]], None] = lambda _: None,
        clock_seconds: float = 0,
    ) -> None:
        self._base_url = base_url
        self._on_change = on_change
        # By the text that an account's secret and publishable keys share.
        self._accounts: dict[str, Account] = {}
        self._clock_seconds = clock_seconds
        self._clocks: dict[str, SlowClocks] = {}
        self._stopped_at: dict[str, int] = {}
        # The account of each short-lived key.
        self._issuers: dict[str, str] = {}

    def respond(self, request: Request) -> Response:
        if _API_PATH.match(request.path):
            return stripejs.handle_api(self._answer_api, request)
        if stripejs.is_asset(request.path):
            return stripejs.handle_asset(request)
        site = handle_connect if is_connect_path(request.path) else web.handle_page
        accounts = map(self._account, list(self._accounts))
        response = bounded(partial(site, accounts), request, limits.Limits())
        if request.method == "POST":
            self.tick()
        return response

    def tick(self) -> None:
        """Moves on the clocks of the accounts with endpoints, for retries and timed events."""
        free = ((name, one) for name, one in self._accounts.items() if not turns.is_busy(one))
        names = [name for name, one in free if one.has("webhook_endpoint")]
        self._on_change([self._account(name) for name in names])

    def _answer_api(self, request: Request) -> Response:
        try:
            account = self._prepared_account(request)
        except errors.ApiError as error:
            return error_response(error)
        response = self._clocks[self._name(account.secret_key)].answer(request)
        if response.status == 200 and request.path in _ISSUED:
            issued = json.loads(response.body)[_ISSUED[request.path]]
            self._issuers[issued] = self._name(account.secret_key)
        if account.outbox.pending:
            self._on_change([account])
        return response

    def _prepared_account(self, request: Request) -> Account:
        name = self._name(presented_key(request.headers))
        version = request.headers.get("stripe-gym-default-version")
        version = version and parse_version(version)
        if "stripe-gym-now" in request.headers:
            self._stopped_at[name] = _parse_time(request.headers["stripe-gym-now"])
        account = self._account(name)
        account.default_version = version or account.default_version
        return account

    def _name(self, key: str) -> str:
        if key in self._issuers:
            return self._issuers[key]
        match = _TEST_KEY.fullmatch(key)
        if match is None:
            raise unknown_key(key)
        if match[1] not in self._accounts and len(self._accounts) >= limits.MAX_SERVED_ACCOUNTS:
            raise errors.over_limit(f"a server holds at most {limits.MAX_SERVED_ACCOUNTS} accounts")
        return match[1]

    def _account(self, name: str) -> Account:
        now = self._stopped_at.get(name, int(time.time()))
        if name not in self._accounts:
            key = f"sk_test_{name}"
            account = self._accounts[name] = Account(key, now, Profile("Test business"))
            account.secret_key, account.publishable_key = key, f"pk_test_{name}"
            account.checkout_base_url = self._base_url
            account.allows_local_endpoints = True
            self._clocks[name] = SlowClocks(account, self._clock_seconds)
        self._accounts[name].now = now
        self._clocks[name].finish_due()
        return self._accounts[name]


def _parse_time(header: str) -> int:
    if not re.fullmatch(r"[0-9]{1,10}", header):
        raise errors.invalid("Stripe-Gym-Now must be a Unix time in seconds, such as 1767225600.")
    return int(header)
