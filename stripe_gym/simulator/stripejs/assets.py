"""The scripts and frames at js.stripe.com, which are the same for every account."""

import json
import re
from functools import cache
from importlib.resources import files

from stripe_gym.simulator.messages import Request, Response
from stripe_gym.simulator.versions.releases import supported_versions

_SCRIPT_PATH = re.compile(r"/v3/?|/(?P<release>v3|[a-z]+)/stripe\.js")
_PAGE_SCRIPTS = ("basics", "frames", "embedded", "stripe")


def is_asset(path: str) -> bool:
    return _SCRIPT_PATH.fullmatch(path) is not None


def handle_asset(request: Request) -> Response:
    if request.method not in ("GET", "HEAD"):
        return Response(405, headers={"Allow": "GET, HEAD"})
    match = _SCRIPT_PATH.fullmatch(request.path)
    if match and (release := match["release"] or "v3") in _api_versions():
        headers = {
            "Content-Type": "text/javascript; charset=utf-8",
            "Access-Control-Allow-Origin": "*",
        }
        return Response(200, _script(release), headers)
    paths = ", ".join(f"/{release}/stripe.js" for release in _api_versions())
    return Response(404, f"Not found. Stripe.js is at {paths}.\n".encode())


@cache
def _api_versions() -> dict[str, str | None]:
    """The API version that each release speaks, oldest first. v3 follows the account's."""
    named = {one.partition(".")[2]: one for one in supported_versions() if "." in one}
    return {"v3": None, **named}


@cache
def _script(release: str) -> bytes:
    """The files of `page/` share one scope, which the merchant's scripts cannot see."""
    versions = _api_versions()
    build = {"release": release, "releases": list(versions), "apiVersion": versions[release]}
    source = "\n".join(_read(f"page/{name}.js") for name in _PAGE_SCRIPTS)
    return f'((BUILD) => {{\n"use strict";\n{source}}})({json.dumps(build)});\n'.encode()


def _read(path: str) -> str:
    return (files(__package__) / path).read_text(encoding="utf-8")
