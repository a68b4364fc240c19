"""An account's name, address and tax details."""

import logging
import re

import stripe

from accounts import customers
from accounts.models import Account
from core.errors import Invalid
from core.fields import Fields
from core.rows import update

log = logging.getLogger(__name__)

_COUNTRY = re.compile(r"[A-Za-z]{2}")
_TAX_ID = re.compile(r"[A-Z0-9]{8,15}")
_SEPARATORS = re.compile(r"[ .-]")

_COUNTRY_ALIASES = {"UK": "GB"}
_PLACEHOLDERS = ("", "-", "n/a")


def read_country(fields: Fields) -> str:
    country = fields.text("country")
    if not _COUNTRY.fullmatch(country):
        raise Invalid("`country` must be a two-letter code.")
    return country.upper()


def read_tax_id(fields: Fields) -> str:
    typed = fields.optional_text("tax_id")
    if not typed:
        return ""
    tax_id = _SEPARATORS.sub("", typed).upper()
    if not _TAX_ID.fullmatch(tax_id):
        raise Invalid("`tax_id` must have 8 to 15 letters and digits.")
    return tax_id


def country_of(account: Account) -> str:
    country = account.country.upper()
    return _COUNTRY_ALIASES.get(country, country)


def tax_id_of(account: Account) -> str | None:
    return None if account.tax_id.lower() in _PLACEHOLDERS else account.tax_id


def change(account: Account, fields: Fields) -> None:
    changes = {}
    if "name" in fields:
        changes["name"] = fields.text("name")
    if "billing_email" in fields:
        changes["billing_email"] = fields.email("billing_email")
    if "country" in fields:
        changes["country"] = read_country(fields)
    if "tax_id" in fields:
        changes["tax_id"] = read_tax_id(fields)
    update(account, **changes)

    try:
        customers.push_details(account)
    except stripe.StripeError:
        log.warning("Stripe does not have the new details of account %s yet", account.pk)
