import gymnasium as gym
import pytest


@pytest.fixture(autouse=True, scope="module")
def registered(rounds_env):
    pass


@pytest.fixture(scope="module")
def env(rounds_env):
    with gym.make(rounds_env) as env:
        yield env
