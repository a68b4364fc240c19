"""Mail about what is soon to run out."""

from django.db import transaction
from django.db.models import QuerySet

from accounts.models import Account
from billing.models import LIVE_STATUSES, TRIALING, Subscription
from core.business import setting
from core.dates import add_days, today
from core.rows import account_ids, update
from outbox import notices


def due() -> set[int]:
    return account_ids(_ending_trials()) | account_ids(_expiring_cards(), "id")


def send(account: Account) -> None:
    for subscription in _ending_trials().filter(account=account):
        notices.trial_ending(subscription)
    if not account.card_warned and _expiring_cards().filter(pk=account.pk).exists():
        with transaction.atomic():
            account.refresh_from_db()
            notices.card_expiring(account)
            update(account, card_warned=True)


def _ending_trials() -> QuerySet[Subscription]:
    return Subscription.objects.filter(
        status=TRIALING,
        cancel_at_period_end=False,
        period_end__gt=today(),
        period_end__lte=add_days(today(), setting("trial_notice_days")),
    )


def _expiring_cards() -> QuerySet[Account]:
    return Account.objects.filter(
        card_warned=False,
        card_stops_on__gt=today(),
        card_stops_on__lte=add_days(today(), setting("card_notice_days")),
        subscriptions__status__in=LIVE_STATUSES,
    )
