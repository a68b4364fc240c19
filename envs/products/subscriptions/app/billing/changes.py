"""Changes of seats, plan, interval and price. Each needs the account's lock."""

import logging

from django.db import transaction

from addons import changes as addons  # <feature addons/>
from billing import plans, purchases, subscribing
from billing.models import ACTIVE, STANDARD, TRIALING, Invoice, Subscription
from core.business import setting
from core.dates import add_days, today
from core.errors import Conflict
from core.rows import update
from outbox import notices

log = logging.getLogger(__name__)

NO_REPRICING = {"new_base_price": None, "new_seat_price": None, "new_price_from": None}


def check_changeable(subscription: Subscription) -> None:
    if subscription.kind != STANDARD:
        raise Conflict("managed", "Please contact us to change this subscription.")
    if subscription.status not in (TRIALING, ACTIVE):
        raise Conflict("not_active", "This subscription cannot be changed at present.")
    check_not_due(subscription)


def check_not_due(subscription: Subscription) -> None:
    if today() >= subscription.period_end:
        raise Conflict("renewal_due", "This subscription is being renewed. Try again later.")


def set_seats(subscription: Subscription, seats: int, *, free: bool = False) -> Invoice | None:
    check_changeable(subscription)
    subscribing.check_covers_members(subscription.account, seats)
    subscribing.check_within_plan(subscription.plan, seats)
    if subscription.next_plan:
        subscribing.check_within_plan(subscription.next_plan, seats)

    if subscription.status == TRIALING:
        apply_seats(subscription, seats)
        return None
    if seats < subscription.seats:
        update(subscription, next_seats=seats)
        log.info("Subscription %s is to have %s seats from its renewal", subscription.pk, seats)
        return None

    amount = 0 if free else purchases.price_of_more(subscription, seats=seats)
    if amount <= 0:
        apply_seats(subscription, seats)
        return None
    what = f"From {subscription.seats} to {seats} seats"
    return purchases.buy_change(subscription, amount, what, {"type": "seats", "seats": seats})


def apply_seats(subscription: Subscription, seats: int) -> None:
    update(subscription, seats=seats, next_seats=None)
    log.info("Subscription %s has %s seats", subscription.pk, seats)


def set_plan(subscription: Subscription, plan: str) -> Invoice | None:
    check_changeable(subscription)
    if plan == subscription.plan:
        update(subscription, next_plan=None)
        return None
    if plans.rank(plan) < plans.rank(subscription.plan):
        _downgrade(subscription, plan)
        return None
    return _upgrade(subscription, plan)


def _downgrade(subscription: Subscription, plan: str) -> None:
    subscribing.check_within_plan(plan, subscription.next_seats or subscription.seats)
    if subscription.status == TRIALING:
        apply_plan(subscription, plan, plans.list_prices(plan))
    else:
        update(subscription, next_plan=plan)


def _upgrade(subscription: Subscription, plan: str) -> Invoice | None:
    prices = plans.list_prices(plan)
    amount = purchases.price_of_more(subscription, plan=plan, **prices)
    if subscription.status == TRIALING or amount <= 0:
        apply_plan(subscription, plan, prices)
        return None
    what = f"From {plans.get(subscription.plan).name} to {plans.get(plan).name}"
    effect = {"type": "plan", "plan": plan, "prices": prices}
    return purchases.buy_change(subscription, amount, what, effect)


@transaction.atomic
def apply_plan(subscription: Subscription, plan: str, prices: dict[str, int]) -> None:
    update(subscription, plan=plan, next_plan=None, **prices, **NO_REPRICING)
    addons.drop_unavailable(subscription)  # <feature addons/>
    log.info("Subscription %s is on %s", subscription.pk, plan)


def set_interval(subscription: Subscription, interval: str) -> None:
    check_changeable(subscription)
    if subscription.status == TRIALING:
        update(subscription, interval=interval)
    elif (interval == "year") == subscription.is_yearly:
        update(subscription, next_interval=None)
    else:
        update(subscription, next_interval=interval)


@transaction.atomic
def reprice(subscription: Subscription, base: int, seat: int) -> None:
    check_changeable(subscription)
    is_rise = base > subscription.base_price or seat > subscription.seat_price
    earliest = add_days(today(), setting("price_notice_days") if is_rise else 0)
    update(subscription, new_base_price=base, new_seat_price=seat, new_price_from=earliest)
    notices.price_change(subscription, earliest)
