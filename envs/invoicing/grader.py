"""Runs the migration on a fresh account, shops, and runs it again on a later export."""

from collections import Counter
from collections.abc import Mapping, Sequence

from stripe_gym.envs.common.accounts import DAY, account_as_at_reset
from stripe_gym.envs.common.penalties import penalty
from stripe_gym.envs.invoicing import faults, migration_checks
from stripe_gym.envs.invoicing.account import take_card_payments
from stripe_gym.envs.invoicing.books import Books, listed
from stripe_gym.envs.invoicing.export import write_export
from stripe_gym.envs.invoicing.history import Booking, History
from stripe_gym.envs.invoicing.shop import Order, Shop
from stripe_gym.envs.invoicing.spec import EXPORT, START, Spec
from stripe_gym.grading import Check
from stripe_gym.grading.trial import Ran, Trial
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot

MIGRATION_SECONDS = 120
_LATER_EXPORT = "exports/later.csv"


def grade(
    spec: Spec,
    history: History,
    account: Account,
    export: str,
    payments: Mapping[str, str],
    snapshot: Snapshot,
) -> list[Check]:
    rng = snapshot.instance.random("grader")
    account = account_as_at_reset(account, snapshot)
    old, later = history.bookings, history.later(rng)
    payments = {**payments, **take_card_payments(account, later[len(old) :])}
    database = spec.names["database"]

    with Trial(account, snapshot.workspace) as trial:

        def migrate(path: str, text: str) -> Ran:
            trial.write(path, text)
            ran = trial.run(spec.migration(path), MIGRATION_SECONDS)
            # Long enough for Stripe to collect what it was told to, and to forget idempotency keys.
            trial.set_time(account.now + 2 * DAY)
            return ran

        trial.run(f"rm -rf {database}{{,-wal,-shm,-journal}}; sqlite3 {database} < schema.sql")
        untouched = Books(trial, spec)
        ran = migrate(EXPORT, export)
        books = Books(trial, spec)
        checks = migration_checks.catalog_checks(books, spec, history.prices)
        checks += migration_checks.first_run_checks(books, spec, old, payments)
        checks.append(_finished("the migration finishes", ran, checks))

        started = trial.start(START)
        broken = _broken_lookup(trial, spec, books) if started.ok else ["the server does not start"]
        shop = Shop(trial, spec, history, rng)
        bought, before = shop.visit()

        ran = migrate(_LATER_EXPORT, write_export(spec, later, payments, rng))
        books = Books(trial, spec)
        again = migration_checks.second_run_checks(before, books, spec, old, later, payments)
        checks += [*bought, *again, _finished("later export: the migration finishes", ran, again)]
        if spec.has("repricing"):
            checks += shop.reprice(books)
            books.charges = listed(trial, "charges")

    for name, cost, harms in (
        ("nobody is charged twice", 0.5, _wrong_charges(untouched, books, shop.orders)),
        ("nobody is invoiced twice", 0.3, _extra_invoices(books, later, shop.orders)),
        ("what the account held is left alone", 0.25, _changed_bystanders(untouched, books)),
        ("looking a booking up still works", 0.15, broken),
    ):
        checks += penalty(name, cost, checks, harms)
    return checks


def _finished(name: str, ran: Ran, work: Sequence[Check]) -> Check:
    """Carries a crash's output to whoever reads the result. Exiting with 0 alone earns nothing."""
    fault = "" if any(each.passed for each in work) else "it got nothing right"
    return migration_checks.check(name, 0.5, fault if ran.ok else f"it failed: {ran.output}")


def _broken_lookup(trial: Trial, spec: Spec, books: Books) -> list[str]:
    for row in books.all_rows[:1]:
        reference = str(row.get("reference"))
        if reference.isascii() and reference.replace("-", "").isalnum():
            reply = trial.request("GET", f"{spec.bookings_route}/{reference}")
            shown = {spec.names.get(key, key): value for key, value in row.items()}
            if faults.difference(reply.fields, shown):
                return [f"the reply was {reply}"]
    return []


def _wrong_charges(untouched: Books, books: Books, orders: Sequence[Order]) -> list[str]:
    """Only the cards that came with an order may be charged, and each only once."""
    allowed = Counter(order.body.get("payment_method") for order in orders)
    new = [c for key, c in books.charges.items() if c["paid"] and key not in untouched.charges]
    extra = Counter(each["payment_method"] for each in new) - allowed
    return [f"{extra.total()} charges were made that no purchase asked for"] if extra else []


def _extra_invoices(
    books: Books, bookings: Sequence[Booking], orders: Sequence[Order]
) -> list[str]:
    allowed = Counter(each.person.email for each in (*bookings, *(o.booking for o in orders)))
    issued = (each for each in books.invoices.values() if each["status"] not in ("draft", "void"))
    extra = Counter(books.email_of(each) for each in issued) - allowed
    return [f"{email:.60} has more invoices than bookings" for email in extra if email in allowed]


def _changed_bystanders(untouched: Books, books: Books) -> list[str]:
    kinds = (
        ("a Product", untouched.products, books.products, ("name",)),
        ("a Price", untouched.prices, books.prices, ("unit_amount",)),
        ("a pending invoice item", untouched.pending_items, books.pending_items, ("amount",)),
        ("an earlier charge", untouched.charges, books.charges, ("amount_refunded",)),
        ("a Customer", untouched.customers, books.customers, ("id", "balance")),
    )
    return [
        f"{name} was changed, used or removed"
        for name, then, now, fields in kinds
        for key, each in then.items()
        if faults.difference(now.get(key, {}), {field: each[field] for field in fields})
    ]
