"""What a call to Stripe is about, so that a fault can be aimed at it."""

import re
from urllib.parse import parse_qsl, unquote

from stripe_gym.simulator import Account, Request

# Every call that can move money. A PaymentIntent's creation does so only if it also confirms.
MOVES_MONEY = (
    r"POST /v1/(payment_intents(\?confirm|/\w+/(confirm|capture))|charges(/\w+/(capture|refunds?))?"
    r"|invoices/\w+/pay|subscriptions(/\w+(/resume)?)?|subscription_schedules"
    r"|refunds|credit_notes|transfers|payouts)"
)
ANY_CALL = ".*"

_LINKS = ("customer", "payment_method", "payment_intent", "charge")
_ID = re.compile(r"\b[a-z]{2,9}_\w{8,}")


def is_like(request: Request, pattern: str) -> bool:
    """`pattern` must match all of a text like `POST /v1/refunds`."""
    name = f"{request.method} {unquote(request.path).rstrip('/')}"
    confirms = _form(request).get("confirm", "").lower() in ("true", "1")
    return any(re.fullmatch(pattern, each) for each in (name, name + "?confirm" * confirms))


def parties(account: Account, request: Request) -> set[str]:
    """The ids that it names, and the customers, cards and payments behind those."""
    named = set(_ID.findall(" ".join([unquote(request.path), *_form(request).values()])))
    objects = [account.get(each) or {} for each in named]
    linked = {obj.get(link) for obj in objects for link in _LINKS}
    return named | {each for each in linked if isinstance(each, str)}


def _form(request: Request) -> dict[str, str]:
    return dict(parse_qsl(f"{request.query}&{request.body.decode(errors='replace')}"))
