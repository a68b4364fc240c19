"""The terms of the code that worked in Checkout. A limit may be on the code or on its coupon."""

from collections.abc import Sequence
from typing import Any

from stripe_gym.envs.embedded_checkout.grader.records import Records
from stripe_gym.envs.embedded_checkout.grader.sheet import Sheet
from stripe_gym.envs.embedded_checkout.start import OldCode
from stripe_gym.envs.embedded_checkout.terms import LIMITS, Terms

_EXPIRY_SECONDS = range(-59, 2)  # From 23:59:00 to midnight.


def mark_promotion(
    sheet: Sheet, records: Records, terms: Terms, old_codes: Sequence[OldCode], session_id: str
) -> None:
    discounts = records.session(session_id).get("discounts") or [{}]
    code = records.promotion_code(discounts[0].get("promotion_code"))
    coupon = records.coupon(code.get("promotion", {}).get("coupon"))
    is_new = coupon and code["id"] not in [old.id for old in old_codes]
    is_ours = is_new and code["code"].upper() == terms.code
    for key in ("code", "discount", "duration", "no_other_limit", "retire", *LIMITS):
        sheet.note(key, is_ours, "The subscription was not bought with the new code.")
    if not is_ours:
        return

    currency = records.saas.business.currency if terms.amount_off else coupon["currency"]
    off = coupon["percent_off"], coupon["amount_off"], coupon["currency"]
    sheet.note("discount", off == (terms.percent_off, terms.amount_off, currency), f"It is {off}.")
    lasts = coupon["duration"], coupon["duration_in_months"]
    wanted = "repeating" if terms.months else "forever", terms.months
    sheet.note("duration", lasts == wanted, f"It is {lasts}.")
    _mark_limits(sheet, records, terms, code, coupon)

    if "retire" in sheet:
        others = [each for each in records.active_codes() if each != code["id"]]
        sheet.note("retire", not others, f"{len(others)} other codes are active.")
        is_kept = all(records.coupon(old.coupon) for old in old_codes)
        sheet.note("retire", is_kept, "An old coupon was deleted.")


def _mark_limits(
    sheet: Sheet, records: Records, terms: Terms, code: dict[str, Any], coupon: dict[str, Any]
) -> None:
    products = set((coupon.get("applies_to") or {}).get("products", []))
    plans = [p.name for p in records.saas.plans if not products or records.product(p) in products]
    found: dict[str, Any] = {
        "uses": _least(code["max_redemptions"], coupon["max_redemptions"]),
        "expiry": _least(code["expires_at"], coupon["redeem_by"]),
        "first_time": code["restrictions"]["first_time_transaction"],
        "plans": plans if len(plans) < len(records.saas.plans) else None,
        "minimum": code["restrictions"]["minimum_amount"],
        "customer": code["customer"],
    }
    is_right = {
        "uses": found["uses"] == terms.uses,
        "expiry": (found["expiry"] or 0) - int(terms.last_moment.timestamp()) in _EXPIRY_SECONDS,
        "first_time": found["first_time"],
        "plans": plans == [plan.name for plan in terms.plans],
    }
    for limit in LIMITS:
        if limit in terms.limits:
            sheet.note(limit, is_right[limit], f"It is {found[limit]}.")
    extra = [limit for limit, value in found.items() if value and limit not in terms.limits]
    sheet.note("no_other_limit", not extra, f"It is also limited by: {', '.join(extra)}.")


def _least(*values: int | None) -> int | None:
    return min((value for value in values if value is not None), default=None)
