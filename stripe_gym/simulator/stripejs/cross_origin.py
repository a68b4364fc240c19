"""The API as a browser calls it."""

from collections.abc import Callable
from dataclasses import replace
from urllib.parse import unquote_plus

from stripe_gym.simulator import limits
from stripe_gym.simulator.messages import Request, Response

# Stripe.js sends these as parameters, since headers would cost a preflight request.
_HEADERS = {
    "key": ("authorization", "Bearer "),
    "_stripe_account": ("stripe-account", ""),
    "_stripe_version": ("stripe-version", ""),
}
_ANY_ORIGIN = {"Access-Control-Allow-Origin": "*"}
_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST, DELETE",
    "Access-Control-Allow-Headers": "Authorization, *",
}


def handle_api(answer: Callable[[Request], Response], request: Request) -> Response:
    """`answer`'s response, which any page may read. Other clients' requests pass unchanged."""
    if request.headers.keys().isdisjoint(("origin", "sec-fetch-site")):
        return answer(request)
    if request.method == "OPTIONS":
        return Response(204, headers=_ANY_ORIGIN | _PREFLIGHT)
    headers = dict(request.headers)
    query = _move_to_headers(request.query, headers)
    body = _move_to_headers(request.body.decode("latin-1"), headers).encode("latin-1")
    response = answer(replace(request, query=query, body=body, headers=headers))
    return replace(response, headers={**response.headers, **_ANY_ORIGIN})


def _move_to_headers(form: str, headers: dict[str, str]) -> str:
    kept = []
    for pair in form.split("&", limits.MAX_FORM_FIELDS):
        name, _, value = pair.partition("=")
        if name in _HEADERS:
            header, prefix = _HEADERS[name]
            headers.setdefault(header, prefix + unquote_plus(value))
        else:
            kept.append(pair)
    return "&".join(kept)
