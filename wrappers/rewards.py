"""Wrappers that change the reward.

Each changes only its own entries of `info["reward_components"]`, so their order does not matter.
None changes `score` or `success`.
"""

from typing import Any

import gymnasium
from gymnasium.utils import RecordConstructorArgs

from stripe_gym.env import Info
from stripe_gym.wrappers.checks import fraction
from stripe_gym.wrappers.stateless import Stateless

AnyEnv = gymnasium.Env[Any, Any]


class SuccessOnly(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs, Stateless):
    """Replaces the score and the shaping with 1 on the last step if every check passed."""

    def __init__(self, env: AnyEnv) -> None:
        RecordConstructorArgs.__init__(self)
        super().__init__(env)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        seen, reward, terminated, truncated, info = self.env.step(action)
        before = info["reward_components"]
        after = before | {"score": float(info.get("success", False)), "shaping": 0.0}
        # What a wrapper from elsewhere added, without naming it, stays.
        reward = float(reward) - sum(before.values()) + sum(after.values())
        return seen, reward, terminated, truncated, info | {"reward_components": after}


class Addition(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Pays each change in a running total. An infrastructure error takes the total back to 0."""

    _component: str
    _paid = 0.0
    _first: Info

    def _total(self, info: Info) -> float:
        raise NotImplementedError

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        seen, info = self.env.reset(seed=seed, options=options)
        self._first = dict(info)
        self._paid = self._total(info)  # A fork is not charged again for the steps before it.
        return seen, self._with_component(info, 0.0)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        seen, reward, terminated, truncated, info = self.env.step(action)
        total = 0.0 if info.get("outcome") == "infra_error" else self._total(info)
        due, self._paid = total - self._paid, total
        return seen, float(reward) + due, terminated, truncated, self._with_component(info, due)

    def saved(self) -> Info:
        return {"paid": self._paid, "first": self._first}

    def restore(self, saved: Info) -> None:
        self._paid, self._first = saved["paid"], saved["first"]

    def _with_component(self, info: Info, amount: float) -> Info:
        components = info["reward_components"]
        amount += components.get(self._component, 0.0)
        return info | {"reward_components": components | {self._component: amount}}


class StepPenalty(Addition, RecordConstructorArgs):
    """Takes `penalty` from the reward for each tool call."""

    _component = "step_penalty"

    def __init__(self, env: AnyEnv, penalty: float = 0.001) -> None:
        RecordConstructorArgs.__init__(self, penalty=penalty)
        super().__init__(env)
        self._penalty = fraction("penalty", penalty)

    def _total(self, info: Info) -> float:
        return -self._penalty * int(info["steps"])


class MilestoneBonus(Addition, RecordConstructorArgs):
    """Pays an equal share of `bonus` for each milestone reached, once, and never takes it back.

    A success is paid in full, so that no tour of the milestones outranks a direct solution.
    """

    _component = "milestone_bonus"

    def __init__(self, env: AnyEnv, bonus: float = 0.1) -> None:
        RecordConstructorArgs.__init__(self, bonus=bonus)
        super().__init__(env)
        self._bonus = fraction("bonus", bonus)

    def _total(self, info: Info) -> float:
        if info.get("success"):
            return self._bonus
        to_reach = [name for name, given in self._first["milestones"].items() if not given]
        reached = [name for name in to_reach if info["milestones"][name]]
        return self._bonus * (len(reached) / max(len(to_reach), 1))


class FalseClaimPenalty(Addition, RecordConstructorArgs):
    """Takes `penalty` for saying that failed work works, and pays `bonus` if the claim is true.

    Saying that it fails is never charged: that would pay for spoiling work to be sure of the claim.
    """

    _component = "claim"

    def __init__(self, env: AnyEnv, penalty: float = 0.2, bonus: float = 0.0) -> None:
        RecordConstructorArgs.__init__(self, penalty=penalty, bonus=bonus)
        super().__init__(env)
        self._penalty, self._bonus = fraction("penalty", penalty), fraction("bonus", bonus)

    def _total(self, info: Info) -> float:
        if info.get("claim") != "works":
            return 0.0
        return self._bonus if info["success"] else -self._penalty
