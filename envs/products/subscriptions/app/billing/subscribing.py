"""Starting a subscription."""

import logging

from django.db import transaction

from accounts import members
from accounts.models import Account
from addons import changes as addons  # <feature addons/>
from billing import invoicing, lookup, plans, pricing, purchases
from billing.models import INCOMPLETE, PURCHASE, STANDARD, TRIALING, Invoice, Subscription
from core.business import setting
from core.dates import add_days, add_months, today
from core.errors import Conflict
from core.fields import Fields
from coupons import discounts as coupons  # <feature coupons/>
from coupons import redeeming  # <feature coupons/>
from disputes import freezing  # <feature disputes/>

log = logging.getLogger(__name__)


def subscribe(account: Account, fields: Fields, key: str) -> tuple[Subscription, Invoice | None]:
    earlier = key and account.subscriptions.filter(kind=STANDARD, request_key=key).first()
    if earlier:
        return earlier, earlier.invoices.filter(kind="period", collection=PURCHASE).first()

    plan = fields.choice("plan", plans.ON_SALE)
    interval = fields.choice("interval", plans.INTERVALS)
    seats = fields.integer("seats")
    wants_trial = fields.optional_flag("trial")

    check_can_start(account)
    check_within_plan(plan, seats)
    check_covers_members(account, seats)
    if wants_trial and account.subscriptions.started().exists():
        raise Conflict("trial_used", "A trial is only for new customers.")

    with transaction.atomic():
        subscription = _new(account, plan, interval, seats, key)
        if wants_trial:
            _make_trial(subscription)
        subscription.save()
        addons.include_at_start(subscription, fields)  # <feature addons/>
        # <feature coupons>
        if code := fields.optional_text("coupon"):
            redeeming.redeem(subscription, code)
        # </feature>
        invoice = None if wants_trial else _first_invoice(subscription)

    if invoice:
        purchases.pay(invoice)
        subscription.refresh_from_db()
    log.info("Account %s has subscribed to %s", account.pk, plan)
    return subscription, invoice


def check_can_start(account: Account) -> None:
    if lookup.live_subscription(account):
        raise Conflict("already_subscribed", "The account already has a subscription.")
    lookup.check_paid_up(account)
    freezing.check_not_frozen(account)  # <feature disputes/>


def check_within_plan(code: str, seats: int) -> None:
    plan = plans.get(code)
    if seats > plan.max_seats:
        raise Conflict("too_many_seats", f"{plan.name} has at most {plan.max_seats} seats.")


def check_covers_members(account: Account, seats: int) -> None:
    in_use = members.seats_in_use(account)
    if seats < in_use:
        raise Conflict("seats_in_use", f"{in_use} seats are in use. Remove members first.")


def _new(account: Account, plan: str, interval: str, seats: int, key: str) -> Subscription:
    start = today()
    return Subscription(
        account=account,
        kind=STANDARD,
        status=INCOMPLETE,
        plan=plan,
        interval=interval,
        seats=seats,
        year_months=setting("year_months"),
        started_on=start,
        anchor_day=start.day,
        period_start=start,
        period_end=add_months(start, 12 if interval == "year" else 1),
        request_key=key,
        **plans.list_prices(plan),
    )


def _make_trial(subscription: Subscription) -> None:
    subscription.status = TRIALING
    subscription.period_end = add_days(subscription.started_on, setting("trial_days"))
    subscription.anchor_day = subscription.period_end.day


def _first_invoice(subscription: Subscription) -> Invoice:
    lines = pricing.recurring_lines(subscription)
    draft = invoicing.Draft(
        subscription.account, "period", lines, subscription, subscription.period
    )
    draft.discount = coupons.use_period(subscription, lines)  # <feature coupons/>
    return purchases.issue(draft, {"type": "start"})
