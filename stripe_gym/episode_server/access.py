"""Who may use the server: programs on this machine, or whoever has the token."""

import base64
import contextlib
import hmac
import ipaddress
import re
import socket

from aiohttp import web

TOKEN_VARIABLE = "STRIPE_GYM_TOKEN"
_TOKEN = re.compile(r"[\w.~-]{16,}", re.ASCII)  # It needs no escaping in a URL.
_HOST = re.compile(r"(?:\[([^\]]+)\]|([^:]+))(?::[0-9]+)?")


class Access:
    def __init__(self, address: str = "127.0.0.1", token: str | None = None) -> None:
        try:
            self._address = ipaddress.ip_address(address)
        except ValueError:
            raise ValueError(f"The address must be an IP address, not {address!r}") from None
        if token is None and not self._address.is_loopback:
            raise ValueError(f"Listening on {address} needs a token. Set {TOKEN_VARIABLE} to one.")
        if token is not None and not _TOKEN.fullmatch(token):
            raise ValueError(
                f"{TOKEN_VARIABLE} must have 16 or more letters, digits or any of . _ ~ -"
            )
        self._token = token

    def listen(self, port: int) -> socket.socket:
        family = socket.AF_INET6 if self._address.version == 6 else socket.AF_INET
        return socket.create_server((str(self._address), port), family=family)

    def check(self, request: web.Request) -> None:
        if self._address.is_loopback:  # A web page can reach loopback, by its address or by DNS.
            if not _is_loopback(request.headers.get("Host", "")):
                raise web.HTTPMisdirectedRequest(text="The Host header must name loopback.")
            origin = request.headers.get("Origin")
            if origin is not None and not _is_loopback(origin.partition("://")[2]):
                raise web.HTTPForbidden(text="The Origin header must name loopback.")
        # OpenEnv's container providers wait for /health, and send no header.
        if self._token is None or request.path == "/health":
            return
        given = _token_in(request.headers.get("Authorization", ""))
        if not given.isascii() or not hmac.compare_digest(given, self._token):
            challenge = {"WWW-Authenticate": "Bearer"}
            raise web.HTTPUnauthorized(text="The token is missing or wrong.", headers=challenge)


def _token_in(authorization: str) -> str:
    """A bearer's token, or the password of a URL such as http://user:TOKEN@host."""
    scheme, _, credentials = authorization.partition(" ")
    if scheme.lower() == "basic":
        with contextlib.suppress(ValueError):
            return base64.b64decode(credentials).decode().partition(":")[2]
    return credentials if scheme.lower() == "bearer" else ""


def _is_loopback(host_and_port: str) -> bool:
    found = _HOST.fullmatch(host_and_port)
    name = (found[1] or found[2]) if found else ""
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(name).is_loopback
    return name.lower() == "localhost"
