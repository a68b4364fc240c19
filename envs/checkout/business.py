"""The invented business of one instance, and the words that it uses."""

import itertools
import random
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from stripe_gym.envs.common.templates import split_data
from stripe_gym.simulator import Profile

_BRAND_COLORS = ("#1f4d3a", "#7a2e2e", "#22406b", "#5a3d7a", "#8a5a12", "#155e63", "#333a45")


def wordings(split: str) -> dict[str, Any]:
    return split_data(__package__, split)


def unique_names(names: list[str], rng: random.Random, numbered: str) -> Iterator[str]:
    """Every name in a random order, and then each again with a number, without end."""
    for edition in itertools.count(1):
        for name in rng.sample(names, len(names)):
            yield name if edition == 1 else numbered.format(name, edition)


def _slug(name: str) -> str:
    return re.sub(r"[^a-z]", "", unicodedata.normalize("NFD", name).lower())


class Business:
    def __init__(self, split: str, rng: random.Random) -> None:
        self.words = wordings(split)
        self._rng = rng
        trade = rng.choice(self.words["businesses"])
        name = f"{rng.choice(self.words['founders'])} {trade['suffix']}"
        domain = _slug(name) + ".example.com"
        self.profile = Profile(
            name=name,
            country=trade["country"],
            default_currency=trade["currency"],
            brand_color=rng.choice(_BRAND_COLORS),
            url=f"https://{domain}",
            support_email=f"help@{domain}",
        )
        self._ranges = {"goods": trade, **self.words["ranges"]}
        self._names = {kind: self._product_names(kind, trade["topic"]) for kind in self._ranges}

    def product_name(self, kind: str) -> str:
        """A name that no other product of this business has."""
        return next(self._names[kind])

    def description(self, kind: str, but: str = "") -> str:
        descriptions: list[str] = self._ranges[kind]["descriptions"]
        return self._rng.choice([each for each in descriptions if each != but])

    def custom_text(self, place: str) -> str:
        template: str = self._rng.choice(self.words["texts"][place])
        return template.format(business=self.profile.name, n=self._rng.randint(2, 11))

    def customer_email(self) -> str:
        company = _slug(self._rng.choice(self.words["founders"]))
        return f"{self._rng.choice(self.words['mailboxes'])}@{company}.example.org"

    def _product_names(self, kind: str, topic: str) -> Iterator[str]:
        words = self._ranges[kind]
        pairs = itertools.product(words["variants"], words["nouns"])
        names = [f"{variant} {noun.format(topic=topic)}" for variant, noun in pairs]
        return unique_names(names, self._rng, "{} No. {}")
