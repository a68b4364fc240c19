import base64

import gymnasium as gym
import pytest

from stripe_gym.task import call

ENV = "StripeCheckoutGym-v0"


def test_it_is_off_unless_asked_for():
    with gym.make(ENV) as env:
        assert "browser_screenshot" not in str(env.unwrapped.tools)
    with pytest.raises(ValueError, match="needs screenshots=True"):
        gym.make(ENV, tools=["bash", "browser_screenshot"])
    with pytest.raises(ValueError, match="True or False"):
        gym.make(ENV, screenshots="no")
    with gym.make(ENV, tools=["bash"], screenshots=True) as env:
        assert [t["name"] for t in env.unwrapped.tools] == ["bash", "submit", "browser_screenshot"]


def test_a_picture_is_in_its_own_steps_info_and_costs_reading_allowance():
    with gym.make(ENV, difficulty="easy", pages=1, screenshots=True, max_output=20_000) as env:
        env.reset(seed=0)
        seen, *_, info = env.step(call("browser_screenshot"))
        assert seen in env.observation_space and "attached" in seen["browser"]
        assert base64.b64decode(info["screenshot"]).startswith(b"\x89PNG")
        assert info["output"] > 16_000
        seen, *_, info = env.step(call("browser_screenshot"))
        assert "reading allowance" in seen["error"] and "screenshot" not in info
