"""The bank's 3-D Secure page, at an intent's `next_action.redirect_to_url.url`."""

from collections.abc import Iterable, Mapping
from urllib.parse import urlencode

from stripe_gym.simulator.account import Account
from stripe_gym.simulator.api.errors import ApiError
from stripe_gym.simulator.checkout.attempts import session_of
from stripe_gym.simulator.messages import Response
from stripe_gym.simulator.payments import complete_challenge
from stripe_gym.simulator.payments.intents import NAMES
from stripe_gym.simulator.store import Json
from stripe_gym.simulator.web.rendering import leave, redirect, render
from stripe_gym.simulator.web.wording import format_money

_FAILED = ("canceled", "requires_payment_method")


def challenge_page(
    accounts: Iterable[Account], query: Mapping[str, str], posted: Mapping[str, str]
) -> Response:
    kind = next((kind for kind in NAMES if kind in query), "payment_intent")
    for account in accounts:
        intent = account.find(kind, query.get(kind, ""))
        if intent and intent["client_secret"] == query.get(f"{kind}_client_secret"):
            account.catch_up()
            intent = account.require(kind, intent["id"])
            return _page(account, intent, posted, framed="modal" in query)
    return _notice(404, "This authentication was not found")


def answered(account: Account, intent: Json, posted: Mapping[str, str]) -> Json:
    """The intent after the posted answer, or as it was if that is no answer to its challenge."""
    # An answer from an older tab must not approve a newer attempt, for another amount.
    is_current = posted.get("attempt") == intent["payment_method"]
    is_answer = is_current and posted.get("answer") in ("complete", "fail")
    if intent["status"] != "requires_action" or not is_answer:
        return intent
    return _answer(account, intent, passed=posted["answer"] == "complete")


def _page(account: Account, intent: Json, posted: Mapping[str, str], *, framed: bool) -> Response:
    intent = answered(account, intent, posted)
    if intent["status"] == "requires_action":
        return question(account, intent, framed=framed)
    if framed:
        return _notice(200, "This authentication is over", framed=True, report={"type": "answered"})
    return_url = account.private(intent).get("return_url")
    session = session_of(account, intent)
    if session and session["status"] == "complete" and session["success_url"]:
        return leave(session, "success_url")
    if return_url is None:
        return _notice(200, "This authentication is over")
    return redirect(return_url if session else _with_outcome(return_url, intent))


def _answer(account: Account, intent: Json, *, passed: bool) -> Json:
    try:
        return complete_challenge(account, intent["id"], passed=passed)
    except ApiError:
        # What was being paid for has gone in the meantime, such as a coupon's last redemption.
        return complete_challenge(account, intent["id"], passed=False)


def question(account: Account, intent: Json, *, framed: bool) -> Response:
    card = account.require("payment_method", intent["payment_method"]).get("card")
    return render(
        200,
        "challenge.html",
        "en",
        framed=framed,
        business=account.profile.name,
        amount="amount" in intent and format_money(intent["amount"], intent["currency"], "en"),
        last4=card and card["last4"],
        attempt=intent["payment_method"],
    )


def _with_outcome(return_url: str, intent: Json) -> str:
    kind = intent["object"]
    outcome = {
        kind: intent["id"],
        f"{kind}_client_secret": intent["client_secret"],
        "redirect_status": "failed" if intent["status"] in _FAILED else "succeeded",
    }
    url, mark, fragment = return_url.partition("#")
    return f"{url}{'&' if '?' in url else '?'}{urlencode(outcome)}{mark}{fragment}"


def _notice(status: int, title: str, **context: object) -> Response:
    text = "You can close this page."
    return render(status, "message.html", "en", title=title, text=text, **context)
