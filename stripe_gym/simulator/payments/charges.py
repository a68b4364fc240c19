"""Charges: one attempt each to take money from a payment method."""

import string

from stripe_gym.simulator.account import Account
from stripe_gym.simulator.api.errors import invalid
from stripe_gym.simulator.catalog.business import retrieve_account, statement_descriptor
from stripe_gym.simulator.clocks.agenda import wake_at
from stripe_gym.simulator.connect.terms import check_merchant
from stripe_gym.simulator.payments import balance, hooks
from stripe_gym.simulator.payments.cards import Card, cards
from stripe_gym.simulator.payments.common import DAY, MAX_DESCRIPTOR
from stripe_gym.simulator.payments.declines import Decline
from stripe_gym.simulator.payments.exchange import money
from stripe_gym.simulator.payments.issuer import card_behind
from stripe_gym.simulator.store import Json

AUTHORIZATION_LIFE = 7 * DAY
# What a charge takes over from its PaymentIntent, or from the request that creates it.
INHERITED = (
    "customer",
    "description",
    "receipt_email",
    "shipping",
    "statement_descriptor",
    "statement_descriptor_suffix",
    "transfer_group",
)
_MAX_AMEX_AMOUNT = 999_999_999
_CARD_FIELDS = ("brand", "checks", "country", "exp_month", "exp_year", "fingerprint", "funding")
NULL_FIELDS = """application application_fee application_fee_amount balance_transaction
    failure_balance_transaction on_behalf_of receipt_number review source_transfer transfer_data
""".split()  # noqa: SIM905


def new_charge(
    account: Account,
    terms: Json,
    method: Json,
    decline: Decline | None,
    capture_method: str,
    three_d_secure: Json | None = None,
) -> Json:
    """`terms` is a PaymentIntent, or like one with a legacy Card as its `source`."""
    check_merchant(account)
    card, amount = card_behind(account, method), terms["amount"]
    if card.brand == "amex" and amount > _MAX_AMEX_AMOUNT:
        limit = money(_MAX_AMEX_AMOUNT, terms["currency"])
        raise invalid(f"Amount must be no more than {limit}", "amount", "amount_too_large")
    details = method_details(method, three_d_secure)
    if "card" in details:
        details["card"] |= _authorization(account, amount, approved=decline is None)
        if capture_method == "manual" and decline is None:
            details["card"]["capture_before"] = account.now + AUTHORIZATION_LIFE
    else:
        details["link"] = {"country": card.country}
    receipt = f"https://pay.stripe.com/receipts/payment/{account.random_text('receipt', 48)}"
    charge = {
        "id": account.new_id("ch_3" if "card" in details else "py_3", 23),
        "object": "charge",
        **dict.fromkeys(NULL_FIELDS),
        **{name: terms.get(name) for name in INHERITED},
        **connect_fields(terms),
        "amount": amount,
        "amount_captured": 0,
        "amount_refunded": 0,
        "application": account.application_id if account.is_connected else None,
        "billing_details": method["billing_details"],
        "calculated_statement_descriptor": calculated_descriptor(account, terms),
        "captured": False,
        "created": account.now,
        "currency": terms["currency"],
        "disputed": False,
        "failure_code": decline and decline.code,
        "failure_message": decline and decline.message,
        "fraud_details": {"stripe_report": "fraudulent"} if card.decline == "fraudulent" else {},
        "livemode": False,
        "metadata": terms["metadata"],
        "outcome": _outcome(account, card, decline),
        "paid": decline is None,
        "payment_intent": terms.get("id"),
        "payment_method": method["id"],
        "payment_method_details": details,
        "radar_options": terms.get("radar_options", {}),
        "receipt_url": None if decline else receipt,
        "refunded": False,
        "source": terms["source"],
        "status": "failed" if decline else "succeeded",
    }
    charge = account.add(charge, {"number": card.number})
    if decline is None and capture_method == "manual":
        wake_at(account, charge, account.now + AUTHORIZATION_LIFE)
    elif decline is None:
        charge = capture(account, charge, amount, later=capture_method == "automatic_async")
    account.emit(f"charge.{charge['status']}", charge)
    return charge


def connect_fields(terms: Json) -> Json:
    """What a charge takes over about its platform, when it is made and when it is captured."""
    transfer = terms.get("transfer_data")
    return {
        "application_fee_amount": terms.get("application_fee_amount"),
        "on_behalf_of": terms.get("on_behalf_of"),
        "transfer_data": transfer and {"amount": None, **transfer},
    }


