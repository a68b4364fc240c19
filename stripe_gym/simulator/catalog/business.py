"""The account itself, as `GET /v1/account` shows it."""

import re
import unicodedata

from stripe_gym.simulator.account import Account
from stripe_gym.simulator.api.routes import route
from stripe_gym.simulator.store import Json


@route("v1.accounts.retrieve_current")
def retrieve_account(account: Account, params: Json) -> Json:
    if account.is_connected:
        return account.platform.require("account", account.id)
    profile = account.profile
    return {
        "id": account.id,
        "object": "account",
        "business_profile": {
            "mcc": None,
            "name": profile.name,
            "support_address": None,
            "support_email": profile.support_email,
            "support_phone": None,
            "support_url": None,
            "url": profile.url,
        },
        "business_type": "company",
        "capabilities": {"card_payments": "active"},
        "charges_enabled": True,
        "controller": {"type": "account"},
        "country": profile.country,
        "created": account.created,
        "default_currency": profile.default_currency,
        "details_submitted": True,
        "email": profile.support_email,
        "metadata": {},
        "payouts_enabled": True,
        "settings": {
            "branding": {
                "icon": None,
                "logo": None,
                "primary_color": profile.brand_color,
                "secondary_color": None,
            },
            "card_payments": {"statement_descriptor_prefix": None},
            "dashboard": {"display_name": profile.name, "timezone": "Etc/UTC"},
            "payments": {"statement_descriptor": statement_descriptor(profile.name)},
        },
        "type": "standard",
    }


def statement_descriptor(name: str) -> str | None:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return " ".join(re.findall(r"[A-Z0-9]+", plain.upper()))[:22].strip() or None
