from collections.abc import Iterator
from contextlib import contextmanager

from accounts.models import Account
from billing import purchases
from core.locks import account_lock
from topups import buying as topups  # <feature topups/>


@contextmanager
def exclusive(account: Account) -> Iterator[None]:
    """Holds the account's lock. Read what you mean to change inside it."""
    with account_lock(account.pk):
        account.refresh_from_db()
        purchases.finish_interrupted(account)
        topups.finish_interrupted(account)  # <feature topups/>
        yield
