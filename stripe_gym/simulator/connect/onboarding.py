"""What a connected account must provide, and what it can do once it has."""

from typing import Any

from stripe_gym.simulator.account import Account
from stripe_gym.simulator.connect.banks import add_bank_account
from stripe_gym.simulator.store import Json

_ALWAYS_DUE = ("business_type", "external_account", "tos_acceptance.date", "tos_acceptance.ip")
_NAMES = {"individual": ("individual.first_name", "individual.last_name"), None: ()}


def complete_onboarding(platform: Account, account_id: str) -> Json:
    """Stands for the seller finishing Stripe's own onboarding form, which is not modelled."""
    with platform.transaction():
        before = platform.require("account", account_id)
        seller = platform.save(before, platform.private(before) | {"onboarded": True})
        if not seller["external_accounts"]["data"]:
            add_bank_account(platform.connected(account_id), seller)
        return save_reviewed(platform, seller, platform.require("account", account_id))


def save_reviewed(platform: Account, seller: Json, before: Json | None) -> Json:
    """Saves the account with its requirements and capabilities brought up to date."""
    due = [] if platform.private(seller).get("onboarded") else _still_due(seller)
    # Money can come in before there is anywhere to pay it out.
    is_active = not set(due) - {"external_account"}
    capabilities = dict.fromkeys(seller["capabilities"], "active" if is_active else "inactive")
    seller = seller | {
        "capabilities": capabilities,
        "charges_enabled": is_active and bool(capabilities),
        "details_submitted": not due,
        "future_requirements": _requirements([]),
        "payouts_enabled": not due and bool(capabilities),
        "requirements": _requirements(due),
    }
    platform.save(seller)
    if seller != before:
        platform.connected(seller["id"]).emit("account.updated", seller, before)
    return seller


def platform_collects(seller: Json) -> bool:
    return bool(seller["controller"]["requirement_collection"] == "application")


def _still_due(seller: Json) -> list[str]:
    wanted = [*_ALWAYS_DUE, *_NAMES.get(seller["business_type"], ("company.name",))]
    if not seller["business_profile"]["product_description"]:
        wanted.append("business_profile.url")
    if "card_payments" in seller["capabilities"]:
        wanted.append("business_profile.mcc")
    provided = seller | {"external_account": seller["external_accounts"]["data"]}
    return sorted(path for path in wanted if not _at(provided, path))


def _at(value: Any, path: str) -> Any:
    for name in path.split("."):
        value = (value or {}).get(name)
    return value


def _requirements(due: list[str]) -> Json:
    return {
        "alternatives": [],
        "current_deadline": None,
        "currently_due": due,
        "disabled_reason": "requirements.past_due" if due else None,
        "errors": [],
        "eventually_due": due,
        "past_due": due,
        "pending_verification": [],
    }
