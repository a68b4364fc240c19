from pathlib import Path

import gymnasium as gym
import pytest

from stripe_gym.registry import register

ENV = "Levelled-v0"


@pytest.fixture(autouse=True, scope="module")
def registered():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parent)
        register(ENV, "levelled_env:LevelledTask")
        yield
        del gym.registry[ENV]


@pytest.fixture(scope="module")
def env(registered):
    with gym.make(ENV) as env:
        yield env
