"""What the host offers, and which of it a client may choose."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass

from stripe_gym.env import Info
from stripe_gym.episode_server.refusal import Refusal
from stripe_gym.rollout.recipe import Recipe
from stripe_gym.task import load_task
from stripe_gym.text import clip

# With the env's own settings, these are all the arguments of `gym.make` that a client can set.
_CHOICES = ("split", "difficulty", "max_steps", "max_output", "shaping", "tools", "screenshots")
_SHOWN_INFO = {
    *("env", "split", "difficulty", "seed", "settings", "instance", "grader_revision"),
    *("level", "product", "rounds", "steps", "max_steps", "output", "max_output", "screenshot"),
    *("score", "success", "outcome", "end_reason", "claim", "claim_is_true", "validated"),
}


@dataclass(frozen=True)
class Offer:
    recipes: Mapping[str, Recipe]  # By env, with the host's arguments.
    show_checks: bool = False
    step_rewards: bool = False

    def recipe_for(self, asked: Info) -> Recipe:
        """`asked` has the `env` and the arguments that a client gave to `reset`."""
        chosen = dict(asked)
        env = chosen.pop("env", next(iter(self.recipes)) if len(self.recipes) == 1 else None)
        if not isinstance(env, str) or env not in self.recipes:
            raise invalid(f"env must be one of those served: {', '.join(self.recipes)}.")
        offered = self.recipes[env]
        allowed = (*_CHOICES, *load_task(offered.task).settings)
        if unknown := sorted(chosen.keys() - set(allowed)):
            known = ", ".join(("env", "seed", "episode_id", *allowed))
            raise invalid(f"A client cannot set {unknown[0]!r}. {env} takes: {known}.")
        recipe = dataclasses.replace(offered, arguments={**offered.arguments, **chosen})
        try:
            recipe.make().close()  # It starts nothing, and finds bad arguments.
        except (ValueError, TypeError) as error:
            raise invalid(str(error)) from error
        return recipe

    def shown(self, info: Info) -> Info:
        """Only listed keys pass, because milestones and a task's own keys can hold answers too."""
        if self.show_checks:
            return info
        return {name: value for name, value in info.items() if name in _SHOWN_INFO}


def invalid(reason: str) -> Refusal:
    return Refusal("VALIDATION_ERROR", clip(reason, 1000))
