"""Fills a cache folder that can be moved to nodes with no internet and no sudo."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from stripe_gym.cli import options
from stripe_gym.cli.output import console, errors, printable, refusing_bad_input
from stripe_gym.host.cache import cache_dir

if TYPE_CHECKING:
    from stripe_gym.rollout.plan import Plan


def prepare(
    cache: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="The folder to fill; the usual cache by default."),
    ] = None,
    sandbox: options.Sandbox = None,
    env: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Only this env, of all. It can be repeated."),
    ] = None,
    agent: Annotated[
        list[str] | None,
        typer.Option(
            metavar="cli:NAME", help="Also install this coding agent. It can be repeated."
        ),
    ] = None,
    suite: options.Suite = None,
    seeds: Annotated[
        str | None, typer.Option(help="A:B for A to B-1. Other options alone mean 0:10.")
    ] = None,
    split: options.Split = None,
    difficulty: options.Difficulty = None,
    level: options.Level = None,
    product: options.Product = None,
    rounds: options.Rounds = None,
    settings: options.Settings = None,
) -> None:
    """Build all that episodes need, once, in a folder that can be copied to other machines.

    Histories are played only for the episodes that you name, with the options of `eval`.
    """
    from stripe_gym import docs
    from stripe_gym.browser.isolation import executable
    from stripe_gym.coding_agents import definition
    from stripe_gym.registry import env_ids, task_of
    from stripe_gym.rollout.plan import Plan
    from stripe_gym.sandbox import backends, declared, portable, toolchain
    from stripe_gym.task import load_task
    from stripe_gym.task.protocol import all_packages

    with refusing_bad_input():
        wants_docker = backends.checked(sandbox or "auto") == "docker"
        given = {"split": split, "difficulty": difficulty, "level": level, "product": product}
        drawn = None if seeds is None else options.parse_seeds(seeds)
        given |= {"rounds": rounds, "suite": suite}
        named: Any = options.env_arguments(settings, seeds=drawn, **given)
        plan = Plan.make(env or "all", **named) if named else None
        every = env_ids() if not env or "all" in env else env
        chosen = list(plan.recipes) if plan else every
        tasks = [load_task(task_of(env_id)) for env_id in chosen]
        sets = dict.fromkeys(each for task in tasks for each in all_packages(task))
        programs = [definition.load(name.removeprefix("cli:")) for name in agent or ()]
        if programs and wants_docker:
            raise ValueError("A coding agent needs the bubblewrap sandbox.")
    chromium = None if wants_docker else executable()  # It may lie in the usual cache.
    if cache:
        os.environ["STRIPE_GYM_CACHE"] = str(cache)
    os.umask(0o022)  # The nodes may run as another user.
    docs.prepare()
    if chromium:
        root = toolchain.root_file_system()
        for packages in sets:
            declared.folder_for(packages, root)
        for program in programs:
            program.install()
        portable.copy_bubblewrap()
        portable.copy_chromium(chromium)
    else:
        from stripe_gym.browser import container
        from stripe_gym.sandbox import docker
        from stripe_gym.sandbox.docker import images

        images.save(docker.image())
        for packages in sets:
            images.save(docker.image(packages))
        images.save(container.image())
    if plan:
        with backends.using(sandbox or "auto"):
            _prepare_tasks(plan)
    folder = printable(shlex.quote(str(cache_dir())))
    console.print(f"Ready. Copy {folder} to each node, and set STRIPE_GYM_CACHE to it there.")


def _prepare_tasks(plan: "Plan") -> None:
    from stripe_gym.task import load_task
    from stripe_gym.task.protocol import HasPreparation

    classes = {env: load_task(recipe.task) for env, recipe in plan.recipes.items()}
    envs = [env for env in classes if issubclass(classes[env], HasPreparation)]
    episodes = [(env, seed) for env in envs for seed in plan.seeds]
    for number, (env, seed) in enumerate(episodes, 1):
        errors.print(printable(f"Episode {number} of {len(episodes)}: {env}, seed {seed}"))
        with refusing_bad_input():
            task = plan.task(env, seed)
        cast(HasPreparation, task).prepare()
