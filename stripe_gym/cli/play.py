"""A person plays an episode in the terminal."""

import contextlib
import sys
from typing import Any

from stripe_gym.cli import options
from stripe_gym.cli.output import console, printable, refusing_bad_input
from stripe_gym.registry import task_of

_HELP = """Type a tool's name and then its arguments; the last one takes the rest of the line.
A whole call can be JSON: {"name": "bash", "arguments": {"command": "ls", "timeout": 5}}
`help` shows this again. Ctrl-D submits."""


def play(
    env_id: options.EnvId,
    seed: options.Seed = 0,
    split: options.Split = None,
    difficulty: options.Difficulty = None,
    level: options.Level = None,
    product: options.Product = None,
    rounds: options.Rounds = None,
    sandbox: options.Sandbox = None,
    max_steps: options.MaxSteps = None,
    settings: options.Settings = None,
) -> None:
    """Play an episode yourself."""
    from stripe_gym.episode import observation_text
    from stripe_gym.rollout.recipe import Recipe

    with refusing_bad_input():
        given = {"split": split, "difficulty": difficulty, "max_steps": max_steps}
        given |= {"level": level, "product": product, "rounds": rounds}
        arguments = options.env_arguments(settings, sandbox=sandbox, **given)
        env = Recipe(env_id, task_of(env_id), arguments).make()
        seen, info = env.reset(seed=seed)
    if sys.stdin.isatty():
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401  Importing it gives `input` line editing.
    with env:
        tools = {tool["name"]: tool for tool in env.get_wrapper_attr("tools")}
        console.print(printable(observation_text(seen)) + "\n")
        _show_help(tools)
        while "score" not in info:
            try:
                line = input(f"\n[{info['steps'] + 1}/{info['max_steps']}] > ").strip()
            except EOFError:
                line = "submit"
            if line in ("", "help"):
                _show_help(tools)
                continue
            seen, *_, info = env.step(line if line.startswith("{") else _as_call(line, tools))
            console.print(printable(observation_text(seen)))
    for check in info["checks"]:
        if not check["passed"]:
            console.print(printable(f"failed  {check['name']}: {check['detail']}"))
    for harm in info["harms"]:
        console.print(printable(f"harm    {harm['kind']}, in {harm['scenario']}: {harm['detail']}"))
    score = (
        "none, after an infrastructure error" if info["score"] is None else f"{info['score']:.3f}"
    )
    console.print(f"Score: {score}")


def _as_call(line: str, tools: dict[str, Any]) -> dict[str, Any]:
    name = line.split()[0]
    required = tools[name]["parameters"]["required"] if name in tools else []
    values = line.split(maxsplit=len(required))[1:]
    return {"name": name, "arguments": dict(zip(required, values, strict=False))}


def _show_help(tools: dict[str, Any]) -> None:
    for name, tool in tools.items():
        usage = " ".join([name, *map(str.upper, tool["parameters"]["required"])])
        console.print(f"  {usage:<28}{tool['description'].partition('. ')[0].rstrip('.')}")
    console.print(_HELP)
