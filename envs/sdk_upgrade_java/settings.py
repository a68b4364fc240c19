"""What goes into a service's `billing.properties`."""

import random
from collections.abc import Collection

from stripe_gym.envs.sdk_upgrade.business import Company
from stripe_gym.simulator.store import Json

# Each is a heading, and a path in an invoice that no new release has.
_LOST_COLUMNS = (
    "Plan:subscription",
    "Tax:tax",
    "Paid:paid",
    "Payment:payment_intent",
    "Charge:charge",
    "Price:lines.data.0.price.id",
)


def draw_settings(business: Company, routes: Collection[str], rng: random.Random) -> Json:
    columns = ["Number:number", "Total:total", *rng.sample(_LOST_COLUMNS, 4)]
    optional: dict[str, Json] = {
        "allowance": {"allowance.credits": rng.randrange(10, 200, 10)},
        "deposit": {"currency": business.currency},
        "export": {"export.columns": ",".join(columns)},
        "late_fee": {"late_fee.lookup_key": rng.choice(["late_fee", "reminder_fee", "arrears"])},
        "sale": {"loyalty.amount_per_point": rng.choice([50, 100, 200, 250])},
    }
    return {
        "business": business.name,
        "api.prefix": rng.choice(business.words["prefixes"]),
        "invoices.shown": rng.randint(5, 12),
        **{k: v for route, own in optional.items() if route in routes for k, v in own.items()},
    }
