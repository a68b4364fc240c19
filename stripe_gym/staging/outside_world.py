"""What buyers, sellers, banks and staff do when the `staging` command asks. For the I/O thread."""

import re
from argparse import Namespace
from collections.abc import Callable
from urllib.parse import parse_qsl, urlsplit

from stripe_gym.simulator import Account
from stripe_gym.simulator.checkout import links
from stripe_gym.simulator.checkout.purchase import Details
from stripe_gym.simulator.checkout.sessions import require_session
from stripe_gym.simulator.connect.onboarding import complete_onboarding, require_information
from stripe_gym.simulator.connect.payouts import fail_payout
from stripe_gym.simulator.payments import complete_challenge, debits, outside
from stripe_gym.simulator.payments.common import address
from stripe_gym.simulator.store import Json
from stripe_gym.simulator.web.states import STATES
from stripe_gym.staging.checkout import card_method, debit_method, debit_offered, send_form

_GOOD_CARD = "4242424242424242"
_NAME = "Test Buyer"


def act(platform: Account, given: Namespace) -> str:
    """Says what came of it. Raises `ValueError` or `ApiError`, and then changes nothing."""
    platform.catch_up()
    if given.command == "pay":
        with platform.transaction():
            return _pay(platform, given)
    account, _ = _find(platform, given.id)
    return _brief(_ACTS[given.command](account, given))


def _find(platform: Account, object_id: str) -> tuple[Account, Json]:
    """The object and the account that has it, which may be a connected one."""
    for account in platform.family():
        if (found := account.get(object_id)) and not found.get("deleted"):
            return account, found
    raise ValueError(f"There is nothing with the id {object_id!r}.")


def _brief(obj: Json) -> str:
    if obj["object"] == "account":
        due = ",".join(obj["requirements"]["currently_due"]) or "nothing"
        able = (
            f"{name}={str(obj[name]).lower()}" for name in ("charges_enabled", "payouts_enabled")
        )
        return " ".join([obj["id"], *able, f"due={due}"])
    error = obj.get("last_payment_error") or obj.get("last_setup_error") or {}
    reason = error.get("decline_code") or error.get("code")
    state = "disputed" if obj.get("disputed") else obj.get("status", "done")
    return " ".join(filter(None, [obj["id"], state, reason]))


def _pay(platform: Account, given: Namespace) -> str:
    account, session = _session(platform, given.id)
    if session["status"] != "open" or links.is_withdrawn(account, session):
        state = "from a link that is not active" if session["status"] == "open" else ""
        raise ValueError(f"{session['id']} is {state or session['status']}.")
    if given.shipping > max(len(session["shipping_options"]), 1):
        raise ValueError(f"The session has {len(session['shipping_options'])} shipping options.")
    details, method = _details(account, session, given), _method(session, given)
    intent = send_form(account, session, details, method, given.shipping - 1)
    session = require_session(account, session["id"])
    lines = [f"{session['id']} {session['status']} {session['payment_status']}"]
    if intent:
        lines.append(_brief(account.require(intent["object"], intent["id"])))
    return "\n".join(lines)


def _session(platform: Account, name: str) -> tuple[Account, Json]:
    """A visit to a Payment Link makes a new one."""
    url = urlsplit(name)
    at_url = ((each, links.link_at(each, url.path)) for each in platform.family())
    account, found = next(((each, link) for each, link in at_url if link), (platform, None))
    if not found:
        named = re.search(r"\bcs_(test|live)_[A-Za-z0-9]+", url.path)
        account, found = _find(platform, named[0] if named else url.path)
    if found["object"] != links.KIND:
        return account, require_session(account, found["id"])
    if not found["active"]:
        raise ValueError(f"{found['id']} is not active.")
    return account, links.open_session(account, found, dict(parse_qsl(url.query)))


