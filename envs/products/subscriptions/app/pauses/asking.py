"""What a customer can ask for. Each needs the account's lock."""

import logging

import stripe
from django.db import transaction

from billing import changes, dunning, renewals
from billing.models import TRIALING, Subscription
from core.business import setting
from core.dates import add_months, days_between, today
from core.errors import Conflict
from core.rows import update
from pauses import schedule
from pauses.models import Pause

log = logging.getLogger(__name__)


def why_not(subscription: Subscription) -> str:
    if subscription.status == TRIALING:
        return "A trial cannot be paused."
    if subscription.is_yearly:
        return "Only a monthly subscription can be paused."
    if subscription.cancel_at_period_end:
        return "This subscription is set to cancel."
    taken = Pause.objects.filter(subscription__account=subscription.account)
    last = taken.exclude(state=Pause.WAITING).last()
    if last and days_between(last.starts_on, subscription.period_end) < setting("pause_gap_days"):
        return "Your last pause was too recent."
    return ""


@transaction.atomic
def pause(subscription: Subscription, months: int) -> None:
    changes.check_changeable(subscription)
    if reason := why_not(subscription):
        raise Conflict("not_eligible", reason)
    subscription.pauses.filter(state=Pause.WAITING).delete()
    Pause.objects.create(
        subscription=subscription,
        state=Pause.WAITING,
        starts_on=subscription.period_end,
        resumes_on=add_months(subscription.period_end, months, subscription.billing_day),
    )


def unpause(subscription: Subscription) -> None:
    current = schedule.current(subscription)
    if current is None:
        raise Conflict("not_paused", "This subscription has no pause.")
    changes.check_not_due(subscription)
    if current.state == Pause.WAITING:
        current.delete()
        return

    with transaction.atomic():
        update(
            subscription,
            period_end=today(),
            anchor_day=today().day,
            cancel_at_period_end=False,
        )
        renewals.renew(subscription)
    try:
        dunning.present_new(subscription.account)
    except stripe.StripeError:
        log.warning("Subscription %s will be charged by the next run", subscription.pk)
