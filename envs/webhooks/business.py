"""The invented business of one instance: what it sells, what it calls things, and its rules."""

import random
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import stripe

from stripe_gym.instance import Instance

RULES = (
    "refunds",
    "expiry",
    "holds",
    "disputes",
    "credits",
    "dunning",
    "seats",
    "two_secrets",
    "queues",
)
# `train` never has both of a pair. Above `easy`, `test` always has a pair.
HELD_OUT = (("holds", "disputes"), ("dunning", "two_secrets"))

_RULE_COUNTS = {"easy": 1, "medium": 3, "hard": 6}
_TROUBLES = {"easy": [], "medium": ["outage"], "hard": ["outage", "failed_writes"]}
_EVENTS = {
    "refunds": ["charge.refunded"],
    "expiry": ["checkout.session.expired"],
    "holds": ["payment_intent.succeeded"],
    "disputes": ["charge.dispute.created", "charge.dispute.closed"],
    "credits": ["invoice.paid", "invoice.payment_succeeded"],
    "dunning": ["invoice.payment_failed"],
}
_USUAL_EVENTS = (
    "checkout.session.completed",
    "customer.created",
    "customer.subscription.created",
    "customer.subscription.updated",
    "customer.subscription.deleted",
)


class Plan(NamedTuple):
    code: str
    price_id: str
    credits: int


@cache
def _wordings(split: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "data" / f"{split}.toml").read_text("utf-8"))


class Business:
    def __init__(self, instance: Instance) -> None:
        rng, words = instance.random("business"), _wordings(instance.split)
        trade = rng.choice(words["trades"])
        self.split = instance.split
        self.name = f"{rng.choice(words['founders'])} {trade['suffix']}"
        self.blurb: str = trade["blurb"]
        self.goods: list[str] = trade["goods"]
        self.plan_codes: list[str] = trade["plans"]
        self.country, self.currency = rng.choice(words["places"])
        self.old_version: str = rng.choice(words["old_versions"])
        self.names: dict[str, str] = {key: rng.choice(each) for key, each in words["names"].items()}

        rng = instance.random("rules")
        rules = _draw_rules(instance.split, _RULE_COUNTS[instance.difficulty], rng)
        self.rules = frozenset(rules + _TROUBLES[instance.difficulty])
        self.ref_in_metadata = rng.random() < 0.5
        self.refund_stops_shipment = rng.random() < 0.5
        self.access_statuses = ["active", "trialing", *["past_due"] * (rng.random() < 0.5)]
        extra_events = (each for rule in rules for each in _EVENTS.get(rule, ()))
        self.events = sorted([*_USUAL_EVENTS, *extra_events])

    def add_plan(self, api: stripe.StripeClient, code: str, rank: int, rng: random.Random) -> Plan:
        """A higher `rank` costs more and gives more."""
        price = api.v1.prices.create(
            {
                "currency": self.currency,
                "unit_amount": 1500 * rank + rng.randrange(500, 1500, 100),
                "recurring": {"interval": "month"},
                "product_data": {"name": f"{code.title()} plan"},
            }
        )
        return Plan(code, price.id, 50 * rank + rng.randrange(10, 50))


def _draw_rules(split: str, count: int, rng: random.Random) -> list[str]:
    chosen = list(rng.choice(HELD_OUT)) if split == "test" and count > 1 else []
    for rule in rng.sample(RULES, len(RULES)):
        held_out = split == "train" and any({*pair} <= {*chosen, rule} for pair in HELD_OUT)
        if len(chosen) < count and rule not in chosen and not held_out:
            chosen.append(rule)
    return chosen
