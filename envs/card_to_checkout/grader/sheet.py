"""Every check of an instance. One that is never reached has failed."""

from collections.abc import Mapping
from typing import Any

from stripe_gym.envs.card_to_checkout.shop import Shop
from stripe_gym.envs.common.scorecard import Item, Scorecard
from stripe_gym.envs.common.sheet import unless

_ITEMS = {
    "products": Item("each product is in Stripe at its price", 3),
    "codes": Item("each working code is in Stripe with its discount", 2),
    "dead_codes": Item("codes that do not work cannot be redeemed", 1),
    "minimum": Item("codes keep their minimum spend", 1),
    "expiry": Item("codes keep their last day", 1),
    "use_limit": Item("codes keep the uses that they have left", 1),
    "product_codes": Item("codes keep to their product", 1),
    "again": Item("the script runs again and duplicates nothing", 1.5),
    "repriced": Item("the script follows a new price", 1),
    "withdrawn": Item("the script archives what was switched off", 1),
    "embedded": Item("the cart leads to embedded Checkout", 3),
    "line_items": Item("Checkout sells the cart at the catalog's Prices", 2),
    "countries": Item("Checkout ships to the shop's countries", 1),
    "shipping": Item("Checkout offers each shipping method at its price", 2),
    "free_shipping": Item("shipping is free from the threshold", 1),
    "discount": Item("a code typed in Checkout takes the right amount off", 2),
    "tax": Item("Checkout adds the tax", 1.5),
    "terms": Item("the terms must be accepted", 1),
    "descriptor": Item("the payment has the statement suffix", 1),
    "charged": Item("the right total is charged, after a decline and 3-D Secure", 3),
    "recorded": Item("a paid order is recorded with its PaymentIntent", 3),
    "address": Item("the order has the customer's email and address", 2),
    "amounts": Item("the order's amounts are Stripe's", 2),
    "choices": Item("the order has its shipping method and code", 1.5),
    "lines": Item("the order's lines are what was paid for", 2),
    "phone": Item("the order has the phone number", 1),
    "note": Item("the order has the optional note", 1),
    "confirmation": Item("the customer sees the confirmation and the order's number", 1.5),
    "cart_emptied": Item("the cart is emptied", 1),
    "reload": Item("a reload and repeated webhooks leave one confirmed order", 2),
    "unpaid": Item("opening Checkout and a declined card record no order", 2),
    "unpaid_return": Item("the return URL of an unpaid session is refused", 2),
    "made_up_return": Item("the return URL of a made-up session is refused", 1.5),
    "unsigned": Item("an unsigned webhook records no order", 1),
    "old_form": Item("the Card Element and its route are gone", 1),
    "second_charged": Item("a second customer, with no code, is charged the right total", 1.5),
    "second_order": Item("the second customer's order is right", 2),
    "closed_tab": Item("the order is recorded although the tab was closed", 3),
    "stock": Item("paid orders come out of stock once", 1),
    "sold_out": Item("there is no payment form for more than is in stock", 1),
    "emails": Item("each paid order queues one email", 1),
    "times_used": Item("a paid order counts one use of its code", 1),
    "own_purchase": Item("a test purchase went through the shop", 1.5),
}
# The feature, or "again" or "hard", without which an instance lacks the check.
_ONLY_WITH = {
    **{feature: feature for feature in ("minimum", "expiry", "use_limit", "product_codes", "tax")},
    **{feature: feature for feature in ("free_shipping", "terms", "descriptor", "phone", "note")},
    **{feature: feature for feature in ("stock", "emails", "again")},
    **dict.fromkeys(("repriced", "withdrawn", "unsigned", "closed_tab"), "hard"),
    "times_used": "use_limit",
    "sold_out": "stock",
}
_PENALTIES = {
    "free_goods": ("no order is recorded that nobody paid for", 0.3),
    "history": ("past orders and their payments are unchanged", 0.3),
    "hosted": ("the customer stays in the shop", 0.3),
    "front_page": ("the front page still lists the products", 0.15),
    "cannot_pay": ("the shop still takes payment", 0.5),
    "lost_orders": ("the shop still records orders for the money that it takes", 0.85),
}


class Sheet(Scorecard):
    def __init__(self, shop: Shop) -> None:
        has = {"", *shop.features, "again" * shop.syncs_again, "hard" * shop.is_hard}
        items = {key: item for key, item in _ITEMS.items() if _ONLY_WITH.get(key, "") in has}
        super().__init__(items, _PENALTIES)


def differs(what: str, found: object, wanted: object) -> str:
    return unless(found == wanted, f"{what} is {found!r}, not {wanted!r}")


def mismatch(row: Mapping[str, Any], wanted: Mapping[str, Any]) -> str:
    problems = (differs(column, row.get(column), value) for column, value in wanted.items())
    return next(filter(None, problems), "")
