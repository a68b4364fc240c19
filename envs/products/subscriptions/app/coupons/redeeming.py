import logging

from django.db import transaction

from billing.models import Subscription
from core.dates import today
from core.errors import Conflict
from coupons import discounts
from coupons.models import Coupon, Redemption

log = logging.getLogger(__name__)


@transaction.atomic
def redeem(subscription: Subscription, code: str) -> None:
    coupon = Coupon.objects.filter(code=code.upper()).first()
    if coupon and coupon.redemptions.filter(account=subscription.account).exists():
        raise Conflict("coupon_used", "You have used this coupon before.")
    if coupon is None or not is_valid(coupon, subscription.plan):
        raise Conflict("coupon_invalid", "This coupon is not valid.")
    if discounts.running(subscription):
        raise Conflict("coupon_active", "Your subscription already has a coupon.")
    Redemption.objects.create(
        coupon=coupon,
        account=subscription.account,
        subscription=subscription,
        redeemed_on=today(),
        periods_left=coupon.periods,
    )
    log.info("Subscription %s has redeemed %s", subscription.pk, coupon.code)


def is_valid(coupon: Coupon, plan: str) -> bool:
    if not coupon.active:
        return False
    if coupon.expires_on and coupon.expires_on < today():
        return False
    if coupon.plans is not None and ("team" if plan == "pro" else plan) not in coupon.plans:
        return False
    return coupon.max_redemptions is None or coupon.redemptions.count() < coupon.max_redemptions
