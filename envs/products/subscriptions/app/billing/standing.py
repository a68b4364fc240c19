"""A subscription's status, as far as unpaid invoices decide it."""

import logging

from django.db import transaction

from accounts.models import Account
from billing import lookup
from billing.models import ACTIVE, CLASSIC, PAST_DUE, SUSPENDED, Subscription
from core.business import setting
from core.dates import add_days, today
from core.rows import update
from outbox import notices

log = logging.getLogger(__name__)


def review(account: Account) -> None:
    subscription = _billed_by_us(account)
    if subscription is None:
        return
    is_behind = account.invoices.overdue().exists()
    if is_behind and subscription.status == ACTIVE:
        _move(subscription, PAST_DUE)
    elif not is_behind and subscription.status in (PAST_DUE, SUSPENDED):
        _move(subscription, ACTIVE)


@transaction.atomic
def suspend_after_grace(account: Account) -> None:
    cutoff = add_days(today(), -setting("grace_days"))
    if not account.invoices.overdue().filter(overdue_on__lte=cutoff).exists():
        return
    subscription = _billed_by_us(account)
    if subscription and subscription.status == PAST_DUE:
        _move(subscription, SUSPENDED)
        notices.suspended(subscription)


def _billed_by_us(account: Account) -> Subscription | None:
    subscription = lookup.live_subscription(account)
    return None if subscription is None or subscription.kind == CLASSIC else subscription


def _move(subscription: Subscription, status: str) -> None:
    log.info("Subscription %s: %s to %s", subscription.pk, subscription.status, status)
    update(subscription, status=status)
