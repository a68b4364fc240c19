"""Which episodes an evaluation plays."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from typing import Any, NamedTuple

from stripe_gym.env import whole_number
from stripe_gym.instance import Instance
from stripe_gym.real_stripe.backend import Backend
from stripe_gym.registry import env_ids, task_of
from stripe_gym.rollout.recipe import Recipe, Wrapper
from stripe_gym.runs.folder import EpisodeKey, Json
from stripe_gym.snapshot import SIMULATOR
from stripe_gym.task import Task, load_task
from stripe_gym.task.settings import make_task

MAX_EPISODES = 1_000_000
_STANDARD_ENVS = (
    *("StripeCheckoutGym-v0", "StripeSubscriptionGym-v0", "StripeBookings-v0"),
    *("StripeInvoicing-v0", "StripeSdkUpgradePython-v0", "StripeSdkUpgradeNode-v0"),
    *("StripeEmbeddedCheckout-v0", "StripeCardToCheckout-v0", "StripePartialPayments-v0"),
    *("StripeConnectPayments-v0", "StripeWebhooks-v0", "StripeTriage-v0"),
    *("StripeKeyScopes-v0", "StripeRetries-v0"),
)
_PRODUCT_ENVS = ("StripeRepair-v0", "StripeFeature-v0", "StripeIncident-v0", "StripeOnCall-v0")
_QUICK_ENVS = {
    "StripeCheckoutGym-v0": "easy",
    "StripeInvoicing-v0": "easy",
    "StripeCardToCheckout-v0": "medium",
    "StripeWebhooks-v0": "hard",
    "StripeFeature-v0": "easy",
    "StripeIncident-v0": "medium",
    "StripeOnCall-v0": "medium",
    "StripeRepair-v0": "hard",
}


class Suite(NamedTuple):
    """On the test split, with every other argument at its default. A released one never changes."""

    difficulties: dict[str, str]  # By env.
    seeds: range

    @property
    def is_mixed(self) -> bool:
        return len(set(self.difficulties.values())) > 1


SUITES = {
    "quick": Suite(_QUICK_ENVS, range(4)),
    "standard": Suite(dict.fromkeys(_STANDARD_ENVS, "hard"), range(50)),
    "frontier": Suite(dict.fromkeys(_PRODUCT_ENVS, "hard"), range(12)),
}

_DEFAULTS = {"split": "train", "difficulty": "hard"}
_NO_EFFECT_ON_SCORES = ("sandbox", "shared_account")


@dataclass(frozen=True)
class Plan:
    recipes: dict[str, Recipe]
    seeds: list[int]
    runs: int
    suite: str | None

    @classmethod
    def make(
        cls,
        envs: str | Iterable[str],
        *,
        seeds: Iterable[int] | None = None,
        runs: int = 1,
        suite: str | None = None,
        env_wrappers: Sequence[Wrapper] = (),
        **arguments: Any,
    ) -> "Plan":
        """`envs` may be or hold "all", which in a suite means the suite's own.

        `arguments` are those of `gym.make`. A setting, such as `level`, goes to the envs that
        have it.
        """
        arguments = {name: value for name, value in arguments.items() if value is not None}
        if arguments.get("backend") == SIMULATOR:  # It is the same run as one that names none.
            del arguments["backend"]
        fixed: dict[str, Json] = {env: {} for env in env_ids()}
        if suite is not None:
            given = {"seeds": seeds, "env_wrappers": env_wrappers or None, **arguments}
            difficulties, seeds = _suite(suite, [name for name in given if given[name] is not None])
            fixed = {env: {"split": "test", "difficulty": d} for env, d in difficulties.items()}
        names = [envs] if isinstance(envs, str) else list(envs)
        names = [each for name in names for each in (fixed if name == "all" else [name])]
        recipes = {
            name: Recipe(
                name, task_of(name), _DEFAULTS | own | fixed.get(name, {}), tuple(env_wrappers)
            )
            for name, own in _arguments_by_env(names, arguments).items()
        }
        if outside := [name for name in recipes if name not in fixed]:
            raise ValueError(
                f"The {suite} suite does not have {', '.join(outside)}. "
                "Give the seeds, split and difficulty in place of the suite."
            )
        for recipe in recipes.values():
            recipe.make().close()  # It starts nothing, and finds bad arguments.
        drawn = islice(range(10) if seeds is None else seeds, MAX_EPISODES + 1)
        seeds = [whole_number("A seed", seed, range(2**63)) for seed in drawn]
        runs = whole_number("runs", runs, range(1, MAX_EPISODES + 1))
        if len(set(seeds)) < len(seeds):
            raise ValueError("Seeds must not repeat. For a group on one seed, set runs.")
        if not 0 < len(recipes) * len(seeds) * runs <= MAX_EPISODES:
            raise ValueError(f"An evaluation has from 1 to {MAX_EPISODES:,} episodes.")
        plan = cls(recipes, seeds, runs, suite)
        for env, recipe in recipes.items():
            if recipe.settings():  # A task may refuse them. That must show before any is played.
                plan.task(env, seeds[0])
        return plan

    def task(self, env: str, seed: int) -> Task:
        recipe = self.recipes[env]
        split, difficulty = recipe.arguments["split"], recipe.arguments["difficulty"]
        instance = Instance(env, split, difficulty, seed, recipe.settings())
        return make_task(load_task(recipe.task), instance)

    def backend(self) -> Backend:
        arguments = next(iter(self.recipes.values())).arguments
        return Backend(arguments.get("backend", SIMULATOR), arguments.get("shared_account", False))

    def episodes(self) -> list[EpisodeKey]:
        return [EpisodeKey(*each) for each in product(self.recipes, self.seeds, range(self.runs))]

    def settings(self) -> Json:
        """All that two runs must share for one to continue the other."""
        recipe = next(iter(self.recipes.values()))
        is_mixed = self.suite is not None and SUITES[self.suite].is_mixed
        left_out = {*_NO_EFFECT_ON_SCORES, *(["difficulty"] if is_mixed else [])}
        difficulties = {env: each.arguments["difficulty"] for env, each in self.recipes.items()}
        return {
            "envs": sorted(self.recipes),
            "seeds": self.seeds,
            "runs": self.runs,
            "suite": self.suite,
            **({"difficulties": difficulties} if is_mixed else {}),
            "env_arguments": {
                name: value
                for each in self.recipes.values()
                for name, value in each.arguments.items()
                if name not in left_out
            },
            "env_wrappers": [_described(wrapper) for wrapper in recipe.wrappers],
            "grader_revisions": {env: self.about(env)["grader_revision"] for env in self.recipes},
        }

    def about(self, env: str) -> Json:
        """What every result of this env says of it."""
        recipe = self.recipes[env]
        task = load_task(recipe.task)
        return {
            **{name: recipe.arguments[name] for name in _DEFAULTS},
            "settings": recipe.settings(),
            "backend": self.backend().name,
            "category": task.category,
            "grader_revision": task.grader_revision,
        }


def _arguments_by_env(envs: Sequence[str], arguments: Json) -> dict[str, Json]:
    """One that no env has goes to all of them, and is refused there."""
    has = {env: set(load_task(task_of(env)).settings) for env in envs}
    anywhere = set().union(*has.values())
    return {
        env: {name: value for name, value in arguments.items() if name not in anywhere - has[env]}
        for env in envs
    }


def _described(wrapper: Wrapper) -> str:
    """Its name, with the arguments of a `functools.partial` that are the same in every process."""
    if not isinstance(wrapper, partial):
        return str(getattr(wrapper, "__name__", type(wrapper).__name__))
    arguments = json.dumps(
        wrapper.keywords, sort_keys=True, default=lambda each: type(each).__name__
    )
    return f"{_described(wrapper.func)} {arguments}"


def _suite(name: str, given: list[str]) -> Suite:
    if name not in SUITES:
        raise ValueError(f"There is no suite {name!r}. The suites are: {', '.join(SUITES)}")
    if clashes := [each for each in given if each not in _NO_EFFECT_ON_SCORES]:
        raise ValueError(f"The {name} suite fixes {', '.join(clashes)}. Leave that out.")
    return SUITES[name]
