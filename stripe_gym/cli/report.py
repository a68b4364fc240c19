"""Runs, as tables in the terminal, a page and CSV files."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stripe_gym.cli.output import console, fail, print_table, printable

if TYPE_CHECKING:
    from stripe_gym.report.summary import Summary


def report(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Runs, or folders that hold runs.")
    ],
    out: Annotated[Path, typer.Option(help="The page to write.")] = Path("report.html"),
    k: Annotated[
        int | None,
        typer.Option("--k", min=1, help="For pass@k and pass^k; the runs on a seed by default."),
    ] = None,
    trajectories: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=10_000,
            help="The most trajectories inside the page; the rest go in a folder beside it. "
            "0 writes none.",
        ),
    ] = None,
    csv: Annotated[Path | None, typer.Option(help="Write the figures here.")] = None,
    differences_csv: Annotated[
        Path | None, typer.Option(help="Write the paired differences here.")
    ] = None,
    episodes_csv: Annotated[
        Path | None, typer.Option(help="Write a row for each episode here.")
    ] = None,
    levels_csv: Annotated[
        Path | None, typer.Option(help="Write success at each level here.")
    ] = None,
) -> None:
    """Compare runs, in the terminal and in one HTML file with plots and trajectories."""
    from stripe_gym.report import page, spreadsheets, viewer
    from stripe_gym.report.summary import summarize
    from stripe_gym.runs.folder import RunError, write_whole

    asked = (
        (csv, spreadsheets.figures_csv),
        (differences_csv, spreadsheets.differences_csv),
        (episodes_csv, spreadsheets.episodes_csv),
        (levels_csv, spreadsheets.levels_csv),
    )
    sheets = [(_output(path, ".csv"), write) for path, write in asked if path]
    if len({path.resolve() for path, _ in sheets}) < len(sheets):
        fail("Each CSV file needs a name of its own.", status=2)
    out = _output(out, ".html")
    try:
        summary = summarize(folders, k)
    except RunError as error:
        fail(error, status=2)
    episodes = viewer.build(summary, trajectories, out)
    contents = {path: write(summary) for path, write in sheets}
    contents[out] = page.render(summary, episodes)
    for path, text in contents.items():
        write_whole(path, text.encode())
    viewer.remove_stale_files(episodes)

    with suppress(SystemExit):  # How rich answers a closed pipe. The work is done by now.
        if summary.entries:
            _print_tables(summary)
            _print_levels(summary)
            _print_costs(summary)
        for note in (*summary.notes, *episodes.notes):
            console.print(printable(f"Note: {note}"), style="yellow")
        for path in (*contents, *([episodes.folder] if episodes.files else [])):
            console.print(printable(f"Wrote {path}"))


def _output(path: Path, suffix: str) -> Path:
    """The suffix keeps a slip from replacing a run's own files."""
    if path.suffix.lower() != suffix or path.expanduser().is_dir():
        fail(f"{path} must be a file whose name ends in {suffix}.", status=2)
    return path.expanduser()


def _print_tables(summary: "Summary") -> None:
    from stripe_gym.report import tables

    if conditions := tables.shared_conditions(summary.entries):
        console.print(f"Every run: {conditions}")
    rows = tables.shown(summary, summary.rows)
    for columns in (
        tables.score_columns(summary.k),
        tables.harm_columns(),
        tables.conduct_columns(),
        tables.usage_columns(rows),
    ):
        if not columns:
            continue
        print_table(
            ("scope", "agent", *(column.title for column in columns)),
            [(row.scope, row.agent, *(column.cell(row) for column in columns)) for row in rows],
        )
    if pairs := tables.shown(summary, summary.differences):
        columns = tables.difference_columns()
        print_table(
            ("scope", "agent", "minus", *(column.title for column in columns)),
            [(p.scope, p.agent, p.minus, *(column.cell(p) for column in columns)) for p in pairs],
        )


def _print_levels(summary: "Summary") -> None:
    from stripe_gym.report import tables

    if not (curves := summary.levels):
        return
    levels = sorted({point.level for curve in curves for point in curve.points})
    bars = [{p.level: _bar(p.success.mean, 5) for p in curve.points} for curve in curves]
    print_table(
        ("success in", "agent", *(f"level {level}" for level in levels)),
        [
            (curve.env, curve.agent, *(own.get(level, tables.NOT_MEASURED) for level in levels))
            for curve, own in zip(curves, bars, strict=True)
        ],
    )
    columns = tables.half_success_columns()
    print_table(
        ("level in", "agent", *(column.title for column in columns)),
        [(each.env, each.agent, *(column.cell(each) for column in columns)) for each in curves],
    )


def _print_costs(summary: "Summary") -> None:
    from stripe_gym.report.costs import brief

    for name, (_, *ticks), curves in summary.costs:
        print_table(
            (f"solved, by {name}", *(f"within {brief(tick)}" for tick in ticks)),
            [(each.agent, *(_bar(each.within(tick), 10) for tick in ticks)) for each in curves],
        )


def _bar(share: float, width: int) -> str:
    return f"{'#' * round(share * width):.<{width}} {share:4.0%}"