def capture(account: Account, charge: Json, amount: int, *, later: bool = False) -> Json:
    """With `later`, the balance transaction appears only after this request."""
    charge = account.save(charge | {"captured": True, "amount_captured": amount})
    has_aftermath = later or card_of(account, charge).traits & {"dispute", "fraud_warning"}
    wake_at(account, charge, account.now if has_aftermath else None)
    return charge if later else with_funds(account, charge)


def with_funds(account: Account, charge: Json) -> Json:
    """A captured charge, with its balance transaction posted if that was still to come."""
    if charge["balance_transaction"]:
        return charge
    card, amount = card_of(account, charge), charge["amount_captured"]
    transaction = balance.post(
        account,
        charge,
        amount,
        type="charge" if charge["id"].startswith("ch_") else "payment",
        category="charge",
        description=charge["description"],
        fee=balance.processing_fee(account, amount, charge["currency"], card.country),
        platform_fee=0 if charge["transfer_data"] else balance.application_fee(charge),
        available_on=0 if "bypass_pending" in card.traits else balance.payout_day(account),
    )
    charge = account.save(charge | {"balance_transaction": transaction["id"]})
    hooks.notify(account, "charge.funded", charge)
    return account.require("charge", charge["id"])


def card_of(account: Account, charge: Json) -> Card:
    return cards()[account.private(charge)["number"]]


def method_details(method: Json, three_d_secure: Json | None) -> Json:
    """What a charge and a setup attempt both record of their payment method."""
    if method["type"] != "card":
        return {"type": method["type"], method["type"]: {}}
    card = method["card"]
    details = {name: card[name] for name in (*_CARD_FIELDS, "last4", "wallet")}
    details |= {"network": card["brand"], "three_d_secure": three_d_secure}
    return {"type": "card", "card": details}


def calculated_descriptor(account: Account, terms: Json) -> str:
    merchant = account.find("account", terms.get("on_behalf_of") or "")
    merchant = merchant or retrieve_account(account, {})
    own = (
        merchant["settings"]["payments"]["statement_descriptor"]
        or statement_descriptor(merchant["business_profile"]["name"] or "")
        or "STRIPE"
    )
    if suffix := terms.get("statement_descriptor_suffix"):
        return f"{own[:10].strip()}* {suffix}".upper()[:MAX_DESCRIPTOR]
    return str(terms.get("statement_descriptor") or own).upper()


def _authorization(account: Account, amount: int, *, approved: bool) -> Json:
    code = account.random_text("authorization_code", 6, string.digits)
    return {
        "amount_authorized": amount if approved else None,
        "authorization_code": code if approved else None,
        "extended_authorization": {"status": "disabled"},
        "incremental_authorization": {"status": "unavailable"},
        "installments": None,
        "mandate": None,
        "multicapture": {"status": "unavailable"},
        "network_token": {"used": False},
        "network_transaction_id": account.random_text("network_transaction", 15, string.digits),
        "overcapture": {"maximum_amount_capturable": amount, "status": "unavailable"},
        "regulated_status": "unregulated",
    }


def _outcome(account: Account, card: Card, decline: Decline | None) -> Json:
    elevated = "elevated_risk" in card.traits
    outcome = {
        "advice_code": decline and decline.advice_code,
        "network_advice_code": decline and decline.network_advice_code,
        "network_decline_code": decline and decline.network_decline_code,
        "network_status": "approved_by_network",
        "reason": "elevated_risk_level" if elevated else None,
        "risk_level": "elevated" if elevated else "normal",
        "risk_score": int(account.random_text("risk", 1, string.digits)) + (65 if elevated else 20),
        "seller_message": "Payment complete.",
        "type": "authorized",
    }
    if decline is None:
        return outcome
    if decline.blocked_for is None:
        return outcome | {
            "network_status": "declined_by_network",
            "reason": decline.decline_code,
            "seller_message": f"The bank returned the decline code `{decline.decline_code}`.",
            "type": "issuer_declined",
        }
    outcome |= {"reason": decline.blocked_for, "type": "blocked"}
    if decline.blocked_for == "rule":
        message = "One of your rules blocked this payment."
        return outcome | {"network_status": "reversed_after_approval", "seller_message": message}
    return outcome | {
        "network_status": "not_sent_to_network",
        "risk_level": "highest",
        "risk_score": 90,
        "seller_message": "Stripe blocked this payment as too risky.",
    }
