"""The kinds of billing model, and which of them an instance gets."""

import random

from stripe_gym.envs.subscriptions.plans import changes, openings, quantities
from stripe_gym.envs.subscriptions.plans.base import Plan

__all__ = ["HELD_OUT", "KINDS", "Plan", "choose_kinds"]

KINDS: tuple[type[Plan], ...] = (
    openings.Plain,
    openings.SetupFee,
    openings.FreeTrial,
    openings.PaidTrial,
    openings.IntroPrice,
    openings.AnchoredDiscount,
    openings.Instalments,
    openings.LateStart,
    openings.EndDate,
    openings.Invitation,
    quantities.Metered,
    quantities.Overage,
    quantities.GraduatedSeats,
    quantities.VolumeSeats,
    changes.Upgrade,
    changes.Downgrade,
    changes.SettledSeats,
    changes.Quote,
    changes.NextBill,
    changes.MinimumTerm,
    changes.Refund,
    changes.Pause,
)
HELD_OUT: tuple[type[Plan], ...] = (
    openings.FeeAfterTrial,
    quantities.UsageBlocks,
    changes.GoAnnual,
)


def choose_kinds(split: str, count: int, most_weight: int, rng: random.Random) -> list[type[Plan]]:
    """No kind twice, the simpler first while there are enough. `test` gets a held-out one."""

    def shuffled(kinds: tuple[type[Plan], ...]) -> list[type[Plan]]:
        return sorted(rng.sample(kinds, len(kinds)), key=lambda kind: kind.weight > most_weight)

    order = shuffled(KINDS)
    if split == "test":
        first, *others = shuffled(HELD_OUT)
        order = [first, *shuffled((*KINDS, *others))]
    chosen = order[:count]
    rng.shuffle(chosen)
    return chosen
