"""Comparing the simulator with Stripe's test mode."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stripe_gym.cli.output import console, errors, fail, printable
from stripe_gym.errors import InfraError, SetupError

if TYPE_CHECKING:
    from stripe_gym.real_stripe.comparison import AreaResult

_DIFFERENT, _FAILED, _INCOMPLETE = 1, 2, 3


def compare(
    areas: Annotated[
        list[str] | None, typer.Argument(metavar="AREA", help="All, unless you name some.")
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Write Stripe's side, as .jsonl.gz."),
    ] = None,
    shared_account: Annotated[
        bool, typer.Option("--shared-account", help="Go on although the account has other data.")
    ] = False,
    list_areas: Annotated[bool, typer.Option("--list", help="Name the areas, and stop.")] = False,
) -> None:
    """Send the same requests to the simulator and to Stripe's test mode, and show what differs.

    The key comes from STRIPE_GYM_TEST_KEY.
    """
    from stripe_gym.real_stripe.tour import AREAS

    if list_areas:
        console.print("\n".join(AREAS))
        return
    if unknown := [area for area in areas or () if area not in AREAS]:
        fail(f"There is no area {unknown[0]!r}. Choose from: {', '.join(AREAS)}.", _FAILED)
    if save and not (save.parent.is_dir() and os.access(save.parent, os.W_OK)):
        fail(f"Cannot save to {save}: its folder is missing or read-only.", _FAILED)
    try:
        results = _run(list(dict.fromkeys(areas or AREAS)), save, shared_account)
    except (SetupError, InfraError, OSError) as error:
        fail(error, _FAILED)
    except KeyboardInterrupt:
        fail("Interrupted.", status=130)

    count = sum(len(result.differences) for result in results)
    requests = _counted(sum(result.compared for result in results), "request")
    console.print(f"\n{_counted(count, 'difference').capitalize()} in {requests}.")
    if partial := [result.name for result in results if result.not_run or result.unfinished]:
        console.print(f"Not compared in full: {', '.join(partial)}.")
    raise typer.Exit(_DIFFERENT if count else _INCOMPLETE if partial else 0)


def _run(areas: list[str], save: Path | None, shared_account: bool) -> list["AreaResult"]:
    from stripe_gym.real_stripe import recordings
    from stripe_gym.real_stripe.comparison import Comparison
    from stripe_gym.real_stripe.connection import Connection
    from stripe_gym.real_stripe.other_data import require_no_other_data

    results = []
    with Connection() as connection:
        comparison = Comparison(connection)
        if not shared_account:
            require_no_other_data(connection, "pass --shared-account")
        country = comparison.account["country"]
        _say(f"{connection.name}, account {comparison.account['id']} ({country})")
        if country != "US":
            _say("The tour is written for a US account. Some differences will come from that.")
        console.print()
        try:
            for area in areas:
                results.append(comparison.compare(area))
                _show(results[-1])
        finally:
            for left in comparison.left_behind:
                errors.print(printable(f"Could not clean up {left}"))
            if save and comparison.recorded:
                count = recordings.save(save, comparison.recorded, comparison.account)
                _say(f"\nSaved {_counted(count, 'scenario')} to {save}.")
    return results


def _show(result: "AreaResult") -> None:
    found = _counted(len(result.differences), "difference")
    summary = f"{found} in {_counted(result.compared, 'request')}"
    _say(f"{result.name:<14}{summary if result.compared else 'could not run'}")
    for (scenario, first), *others in result.differences.values():
        again = f", and {_counted(len(others), 'more time')}" if others else ""
        _say(f'  {first.field}, at {first.request} in "{scenario}"{again}')
        _say(f"    Stripe:    {first.stripe}\n    simulator: {first.simulator}")
    for scenario, reason in result.unfinished.items():
        _say(f'  "{scenario}" did not finish. {reason}')
    for reason in dict.fromkeys(result.not_run.values()):
        names = ", ".join(f'"{name}"' for name, why in result.not_run.items() if why == reason)
        _say(f"  {names} could not run. {reason}")


def _say(text: str) -> None:
    console.print(printable(text))


def _counted(count: int, noun: str) -> str:
    return f"{count or 'no'} {noun}{'' if count == 1 else 's'}"
