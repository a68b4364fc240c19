"""Monthly recurring revenue, and what we owe in service and in credit."""

from collections import Counter

from accounts import credit
from billing import pricing
from billing.models import ACTIVE, LIVE_STATUSES, PAID, PAST_DUE, SUSPENDED, Invoice, Subscription
from core.dates import today
from core.http import Json

COUNTED_STATUSES = (ACTIVE, PAST_DUE, SUSPENDED)


def mrr() -> Json:
    subscriptions = list(Subscription.objects.filter(status__in=COUNTED_STATUSES))
    by_plan: Counter[str] = Counter()
    for subscription in subscriptions:
        by_plan[subscription.plan] += pricing.monthly_value(subscription)
    return {
        "mrr": by_plan.total(),
        "subscriptions": len(subscriptions),
        "by_plan": dict(by_plan),
        "deferred": deferred(),
        "credit_outstanding": credit.outstanding(),
    }


def contribution(subscription: Subscription | None) -> int:
    if subscription is None or subscription.status not in COUNTED_STATUSES:
        return 0
    return pricing.monthly_value(subscription)


def deferred() -> int:
    running = Invoice.objects.filter(
        status=PAID,
        period_end__gt=today(),
        subscription__status__in=LIVE_STATUSES,
    )
    return sum(pricing.unused_value(invoice) for invoice in running.prefetch_related("lines"))
