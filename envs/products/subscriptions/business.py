"""The company that sells the subscriptions, with its prices and terms."""

import random
from typing import Any

from stripe_gym.envs.products.company import Business

POLICIES = (
    "proration_rounds_down",  # Otherwise a half goes up.
    "change_day_is_free",  # Otherwise the day of a change is one of the days left.
    "credit_returned_first",  # Otherwise a credit note refunds money before it restores credit.
    "tax_rounds_down",  # Otherwise a half goes up. Only an invoice's own tax.
    "upgrade_keeps_seat_price",  # Otherwise seats move to the new plan's list price.
    "billing_takes_seat",  # Otherwise members with the role `billing` need no seat.
    "mrr_leaves_out_overdue",  # Otherwise `past_due` and `suspended` subscriptions count.
    "cardless_trial_is_invoiced",  # Otherwise a trial that ends without a card just ends.
)

_NAMES = {
    "train": (
        ("Plover", "Quillon", "Marram", "Tessel", "Brindle", "Corvid", "Halyard", "Osier"),
        ("Boards", "Desk", "Docs", "Planner"),
    ),
    "test": (
        ("Sedgeby", "Wimbrel", "Ferrule", "Lanyon", "Teasel", "Garnock", "Pellam", "Isling"),
        ("Rota", "Forms", "Tracker", "Notebook"),
    ),
}
_PLACES = (("GB", "gbp"), ("DE", "eur"), ("IE", "eur"), ("NL", "eur"), ("AU", "aud"))
_TAX_RATES = {"AU": 1000, "CH": 810, "DE": 1900, "FI": 2550, "GB": 2000, "IE": 2300, "NL": 2100}


def draw(split: str, rng: random.Random) -> Business:
    name = " ".join(rng.choice(words) for words in _NAMES[split])
    country, currency = rng.choice(_PLACES)
    first_retry = rng.randint(1, 3)
    settings = {
        "name": name,
        "country": country,
        "currency": currency,
        "plans": _plans(rng),
        "year_months": rng.choice((10, 11)),
        "trial_days": rng.choice((10, 14, 21)),
        "trial_notice_days": rng.randint(2, 4),
        "tax_rates": _TAX_RATES,
        "minimum_charge": rng.choice((80, 100, 150)),
        "retry_days": [first_retry, first_retry + rng.randint(2, 3), rng.randint(11, 13)],
        "grace_days": rng.randint(7, 9),
        "write_off_days": rng.randint(16, 21),
        "card_notice_days": rng.choice((14, 21, 30)),
        "guarantee_days": rng.choice((7, 10, 14)),
        "price_notice_days": rng.choice((35, 40, 45)),
        "support_limit": rng.choice((2000, 2500, 3000)),
        "addons": _addons(rng),
        "usage_block": rng.choice((500, 1000)),
        "usage_block_price": rng.randrange(175, 460, 5),
        "usage_alert_percent": rng.choice((75, 80, 90)),
        "contract_net_days": rng.choice((14, 20, 25)),
        "contract_notice_days": rng.choice((30, 45, 60)),
        "contract_uplift_percent": rng.randint(3, 7),
        "pause_max_months": rng.randint(2, 4),
        "pause_gap_days": rng.choice((150, 180, 240)),
        "referral_welcome": rng.choice((500, 750, 1000)),
        "referral_percent": rng.choice((15, 25, 35)),
        "referral_cap": rng.choice((6000, 7500, 9000)),
        "referral_wait_days": rng.randint(15, 20),
        "referral_limit": rng.randint(2, 3),
        "partner_months": rng.choice((2, 3)),
        "partner_minimum_payout": rng.choice((2000, 3000, 5000)),
        "topup_minimum": rng.choice((2000, 2500, 5000)),
        "topup_maximum": rng.choice((500_000, 800_000)),
        "topup_bonuses": [[20_000, rng.randint(2, 4)], [100_000, rng.randint(6, 9)]],
        "services": {
            "onboarding": {
                "name": "Guided onboarding",
                "price": rng.randrange(19_900, 40_000, 500),
            },
            "training": {"name": "Training hour", "price": rng.randrange(7450, 13_000, 250)},
        },
        "service_cancel_percent": rng.choice((5, 10, 15)),
        "outage_tiers": [[rng.choice((30, 45)), rng.choice((5, 10))], [240, rng.choice((20, 25))]],
        "outage_cap_percent": rng.choice((30, 35)),
        "dispute_fee": rng.choice((1500, 2000, 2500)),
        "trial_extension_days": rng.choice((7, 10, 14)),
        "renewal_notice_days": rng.choice((14, 21, 30)),
        "aging_days": rng.choice(([5, 10], [7, 14], [4, 12])),
    }
    return Business(name, country, currency, settings)


def _plans(rng: random.Random) -> dict[str, Any]:
    """A higher plan costs more at any number of seats."""
    return {
        "starter": {
            "name": "Starter",
            "base": rng.randrange(1900, 3000, 100),
            "seat": rng.randrange(425, 700, 25),
            "included_seats": 2,
            "max_seats": rng.choice((8, 10)),
            "included_units": rng.choice((2000, 3000, 5000)),
            "features": ["projects"],
        },
        "team": {
            "name": "Team",
            "base": rng.randrange(5900, 9000, 100),
            "seat": rng.randrange(825, 1200, 25),
            "included_seats": rng.choice((3, 4)),
            "max_seats": rng.choice((40, 50)),
            "included_units": rng.choice((10_000, 20_000)),
            "features": ["api", "projects"],
        },
        "business": {
            "name": "Business",
            "base": rng.randrange(15_900, 25_000, 1000),
            "seat": rng.randrange(1425, 2000, 25),
            "included_seats": rng.choice((5, 6)),
            "max_seats": rng.choice((200, 500)),
            "included_units": rng.choice((50_000, 100_000)),
            "features": ["api", "projects", "sla", "sso"],
        },
    }


def _addons(rng: random.Random) -> dict[str, Any]:
    return {
        "storage": {
            "name": "Storage pack",
            "price": rng.randrange(450, 1000, 50),
            "per_seat": False,
            "max": rng.choice((10, 20)),
            "min_plan": "starter",
            "feature": "extra_storage",
        },
        "priority": {
            "name": "Priority support",
            "price": rng.randrange(175, 400, 25),
            "per_seat": True,
            "max": 1,
            "min_plan": "starter",
            "feature": "sla",
        },
        "audit": {
            "name": "Audit trail",
            "price": rng.randrange(1900, 4000, 100),
            "per_seat": False,
            "max": 1,
            "min_plan": "team",
            "feature": "audit_log",
        },
    }
