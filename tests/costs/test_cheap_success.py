import random
from itertools import permutations

import gymnasium as gym
import pytest

from stripe_gym.task import call
from stripe_gym.wrappers import CheapSuccessBonus

COSTS = ("steps", "stripe_calls", "tokens")


class Ends(gym.Env):
    """Its one step ends with the `info` that is the action."""

    def reset(self, *, seed=None, options=None):
        return {}, {"steps": 0, "reward_components": {"score": 0.0}}

    def step(self, ending):
        score = ending["score"] or 0.0
        return {}, score, True, False, ending | {"reward_components": {"score": score}}


def earned(env, ending):
    env.reset()
    env.set_wrapper_attr("tokens_used", ending["tokens"])
    _, reward, _, _, info = env.step({n: value for n, value in ending.items() if n != "tokens"})
    assert reward == pytest.approx(sum(info["reward_components"].values()))
    assert (info["score"], info["success"]) == (ending["score"], ending["success"])
    return reward


@pytest.mark.parametrize("seed", range(30))
def test_failures_keep_their_reward_and_cheaper_successes_earn_more(seed):
    rng = random.Random(seed)
    scales = {name: rng.choice([None, 1, 100, 10**9]) for name in COSTS}
    bonus = rng.choice([0, 1, rng.random()])
    env = CheapSuccessBonus(Ends(), bonus, **scales)
    endings = [
        {"score": score, "success": score == 1, "outcome": "graded"}
        | {name: rng.choice([0, 1, rng.randrange(1000), 10**12]) for name in COSTS}
        for score in rng.choices([0, rng.random(), rng.random(), 1 - 1e-12, 1, 1, 1], k=40)
    ]
    paid = [(ending, earned(env, ending)) for ending in endings]
    for ending, reward in paid:
        assert 1 <= reward <= 1 + bonus if ending["success"] else reward == ending["score"]
    for (one, first), (other, second) in permutations(paid, 2):
        if one["score"] > other["score"]:
            assert first > second
        elif one["success"] and all(one[name] <= other[name] for name in COSTS if scales[name]):
            assert first >= second


@pytest.mark.parametrize("name", COSTS)
def test_each_cost_alone_halves_the_bonus_at_its_scale(name):
    ending = {"score": 1, "success": True} | dict.fromkeys(COSTS, 0) | {name: 40}
    assert earned(CheapSuccessBonus(Ends(), 0.2, **{name: 40}), ending) == pytest.approx(1.1)


def test_bad_arguments_are_named():
    for name, value in (("bonus", 2), ("steps", 0), ("stripe_calls", 1.5), ("tokens", "9")):
        with pytest.raises(ValueError, match=name):
            CheapSuccessBonus(Ends(), **{name: value})
    with pytest.raises(ValueError, match="tokens_used"):
        CheapSuccessBonus(Ends()).tokens_used = -1


def test_a_real_episode_pays_for_its_own_steps_and_calls(counted):
    with CheapSuccessBonus(gym.make(counted), 0.3, steps=1, stripe_calls=3, tokens=1) as env:
        env.tokens_used = 500  # A reset forgets it.
        env.reset(seed=0)
        assert env.step(call("submit"))[1] == pytest.approx(1.1)
