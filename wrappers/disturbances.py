"""A browser that misbehaves as real ones do."""

import random
from typing import Any

import gymnasium
from gymnasium.utils import RecordConstructorArgs

from stripe_gym.browser.disturbances import KINDS, Disturbances
from stripe_gym.env import Info
from stripe_gym.wrappers.checks import fraction


class DisturbedBrowser(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Disturbs each browser action that can be disturbed with the chance `rate`, from the seed.

    The observation says what happened, and the next two actions are left in peace.
    """

    def __init__(
        self, env: gymnasium.Env[Any, Any], rate: float = 0.2, kinds: tuple[str, ...] = KINDS
    ) -> None:
        RecordConstructorArgs.__init__(self, rate=rate, kinds=kinds)
        super().__init__(env)
        self._rate = fraction("rate", rate)
        if isinstance(kinds, str) or not kinds or not set(kinds) <= set(KINDS):
            raise ValueError(f"kinds must be a list of some of {KINDS}, not {kinds!r}")
        self._kinds = frozenset(kinds)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        seen, info = self.env.reset(seed=seed, options=options)
        rng = random.Random(f"disturbances of {info['instance']}")
        self.get_wrapper_attr("browser").disturbances = Disturbances(rng, self._rate, self._kinds)
        return seen, info
