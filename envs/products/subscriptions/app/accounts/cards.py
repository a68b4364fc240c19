"""The account's card. Stripe has the truth, and the account keeps a copy to show."""

import logging
from datetime import date

import stripe
from django.db import transaction

from accounts import customers
from accounts.models import Account
from billing import dunning
from core.business import app_url, currency
from core.dates import add_months
from core.errors import Invalid, PaymentRefused
from core.gateway import api
from core.http import Json
from core.rows import update

log = logging.getLogger(__name__)

_DEFAULTS = ["invoice_settings.default_payment_method", "default_source"]


def save_card(account: Account, payment_method: str) -> None:
    customer_id = customers.ensure_customer(account)
    try:
        method = api().payment_methods.attach(payment_method, {"customer": customer_id})
    except stripe.CardError:
        raise PaymentRefused("card_declined", "The bank refused this card.") from None
    except stripe.InvalidRequestError:
        raise Invalid("This payment method cannot be used.") from None
    if method.type != "card":
        raise Invalid("Only cards can be saved.")
    make_default(account, method.id)


def make_default(account: Account, payment_method: str) -> None:
    customer = api().customers.update(
        account.stripe_customer,
        {"invoice_settings": {"default_payment_method": payment_method}, "expand": _DEFAULTS},
    )
    _copy(account, _default_card(customer.to_dict()))


def setup_url(account: Account) -> str:
    session = api().checkout.sessions.create(
        {
            "mode": "setup",
            "currency": currency(),
            "customer": customers.ensure_customer(account),
            "metadata": {"purpose": "card"},
            "success_url": app_url("/billing/details/"),
            "cancel_url": app_url("/billing/details/"),
        }
    )
    return session.url


def finish_setup(account: Account, setup_intent: str) -> None:
    intent = api().setup_intents.retrieve(setup_intent, {"expand": ["payment_method"]})
    method = intent.payment_method
    if intent.status != "succeeded" or method.customer != account.stripe_customer:
        return
    current = _fetch(account)
    if current and (current["id"] == method.id or current["created"] > method.created):
        _copy(account, current)
    else:
        make_default(account, method.id)


def refresh(account: Account) -> None:
    if account.stripe_customer:
        _copy(account, _fetch(account))


def has_card(account: Account) -> bool:
    if not account.card_id:
        refresh(account)
    return bool(account.card_id)


def _fetch(account: Account) -> Json | None:
    customer = api().customers.retrieve(account.stripe_customer, {"expand": _DEFAULTS})
    return _default_card(customer.to_dict())


def _default_card(customer: Json) -> Json | None:
    method = (customer.get("invoice_settings") or {}).get("default_payment_method")
    if method and method.get("card"):
        return method["card"] | {"id": method["id"], "created": method["created"]}
    source = customer.get("default_source")
    if source and source["object"] == "card":
        return source | {"brand": source["brand"].lower(), "created": 0}
    return None


@transaction.atomic
def _copy(account: Account, card: Json | None) -> None:
    account.refresh_from_db()
    if card is None:
        update(account, card_id="", card_brand="", card_last4="", card_stops_on=None)
        return
    stops_on = add_months(date(card["exp_year"], card["exp_month"], 1), 1)
    is_another = card["id"] != account.card_id
    if not is_another and stops_on == account.card_stops_on:
        return
    update(
        account,
        card_id=card["id"],
        card_brand=card["brand"],
        card_last4=card["last4"],
        card_exp_month=card["exp_month"],
        card_exp_year=card["exp_year"],
        card_stops_on=stops_on,
        card_warned=False,
    )
    if is_another:
        log.info("Account %s has a new card", account.pk)
        dunning.ask_for_retry(account)
