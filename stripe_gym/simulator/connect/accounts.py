"""The endpoints under /v1/accounts. The platform holds each connected account's `account`."""

import re
from copy import deepcopy

from babel.numbers import get_territory_currencies

from stripe_gym.simulator import limits
from stripe_gym.simulator.account import Account
from stripe_gym.simulator.api.auth import no_access
from stripe_gym.simulator.api.errors import ApiError, invalid, not_modelled, over_limit
from stripe_gym.simulator.api.lists import list_objects
from stripe_gym.simulator.api.routes import route
from stripe_gym.simulator.api.validation import check_email, check_exclusive
from stripe_gym.simulator.catalog.business import retrieve_account as current_account
from stripe_gym.simulator.catalog.common import assign
from stripe_gym.simulator.connect import banks, controllers
from stripe_gym.simulator.connect.onboarding import platform_collects, save_reviewed
from stripe_gym.simulator.connect.terms import check_platform
from stripe_gym.simulator.countries import is_country
from stripe_gym.simulator.currency import parse_currency
from stripe_gym.simulator.payments.exchange import PER_DOLLAR
from stripe_gym.simulator.store import Json

KIND = "account"
_CAPABILITIES = ("card_payments", "link_payments", "transfers")
_PROFILE = (
    "mcc name product_description support_address support_email support_phone support_url url"
)
_NOT_MODELLED = (
    *("account_token", "documents", "groups", "company.verification", "individual.verification"),
    *("settings.branding.icon", "settings.branding.logo", "settings.card_payments.decline_on"),
    *("settings.bacs_debit_payments", "settings.card_issuing", "settings.invoices"),
    *("settings.paypay_payments", "settings.sepa_debit_payments", "settings.treasury"),
    "settings.payouts.schedule.delay_days",
    *(f"settings.payouts.schedule.{one}_anchor" for one in ("monthly", "weekly")),
    *(f"settings.payouts.schedule.{one}_payout_days" for one in ("monthly", "weekly")),
)
# Stripe shows only that these were given.
_SECRET = ("id_number", "id_number_secondary", "ssn_last_4", "tax_id", "vat_id")


@route("v1.accounts.create", not_modelled=_NOT_MODELLED)
def create_account(account: Account, params: Json) -> Json:
    check_platform(account, "create accounts")
    check_exclusive(params, "controller", "type")
    if len(account.ids(KIND)) >= limits.MAX_CONNECTED_ACCOUNTS:
        raise over_limit(f"a platform has at most {limits.MAX_CONNECTED_ACCOUNTS} accounts")
    if not account.has("application"):
        name = account.profile.name
        account.add({"id": account.application_id, "object": "application", "name": name})
    seller = _new_account(account, params)
    if platform_collects(seller) and not params.get("capabilities"):
        raise invalid(
            "Accounts whose requirements you collect must request capabilities, such as "
            "`card_payments` and `transfers`.",
            "capabilities",
        )
    account.add(seller)
    _apply(account, seller, params)
    return save_reviewed(account, seller, None)


@route("v1.accounts.retrieve")
def retrieve_account(account: Account, params: Json, account_id: str) -> Json:
    return current_account(account, {}) if account_id == account.id else _own(account, account_id)


@route("v1.accounts.update", not_modelled=_NOT_MODELLED)
def update_account(account: Account, params: Json, account_id: str) -> Json:
    if account_id == account.platform.id:
        message = "You cannot use this method on your own account: you may only use it on "
        raise ApiError(message + "connected accounts.", status=403)
    before = retrieve_account(account, {}, account_id)
    seller = deepcopy(before)
    if "default_currency" in params:
        seller["default_currency"] = parse_currency(params["default_currency"], "default_currency")
    if seller != before:
        raise not_modelled("balances in several currencies", "default_currency")
    _apply(account.platform, seller, params)
    return save_reviewed(account.platform, seller, before)


@route("v1.accounts.delete")
def delete_account(account: Account, params: Json, account_id: str) -> Json:
    """In test mode an account can go whatever its balance is."""
    seller = _own(account, account_id)
    application = account.require("application", account.application_id)
    account.connected(account_id).emit("account.application.deauthorized", application)
    return account.delete(seller)


@route("v1.accounts.list")
def list_accounts(account: Account, params: Json) -> Json:
    return list_objects(account, KIND, params, "/v1/accounts")


def _own(account: Account, account_id: str) -> Json:
    seller = account.find(KIND, account_id)
    if seller is None:
        raise no_access(account.call.key or "", account_id)
    return seller


