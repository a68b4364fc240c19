"""Adding and removing add-ons. Each change needs the account's lock."""

import logging

from addons import catalogue
from addons import pricing as addon_pricing
from addons.models import Item
from billing import changes, plans, pricing, purchases
from billing.models import TRIALING, Invoice, Subscription
from core.errors import Conflict, Invalid
from core.fields import Fields
from core.rows import update

log = logging.getLogger(__name__)


def include_at_start(subscription: Subscription, fields: Fields) -> None:
    if not fields.given("addons"):
        return
    wanted = fields.values["addons"]
    if not isinstance(wanted, dict) or not set(wanted) <= set(catalogue.codes()):
        raise Invalid(f"`addons` can give quantities for: {', '.join(catalogue.codes())}.")
    for code in wanted:
        addon = catalogue.get(code)
        quantity = Fields(wanted).integer(code, least=0, most=addon.max)
        if quantity:
            _check_offered(subscription, addon)
            apply(subscription, code, quantity, addon.price)


def set_quantity(subscription: Subscription, code: str, quantity: int) -> Invoice | None:
    changes.check_changeable(subscription)
    addon = catalogue.get(code)
    item = subscription.addon_items.filter(code=code).first()
    held = item.quantity if item else 0
    price = item.price if item else addon.price
    if quantity > held:
        _check_offered(subscription, addon)

    if subscription.status == TRIALING:
        apply(subscription, code, quantity, price)
        return None
    if quantity < held:
        update(item, next_quantity=quantity)
        return None

    rise = addon_pricing.line(subscription, code, quantity - held, price).amount
    amount = pricing.proration(subscription, rise)
    if amount <= 0:
        apply(subscription, code, quantity, price)
        return None
    effect = {"type": "addon", "code": code, "quantity": quantity, "price": price}
    return purchases.buy_change(subscription, amount, f"{addon.name} × {quantity - held}", effect)


def apply(subscription: Subscription, code: str, quantity: int, price: int) -> None:
    log.info("Subscription %s has %s of %s", subscription.pk, quantity, code)
    if not quantity:
        subscription.addon_items.filter(code=code).delete()
        return
    Item.objects.update_or_create(
        subscription=subscription,
        code=code,
        defaults={"quantity": quantity, "price": price, "next_quantity": None},
    )


def apply_scheduled(subscription: Subscription) -> None:
    for item in subscription.addon_items.filter(next_quantity__isnull=False):
        apply(subscription, item.code, item.next_quantity, item.price)


def drop_unavailable(subscription: Subscription) -> None:
    for item in subscription.addon_items.all():
        if not catalogue.get(item.code).is_offered_on(subscription.plan):
            item.delete()


def _check_offered(subscription: Subscription, addon: catalogue.Addon) -> None:
    if not addon.is_offered_on(subscription.plan):
        lowest = plans.get(addon.min_plan).name
        raise Conflict("plan_too_low", f"{addon.name} needs the {lowest} plan or a higher one.")
