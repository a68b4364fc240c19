"""Each figure of `docs/performance.md`, beside its baseline."""

import dataclasses
import json
import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stripe_gym.cli.output import console, errors, fail, print_table, printable
from stripe_gym.errors import SetupError

if TYPE_CHECKING:
    from stripe_gym.bench.figure import Figure

FORMAT_VERSION = 1
GROUPS = {
    "reset": "sandboxes:resets",
    "step": "sandboxes:shell_step",
    "page": "episodes:first_page",
    "http": "simulator:http_rate",
    "renewals": "simulator:renewals",
    "listing": "simulator:listing",
    "neighbour": "neighbours:beside_heavy_requests",
    "workers": "throughput:two_workers",
    "grading": "episodes:grading",
    "products": "products:products",
    "group": "savings:group_resets",
    "hopeless": "savings:hopeless_submissions",
    "thinking": "throughput:thinking",
    "memory": "sandboxes:idle_memory",
    "release": "release:against",
}
_VERDICTS = {True: "met", False: "MISSED", None: "no Docker to compare with"}


def bench(
    only: Annotated[
        list[str] | None, typer.Option(help=f"One of {', '.join(GROUPS)}. It can be repeated.")
    ] = None,
    against: Annotated[
        Path | None,
        typer.Option(exists=True, help="A Python with an earlier release, for `release`."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Measure speed and memory, each figure beside its baseline. Run it on an idle machine."""
    if unknown := sorted(set(only or ()) - set(GROUPS)):
        fail(f"--only takes {', '.join(GROUPS)}, not {', '.join(unknown)}.", status=2)
    if "release" in (only or ()) and not against:
        fail("--only release needs --against, a Python that has the earlier release.", status=2)
    figures: list[Figure] = []
    unmeasured = {}
    for group in dict.fromkeys(only or [each for each in GROUPS if against or each != "release"]):
        errors.print(f"Measuring: {group}")
        arguments = [against] if group == "release" else []
        try:
            figures += pkgutil.resolve_name(f"stripe_gym.bench.{GROUPS[group]}")(*arguments)
        except SetupError as error:
            unmeasured[group] = str(error)
        except Exception as error:  # The other figures took many minutes.
            unmeasured[group] = repr(error)
    if as_json:
        rows = [dataclasses.asdict(f) | {"ratio": f.ratio, "met": f.is_met} for f in figures]
        console.print(json.dumps({"format": FORMAT_VERSION, "figures": rows}, indent=2))
    else:
        print_table(("figure", "measured", "baseline", "ratio", "target", ""), map(_row, figures))
    if unmeasured:
        fail(
            printable(
                "\n".join(f"{name} was not measured. {why}" for name, why in unmeasured.items())
            )
        )


def _row(figure: "Figure") -> tuple[str, ...]:
    baseline = "" if figure.baseline is None else f"{_amount(figure.baseline, figure.unit)}: "
    target = f"{figure.target:.3g} {figure.aim}"
    if figure.aim == "at most":
        target = f"at most {_amount(figure.target, figure.unit)}"
    return (
        figure.name,
        _amount(figure.measured, figure.unit),
        baseline + figure.against,
        "" if figure.ratio is None else f"{figure.ratio:.2f}",
        target,
        _VERDICTS[figure.is_met],
    )


def _amount(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"