def _new_account(platform: Account, params: Json) -> Json:
    country = params.get("country", platform.profile.country).upper()
    currencies = [one.lower() for one in get_territory_currencies(country)]
    if not is_country(country) or not PER_DOLLAR.keys() & currencies:
        raise invalid(f"Country '{country}' is unknown.", "country", "country_unsupported")
    currency = params.get("default_currency") or next(filter(PER_DOLLAR.get, currencies))
    kind, controller = controllers.from_params(params)
    account_id = platform.new_id("acct_1", 15)
    url = f"/v1/accounts/{account_id}/external_accounts"
    return {
        "id": account_id,
        "object": KIND,
        "business_profile": dict.fromkeys(_PROFILE.split()),
        "business_type": None,
        # An account with the full Dashboard gets these without asking.
        "capabilities": dict.fromkeys(("card_payments", "transfers") * (kind == "standard")),
        "controller": controller,
        "country": country,
        "created": platform.now,
        "default_currency": parse_currency(currency, "default_currency"),
        "email": None,
        "external_accounts": {
            "object": "list",
            "data": [],
            "has_more": False,
            "total_count": 0,
            "url": url,
        },
        "metadata": {},
        "settings": {
            "branding": dict.fromkeys(("icon", "logo", "primary_color", "secondary_color")),
            "card_payments": {"statement_descriptor_prefix": None},
            "dashboard": {"display_name": None, "timezone": "Etc/UTC"},
            "payments": {"statement_descriptor": None},
            "payouts": {
                "debit_negative_balances": controller["requirement_collection"] == "stripe",
                "schedule": {"delay_days": 2, "interval": "manual"},
                "statement_descriptor": None,
            },
        },
        "tos_acceptance": dict.fromkeys(("date", "ip", "user_agent")),
        "type": kind,
    }


def _apply(platform: Account, seller: Json, params: Json) -> None:
    _check(seller, params)
    assign(seller, params, ("business_type", "email"))
    for name in ("business_profile", "settings", "tos_acceptance"):
        _merge(seller[name], params.get(name, {}))
    seller["settings"]["dashboard"]["display_name"] = seller["business_profile"]["name"]
    _request_capabilities(seller, params.get("capabilities", {}))
    if "company" in params:
        _merge(seller.setdefault("company", {}), _without_secrets(params["company"]))
    if "individual" in params:
        seller["individual"] = seller.get("individual") or _new_person(platform, seller)
        _merge(seller["individual"], _without_secrets(params["individual"]))
    if "external_account" in params:
        banks.check_token(params["external_account"] or "")
        banks.add_bank_account(platform.connected(seller["id"]), seller)


def _check(seller: Json, params: Json) -> None:
    check_email(params.get("email"), "email")
    profile, settings = params.get("business_profile", {}), params.get("settings", {})
    check_email(profile.get("support_email"), "business_profile[support_email]")
    if not re.fullmatch("[0-9]{4}", profile.get("mcc", "0000")):
        raise invalid("Not a valid merchant category", "business_profile[mcc]")
    for name, color in settings.get("branding", {}).items():
        if not re.fullmatch("#[0-9A-Fa-f]{6}", color):
            raise invalid(f"Invalid hex color: {color}", f"settings[branding][{name}]")
    if settings.get("payouts", {}).get("schedule", {}).get("interval", "manual") != "manual":
        raise not_modelled("automatic payouts", "settings[payouts][schedule][interval]")
    terms = params.get("tos_acceptance", {})
    if terms.get("service_agreement", "full") != "full":
        raise not_modelled("other service agreements", "tos_acceptance[service_agreement]")
    if terms.keys() - {"service_agreement"} and not platform_collects(seller):
        raise ApiError(
            "You cannot accept the Terms of Service on behalf of accounts where "
            "`controller[requirement_collection]=stripe`, which includes Standard and Express "
            "accounts.",
            status=403,
            param="tos_acceptance",
        )
    is_individual = params.get("business_type", seller["business_type"]) == "individual"
    if "individual" in params and not is_individual:
        message = "You can only provide `individual` when `business_type` is `individual`."
        raise invalid(message, "individual")


def _request_capabilities(seller: Json, wanted: Json) -> None:
    capabilities = seller["capabilities"]
    for name, request in wanted.items():
        if name not in _CAPABILITIES:
            raise not_modelled(f"the capability {name}", f"capabilities[{name}]")
        if request["requested"]:
            capabilities.setdefault(name, "inactive")
        else:
            capabilities.pop(name, None)
    if "card_payments" in capabilities and "transfers" not in capabilities:
        raise invalid(
            "Accounts do not currently support `card_payments` without `transfers`. Please "
            "request both.",
            "capabilities",
        )


def _new_person(platform: Account, seller: Json) -> Json:
    person = {"id": platform.new_id("person_1", 23), "object": "person"}
    return person | {"account": seller["id"], "created": platform.now}


def _without_secrets(details: Json) -> Json:
    shown = {name: value for name, value in details.items() if name not in _SECRET}
    shown.pop("registration_number", None)
    return shown | {f"{name}_provided": True for name in _SECRET if name in details}


def _merge(current: Json, changes: Json) -> None:
    for name, value in changes.items():
        if isinstance(value, dict) and isinstance(current.get(name), dict):
            _merge(current[name], value)
        else:
            current[name] = value
