"""A price rise as its request words it, and whom it reaches when."""

import copy
import random
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple, Self

from stripe_gym.envs.products.company import Company
from stripe_gym.envs.products.live.books import Books
from stripe_gym.envs.products.subscriptions.scenarios.amounts import days
from stripe_gym.envs.products.subscriptions.traffic_subscribers import Subscriber


class Prices(NamedTuple):
    """For a month."""

    base: int
    seat: int


class Rise(NamedTuple):
    """It applies at the first renewal on or after `earliest`."""

    prices: Prices
    earliest: date


@dataclass(frozen=True)
class PriceRise:
    old: dict[str, Prices]  # This and the next have the plans that rise.
    new: dict[str, Prices]
    classic_seat: int
    holds: dict[str, date]  # The groups that keep the old prices, and until when.
    early_before: date  # What makes an account `early`,
    large_from: int  # and a subscription `large`.

    @classmethod
    def draw(cls, company: Company, first: date, last: date, rng: random.Random) -> Self:
        """The company has the new prices. Its history runs from `first` to `last`."""
        plans = company.settings["plans"]
        rising = rng.choice((("team",), ("starter", "team"), ("team", "business"), tuple(plans)))
        new = {code: Prices(plans[code]["base"], plans[code]["seat"]) for code in rising}
        holds = {
            "early": last + days(rng.randint(12, 55)),
            "large": last + days(rng.randint(12, 55)),
            "yearly": last + days(rng.randint(315, 345)),
        }
        return cls(
            {code: _lower(prices, rng.randint(8, 12)) for code, prices in new.items()},
            new,
            rng.randrange(1500, 1750, 50),
            dict(sorted(rng.sample(sorted(holds.items()), rng.randint(1, 2)))),
            first + days(rng.randint(6, 14)),
            rng.randint(6, 8),
        )

    def before(self, company: Company) -> Company:
        settings = copy.deepcopy(company.settings)
        for code, prices in self.old.items():
            settings["plans"][code] |= prices._asdict()
        return replace(company, settings=settings)

    def rises(self, books: Books) -> dict[str, Rise]:
        """By email, for the subscriptions that are live at the history's end."""
        found = {}
        for s in map(Subscriber.from_json, books.memory["subscribers"].values()):
            if s.status == "ended" or s.new_prices:
                continue
            if s.stripe_subscription:
                found[s.email] = Rise(Prices(0, self.classic_seat), date.min)
            elif self.old.get(s.terms.plan) == (s.terms.base, s.terms.seat):
                found[s.email] = Rise(self.new[s.terms.plan], self._held_until(s, books))
        return found

    def _held_until(self, s: Subscriber, books: Books) -> date:
        is_in = {
            "early": date.fromisoformat(books.memory["opened"][s.email]) < self.early_before,
            "large": s.terms.seats >= self.large_from,
            "yearly": s.terms.months == 12,
        }
        promised = date.fromisoformat(books.memory["promised"].get(s.email, f"{date.min}"))
        return max([promised, *(day for group, day in self.holds.items() if is_in[group])])


def _lower(prices: Prices, share: int) -> Prices:
    """By about so many percent, and still round."""
    return Prices(
        prices.base - round(prices.base * share / 10_000) * 100,
        prices.seat - round(prices.seat * share / 2500) * 25,
    )
