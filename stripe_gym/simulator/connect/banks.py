"""The bank account that an account's payouts go to."""

from stripe_gym.simulator.account import Account
from stripe_gym.simulator.api.errors import no_such, not_modelled
from stripe_gym.simulator.store import Json

KIND = "bank_account"
_TOKENS = ("btok_us", "btok_us_verified")


def check_token(token: str) -> None:
    if token.startswith(("btok_", "tok_")) and token not in _TOKENS:
        raise not_modelled(f"external accounts other than {_TOKENS[1]}", "external_account")
    if token not in _TOKENS:
        raise no_such("token", token, "external_account")


def add_bank_account(owner: Account, seller: Json) -> None:
    """Replaces the one in `seller`, which the caller saves."""
    for earlier in seller["external_accounts"]["data"]:
        owner.emit("account.external_account.deleted", earlier)
        owner.delete(earlier)
    bank = _new_bank_account(owner)
    seller["external_accounts"] = seller["external_accounts"] | {"data": [bank], "total_count": 1}
    owner.emit("account.external_account.created", bank)


def bank_account_of(account: Account) -> Json | None:
    """The platform is taken to have entered its own in the Dashboard."""
    bank = next(account.all(KIND, unlisted=True), None)
    return bank if bank or account.is_connected else _new_bank_account(account)


def _new_bank_account(owner: Account) -> Json:
    bank: Json = {
        "id": owner.new_id("ba_1", 23),
        "object": KIND,
        "account": owner.id,
        "account_holder_name": None,
        "account_holder_type": None,
        "account_type": None,
        "available_payout_methods": ["standard"],
        "bank_name": "STRIPE TEST BANK",
        "country": owner.profile.country,
        "currency": owner.profile.default_currency,
        "default_for_currency": True,
        "fingerprint": owner.random_text("bank fingerprint", 16),
        "last4": "6789",
        "metadata": {},
        "routing_number": "110000000",
        "status": "new",
    }
    return owner.add(bank, listed=False)
