"""Set-up's calls to Stripe's API. The SDK's own work on them would take two fifths of a reset."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from stripe_gym.simulator import Account, Request, handle
from stripe_gym.simulator.json_text import decode


def create(account: Account, kind: str, fields: dict[str, Any]) -> dict[str, Any]:
    """The new object. It is not for an agent's fields, which only the SDK judges as Stripe does."""
    form = urlencode([pair for field in fields.items() for pair in _pairs(*field)], safe="[]")
    headers = {"authorization": f"Bearer {account.secret_key}"}
    request = Request("POST", f"/v1/{kind}", headers=headers, body=form.encode())
    response = handle(account, request, faults=False)
    answer: dict[str, Any] = decode(response.body.decode())
    if response.status != 200:
        raise ValueError(f"Stripe refused a task's {kind}: {answer['error']['message']}")
    return answer


def _pairs(name: str, value: object) -> Iterator[tuple[str, object]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _pairs(f"{name}[{key}]", inner)
    elif value is not None:
        yield name, str(value).lower() if isinstance(value, bool) else value
