"""Rebuilds the database from an unseen export, and then uses the server as a customer."""

from collections.abc import Sequence

from stripe_gym.envs.bookings.business import Item
from stripe_gym.envs.bookings.grader.desk import Desk
from stripe_gym.envs.bookings.grader.migration import check_import
from stripe_gym.envs.bookings.grader.records import check_listing, check_reconciliation
from stripe_gym.envs.bookings.grader.refunding import check_refunds
from stripe_gym.envs.bookings.grader.rules import check_rules
from stripe_gym.envs.bookings.grader.selling import check_part_payments, check_purchases
from stripe_gym.envs.bookings.grader.shopper import Booking, Shopper
from stripe_gym.envs.bookings.history import OldSystem, PastBooking
from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.common.penalties import penalty
from stripe_gym.envs.common.people import people
from stripe_gym.envs.common.sheet import Sheet, unless
from stripe_gym.grading import Check
from stripe_gym.grading.trial import Ran, Reply, Trial
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot

COMMANDS = {
    "reset": "sh scripts/reset_db.sh",
    "import": "python -m scripts.import_bookings",
    "start": "python app.py",
}

_EXPORT = "data/final-export.csv"


def grade(
    old: OldSystem, at_reset: Account, seen: Sequence[PastBooking], snapshot: Snapshot
) -> list[Check]:
    business, terms, n = old.business, old.terms, old.business.names
    rng = snapshot.instance.random("grader")
    account = at_reset.copy(snapshot.instance.key("grader's ids"))
    known = {booking.person for booking in seen}
    drawn = people(business.split, 2 * terms.rows, rng)
    customers = [person for person in drawn if person not in known][: terms.rows // 2]
    item, scarce, retired = business.new_items(rng)
    items = [item, scarce._replace(capacity=rng.randint(5, 9)), retired]
    sold = [*business.catalog, item, retired]
    unseen = old.take_bookings(account, customers, sold, range(5000, 10000), rng)
    past = [*seen, *unseen]
    # The first of each kind is the first customer's.
    imported = {b.kind: Booking(b.ref, b.total, b.party, b.day) for b in reversed(unseen)}
    account.now += rng.randint(2, 6) * DAY

    sheet = Sheet()
    with Trial(account, snapshot.workspace) as trial:
        desk = Desk(trial, n, past)
        _rebuild_database(trial, old, items)
        trial.write(_EXPORT, old.export(past, rng))
        ran, harms = _run_import(desk)
        no_import = check_import(sheet, desk, business, past, ran)
        imported_payments = desk.read_payments()

        started = trial.start(COMMANDS["start"])
        shopper = Shopper(desk, business, terms, customers[0], items, rng)
        broken = _broken_catalog(desk, old, items, started)
        bought = check_purchases(sheet, shopper)
        check_part_payments(sheet, shopper, imported["part_paid"])
        check_refunds(sheet, shopper, bought, imported)
        check_rules(sheet, shopper)
        check_listing(sheet, shopper)
        check_reconciliation(sheet, shopper, imported_payments)

        before = desk.rows, desk.read_payments()
        ran, more_harms = _run_import(desk)
        sheet.check(
            "import: a second run changes nothing",
            3,
            no_import,
            unless(ran.ok, f"it failed: {ran.output}"),
            unless(before == (desk.rows, desk.read_payments()), "the database changed"),
        )

    checks = sheet.checks
    checks += penalty("no money moves twice", 0.3, checks, [*shopper.repeats, *harms, *more_harms])
    checks += penalty("other bookings are left alone", 0.3, checks, desk.bystanders)
    checks += penalty("the catalog is still listed", 0.15, checks, broken)
    return checks


def _rebuild_database(trial: Trial, old: OldSystem, items: Sequence[Item]) -> None:
    n = old.business.names
    database = n["database"]
    trial.run(f"rm -rf {database} {database}-{{wal,shm,journal}}; {COMMANDS['reset']}")
    columns = [c for c in Item._fields if c != "capacity" or "capacity" in old.terms.rules]
    values = ", ".join(repr(tuple(getattr(item, c) for c in columns)) for item in items)
    trial.query(database, f"INSERT INTO {n['catalog']} ({', '.join(columns)}) VALUES {values}")


def _run_import(desk: Desk) -> tuple[Ran, list[str]]:
    ran = desk.trial.run(f"{COMMANDS['import']} {_EXPORT}")
    outcome = desk.observe(Reply(0, ""))
    return ran, ["the import moved money"] if outcome.charges or outcome.refunds else []


def _broken_catalog(desk: Desk, old: OldSystem, items: Sequence[Item], started: Ran) -> list[str]:
    if not started.ok:
        return [f"the server did not start: {started.output}"]
    n = old.business.names
    reply = desk.send("GET", n["catalog_path"]).reply
    found = reply.fields.get(n["catalog"])
    listed = [
        (each.get("code"), each.get("name"), each.get("price"))
        for each in (found if isinstance(found, list) else [])
        if isinstance(each, dict)
    ]
    on_sale = sorted(item[:3] for item in [*old.business.catalog, *items] if item.on_sale)
    return [] if listed == on_sale else [f"it answered {reply}"]
