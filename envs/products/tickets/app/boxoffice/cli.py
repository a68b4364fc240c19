"""Commands for support and the accountant."""

import sys
from datetime import datetime
from pathlib import Path

import click
import stripe

from boxoffice import audit, csvfiles, db, logs, money, webhooks, worker
from boxoffice.accounts import buyers, staff
from boxoffice.catalogue import events
from boxoffice.errors import ApiError
from boxoffice.imports import loading
from boxoffice.payments import gateway
from boxoffice.reports import exports, statements, takings
from boxoffice.support import health, reconcile, timeline

_DATE = click.DateTime(["%Y-%m-%d"])
_OPERATOR = staff.OWNER | {"name": "Command line"}


@click.group()
def commands() -> None:
    """Commands for support and the accountant."""
    logs.configure("cli")


@commands.command("jobs")
@click.argument("name", required=False, type=click.Choice(list(worker.JOBS)))
def run_jobs(name: str | None) -> None:
    """Runs one of the worker's jobs, or all."""
    done, broken = ({name: worker.JOBS[name]()}, []) if name else worker.run_all()
    for job, count in done.items():
        click.echo(f"{job}: {count}")
    if broken:
        raise click.ClickException(f"See var/log/cli.log about: {', '.join(broken)}.")


@commands.command("health")
def show_health() -> None:
    """Lists work that is stuck."""
    found = list(health.concerns())
    click.echo("\n".join(found) or "Nothing is stuck.")
    sys.exit(bool(found))


@commands.command("order")
@click.argument("order_id", type=int)
def show_order(order_id: int) -> None:
    """Tells an order's story."""
    click.echo("\n".join(timeline.lines(order_id)))


@commands.command("tag")
@click.argument("email")
@click.argument("tag")
@click.option("--remove", is_flag=True)
def tag_buyer(email: str, tag: str, remove: bool) -> None:
    """Adds a tag to a buyer, or removes one."""
    with db.transaction():
        buyer = buyers.by_email(email)
        if buyer is None:
            raise click.ClickException(f"{email} has no account.")
        tags = [each for each in buyers.tags(buyer) if each != tag] + ([] if remove else [tag])
        db.update("buyers", buyer["id"], tags=", ".join(tags))
        audit.record(_OPERATOR, "tagged", f"buyer {buyer['id']}", tags=" ".join(tags))
    click.echo(", ".join(tags) or "No tags.")


@commands.command("add-staff")
@click.argument("name")
@click.argument("role", type=click.Choice(staff.ROLES))
def add_staff(name: str, role: str) -> None:
    """Adds a member of staff, and prints their token."""
    click.echo(staff.add(_OPERATOR, name, role)["token"])


@commands.command("import")
@click.argument("event_id", type=int)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def import_sales(event_id: int, file: Path) -> None:
    """Imports a promoter's own sales."""
    counts = loading.load(_OPERATOR, event_id, file.read_text("utf-8"))
    click.echo(f"Imported {counts['imported']} rows, and skipped {counts['skipped']}.")


@commands.command("export")
@click.option("--event", "event_id", type=int)
def export_orders(event_id: int | None) -> None:
    """Prints the orders file."""
    click.echo(csvfiles.render(exports.ORDER_COLUMNS, exports.order_rows(event_id)), nl=False)


@commands.command("takings")
@click.argument("first", type=_DATE)
@click.argument("last", type=_DATE)
def show_takings(first: datetime, last: datetime) -> None:
    """Prints the takings from one date to another."""
    report = takings.between(first.date(), last.date())
    for direction in ("taken", "refunded"):
        for method, amount in report[direction].items():
            click.echo(f"{direction + ' by ' + method:<20}{money.spoken(amount):>14}")
    click.echo(f"{'charged back':<20}{money.spoken(report['charged_back']):>14}")
    click.echo(f"{'net':<20}{money.spoken(report['net']):>14}")


@commands.command("statement")
@click.argument("event_id", type=int)
def show_statement(event_id: int) -> None:
    """Prints an event's statement, for its promoter."""
    event = events.get(event_id)
    statement = statements.for_event(event)
    click.echo(f"{event['title']}: {statement['sold']} sold, {statement['admitted']} admitted")
    for name in ("face", "commission", "payable"):
        click.echo(f"{name:<20}{money.spoken(statement[name]):>14}")


@commands.command("reconcile")
@click.argument("first", type=_DATE)
@click.argument("last", type=_DATE)
def compare_with_stripe(first: datetime, last: datetime) -> None:
    """Compares our payments with Stripe's, from one date to another."""
    found = [str(each) for each in reconcile.differences(first.date(), last.date())]
    click.echo("\n".join(found) or "We agree with Stripe.")
    sys.exit(bool(found))


@commands.command("replay")
@click.argument("event_id")
def replay_event(event_id: str) -> None:
    """Fetches a Stripe event that never reached us, and handles it."""
    event = gateway.api().events.retrieve(event_id).to_dict()
    if event["type"] not in webhooks.HANDLERS:
        raise click.ClickException(f"We do nothing on {event['type']}.")
    webhooks.handle(event)
    click.echo(f"Handled {event['type']}.")


if __name__ == "__main__":
    try:
        commands()
    except (ApiError, stripe.StripeError) as error:
        sys.exit(f"Error: {error}")
