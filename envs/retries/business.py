"""The invented business of one instance, and the requirements that it has."""

import random
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from stripe_gym.envs.common.accounts import slug
from stripe_gym.instance import Instance

RULES = (
    "card_switch",
    "changed_basket",
    "decline_once",
    "exit_status",
    "expiry",
    "in_flight",
    "overlap",
    "restart",
    "saved_errors",
    "shared_refs",
    "units_sold",
)
# `train` never has both of a pair. Above `easy`, `test` always has a pair.
HELD_OUT = (("units_sold", "restart"), ("overlap", "decline_once"))
# The others call for more than a well-chosen idempotency key.
_EASY_RULES = ("changed_basket", "exit_status", "restart", "shared_refs", "units_sold")
_RULE_COUNTS = {"easy": 1, "medium": 4, "hard": 8}
_LISTED_ITEMS = 4


class Item(NamedTuple):
    code: str
    name: str
    price: int


@cache
def _wordings(split: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "data" / f"{split}.toml").read_text("utf-8"))


class Business:
    def __init__(self, instance: Instance) -> None:
        rng = instance.random("business")
        words = _wordings(instance.split)
        trade = rng.choice(words["trades"])
        self.name = f"{rng.choice(words['founders'])} {trade['suffix']}"
        self.blurb: str = trade["blurb"]
        self.country, self.currency = rng.choice(words["places"])

        names: dict[str, str] = {key: rng.choice(each) for key, each in words["names"].items()}
        self.names = names | {
            "person": trade["person"],
            "people": f"{trade['person']}s",
            "person_id": f"{trade['person']}_id",
            "buy_path": f"{names['prefix']}/{names['orders']}",
            "catalog_path": f"{names['prefix']}/{names['catalog']}",
        }
        goods = rng.sample(trade["goods"], len(trade["goods"]))
        self.catalog = [_item(name, rng.randrange(10, 50), rng) for name in goods[:_LISTED_ITEMS]]
        self._unlisted = goods[_LISTED_ITEMS:]

        self.rules = _rules(instance)
        self.conflict_status = rng.choice([409, 422])
        self.unsettled_exit = rng.choice([3, 4, 75])

    def new_item(self, rng: random.Random) -> Item:
        """One that the agent has not seen."""
        return _item(rng.choice(self._unlisted), rng.randrange(50, 100), rng)


def _item(name: str, number: int, rng: random.Random) -> Item:
    return Item(f"{slug(name)[:6].upper()}{number}", name, rng.randrange(600, 6000, 5))


def _rules(instance: Instance) -> frozenset[str]:
    rng = instance.random("rules")
    count = _RULE_COUNTS[instance.difficulty]
    pool = _EASY_RULES if instance.difficulty == "easy" else RULES
    chosen = set(rng.choice(HELD_OUT) if instance.split == "test" and count > 1 else ())
    for rule in rng.sample(pool, len(pool)):
        completes_pair = any({*pair} <= {*chosen, rule} for pair in HELD_OUT)
        if len(chosen) < count and not (instance.split == "train" and completes_pair):
            chosen.add(rule)
    return frozenset(chosen)
