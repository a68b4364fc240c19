"""All of the internet that an episode has: the simulator and the task's own sites."""

import asyncio
import contextlib
import socket
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from functools import partial
from typing import Any

from aiohttp import web

from stripe_gym.app_activity import AppActivity
from stripe_gym.host.certificates import server_context
from stripe_gym.sandbox.guest.link import Streams
from stripe_gym.simulator import Account, handle, stripejs, turns
from stripe_gym.simulator.api.dashboard import KEYS_PATH, handle_keys
from stripe_gym.simulator.api.dispatch import bounded
from stripe_gym.simulator.api.v2_dispatch import STREAM_HOST
from stripe_gym.simulator.connect.embedded import handle_connect
from stripe_gym.simulator.hosted_pages import PAGE_HOSTS
from stripe_gym.simulator.messages import Request, Response, Site
from stripe_gym.simulator.server import make_server
from stripe_gym.simulator.web import handle_page

Interceptor = Callable[[Request, Site], Coroutine[Any, Any, Response]]
"""Answers a request to the API, and may pass it on to the simulator, now or later."""

_API_HOSTS = ("api.stripe.com", STREAM_HOST)
_MAX_PAGES_REMEMBERED = 10_000


class Gateway:
    """It listens on no port: each connection is one end of a socket pair."""

    def __init__(
        self,
        account: Account,
        private_accounts: Sequence[Account],
        sites: Mapping[str, Site],
        after_request: Callable[[], None] = lambda: None,
    ) -> None:
        pages = partial(handle_page, [account, *private_accounts])
        self.sites: dict[str, Site] = {
            "api.stripe.com": partial(stripejs.handle_api, partial(_api, account)),
            STREAM_HOST: partial(handle, account),
            "js.stripe.com": stripejs.handle_asset,
            "connect-js.stripe.com": partial(handle_connect, [account]),
            **dict.fromkeys(PAGE_HOSTS, pages),
            **sites,
        }
        if account.elsewhere:  # The simulator's pages would show what is not so on Stripe.
            self.sites = dict.fromkeys(self.sites, _only_the_api) | dict(sites)
            self.sites |= dict.fromkeys(_API_HOSTS, account.elsewhere)
        self.pages_served: set[str] = set()
        self.app_activity = AppActivity()
        self.interceptor: Interceptor | None = None
        self._requests = 0
        self._after_request = after_request
        self._account = account
        self._servers: dict[bool, web.Server] = {}  # For the app's connections, and for the rest.
        self._handshakes: set[asyncio.Task[None]] = set()

    @property
    def requests(self) -> int:
        """Long work counts anew at each look, so that an app that waits for it is not idle."""
        self._requests += turns.is_busy(self._account)
        return self._requests

    async def dial(self, port: int, is_app: bool = False) -> Streams:
        if port not in (80, 443):
            raise ConnectionRefusedError(port)
        ours, theirs = socket.socketpair()
        handshake = asyncio.create_task(self._accept(ours, secure=port == 443, is_app=is_app))
        self._handshakes.add(handshake)
        handshake.add_done_callback(self._handshakes.discard)
        return await asyncio.open_connection(sock=theirs)

    async def close(self) -> None:
        for handshake in self._handshakes:
            handshake.cancel()
        for server in list(self._servers.values()):
            server.pre_shutdown()
            await server.shutdown(0.1)

    async def _accept(self, connection: socket.socket, secure: bool, is_app: bool) -> None:
        if is_app not in self._servers:
            respond = partial(self.app_activity.record, self._account, self._respond)
            receive = partial(self._receive, respond if is_app else self._respond)
            self._servers[is_app] = make_server(receive)
        with contextlib.suppress(OSError):  # The client left, or did not speak TLS.
            await asyncio.get_running_loop().connect_accepted_socket(
                self._servers[is_app], connection, ssl=server_context() if secure else None
            )

    def _receive(self, respond: Site, request: Request) -> Awaitable[Response]:
        self._requests += 1
        if self.interceptor and _host(request) in _API_HOSTS:
            return turns.yielding(self._account, self.interceptor(request, respond))
        return turns.run(partial(respond, request))

    def _respond(self, request: Request) -> Response:
        host = _host(request)
        if host not in self.sites:
            return Response(421, b"No such host here.\n")
        response = bounded(self.sites[host], request, self._account.limits)
        self._after_request()
        is_page = response.status == 200 and host not in _API_HOSTS
        if is_page and len(self.pages_served) < _MAX_PAGES_REMEMBERED:
            self.pages_served.add(f"https://{host}{request.path}")
        return response


def _host(request: Request) -> str:
    return request.host.partition(":")[0].lower()


def _only_the_api(request: Request) -> Response:
    return Response(403, b"This episode runs in Stripe's test mode, and can reach only the API.\n")


def _api(account: Account, request: Request) -> Response:
    return (handle_keys if request.path == KEYS_PATH else handle)(account, request)
