"""A bonus for succeeding cheaply."""

from typing import Any

from gymnasium.utils import RecordConstructorArgs

from stripe_gym.env import Info, whole_number
from stripe_gym.wrappers.checks import fraction
from stripe_gym.wrappers.rewards import Addition, AnyEnv


class CheapSuccessBonus(Addition, RecordConstructorArgs):
    """Pays a success up to `bonus`, and a failure nothing, so no failure gains on any episode.

    `steps`, `stripe_calls` and `tokens` are each the use that would alone halve it. None ignores
    one. Calls are the total, since an app could lower a ratio by drawing more requests.
    """

    _component = "cheap_success"

    def __init__(
        self,
        env: AnyEnv,
        bonus: float = 0.1,
        steps: int | None = 100,
        stripe_calls: int | None = 1000,
        tokens: int | None = 1_000_000,
    ) -> None:
        given = {"steps": steps, "stripe_calls": stripe_calls, "tokens": tokens}
        RecordConstructorArgs.__init__(
            self, bonus=bonus, steps=steps, stripe_calls=stripe_calls, tokens=tokens
        )
        super().__init__(env)
        self._bonus = fraction("bonus", bonus)
        self._halved_at = {
            name: whole_number(name, value, range(1, 10**12 + 1))
            for name, value in given.items()
            if value is not None
        }
        self._tokens_used = 0

    @property
    def tokens_used(self) -> int:
        """In this episode so far. Only the caller knows, and sets it before a step."""
        return self._tokens_used

    @tokens_used.setter
    def tokens_used(self, count: int) -> None:
        self._tokens_used = whole_number("tokens_used", count, range(2**63))

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        self._tokens_used = 0
        return super().reset(seed=seed, options=options)

    def saved(self) -> Info:
        return super().saved() | {"tokens_used": self._tokens_used}

    def restore(self, saved: Info) -> None:
        super().restore(saved)
        self._tokens_used = saved["tokens_used"]

    def _total(self, info: Info) -> float:
        if not info.get("success"):
            return 0.0
        used = info | {"tokens": self._tokens_used}
        cost = sum(int(used.get(name, 0)) / half for name, half in self._halved_at.items())
        return self._bonus / (1 + cost)