def _details(account: Account, session: Json, given: Namespace) -> Details:
    customer = account.find("customer", session["customer"] or "") or {}
    fixed = customer.get("email") or session["customer_email"]
    if fixed and given.email not in (None, fixed):
        raise ValueError(f"The session fixes the email as {fixed}.")
    prefilled = account.private(session).get("prefilled", {}).get("email")
    email = fixed or given.email or prefilled or "buyer@example.com"
    if given.email and not re.fullmatch(links.EMAIL, email):
        raise ValueError(f"{email!r} is not an email address.")
    allowed = (session["shipping_address_collection"] or {}).get("allowed_countries")
    usual = account.profile.country
    country = (given.country or (allowed[0] if allowed and usual not in allowed else usual)).upper()
    if not re.fullmatch("[A-Z]{2}", country) or (allowed and country not in allowed):
        raise ValueError(f"--country takes {', '.join(allowed or ['a code such as DE'])}.")
    place = {"line1": "1 Example Street", "city": "Exampleton", "postal_code": "12345"}
    state = "NY" if country == "US" else next(iter(STATES.get(country, "").split()), None)
    home = address(place | {"country": country, "state": state})
    parcel = {"name": _NAME, "address": home}
    return Details(email, _NAME, "+15555550123", address=home, shipping=parcel)


def _method(session: Json, given: Namespace) -> Json:
    if given.debit and given.card:
        raise ValueError("Give --card or --debit, not both.")
    if not given.debit:
        return card_method((given.card or _GOOD_CARD).replace(" ", ""))
    if not (kind := debit_offered(session)):
        raise ValueError(f"The session takes only {', '.join(session['payment_method_types'])}.")
    return debit_method(kind, given.debit)


def _settle_debit(account: Account, given: Namespace) -> Json:
    charge = account.find("charge", given.id)
    intent = account.require("payment_intent", (charge or {}).get("payment_intent") or given.id)
    if intent["status"] != "processing" or not debits.is_debit(account, intent):
        raise ValueError(f"{given.id} is not a debit that is processing: it is {intent['status']}.")
    with account.transaction():
        return debits.succeed(account, intent)


def _require(platform: Account, given: Namespace) -> Json:
    deadline = None if given.within is None else platform.now + given.within
    return require_information(platform, given.id, given.fields, deadline=deadline)


def _reason(given: Namespace) -> list[str]:
    """None, so that the default holds, or the one that was given."""
    return [given.reason] if given.reason else []


_ACTS: dict[str, Callable[[Account, Namespace], Json]] = {
    "3ds pass": lambda account, given: complete_challenge(account, given.id, passed=True),
    "3ds fail": lambda account, given: complete_challenge(account, given.id, passed=False),
    "debit settle": _settle_debit,
    "debit return": lambda account, given: outside.return_debit(account, given.id, *_reason(given)),
    "card expire": lambda account, given: outside.expire_card(account, given.id),
    "card renew": lambda account, given: outside.renew_card(account, given.id),
    "card decline": lambda account, given: outside.decline_card(
        account, given.id, given.reason or "generic_decline"
    ),
    "card accept": lambda account, given: outside.decline_card(account, given.id, None),
    "refund dashboard": lambda account, given: outside.refund_in_dashboard(
        account, given.id, given.amount, given.reason
    ),
    "refund fail": lambda account, given: outside.fail_refund(account, given.id, *_reason(given)),
    "dispute open": lambda account, given: outside.open_dispute(
        account, given.id, given.amount, *_reason(given), inquiry=given.inquiry
    ),
    "dispute win": lambda account, given: outside.close_dispute(account, given.id, won=True),
    "dispute lose": lambda account, given: outside.close_dispute(account, given.id, won=False),
    "dispute escalate": lambda account, given: outside.escalate_inquiry(account, given.id),
    "dispute warn": lambda account, given: outside.warn_of_fraud(account, given.id),
    "seller onboard": lambda account, given: complete_onboarding(account.platform, given.id),
    "seller require": lambda account, given: _require(account.platform, given),
    "payout fail": lambda account, given: fail_payout(account, given.id, *_reason(given)),
}
