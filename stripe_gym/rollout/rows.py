"""Dataset rows, each of which names one task."""

from collections.abc import Iterable
from itertools import product
from math import prod

from stripe_gym.instance import Setting
from stripe_gym.registry import task_of
from stripe_gym.rollout.plan import MAX_EPISODES, Plan
from stripe_gym.runs.folder import Json
from stripe_gym.task import load_task


def tasks(
    envs: str | Iterable[str] = "all",
    *,
    seeds: Iterable[int] = range(1000),
    split: str = "train",
    difficulty: str | Iterable[str] = "hard",
    **settings: Setting | Iterable[Setting],
) -> list[Json]:
    """A row of `env`, `split`, `difficulty` and `seed` for each combination, seed by seed.

    Each of `settings`, such as `level`, is a column too. It is None for an env that lacks it.
    """
    choices = {"difficulty": difficulty, **settings}
    values = {
        name: list(dict.fromkeys(given))
        if isinstance(given, Iterable) and not isinstance(given, str)
        else [given]
        for name, given in choices.items()
    }
    if not values["difficulty"]:
        raise ValueError("difficulty must name at least one of easy, medium and hard.")
    if empty := [name for name in values if not values[name]]:
        raise ValueError(f"{empty[0]} must have at least one value.")
    first: Json = {name: each[0] for name, each in values.items()}
    plan = Plan.make(envs, seeds=seeds, split=split, **first)
    has = {env: {"difficulty", *load_task(task_of(env)).settings} for env in plan.recipes}
    if unknown := set(settings).difference(*has.values()):
        raise TypeError(f"No env here has the settings {sorted(unknown)}.")
    for name, each in values.items():
        for value in each[1:]:  # A plan refuses an unknown one.
            varied: Json = first | {name: value}
            Plan.make(plan.recipes, split=split, **varied)
    own = {env: [values[name] if name in has[env] else [None] for name in values] for env in has}
    if len(plan.seeds) * sum(prod(map(len, each)) for each in own.values()) > MAX_EPISODES:
        raise ValueError(f"A dataset has at most {MAX_EPISODES:,} rows.")
    return [
        {"env": env, "split": split, **dict(zip(values, chosen, strict=True)), "seed": seed}
        for seed, env in product(plan.seeds, plan.recipes)
        for chosen in product(*own[env])
    ]
