"""The company that runs the marketplace: its name, its country and its settings."""

import random
from decimal import Decimal
from typing import Any

from stripe_gym.envs.products.company import Business
from stripe_gym.simulator.payments.exchange import PER_DOLLAR

POLICIES = (
    "commission_rounds_down",  # A line's commission is rounded down, and not half up.
    "shipping_adds_up",  # A parcel's shipping is the sum of its listings', and not the highest.
    "conversion_rounds_up",  # A payment in another currency is rounded up, and not half up.
    "service_fee_is_kept",  # Cancelling a whole order does not return the service fee.
    "commission_is_kept",  # A return does not give the seller's commission back.
    "window_from_shipping",  # The time for returns runs from shipping, and not from delivery.
    "debt_takes_half",  # Debt takes at most half of a release, and not all of it.
    "fraud_is_ours",  # The company, and not the sellers, bears a lost `fraudulent` dispute.
)

CATEGORIES = ("art", "books", "clothing", "food", "home")

_NAMES = {
    "train": (
        ("Larkfield", "Copperlane", "Mossgate", "Tidewick", "Brambleton", "Quillmere", "Oxbarrow"),
        ("Market", "Makers", "Bazaar", "Stalls"),
    ),
    "test": (
        ("Fennimoor", "Harrowdell", "Wrenhollow", "Saltmarch", "Pippinvale", "Dunlowe"),
        ("Exchange", "Arcade", "Emporium", "Traders"),
    ),
}
_PLACES = (("US", "usd"), ("GB", "gbp"), ("DE", "eur"), ("CA", "cad"))
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")


def draw(split: str, rng: random.Random) -> Business:
    name = " ".join(rng.choice(words) for words in _NAMES[split])
    country, currency = rng.choice(_PLACES)
    settings = {"name": name, "country": country, "currency": currency}
    return Business(name, country, currency, settings | _core(rng, currency) | _optional(rng))


def _core(rng: random.Random, currency: str) -> dict[str, Any]:
    others = rng.sample([each for _, each in _PLACES if each != currency], 2)
    percents = rng.sample((7, 8.5, 9, 11, 12.5, 13, 14.5, 15), len(CATEGORIES))
    return {
        "rates": {each: _rate(rng, currency, each) for each in (*others, "jpy")},
        "tax_percent": {
            "US": rng.choice((6.25, 7.25, 8.75)),
            "CA": rng.choice((5, 13)),
            "GB": 20,
            "DE": 19,
            "JP": 10,
        },
        "commission_percent": dict(zip(CATEGORIES, percents, strict=True)),
        "final_sale_category": "food",
        "min_price": rng.choice((300, 400, 500)),
        "max_quantity": rng.choice((20, 25, 30)),
        "parcel_fee": rng.choice((25, 30, 35, 45)),
        "service_fee_percent": rng.choice((2.5, 3, 3.5, 4)),
        "service_fee_min": rng.choice((75, 95, 120)),
        "service_fee_max": rng.choice((900, 1200, 1500)),
        "payment_minutes": rng.choice((30, 45, 60)),
        "ship_days": rng.choice((4, 5, 7)),
        "transit_days": rng.choice((8, 10, 12)),
        "cancel_fee": rng.choice((150, 200, 275)),
        "return_days": rng.choice((14, 21, 30)),
        "return_answer_days": rng.choice((2, 3, 4)),
        "restocking_percent": rng.choice((5, 7.5, 10, 15)),
        "support_refund_limit": rng.choice((1500, 2000, 2500)),
        "hold_days": rng.choice((5, 6, 7)),
        "dispute_fee": rng.choice((1500, 1800, 2000)),
        "min_payout": rng.choice((1000, 1500, 2000)),
        "payout_fee": rng.choice((50, 75, 125)),
        "payout_weekday": rng.choice(_WEEKDAYS),
        "founding_hold_days": rng.choice((1, 2)),
        "old_return_days": rng.choice((60, 75, 90)),
        "old_commission_percent": rng.choice((6, 10)),
    }


def _optional(rng: random.Random) -> dict[str, Any]:
    light = rng.choice((340, 390, 425))
    return {
        "free_shipping_from": rng.choice((20000, 22500, 25000)),
        "commission_cap": rng.choice((2000, 2250, 2500)),
        "daily_purchase_limit": rng.choice((300000, 400000, 500000)),
        "credit_days": rng.choice((90, 120, 180)),
        "min_card_amount": rng.choice((100, 150, 200)),
        "plan_fee": rng.choice((1900, 2400, 2900)),
        "plan_points": rng.choice((2, 2.5, 3)),
        "plan_hold_days": rng.choice((3, 4)),
        "reserve_percent": rng.choice((10, 15, 20)),
        "reserve_days": rng.choice((30, 45, 60)),
        "advance_limit_percent": rng.choice((50, 60, 70)),
        "advance_fee_percent": rng.choice((2, 3, 4.5)),
        "advance_repay_percent": rng.choice((25, 30, 40)),
        "advance_days": rng.choice((45, 60)),
        "offer_floor_percent": rng.choice((50, 60, 70)),
        "offer_hours": rng.choice((24, 48, 72)),
        "repeat_discount_percent": rng.choice((5, 7.5, 10)),
        "repeat_attempts": rng.choice((2, 3)),
        "protection_percent": rng.choice((1.5, 2, 2.5)),
        "protection_min": rng.choice((49, 79, 99)),
        "protection_days": rng.choice((35, 40, 45)),
        "label_prices": [[500, light], [2000, light + 260], [10000, light + 810]],
        "tip_days": rng.choice((10, 14, 20)),
        "tip_max": rng.choice((3000, 5000)),
        "tip_fee_percent": rng.choice((3, 4, 5)),
    }


def _rate(rng: random.Random, home: str, other: str) -> str:
    """Stripe's rate with the company's margin, to four figures."""
    margin = 1 + Decimal(rng.randint(10, 35)) / 1000
    return f"{PER_DOLLAR[other] / PER_DOLLAR[home] * margin:.4g}"
