"""Plans that are priced by usage or by seats."""

import math
import random
from abc import abstractmethod
from fractions import Fraction
from typing import Any

from stripe_gym.envs.subscriptions.journey import Amount, Journey, days
from stripe_gym.envs.subscriptions.plans.base import Plan, whole


class _Usage(Plan):
    actions = ("usage",)

    @abstractmethod
    def cost(self, units: int) -> Amount:
        """Of one month's usage."""

    def quiet_month(self, rng: random.Random) -> int:
        return 0

    def tell(self, journey: Journey, second: bool) -> None:
        rng = journey.rng
        totals = [rng.randint(1200, 2400), rng.randint(2600, 4000)]
        totals.insert(1 if second else 0, self.quiet_month(rng))
        journey.sign_up()
        for month, total in enumerate(totals):
            if total:
                part = rng.randint(total // 4, total // 2)
                # Two reports of one size tell a repeated id from a repeated number.
                for number, units in enumerate([part // 2, part // 2, total - part // 2 * 2]):
                    at = journey.during(month, 2 + 7 * number, 8 + 7 * number)
                    report = f"rep_{rng.getrandbits(48):012x}"
                    journey.call(at, "usage", units=units, report_id=report)
                    if second and number == month:
                        journey.call(at, "usage", units=units, report_id=report)
        journey.pays_monthly(self.price, *(self.price + self.cost(total) for total in totals))
        journey.watched_after = days(1 if self.price else 32)


class Metered(_Usage):
    charges_at_sign_up = False
    hint = "Read the guide to usage-based billing."

    def draw(self, rng: random.Random) -> None:
        self.price = 0
        self.rate = rng.choice(["0.4", "0.75", "1.5", "2.25", "3.5"])

    def cost(self, units: int) -> Amount:
        return units * Fraction(self.rate)


class Overage(_Usage):
    weight = 3

    def draw(self, rng: random.Random) -> None:
        self.included = rng.choice([250, 500, 750, 1000])
        self.rate = rng.randint(2, 9)

    def quiet_month(self, rng: random.Random) -> int:
        return rng.randint(self.included // 2, self.included)

    def cost(self, units: int) -> Amount:
        return max(units - self.included, 0) * self.rate


class UsageBlocks(_Usage):
    weight = 3
    charges_at_sign_up = False

    def draw(self, rng: random.Random) -> None:
        self.price = 0
        self.block = rng.choice([100, 200, 250, 500])
        self.block_price = whole(rng, 3, 12)

    def cost(self, units: int) -> Amount:
        return math.ceil(Fraction(units, self.block)) * self.block_price


class _TieredSeats(Plan):
    actions = ("change",)

    @property
    def example(self) -> dict[str, Any]:
        return {"seats": self.limits[0] + 2}

    def draw(self, rng: random.Random) -> None:
        self.limits = [rng.randint(3, 10), rng.randint(15, 30)]
        self.rates = [whole(rng, 20, 30), whole(rng, 13, 18), whole(rng, 6, 11)]
        self.price = self.rates[0]

    @abstractmethod
    def cost(self, seats: int) -> int:
        """Of one month."""

    def tell(self, journey: Journey, second: bool) -> None:
        low, high = self.limits
        counts = [high + journey.rng.randint(1, 20), high] if second else [low, low + 1]
        # A last count whose cost is unlike the first, which with volume tiers the second's can be.
        others = range(1, low) if second else range(low + 2, high)
        counts.append(
            journey.rng.choice([n for n in others if self.cost(n) != self.cost(counts[0])])
        )
        journey.sign_up(seats=counts[0])
        for month, seats in enumerate(counts[1:]):
            journey.call(journey.during(month), "change", seats=seats)
        journey.pays_monthly(*map(self.cost, [*counts, counts[-1]]))


class GraduatedSeats(_TieredSeats):
    weight = 3

    def cost(self, seats: int) -> int:
        low, high = self.limits
        bands = [min(seats, low), min(seats, high) - min(seats, low), max(seats - high, 0)]
        return sum(count * rate for count, rate in zip(bands, self.rates, strict=True))


class VolumeSeats(_TieredSeats):
    hint = "See a price's `tiers_mode`, and an update's `proration_behavior`."

    def cost(self, seats: int) -> int:
        return seats * self.rates[sum(seats > limit for limit in self.limits)]
