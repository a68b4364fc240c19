"""Who sells the plans, and what their codebase calls things."""

import random
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from babel.numbers import format_currency, get_currency_precision

# The name, the country, the currency, what it sells, and what it meters.
_BUSINESSES = {
    "train": [
        ("Quillmoss Docs", "US", "usd", "a writing tool", "export"),
        ("Pebblewire", "US", "usd", "a messaging service", "message"),
        ("Tinkerfen Maps", "GB", "gbp", "a mapping service", "lookup"),
        ("Lanternfish Labs", "CA", "cad", "a build service", "build minute"),
        ("Marrowdale Studios", "IE", "eur", "a chain of shared studios", "print"),
        ("Otterloop", "US", "usd", "a help desk", "ticket"),
        ("Kumoneko Voice", "JP", "jpy", "a transcription service", "minute"),
        ("Brindlecask Backup", "DE", "eur", "a backup service", "snapshot"),
    ],
    "test": [
        ("Wombleby Forms", "AU", "aud", "a survey tool", "response"),
        ("Saffronkite", "US", "usd", "an image service", "render"),
        ("Hoshimogura Learning", "JP", "jpy", "an online school", "exercise"),
        ("Thistlegate Signals", "NL", "eur", "a monitoring service", "probe"),
    ],
}
_PLAN_NAMES = {
    "train": "Acorn Alder Aspen Birch Bramble Cedar Clover Elm Fern Hazel Heather Holly Ivy "
    "Juniper Larch Laurel Linden Maple Moss Myrtle Oak Olive Poplar Rowan Sorrel Willow",
    "test": "Avocet Bittern Crane Curlew Dipper Dunlin Egret Falcon Finch Gannet Heron Ibis Jay "
    "Kestrel Lark Linnet Merlin Osprey Petrel Plover Puffin Raven Robin Swift Tern Wren",
}
_PREFIXES = {
    "train": ["/api", "/billing", "/api/v1", "/internal"],
    "test": ["/v2", "/service/billing", "/backoffice"],
}
_PATHS = {
    "subscribe": ["subscribe", "sign-up", "join", "enroll"],
    "change": ["change", "amend", "modify"],
    "usage": ["usage", "report-usage", "consumption"],
    "cancel": ["cancel", "leave", "terminate"],
    "pause": ["pause", "hold", "suspend"],
    "quote": ["quote", "preview-change", "estimate"],
    "next_bill": ["next-bill", "upcoming", "next-payment"],
}


@dataclass(frozen=True)
class Business:
    name: str
    country: str
    currency: str
    trade: str
    unit: str
    routes: dict[str, str]  # By action.
    customer_field: str
    plan_field: str
    table: str

    @classmethod
    def draw(cls, split: str, rng: random.Random) -> Self:
        prefix = rng.choice(_PREFIXES[split])
        return cls(
            *rng.choice(_BUSINESSES[split]),
            routes={action: f"{prefix}/{rng.choice(paths)}" for action, paths in _PATHS.items()},
            customer_field=rng.choice(["customer", "customer_id", "stripe_customer"]),
            plan_field=rng.choice(["plan", "plan_key", "offer", "package"]),
            table=rng.choice(["members", "subscribers", "enrollments", "contracts"]),
        )

    def money(self, minor_units: int | str) -> str:
        """A string can hold a part of a cent."""
        code = self.currency.upper()
        amount = Decimal(minor_units).scaleb(-get_currency_precision(code))
        return format_currency(amount, code, locale="en_US", decimal_quantization=False)


def plan_names(split: str, count: int, rng: random.Random) -> list[str]:
    return rng.sample(_PLAN_NAMES[split].split(), count)
