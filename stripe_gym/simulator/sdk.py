"""Wires the official SDK to an account without a socket."""

from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import stripe

from stripe_gym.simulator.account import Account
from stripe_gym.simulator.api.dispatch import handle
from stripe_gym.simulator.messages import Request, Site


class SiteClient(stripe.HTTPClient):
    """Hands each request to a function."""

    name = "stripe-gym"

    def __init__(self, send: Site) -> None:
        super().__init__()
        self._send = send

    def request(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str] | None,
        post_data: Any = None,
        *,
        _usage: list[str] | None = None,
    ) -> tuple[str, int, Mapping[str, str]]:
        target = urlsplit(url)
        request = Request(
            method=method.upper(),
            path=target.path,
            query=target.query,
            headers={name.lower(): value for name, value in (headers or {}).items()},
            body=post_data.encode() if isinstance(post_data, str) else post_data or b"",
            host=target.netloc,
        )
        response = self._send(request)
        if response.lost:
            raise stripe.APIConnectionError("The connection was closed.", should_retry=True)  # type: ignore[no-untyped-call]
        # The SDK looks headers up in both spellings, expecting a case-blind mapping.
        lowered = {name.lower(): value for name, value in response.headers.items()}
        return response.body.decode(), response.status, {**response.headers, **lowered}

    def close(self) -> None:
        """There is no connection to close."""


class InProcessClient(SiteClient):
    def __init__(self, account: Account, faults: bool = False) -> None:
        super().__init__(partial(handle, account, faults=faults))


def connect(account: Account, faults: bool = False) -> stripe.StripeClient:
    return stripe.StripeClient(
        account.secret_key, http_client=InProcessClient(account, faults), max_network_retries=0
    )
