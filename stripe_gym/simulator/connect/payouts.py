"""Payouts from an account's available balance to its bank. Only manual ones are modelled."""

from stripe_gym.simulator.account import Account
from stripe_gym.simulator.api.errors import invalid, no_such, not_modelled
from stripe_gym.simulator.api.lists import in_range, list_objects
from stripe_gym.simulator.api.metadata import merged_metadata
from stripe_gym.simulator.api.routes import route
from stripe_gym.simulator.api.validation import check_length
from stripe_gym.simulator.catalog.business import retrieve_account
from stripe_gym.simulator.catalog.common import assign, check_amount
from stripe_gym.simulator.clocks.agenda import wake_at, when_due
from stripe_gym.simulator.connect.banks import bank_account_of
from stripe_gym.simulator.currency import parse_currency
from stripe_gym.simulator.payments import balance
from stripe_gym.simulator.payments.common import DAY, MAX_DESCRIPTOR
from stripe_gym.simulator.store import Json

KIND = "payout"
_NULL_FIELDS = """application_fee application_fee_amount failure_balance_transaction failure_code
    failure_message original_payout payout_method reversed_by""".split()  # noqa: SIM905


@route("v1.payouts.create", not_modelled=("payout_method",))
def create_payout(account: Account, params: Json) -> Json:
    currency = parse_currency(params["currency"])
    bank = _destination(account, params, currency)
    check_amount(params["amount"], "amount", 1)
    check_length(params.get("statement_descriptor"), MAX_DESCRIPTOR, "statement_descriptor")
    balance.check_available(account, params["amount"], currency)
    payout: Json = {
        "id": account.new_id("po_1", 23),
        "object": KIND,
        **dict.fromkeys(_NULL_FIELDS),
        "amount": params["amount"],
        "arrival_date": (account.now // DAY + 1) * DAY,
        "automatic": False,
        "created": account.now,
        "currency": currency,
        "description": params.get("description"),
        "destination": bank["id"],
        "livemode": False,
        "metadata": merged_metadata(params),
        "method": "standard",
        "reconciliation_status": "not_applicable",
        "source_type": "card",
        "statement_descriptor": params.get("statement_descriptor"),
        "status": "pending",
        "trace_id": {"status": "pending", "value": None},
        "type": "bank_account",
    }
    payout["balance_transaction"] = _post(account, payout, "payout", -payout["amount"])
    payout = account.add(payout)
    wake_at(account, payout, payout["arrival_date"])
    account.emit("payout.created", payout)
    return payout


@route("v1.payouts.retrieve")
def retrieve_payout(account: Account, params: Json, payout_id: str) -> Json:
    return account.require(KIND, payout_id)


@route("v1.payouts.update")
def update_payout(account: Account, params: Json, payout_id: str) -> Json:
    before = account.require(KIND, payout_id)
    payout = dict(before)
    assign(payout, params, ())
    if payout != before:
        account.emit("payout.updated", account.save(payout), before)
    return payout


@route("v1.payouts.cancel")
def cancel_payout(account: Account, params: Json, payout_id: str) -> Json:
    payout = account.require(KIND, payout_id)
    if payout["status"] != "pending":
        raise invalid(f"Only a pending payout can be canceled. This one is {payout['status']}.")
    wake_at(account, payout, None)
    returned = _post(account, payout, "payout_cancel", payout["amount"])
    payout = account.save(payout | {"status": "canceled", "failure_balance_transaction": returned})
    account.emit("payout.canceled", payout)
    return payout


@route("v1.payouts.list")
def list_payouts(account: Account, params: Json) -> Json:
    return list_objects(
        account,
        KIND,
        params,
        "/v1/payouts",
        equal=("destination", "status"),
        keep=lambda payout: in_range(payout["arrival_date"], params.get("arrival_date")),
    )


@when_due(KIND)
def _arrive(account: Account, before: Json) -> None:
    trace = {"status": "supported", "value": account.random_text("trace", 15, "0123456789")}
    payout = account.save(before | {"status": "paid", "trace_id": trace})
    account.emit("payout.updated", payout, before)
    account.emit("payout.paid", payout)


def _destination(account: Account, params: Json, currency: str) -> Json:
    if params.get("method") == "instant":
        raise not_modelled("Instant Payouts", "method")
    if params.get("source_type", "card") != "card":
        raise not_modelled("balances from other sources than cards", "source_type")
    bank = bank_account_of(account)
    if bank is None or bank["currency"] != currency:
        message = f"Sorry, you don't have any external accounts in that currency ({currency})."
        raise invalid(message, "currency")
    if params.get("destination", bank["id"]) != bank["id"]:
        raise no_such("external_account", params["destination"], "destination")
    if not retrieve_account(account, {})["payouts_enabled"]:
        message = "This account has requirements to meet before it can make payouts."
        raise invalid(message, code="payouts_not_allowed")
    return bank


def _post(account: Account, payout: Json, kind: str, amount: int) -> str:
    category, text = "payout" if amount < 0 else "payout_reversal", payout["description"]
    return str(
        balance.post(account, payout, amount, type=kind, category=category, description=text)["id"]
    )
