"""The ledger of account credit. Whatever reads and then writes it needs a transaction."""

from accounts.models import Account, CreditEntry
from core.dates import today
from core.rows import total


def balance(account: Account) -> int:
    return account.opening_credit + total(account.credit_entries.all(), "amount")


def give(account: Account, amount: int, reason: str, request_key: str = "") -> None:
    if amount:
        CreditEntry.objects.create(
            account=account,
            amount=amount,
            reason=reason,
            on=today(),
            request_key=request_key,
        )


def spend(account: Account, amount: int, reason: str) -> None:
    give(account, -amount, reason)


def take_back(account: Account, amount: int, reason: str) -> None:
    spend(account, min(amount, balance(account)), reason)


def outstanding() -> int:
    opening = total(Account.objects.all(), "opening_credit")
    return opening + total(CreditEntry.objects.all(), "amount")
