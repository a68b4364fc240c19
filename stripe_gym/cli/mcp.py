"""An MCP client plays an episode. On stdio, the protocol has stdout, so people get stderr."""

import contextlib
import socket
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from stripe_gym.cli import options
from stripe_gym.cli.output import fail, printable, refusing_bad_input
from stripe_gym.registry import task_of

_LINGER_SECONDS = 10


def mcp(
    env_id: options.EnvId,
    seed: options.Seed = 0,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="Serve HTTP on 127.0.0.1, not stdio. 0 picks a port."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A run's folder to add the episode to, for `report`.")
    ] = None,
    name: Annotated[str, typer.Option(help="The agent's name in that folder.")] = "mcp",
    idle_timeout: Annotated[
        int,
        typer.Option(min=1, max=10**6, help="Seconds until a silent HTTP client is gone."),
    ] = 900,
    split: options.Split = None,
    difficulty: options.Difficulty = None,
    level: options.Level = None,
    product: options.Product = None,
    rounds: options.Rounds = None,
    sandbox: options.Sandbox = None,
    max_steps: options.MaxSteps = None,
    screenshots: options.Screenshots = False,
    settings: options.Settings = None,
) -> None:
    """Serve an episode's tools over MCP, so that goose or any other client can play it."""
    from stripe_gym.mcp.detach import Detached

    process = Detached()

    from stripe_gym.mcp import server
    from stripe_gym.mcp.run_recorder import AGENT_SETTINGS, RunRecorder
    from stripe_gym.mcp.served_episode import ServedEpisode
    from stripe_gym.rollout.plan import Plan
    from stripe_gym.runs.folder import RunFolder

    with refusing_bad_input():
        task_of(env_id)  # A plan would also take "all".
        given = {"split": split, "difficulty": difficulty, "max_steps": max_steps}
        given |= {"level": level, "product": product, "rounds": rounds}
        given["screenshots"] = screenshots or None
        arguments: Any = options.env_arguments(settings, sandbox=sandbox, **given)
        plan = Plan.make(env_id, seeds=[seed], **arguments)
        listener = None if port is None else socket.create_server(("127.0.0.1", port))
        recorder = RunRecorder(RunFolder(out), plan, name) if out else None

    with plan.recipes[env_id].make() as env:
        episode = ServedEpisode(env, seed)
        process.on_stop(episode.leave)
        server.start(episode, listener)
        where = f"at http://127.0.0.1:{listener.getsockname()[1]}/mcp" if listener else "on stdio"
        _tell(f"{env_id}, seed {seed}, is {where}")
        played = episode.play(name, AGENT_SETTINGS, idle_timeout if listener else None)
    if not played:
        fail(
            "No client completed a tool call, so nothing was graded or recorded. Check that the "
            "client may call this server's tools without asking, that its time limits for "
            "start-up and for a call are long enough, and that it can reach its model."
        )
    try:
        if recorder:
            _tell(f"The episode is recorded in {recorder.add(played)}")
    finally:
        # No details: they hold the answers, and a client may show stderr to its model.
        for harm in played.trajectory["extra"]["harms"]:
            _tell(f"Harm: {harm['kind']}")
        score = played.trajectory["extra"]["score"]
        _tell("No score: an infrastructure error." if score is None else f"Score: {score:.3f}")
    episode.linger(min(_LINGER_SECONDS, idle_timeout) if listener else None)


def _tell(text: str) -> None:
    with contextlib.suppress(OSError):  # A client that has gone may have taken stderr with it.
        print(printable(text), file=sys.stderr, flush=True)
