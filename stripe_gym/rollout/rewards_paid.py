"""What an episode in a worker has been paid, so that losing the worker can take it back."""

from collections import defaultdict

from stripe_gym.env import INFRA_ERROR, Info


class RewardsPaid:
    def __init__(self) -> None:
        self._total = 0.0
        self._components: dict[str, float] = defaultdict(float, score=0.0, shaping=0.0)

    def add(self, reward: float, info: Info) -> None:
        self._total += reward
        for name, amount in info.get("reward_components", {}).items():
            self._components[name] += amount

    def lost(self, info: Info) -> tuple[float, bool, bool, Info]:
        """The last step's reward, flags and `info`, from the last `info` that the episode gave."""
        components = {name: 0.0 - amount for name, amount in self._components.items()}
        ending = INFRA_ERROR | {"reward_components": components, "claim": "none", "summary": ""}
        return 0.0 - self._total, False, True, info | ending
