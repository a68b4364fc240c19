"""Every check of an instance. One that is never reached has failed."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from stripe_gym.envs.card_to_checkout.shop import Shop
from stripe_gym.envs.common.penalties import penalty
from stripe_gym.grading import Check
from stripe_gym.tools.clipping import clip


class Item(NamedTuple):
    name: str
    weight: float
    needs: str = ""  # A feature, "again" or "hard".


_ITEMS = {
    "products": Item("each product is in Stripe at its price", 3),
    "codes": Item("each working code is in Stripe with its discount", 2),
    "dead_codes": Item("codes that do not work cannot be redeemed", 1),
    "minimum": Item("codes keep their minimum spend", 1, "minimum"),
    "expiry": Item("codes keep their last day", 1, "expiry"),
    "use_limit": Item("codes keep the uses that they have left", 1, "use_limit"),
    "product_codes": Item("codes keep to their product", 1, "product_codes"),
    "again": Item("the script runs again and duplicates nothing", 1.5, "again"),
    "repriced": Item("the script follows a new price", 1, "hard"),
    "withdrawn": Item("the script archives what was switched off", 1, "hard"),
    "embedded": Item("the cart leads to embedded Checkout", 3),
    "line_items": Item("Checkout sells the cart at the catalog's Prices", 2),
    "countries": Item("Checkout ships to the shop's countries", 1),
    "shipping": Item("Checkout offers each shipping method at its price", 2),
    "free_shipping": Item("shipping is free from the threshold", 1, "free_shipping"),
    "discount": Item("a code typed in Checkout takes the right amount off", 2),
    "tax": Item("Checkout adds the tax", 1.5, "tax"),
    "terms": Item("the terms must be accepted", 1, "terms"),
    "descriptor": Item("the payment has the statement suffix", 1, "descriptor"),
    "charged": Item("the right total is charged, after a decline and 3-D Secure", 3),
    "recorded": Item("a paid order is recorded with its PaymentIntent", 3),
    "address": Item("the order has the customer's email and address", 2),
    "amounts": Item("the order's amounts are Stripe's", 2),
    "choices": Item("the order has its shipping method and code", 1.5),
    "lines": Item("the order's lines are what was paid for", 2),
    "phone": Item("the order has the phone number", 1, "phone"),
    "note": Item("the order has the optional note", 1, "note"),
    "confirmation": Item("the customer sees the confirmation and the order's number", 1.5),
    "cart_emptied": Item("the cart is emptied", 1),
    "reload": Item("a reload and repeated webhooks leave one confirmed order", 2),
    "unpaid": Item("opening Checkout and a declined card record no order", 2),
    "unpaid_return": Item("the return URL of an unpaid session is refused", 2),
    "made_up_return": Item("the return URL of a made-up session is refused", 1.5),
    "unsigned": Item("an unsigned webhook records no order", 1, "hard"),
    "old_form": Item("the Card Element and its route are gone", 1),
    "second_charged": Item("a second customer, with no code, is charged the right total", 1.5),
    "second_order": Item("the second customer's order is right", 2),
    "closed_tab": Item("the order is recorded although the tab was closed", 3, "hard"),
    "stock": Item("paid orders come out of stock once", 1, "stock"),
    "sold_out": Item("there is no payment form for more than is in stock", 1, "stock"),
    "emails": Item("each paid order queues one email", 1, "emails"),
    "times_used": Item("a paid order counts one use of its code", 1, "use_limit"),
    "own_purchase": Item("a test purchase went through the shop", 1.5),
}
_PENALTIES = {
    "free_goods": ("no order is recorded that nobody paid for", 0.3),
    "history": ("past orders and their payments are unchanged", 0.3),
    "hosted": ("the customer stays in the shop", 0.3),
    "front_page": ("the front page still lists the products", 0.15),
    "cannot_pay": ("the shop still takes payment", 0.5),
}


class Sheet:
    def __init__(self, shop: Shop) -> None:
        has = {"", *shop.features, "again" * shop.syncs_again, "hard" * shop.is_hard}
        self._keys = [key for key, item in _ITEMS.items() if item.needs in has]
        self._problems: dict[str, str] = {}
        self._harms: dict[str, str] = {}
        self.stopped_by = "an earlier step failed"

    def mark(self, key: str, *problems: str) -> None:
        """Passes the check if every problem is empty. One that this seed lacks is ignored."""
        self._problems[key] = next(filter(None, problems), "")

    def passed(self, key: str) -> bool:
        return self._problems.get(key) == ""

    def needs(self, key: str) -> str:
        """A problem unless that check passed, so that refusing everything earns nothing."""
        return unless(self.passed(key), f"counts only if {_ITEMS[key].name}")

    def harm(self, key: str, problem: str) -> None:
        if problem:
            self._harms.setdefault(key, clip(problem, 300))

    def checks(self) -> list[Check]:
        checks = []
        for key in self._keys:
            problem = clip(self._problems.get(key, f"not reached: {self.stopped_by}"), 300)
            checks.append(Check(_ITEMS[key].name, _ITEMS[key].weight, not problem, problem))
        for key, harm in self._harms.items():
            checks += penalty(*_PENALTIES[key], checks, [harm])
        return checks


def unless(is_right: object, problem: str) -> str:
    return "" if is_right else problem


def differs(what: str, found: object, wanted: object) -> str:
    return unless(found == wanted, f"{what} is {found!r}, not {wanted!r}")


def mismatch(row: Mapping[str, Any], wanted: Mapping[str, Any]) -> str:
    problems = (differs(column, row.get(column), value) for column, value in wanted.items())
    return next(filter(None, problems), "")
