"""Follows a running evaluation in the browser."""

import socket
from pathlib import Path
from typing import Annotated

import typer

from stripe_gym.cli.output import console, fail


def watch(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out of an evaluation.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 0,
) -> None:
    """Show a running evaluation in the browser: progress, cost and each open episode."""
    from stripe_gym.cli.level_runs import runs_in
    from stripe_gym.report.watch import serve
    from stripe_gym.runs.folder import RunFolder

    folder = folder.expanduser().resolve()
    if not folder.is_dir():
        fail(f"There is no folder {folder}. Give the --out of a run that has begun.", status=2)

    def runs() -> list[RunFolder]:
        return [RunFolder(folder)] if (folder / "run.json").exists() else runs_in(folder)

    with socket.create_server(("127.0.0.1", port)) as listener:
        console.print(f"Watch at http://127.0.0.1:{listener.getsockname()[1]}/ until Ctrl-C.")
        serve(listener, folder.name, runs)
