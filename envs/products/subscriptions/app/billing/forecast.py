"""The invoice that the next renewal would make."""

from addons import pricing as addons  # <feature addons/>
from billing import invoicing, plans, pricing
from billing.models import STANDARD, Subscription
from core.dates import add_months, iso
from core.http import Json
from coupons import discounts as coupons  # <feature coupons/>
from pauses import schedule as pauses  # <feature pauses/>
from services import billing as services  # <feature services/>
from usage import overage  # <feature usage/>


def upcoming(subscription: Subscription | None) -> Json | None:
    if subscription is None or not _will_renew(subscription):
        return None
    renewed = _after_renewal(subscription)
    lines = pricing.plan_lines(renewed)
    lines += addons.lines_after_renewal(renewed)  # <feature addons/>
    lines += overage.lines(subscription)  # <feature usage/>
    lines += services.unbilled_lines(subscription)  # <feature services/>
    draft = invoicing.Draft(subscription.account, "period", lines)
    draft.discount = coupons.on_next_period(subscription, lines)  # <feature coupons/>
    amounts = invoicing.work_out(draft)
    return {
        "period_start": iso(renewed.period_start),
        "period_end": iso(renewed.period_end),
        "lines": [line._asdict() for line in lines],
        "subtotal": amounts.subtotal,
        "discount": amounts.discount,
        "tax": amounts.tax,
        "total": amounts.total,
        "credit_applied": amounts.credit_applied,
        "amount_due": amounts.amount_due,
    }


def _will_renew(subscription: Subscription) -> bool:
    # <feature pauses>
    if pauses.current(subscription):
        return False
    # </feature>
    return subscription.kind == STANDARD and not subscription.cancel_at_period_end


def _after_renewal(subscription: Subscription) -> Subscription:
    start = subscription.period_end
    renewed = pricing.as_if(
        subscription,
        seats=subscription.next_seats or subscription.seats,
        interval=subscription.next_interval or subscription.interval,
        period_start=start,
    )
    if subscription.next_plan:
        prices = plans.list_prices(subscription.next_plan)
        renewed = pricing.as_if(renewed, plan=subscription.next_plan, **prices)
    elif subscription.new_price_from and subscription.new_price_from <= start:
        renewed.base_price = subscription.new_base_price
        renewed.seat_price = subscription.new_seat_price
    renewed.period_end = add_months(start, renewed.months, subscription.billing_day)
    return renewed
