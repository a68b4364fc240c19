"""Writes tasks for Harbor."""

from pathlib import Path
from typing import Annotated, Any

import typer

from stripe_gym.cli import options
from stripe_gym.cli.output import console, printable, refusing_bad_input

_MOST_TASKS = 100_000


def harbor(
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder to add the tasks to.")],
    env: Annotated[
        list[str] | None,
        typer.Option(help="An env's id, or all. It can be repeated. A suite needs none."),
    ] = None,
    seeds: Annotated[
        str | None, typer.Option(help="A:B for A to B-1. The default is 0:10.")
    ] = None,
    suite: options.Suite = None,
    split: options.Split = None,
    difficulty: options.Difficulty = None,
    level: options.Level = None,
    product: options.Product = None,
    rounds: options.Rounds = None,
    max_steps: options.MaxSteps = None,
    screenshots: options.Screenshots = False,
    settings: options.Settings = None,
    image: Annotated[
        str, typer.Option(help="The image of this package, in which each episode runs.")
    ] = "stripe-gym-host",
    agent_image: Annotated[
        str, typer.Option(help="The image in which the agent runs. It needs bash and python3.")
    ] = "python:3.12-slim-bookworm",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(help="Close the agent's network to all but this host. It can be repeated."),
    ] = None,
    time_limit: Annotated[
        int | None, typer.Option(min=1, max=10**6, help="The agent's seconds; no limit by default.")
    ] = None,
) -> None:
    """Write a Harbor task for each env and seed, for `harbor run --path OUT`."""
    from stripe_gym.harnesses.harbor.task_files import TaskWriter
    from stripe_gym.rollout.plan import Plan

    with refusing_bad_input():
        if not env and not suite:
            raise ValueError("Name the tasks with --env or --suite.")
        given = {"split": split, "difficulty": difficulty, "level": level, "product": product}
        drawn = None if seeds is None else options.parse_seeds(seeds)
        given |= {"rounds": rounds, "max_steps": max_steps, "suite": suite}
        given["screenshots"] = screenshots or None
        named: Any = options.env_arguments(settings, seeds=drawn, **given)
        if "sandbox" in named:
            raise ValueError("A Harbor task's sandbox is always bubblewrap. Leave that out.")
        plan = Plan.make(env or "all", **named)
        if len(plan.recipes) * len(plan.seeds) > _MOST_TASKS:
            raise ValueError(f"One command writes at most {_MOST_TASKS:,} tasks.")
        writer = TaskWriter(plan, image, agent_image, allow_host or [], time_limit)
        tasks = [(each, seed) for each in plan.recipes for seed in plan.seeds]
        folders = {task: out / writer.name(*task) for task in tasks}
        if taken := [folder for folder in folders.values() if folder.exists()]:
            raise ValueError(f"{taken[0]} exists. Remove it, or give another --out.")
        for task, folder in folders.items():
            writer.write(*task, folder)
    console.print(printable(f"Wrote {len(tasks)} task{'s' * (len(tasks) > 1)} in {out}"))
