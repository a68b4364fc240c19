"""The products and codes that the script left in Stripe."""

from datetime import UTC, datetime, time
from typing import Any

import stripe

from stripe_gym.envs.card_to_checkout.grader.plan import Plan
from stripe_gym.envs.card_to_checkout.grader.sheet import Sheet, differs
from stripe_gym.envs.card_to_checkout.shop import Code, Product, Shop
from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.common.sheet import unless
from stripe_gym.grading.trial import Ran

Json = dict[str, Any]

_END_OF_DAY_SECONDS = 60  # 23:59, 23:59:59 and midnight all end a day.


def everything(service: Any, **params: Any) -> list[Json]:
    return [each.to_dict() for each in service.list({"limit": 100, **params}).auto_paging_iter()]


class Catalog:
    """What is active in Stripe."""

    def __init__(self, shop: Shop, client: stripe.StripeClient) -> None:
        self._shop, api = shop, client.v1
        self._products = everything(api.products, active=True)
        self._prices = everything(api.prices, active=True)
        self._codes = everything(api.promotion_codes, active=True)
        coupons = everything(api.coupons, expand=["data.applies_to"])
        self._coupons = {coupon["id"]: coupon for coupon in coupons}

    def price_ids(self, product: Product) -> set[str]:
        return {price["id"] for price in self._prices_of(product)}

    def mark(self, sheet: Sheet, plan: Plan, runs: list[Ran]) -> None:
        failure = next((f" (the script: {run.output[-200:]})" for run in runs if not run.ok), "")
        unpriced = next(filter(None, map(self._unpriced, plan.products)), "")
        sheet.mark("products", unpriced and unpriced + failure)
        self._mark_codes(sheet, plan)
        sheet.mark(
            "again",
            sheet.needs("products"),
            unless(not failure, f"it failed{failure}"),
            *map(self._duplicated, plan.products),
            unless(len(self._coupons) <= len(plan.codes) + 1, "there are more coupons than codes"),
        )
        sheet.mark("repriced", self._unpriced(plan.repriced), self._duplicated(plan.repriced))
        sheet.mark(
            "withdrawn",
            sheet.needs("products"),
            sheet.needs("codes"),
            unless(not self._ids_of(plan.withdrawn), f"{plan.withdrawn.name} is still active"),
            self._redeemable(plan.switched_off),
        )

    def _mark_codes(self, sheet: Sheet, plan: Plan) -> None:
        working = [code for code in plan.codes if code.works_on(self._shop.today)]
        found = [(code, terms) for code in working if (terms := self._terms(code))]
        missing = [code.code for code in working if not self._terms(code)]
        absent = unless(not missing, f"no active promotion code for {', '.join(missing)}")
        sheet.mark("codes", absent, *(self._wrong_terms(*each, "discount") for each in found))
        dead = [code for code in plan.codes if code not in working]
        sheet.mark("dead_codes", absent, *map(self._redeemable, dead))
        for condition in ("minimum", "expiry", "use_limit", "product_codes"):
            problems = [self._wrong_terms(*each, condition) for each in found]
            sheet.mark(condition, absent, *problems)
            if condition not in self._shop.features and any(problems):
                sheet.mark("codes", *problems)  # A condition that the shop does not have.

    def _ids_of(self, product: Product) -> list[str]:
        return [each["id"] for each in self._products if each["name"] == product.name]

    def _prices_of(self, product: Product) -> list[Json]:
        ids = self._ids_of(product)
        return [price for price in self._prices if price["product"] in ids]

    def _unpriced(self, product: Product) -> str:
        wanted = (product.price, self._shop.currency, "one_time")
        offers = [(p["unit_amount"], p["currency"], p["type"]) for p in self._prices_of(product)]
        return unless(wanted in offers, f"{product.name} has no active Price of {product.price}")

    def _duplicated(self, product: Product) -> str:
        counts = (len(self._ids_of(product)), len(self._prices_of(product)))
        return differs(f"the count of Products and Prices for {product.name}", counts, (1, 1))

    def _redeemable(self, code: Code) -> str:
        return unless(not self._terms(code), f"{code.code} can be redeemed")

    def _terms(self, code: Code) -> Json | None:
        """The conditions that Stripe enforces, whether they are on the code or on its coupon."""
        promotion = next((each for each in self._codes if each["code"].upper() == code.code), None)
        coupon = promotion and self._coupons.get(promotion["promotion"]["coupon"])
        if not promotion or not coupon:
            return None
        limited = [each for each in (promotion, coupon) if each["max_redemptions"]]
        uses = [each["max_redemptions"] - each["times_redeemed"] for each in limited]
        restrictions = promotion["restrictions"]
        return {
            "discount": (coupon["percent_off"], coupon["amount_off"]),
            "currencies": {coupon["currency"], restrictions["minimum_amount_currency"]} - {None},
            "is_personal": promotion["customer"] or restrictions["first_time_transaction"],
            "minimum": restrictions["minimum_amount"],
            "expiry": min(filter(None, (promotion["expires_at"], coupon["redeem_by"])), default=0),
            "use_limit": min(uses, default=None),
            "product_codes": (coupon.get("applies_to") or {}).get("products") or [],
        }

    def _wrong_terms(self, code: Code, terms: Json, which: str) -> str:
        if terms["is_personal"] or terms["currencies"] - {self._shop.currency}:
            return f"{code.code} is not for every customer, or is in another currency"
        midnight = datetime.combine(code.last_day, time(), UTC) if code.last_day else None
        wanted = {
            "discount": (code.percent_off, code.amount_off),
            "minimum": code.minimum,
            "expiry": int(midnight.timestamp()) + DAY if midnight else 0,
            "use_limit": code.uses_left,
            "product_codes": self._ids_of(code.only) or [code.only.name] if code.only else [],
        }[which]
        if which == "expiry" and abs(terms[which] - wanted) <= _END_OF_DAY_SECONDS:
            return ""
        return differs(f"the {which.replace('_', ' ')} of {code.code}", terms[which], wanted)
