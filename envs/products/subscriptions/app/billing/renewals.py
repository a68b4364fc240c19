"""Moving standard subscriptions from one period to the next."""

import logging

from django.db import transaction

from accounts import cards
from accounts.models import Account
from addons import changes as addons  # <feature addons/>
from billing import changes, dunning, ending, invoicing, lookup, plans, pricing, standing
from billing.models import ACTIVE, PAST_DUE, STANDARD, SUSPENDED, TRIALING, Subscription
from core.dates import add_months, today
from core.rows import account_ids, update
from coupons import discounts as coupons  # <feature coupons/>
from pauses import schedule as pauses  # <feature pauses/>
from services import billing as services  # <feature services/>
from usage import overage  # <feature usage/>

log = logging.getLogger(__name__)


def due() -> set[int]:
    return account_ids(Subscription.objects.live().filter(kind=STANDARD, period_end__lte=today()))


def catch_up(account: Account) -> None:
    while subscription := _ready(account):
        if subscription.cancel_at_period_end or _is_abandoned_trial(subscription):
            ending.end(subscription, subscription.period_end)
        elif subscription.status in (PAST_DUE, SUSPENDED):
            return
        # <feature pauses>
        elif pause := pauses.waiting(subscription):
            pauses.begin(subscription, pause)
        # </feature>
        else:
            renew(subscription)
        dunning.present_new(account)


def _ready(account: Account) -> Subscription | None:
    subscription = lookup.live_subscription(account)
    if subscription and subscription.kind == STANDARD and subscription.period_end <= today():
        return subscription
    return None


def _is_abandoned_trial(subscription: Subscription) -> bool:
    if subscription.status != TRIALING:
        return False
    cards.refresh(subscription.account)
    return not subscription.account.card_id


@transaction.atomic
def renew(subscription: Subscription) -> None:
    used = overage.lines(subscription)  # <feature usage/>
    pauses.finish(subscription)  # <feature pauses/>
    _apply_schedule(subscription)
    _start_next_period(subscription)

    lines = pricing.recurring_lines(subscription)
    lines += used  # <feature usage/>
    lines += services.unbilled_lines(subscription)  # <feature services/>
    draft = invoicing.Draft(
        subscription.account, "period", lines, subscription, subscription.period
    )
    draft.discount = coupons.use_period(subscription, lines)  # <feature coupons/>
    invoice = invoicing.issue(draft)
    services.mark_billed(subscription, invoice)  # <feature services/>
    standing.review(subscription.account)
    log.info("Renewed subscription %s on %s", subscription.pk, invoice.number)


def _apply_schedule(subscription: Subscription) -> None:
    if subscription.next_seats:
        changes.apply_seats(subscription, subscription.next_seats)
    if subscription.next_plan:
        plan = subscription.next_plan
        changes.apply_plan(subscription, plan, plans.list_prices(plan))
    if subscription.next_interval:
        update(subscription, interval=subscription.next_interval, next_interval=None)
    if subscription.new_price_from and subscription.new_price_from <= subscription.period_end:
        update(
            subscription,
            base_price=subscription.new_base_price,
            seat_price=subscription.new_seat_price,
            **changes.NO_REPRICING,
        )
    addons.apply_scheduled(subscription)  # <feature addons/>


def _start_next_period(subscription: Subscription) -> None:
    start = subscription.period_end
    update(
        subscription,
        status=ACTIVE,
        period_start=start,
        period_end=add_months(start, subscription.months, subscription.billing_day),
        cycle_start=None,
    )
