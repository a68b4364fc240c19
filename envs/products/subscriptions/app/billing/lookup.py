from accounts.models import Account
from billing.models import (
    ON_TERMS,  # <feature contracts/>
    OPEN,
    UNCOLLECTIBLE,
    Subscription,
)
from core.dates import today  # <feature contracts/>
from core.errors import Conflict


def live_subscription(account: Account) -> Subscription | None:
    return account.subscriptions.live().first()


def latest_subscription(account: Account) -> Subscription | None:
    return live_subscription(account) or account.subscriptions.started().last()


def require_live(account: Account) -> Subscription:
    subscription = live_subscription(account)
    if subscription is None:
        raise Conflict("no_subscription", "The account has no subscription.")
    return subscription


def is_in_arrears(account: Account) -> bool:
    for invoice in account.invoices.filter(status__in=(OPEN, UNCOLLECTIBLE)):
        if invoice.status == UNCOLLECTIBLE or invoice.overdue_on:
            return True
        # <feature contracts>
        if invoice.collection == ON_TERMS and invoice.due_on < today():
            return True
        # </feature>
    return False


def check_paid_up(account: Account) -> None:
    if is_in_arrears(account):
        raise Conflict("unpaid_invoices", "Please pay your unpaid invoices first.")
