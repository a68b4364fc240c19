"""What each round brings. Every fault is in the code from the start, and shows in its round."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from stripe_gym.envs.products.faults import Fault
from stripe_gym.envs.products.grader import past_of
from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.live.causes import Cause, draw_causes
from stripe_gym.envs.products.live.traffic import Plan
from stripe_gym.envs.products.product import Feature, Product
from stripe_gym.envs.products.scoring import asked_for
from stripe_gym.instance import Instance

_MOST_MISSING = 8  # With more features out, too few faults and causes are left.
_TIMES = 6  # The stories that meet a cause in the month before its round.


class Size(NamedTuple):
    """Of a round of each kind. Long episodes have smaller ones, where a product runs out."""

    tickets: int
    causes: int
    features: int
    large: bool  # Whether its features are.
    payments: int  # In a month.


@dataclass(frozen=True)
class Round:
    tickets: Sequence[Fault] = ()
    causes: Sequence[Cause] = ()
    features: Sequence[Feature] = ()

    @property
    def faults(self) -> list[Fault]:
        return [*self.tickets, *(each.fault for each in self.causes)]


@dataclass(frozen=True)
class Agenda:
    sound: Installation  # With no fault, and without the features that will be asked for.
    rounds: Sequence[Round]
    payments: int

    @property
    def faulty(self) -> Installation:
        return self.sound.with_faults([fault for each in self.rounds for fault in each.faults])

    def code_after(self, number: int) -> dict[str, str]:
        """With the work of the rounds up to this one, and no more."""
        later = self.rounds[number + 1 :]
        missing = [feature.name for each in later for feature in each.features]
        return self.sound.solved_but_for([f for each in later for f in each.faults], missing)

    def month_before(self, number: int) -> Plan:
        """Rounds count from 0. The month after the last one meets every cause again."""
        features = [f.name for each in self.rounds[:number] for f in each.features]
        now = self.rounds[number : number + 1] or self.rounds
        return Plan(
            self.payments,
            sorted({*self.sound.company.built, *features}),
            [cause.habit for each in now for cause in each.causes],
            _TIMES if number < len(self.rounds) else 1,
            [cause.habit for each in self.rounds[number + 1 :] for cause in each.causes],
        )

    def scenarios(self) -> list[list[str]]:
        """The keys of each round's. One that is about several rounds' work is the latest one's."""
        keys: list[list[str]] = [[] for _ in self.rounds]
        for scenario in asked_for(self.faulty):
            built, due = self.sound.company.built | past_of(self.sound), 0
            for number, each in enumerate(self.rounds):
                is_named = any(scenario.key in fault.breaks for fault in each.faults)
                due = number if is_named or not scenario.requirement.applies(built) else due
                built |= {feature.name for feature in each.features}
            keys[due].append(scenario.key)
        return keys


def draw(instance: Instance, product: Product, count: int, size: Size) -> Agenda:
    rng = instance.random(f"agenda of {size}")
    kinds = ["incident", *rng.sample(["tickets", "change"], 2)]
    while len(kinds) < count:
        kinds += rng.sample(["incident", "tickets", "change"], 3)
    kinds = kinds[:count]
    every = product.features_of(instance.split)
    features = _features(
        every, min(kinds.count("change") * size.features, _MOST_MISSING), size, rng
    )
    names = [each.name for each in every]
    sound = Installation.draw(instance, product, names, [each.name for each in features])
    causes = draw_causes(sound, kinds.count("incident") * size.causes, rng)
    by_cause, by_feature = (
        _places(kinds, "incident", len(causes)),
        _places(kinds, "change", len(features)),
    )
    kinds = [k if n in by_cause + by_feature else "tickets" for n, k in enumerate(kinds)]
    tickets = _tickets(sound, causes, kinds.count("tickets") * size.tickets, rng)
    by_ticket = _places(kinds, "tickets", len(tickets))
    rounds = [
        Round(
            [each for each, place in zip(tickets, by_ticket, strict=True) if place == number],
            [each for each, place in zip(causes, by_cause, strict=True) if place == number],
            [each for each, place in zip(features, by_feature, strict=True) if place == number],
        )
        for number in range(count)
    ]
    return Agenda(sound, rounds, size.payments)


def _places(kinds: Sequence[str], kind: str, count: int) -> list[int]:
    """Deals so many things out to the rounds of a kind."""
    numbers = [number for number, each in enumerate(kinds) if each == kind]
    return [numbers[each % len(numbers)] for each in range(count)]


def _features(
    every: Sequence[Feature], count: int, size: Size, rng: random.Random
) -> list[Feature]:
    shuffled = rng.sample(every, len(every))
    return sorted(shuffled, key=lambda each: each.small == size.large)[:count]


def _tickets(
    sound: Installation, causes: Sequence[Cause], count: int, rng: random.Random
) -> list[Fault]:
    """Faults that do no harm, so that the months before their tickets leave nobody short."""
    taken = {key for each in causes for key in each.fault.breaks}
    pool = [each for each in sound.possible_faults if not each.harms and not each.policy]
    chosen: list[Fault] = []
    for fault in rng.sample(pool, len(pool)):
        if len(chosen) < count and taken.isdisjoint(fault.breaks):
            chosen.append(fault)
            taken.update(fault.breaks)
    return chosen
