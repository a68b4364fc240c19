from statistics import NormalDist

import numpy as np
import pytest

from stripe_gym.report.half_success import ABOVE, BELOW, half_success

EVERY, THREE = range(1, 11), (1, 5, 10)
SAMPLES = 100


def logistic(crossing, slope):
    return crossing, lambda level: 1 / (1 + np.exp(slope * (level - crossing)))


# The true level, and the chance of success at each. The last four are not logistic.
SHAPES = {
    "gentle": logistic(4.2, 0.4),
    "almost flat": logistic(5, 0.05),
    "steep": logistic(7.4, 2),
    "near the top": logistic(9.6, 0.7),
    "beyond the top": (ABOVE, logistic(11, 0.5)[1]),
    "below the bottom": (BELOW, logistic(0, 0.5)[1]),
    "a line": (5.5, lambda level: 1.05 - level / 10),
    "a cliff": (5.5, lambda level: np.where(level < 5.5, 0.97, 0.03)),
    "a ceiling of 90%": (6 + np.log(0.8), lambda level: 0.9 / (1 + np.exp(level - 6))),
    "a chance for each fault": (np.log(0.5) / np.log(0.85), lambda level: 0.85**level),
}
# Seeds, levels, and the correlation of a seed's difficulty from one level to another.
DESIGNS = [(4, EVERY, 0.5), (8, THREE, 0), (20, EVERY, 0.8), (50, THREE, 0.3)]


@pytest.mark.parametrize("shape", SHAPES)
def test_the_interval_holds_the_true_level(shape):
    (truth, chance), rng, held = SHAPES[shape], np.random.default_rng(0), []
    for seeds, levels, shared in DESIGNS:
        bars = [NormalDist().inv_cdf(each) for each in chance(np.array(levels))]
        draws = shared**0.5 * rng.normal(size=(SAMPLES, seeds, 1))
        draws = draws + (1 - shared) ** 0.5 * rng.normal(size=(SAMPLES, seeds, len(levels)))
        found = [
            half_success([dict(zip(levels, seed, strict=True)) for seed in sample])
            for sample in (draws < bars).tolist()
        ]
        assert all(each.low <= each.level <= each.high for each in found)
        held.append(np.mean([each.low <= truth <= each.high for each in found]))
    assert min(held) >= 0.95


def shares(seeds, **at):
    return [{int(name[1:]): seed < won for name, won in at.items()} for seed in range(seeds)]


def test_enough_seeds_give_a_narrow_interval_around_the_crossing():
    level, low, high = half_success(shares(100, L2=88, L4=62, L6=27, L8=8))
    assert (level, low, high) == (pytest.approx(4 + 2 * 12 / 35), 4, 6)
    assert half_success(shares(20, L1=20, L5=20, L10=0)).level == 7.5
    # Levels 4 and 6 are pooled, as 60% at level 5.
    assert half_success(shares(10, L4=5, L6=7, L9=2)).level == pytest.approx(6)


def test_data_that_do_not_cross_a_half_give_no_number():
    assert half_success(shares(20, L1=20, L10=20)) == (ABOVE, ABOVE, ABOVE)
    assert half_success(shares(20, L1=0, L10=0)) == (BELOW, BELOW, BELOW)
    level, low, high = half_success(shares(20, L1=20, L2=20, L6=11, L8=11, L10=11))
    assert level == high == ABOVE and low < 10
    assert half_success(shares(8, L10=3)) == (BELOW, BELOW, ABOVE)
    assert half_success(shares(2, L1=2, L10=2)) == (ABOVE, BELOW, ABOVE)
    assert half_success(shares(8, L1=4, L10=4))[1:] == (BELOW, ABOVE)
    assert half_success(shares(1, L1=1, L10=0)) == (5.5, None, None)
