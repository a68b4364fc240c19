"""The level at which an agent succeeds half the time. It assumes only that success never rises.

A logistic curve would give narrower intervals, which miss when few levels are played and the true
curve has another shape.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from stripe_gym.report.estimates import TOLERANCE, critical_t

ABOVE, BELOW = math.inf, -math.inf  # Beyond the levels that were played. Nothing is extrapolated.

Seed = Mapping[int, float]  # Its share of successes at each level where it was played.


class HalfSuccess(NamedTuple):
    level: float
    low: float | None  # None with one seed.
    high: float | None


class _Block(NamedTuple):
    """Neighbouring levels that are given one chance of success."""

    levels: list[int]  # One for each seed at each.
    wins: float

    @property
    def chance(self) -> float:
        return self.wins / len(self.levels)


def half_success(seeds: Sequence[Seed]) -> HalfSuccess:
    levels = sorted({level for seed in seeds for level in seed})
    shares = [[seed[level] for seed in seeds if level in seed] for level in levels]
    each = [_Block([n] * len(won), math.fsum(won)) for n, won in zip(levels, shares, strict=True)]
    fit = _falling(each)
    level = _crossing(fit)
    if len(seeds) < 2:
        return HalfSuccess(level, None, None)
    # Each gap between levels stays unless a likelihood-ratio test rules out a crossing there.
    best, limit = _likelihood(fit, 0, 1), critical_t(len(seeds) - 1) ** 2
    gaps = []
    for cut, gap in enumerate(pairwise([BELOW, *levels, ABOVE])):
        easier, harder = _falling(each[:cut]), _falling(each[cut:])
        against = [b for b in easier if b.chance < 0.5] + [b for b in harder if b.chance > 0.5]
        lost = best - _likelihood(easier, 0.5, 1) - _likelihood(harder, 0, 0.5)
        if 2 * lost <= limit or 2 * lost <= limit * _design_effect(seeds, against):
            gaps.append(gap)
    low, high = min(gaps[0][0], level), max(gaps[-1][1], level)
    if len(gaps) == 1 and math.isinf(level):
        low = high = level
    return HalfSuccess(level, low, high)


def _falling(blocks: Sequence[_Block]) -> list[_Block]:
    """Isotonic regression: neighbours are pooled wherever success rises."""
    pooled: list[_Block] = []
    for block in blocks:
        while pooled and block.chance > pooled[-1].chance + TOLERANCE:
            last = pooled.pop()
            block = _Block(last.levels + block.levels, last.wins + block.wins)
        pooled.append(block)
    return pooled


def _crossing(fit: Sequence[_Block]) -> float:
    """Of straight lines through the blocks' centres."""
    if even := [n for block in fit if abs(block.chance - 0.5) < TOLERANCE for n in block.levels]:
        return fmean(even)
    for easier, harder in pairwise(fit):
        if easier.chance > 0.5 > harder.chance:
            share = (easier.chance - 0.5) / (easier.chance - harder.chance)
            return (1 - share) * fmean(easier.levels) + share * fmean(harder.levels)
    return ABOVE if fit[0].chance > 0.5 else BELOW


def _likelihood(fit: Sequence[_Block], least: float, most: float) -> float:
    """Its logarithm, with every chance held from `least` to `most`."""
    total = 0.0
    for block in fit:
        chance = min(max(block.chance, least, TOLERANCE), most, 1 - TOLERANCE)
        losses = len(block.levels) - block.wins
        total += block.wins * math.log(chance) + losses * math.log(1 - chance)
    return total


def _design_effect(seeds: Sequence[Seed], blocks: Sequence[_Block]) -> float:
    """How many times more a seed's total in `blocks` varies than if its levels were independent."""
    chances = {level: block.chance for block in blocks for level in set(block.levels)}
    errors = (sum(seed[n] - chances[n] for n in seed.keys() & chances.keys()) for seed in seeds)
    seen = sum(error**2 for error in errors) * len(seeds) / (len(seeds) - 1)
    return seen / max(sum(block.wins * (1 - block.chance) for block in blocks), TOLERANCE)
