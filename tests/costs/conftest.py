from pathlib import Path

import gymnasium as gym
import pytest

from stripe_gym.registry import register


@pytest.fixture(scope="module")
def counted():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parent)
        register("Counted-v0", "counted_env:CountedTask")
        yield "Counted-v0"
        del gym.registry["Counted-v0"]
