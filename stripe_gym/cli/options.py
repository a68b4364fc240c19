"""Options that several commands take."""

import re
from typing import Annotated

import typer

EnvId = Annotated[str, typer.Argument(metavar="ID", help="An id from `stripe-gym list`.")]
Seed = Annotated[int, typer.Option(help="The seed of the episode.")]
Split = Annotated[str | None, typer.Option(help="train (the default) or test.")]
Difficulty = Annotated[str | None, typer.Option(help="easy, medium or hard (the default).")]
Sandbox = Annotated[str | None, typer.Option(help="auto (the default), bubblewrap or docker.")]
SharedAccount = Annotated[
    bool, typer.Option("--shared-account", help="Use a Stripe account that holds other data.")
]
MaxSteps = Annotated[int | None, typer.Option(help="The step budget, in place of the task's own.")]
Level = Annotated[int | None, typer.Option(help="From 1 to 10, in an env that has levels.")]
Product = Annotated[str | None, typer.Option(help="Which product, in an env that has several.")]
Rounds = Annotated[int | None, typer.Option(help="How many, in an env that has rounds.")]
Screenshots = Annotated[
    bool, typer.Option("--screenshots", help="Add browser_screenshot, for a model that sees.")
]
Suite = Annotated[
    str | None,
    typer.Option(help="quick, standard or frontier. Each fixes envs, seeds and their arguments."),
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="NAME=VALUE", help="One of the env's own settings, such as pages=5."
    ),
]


def env_arguments(settings: list[str] | None, **given: object) -> dict[str, object]:
    """The arguments of `gym.make` that the options ask for."""
    arguments = {name: value for name, value in given.items() if value is not None}
    for setting in settings or []:
        if not (found := re.fullmatch(r"\s*(\w+)\s*=\s*(\S+)\s*", setting)):
            raise ValueError(f"--set takes a name and a value, as in pages=5, not {setting!r}")
        name, text = found.groups()
        value = int(text) if re.fullmatch("[0-9]{1,18}", text) else text
        if given.get(name) not in (None, value):
            raise ValueError(f"{name} is given twice: as {given[name]} and as {value}.")
        arguments[name] = value
    return arguments


def parse_seeds(text: str) -> range:
    found = re.fullmatch(r"\s*([0-9]+)\s*:\s*([0-9]+)\s*", text)
    if not found or int(found[1]) >= int(found[2]):
        raise ValueError(f"--seeds takes A:B, for seeds A to B-1, as in 0:10, not {text!r}")
    return range(int(found[1]), int(found[2]))
