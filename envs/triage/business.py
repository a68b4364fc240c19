"""The invented business of one instance: its rules, and what it calls things."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from stripe_gym.instance import Instance
from stripe_gym.simulator.currency import major_units


@cache
def load_data(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "data" / f"{name}.toml").read_text("utf-8"))


class Business:
    def __init__(self, instance: Instance) -> None:
        rng = instance.random("business")
        self.split = instance.split
        self.words = words = load_data(instance.split)
        suffix, self.blurb = rng.choice(words["trades"])
        self.name = f"{rng.choice(words['founders'])} {suffix}"
        self.country, self.currency = rng.choice(words["places"])
        self.other_whole_currency = rng.choice(["krw", "clp"])
        self.return_days: int = rng.choice(words["return_days"])
        self.spend_is_net = rng.random() < 0.5
        self.names: dict[str, str] = {key: rng.choice(each) for key, each in words["names"].items()}
        prefix = rng.choice(words["prefixes"])
        self.paths = {key: f"{prefix}/{rng.choice(each)}" for key, each in words["paths"].items()}

    def money(self, amount: int, currency: str = "") -> str:
        currency = currency or self.currency
        return f"{major_units(amount, currency):,} {currency.upper()}"
