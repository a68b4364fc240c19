"""Scoring a run again, and saying what changed."""

from pathlib import Path
from typing import Annotated

import typer
from rich.progress import MofNCompleteColumn, Progress

from stripe_gym.cli import options
from stripe_gym.cli.output import console, errors, fail, print_table, printable

_CHECKS_NAMED = 2


def regrade(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")],
    backend: Annotated[
        str | None, typer.Option(help="simulator or stripe. The default is where it was played.")
    ] = None,
    shared_account: options.SharedAccount = False,
) -> None:
    """Score a run's final states again with today's graders. Earlier scores stay on record."""
    from stripe_gym.report import regrading
    from stripe_gym.runs.folder import RunError
    from stripe_gym.runs.harms import name_harms

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=errors, transient=True)
    episodes = bar.add_task("Episodes", total=None)
    try:
        with bar:
            outcome = regrading.regrade(
                folder,
                lambda done, of: bar.update(episodes, completed=done, total=of),
                backend,
                shared_account,
            )
    except RunError as error:
        fail(error, status=2)
    except KeyboardInterrupt:
        fail("Interrupted. The same command continues from here.", status=130)

    if outcome.changes:
        rows = [
            (
                *change.episode,
                "infra error" if change.before is None else f"{change.before:.3f}",
                f"{change.after:.3f}",
                _names(change.now_passing),
                _names(change.now_failing),
                name_harms(change.harms_before),
                name_harms(change.harms_after),
            )
            for change in outcome.changes
        ]
        titles = ("was", "now", "now passing", "now failing", "harms were", "harms now")
        print_table(("env", "seed", "run", *titles), rows)
    for env, (before, after) in outcome.revisions.items():
        console.print(printable(f"{env}: grader revision {before} is now {after}."))
    console.print(f"Episodes graded again: {outcome.graded}. Changed: {len(outcome.changes)}.")
    for episode, reason in outcome.failures.items():
        errors.print(printable(f"{episode}: {reason}"))
    if outcome.failures:
        fail(f"Episodes that could not be graded, and are as they were: {len(outcome.failures)}.")


def _names(checks: list[str]) -> str:
    more = f" and {len(checks) - _CHECKS_NAMED} more" if len(checks) > _CHECKS_NAMED else ""
    return "; ".join(" ".join(name.split())[:60] for name in checks[:_CHECKS_NAMED]) + more
