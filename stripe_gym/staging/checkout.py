"""Paying for a Checkout Session with no page, which is far quicker."""

from dataclasses import replace

from stripe_gym.simulator import Account
from stripe_gym.simulator.checkout.attempts import attempt
from stripe_gym.simulator.checkout.choices import offered_order, priced
from stripe_gym.simulator.checkout.completion import amount_due
from stripe_gym.simulator.checkout.purchase import Details
from stripe_gym.simulator.store import Json

_ROUTED = {"routing_number": "110000000", "account_holder_type": "individual"}
# By type, and by how the debit ends.
_BANKS: dict[str, dict[str, Json]] = {
    "sepa_debit": {
        "succeeds": {"iban": "DE89370400440532013000"},
        "fails": {"iban": "DE62370400440532013001"},
    },
    "us_bank_account": {
        "succeeds": _ROUTED | {"account_number": "000123456789"},
        "fails": _ROUTED | {"account_number": "000222222227"},
    },
}


def debit_offered(session: Json) -> str:
    """Its type, or nothing."""
    return next((each for each in session.get("payment_method_types", ()) if each in _BANKS), "")


def debit_method(kind: str, ending: str) -> Json:
    """A verified bank account whose debit `succeeds` or `fails` in the end."""
    return {"type": kind, kind: _BANKS[kind][ending], "is_verified": True}


def card_method(number: str, expiry: str = "12/45", cvc: str = "123") -> Json:
    month, year = expiry.split("/")
    card = {"number": number, "exp_month": month, "exp_year": year, "cvc": cvc}
    return {"type": "card", "card": card}


def send_form(
    account: Account, session: Json, details: Details, method: Json, shipping: int = 0
) -> Json | None:
    """Gives those of `details` that the form asks for. Returns the intent, if one is needed.

    A challenge stays open. It belongs on the I/O thread.
    """
    details = replace(
        details,
        phone=details.phone if session["phone_number_collection"]["enabled"] else None,
        shipping=details.shipping if session["shipping_address_collection"] else None,
        custom_values=[None] * len(session["custom_fields"]),
    )
    order = offered_order(account, session)
    purchase = priced(account, session, order and replace(order, chosen_shipping=shipping), details)
    only_if_due = order and session["payment_method_collection"] == "if_required"
    is_free = only_if_due and not amount_due(account, session, purchase)
    return attempt(account, session, purchase, None if is_free else method, {})
