"""What a subscription's coupon takes off."""

from billing.lines import Line, sum_of
from billing.models import RECURRING_LINES, Subscription
from core.http import Json
from core.money import percent_of
from core.rows import update
from coupons.models import Coupon, Redemption


def running(subscription: Subscription) -> Redemption | None:
    return subscription.redemptions.exclude(periods_left=0).select_related("coupon").first()


def off(coupon: Coupon, amount: int) -> int:
    if coupon.percent:
        return percent_of(amount, coupon.percent)
    return min(coupon.amount, amount)


def _discountable(lines: list[Line]) -> int:
    return sum_of(line for line in lines if line.kind in RECURRING_LINES)


def on_next_period(subscription: Subscription, lines: list[Line]) -> int:
    redemption = running(subscription)
    return off(redemption.coupon, _discountable(lines)) if redemption else 0


def use_period(subscription: Subscription, lines: list[Line]) -> int:
    redemption = running(subscription)
    if redemption is None:
        return 0
    left = redemption.periods_left
    update(
        redemption,
        periods_left=None if left is None else left - 1,
        last_period_start=subscription.period_start,
    )
    return off(redemption.coupon, _discountable(lines))


def on_change(subscription: Subscription, amount: int) -> int:
    redemption = subscription.redemptions.filter(last_period_start=subscription.period_start).last()
    if redemption is None or not redemption.coupon.percent:
        return 0
    return off(redemption.coupon, amount)


def lasting_discount(subscription: Subscription, price: int) -> int:
    redemption = running(subscription)
    if redemption is None or redemption.periods_left is not None:
        return 0
    return off(redemption.coupon, price)


def redemption_json(subscription: Subscription) -> Json | None:
    redemption = running(subscription) if subscription.is_live else None
    if redemption is None:
        return None
    return {"code": redemption.coupon.code, "periods_left": redemption.periods_left}
