"""Cards and bank accounts, and the banks' answers at moments that a scenario chooses."""

from stripe_gym.envs.common.accounts import day_of
from stripe_gym.simulator import Account, payments
from stripe_gym.simulator.payments import debits
from stripe_gym.simulator.payments.bank_accounts import named_bank_account
from stripe_gym.simulator.payments.common import remember


def new_card(account: Account, number: str) -> str:
    """It outlasts any scenario, as one from a test token would not."""
    card = {"number": number, "exp_month": 12, "exp_year": day_of(account.now).year + 4}
    with account.transaction():
        return str(payments.create_payment_method(account, {"type": "card", "card": card})["id"])


def new_bank_account(account: Account) -> str:
    is_sepa = account.profile.default_currency == "eur"
    details = named_bank_account("pm_sepaDebit_success_de" if is_sepa else "pm_usBankAccount")
    with account.transaction():
        method = payments.create_payment_method(account, details or {})
        return str(remember(account, method, verified=True)["id"])


def delay_debits(account: Account) -> None:
    """Test debits clear in seconds. These wait for `clear_debits` or a return."""
    with account.transaction():
        for intent in list(account.where("payment_intent", status="processing")):
            debits.wait(account, intent, None)


def clear_debits(account: Account) -> None:
    with account.transaction():
        for intent in list(account.where("payment_intent", status="processing")):
            debits.succeed(account, intent)
