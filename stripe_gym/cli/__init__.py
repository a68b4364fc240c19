"""The `stripe-gym` command. Each module imports what is slow only when it runs."""

import logging
import sys

import typer

from stripe_gym.cli import (
    audit,
    bench,
    compare,
    doctor,
    evaluate,
    export,
    harbor,
    host,
    listing,
    mcp,
    play,
    prepare,
    regrade,
    report,
    serve,
    watch,
)
from stripe_gym.cli.output import fail
from stripe_gym.errors import InfraError, SetupError, TaskError

app = typer.Typer(
    help="Environments in which an AI agent builds Stripe integrations, offline.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("list")(listing.list_envs)
app.command()(doctor.doctor)
app.command()(prepare.prepare)
app.command()(play.play)
app.command("eval")(evaluate.evaluate)
app.command()(watch.watch)
app.command()(export.export)
app.command()(report.report)
app.command()(regrade.regrade)
app.command()(audit.audit)
app.command()(bench.bench)
app.command()(serve.serve)
app.command()(compare.compare)
app.command()(mcp.mcp)
app.command()(host.host)
app.command()(harbor.harbor)


def main() -> None:
    logging.basicConfig(format="%(message)s", stream=sys.stderr)
    logging.root.handlers[0].setLevel(logging.WARNING)  # Some libraries turn their own debug on.
    try:
        app()
    except (SetupError, InfraError, OSError) as error:
        fail(error)
    except TaskError as error:
        fail(error, status=2)
