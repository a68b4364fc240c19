"""Customers who are brought in from a file."""

from dataclasses import replace
from datetime import date

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days, major, months_after
from stripe_gym.envs.products.subscriptions.scenarios.answers import lists, same
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.envs.products.subscriptions.scenarios.grader import UNTAXED, SubscriptionsGrader
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[SubscriptionsGrader]()

_COLUMNS = ("ref", "name", "email", "country", "plan", "interval", "seats", "price", "paid_until")


def _row(g: SubscriptionsGrader, ref: str, **cells: object) -> Json:
    usual = (
        ref,
        f"Firm {ref}",
        f"{ref}@example.com",
        UNTAXED,
        "team",
        "month",
        6,
        "49",
        g.today + days(9),
    )
    return dict(zip(_COLUMNS, usual, strict=True)) | cells


def _send(g: SubscriptionsGrader, *rows: Json, start: str = "", end: str = "\n") -> Json:
    columns = g.rng.sample(_COLUMNS, len(_COLUMNS))
    lines = [",".join(columns), *(",".join(str(row[name]) for name in columns) for row in rows)]
    return g.staff("POST /staff/api/imports", {"csv": start + end.join(lines) + end})


def import_one(g: SubscriptionsGrader, last: date, price: str = "49") -> Customer:
    """A team of six, whose billing day follows `last`."""
    done = _send(g, row := _row(g, "a1", paid_until=last, price=price))
    lists("the imported rows", done["imported"], "ref", "a1")
    terms = replace(g.amounts.terms("team", 6), base=round(float(price) * 100), included=6)
    made = done["imported"][0]
    return Customer(
        made["account"], made["token"], row["email"], terms=terms, anchor=last + days(1)
    )


@SCENARIOS.add(
    "an imported customer renews after the last paid day, at the file's price for all seats"
)
def imports_renew_when_due(g: SubscriptionsGrader) -> None:
    c = import_one(g, g.today + days(g.rng.randint(3, 20)))
    g.subscription(
        c, status="active", price=c.terms.price, period_start=g.today, period_end=c.anchor
    )
    g.save_card(c)
    g.run_on(c.anchor - days(1))
    same("the mail", g.staff(f"/staff/api/mail?account={c.id}")["mail"], [])
    g.renew(c, 0)


@SCENARIOS.add("a file is read as a spreadsheet saves it, with exact prices")
def imports_read_real_files(g: SubscriptionsGrader) -> None:
    prices = {"19.99": 1999, "49.9": 4990, "8.20": 820, "120": 12_000}
    rows = [_row(g, f"r{cents}", price=text, country="fi") for text, cents in prices.items()]
    lists(
        "the imported rows",
        _send(g, *rows, start="\ufeff", end="\r\n")["imported"],
        "ref",
        *(each["ref"] for each in rows),
    )
    lists(
        "the exported accounts",
        g.export("accounts.csv"),
        "country monthly_value",
        *(("FI", major(each)) for each in prices.values()),
    )


@SCENARIOS.add("a row is imported once, and a bad one leaves nothing behind")
def imports_skip_and_reject(g: SubscriptionsGrader) -> None:
    too_many = _row(g, "b", plan="starter", seats=30)
    taken = _row(g, "c", email="A@example.com")
    done = _send(
        g, _row(g, "a"), too_many, _row(g, "a", email="other@example.com"), taken, _row(g, "d")
    )
    lists("the imported rows", done["imported"], "ref", "a", "d")
    lists(
        "the rejected rows",
        done["rejected"],
        "ref code",
        ("b", "too_many_seats"),
        ("c", "email_taken"),
    )
    same("the skipped rows", done["skipped"], ["a"])
    done = _send(g, _row(g, "d", email="new@example.com"), _row(g, "b"))
    lists("the imported rows", done["imported"], "ref", "b")
    same("the skipped rows", done["skipped"], ["d"])


@SCENARIOS.add("lists and exports are complete past 100 accounts")
def long_lists_are_complete(g: SubscriptionsGrader) -> None:
    count = g.rng.randint(102, 110)
    _send(g, *(_row(g, f"n{number}") for number in range(count)))
    same("the number of accounts", len(g.staff("/staff/api/accounts?q=FIRM")["accounts"]), count)
    same("the number of exported accounts", len(g.export("accounts.csv")), count)
    g.mrr(subscriptions=count, mrr=4900 * count)


@SCENARIOS.add("once an imported customer has renewed, a proration divides by its period")
def imports_prorate_after_renewal(g: SubscriptionsGrader) -> None:
    c = import_one(g, g.today + days(g.rng.randint(3, 20)))
    g.save_card(c)
    g.renew(c, 0)
    g.add_seats(c, 2)


@SCENARIOS.add("until a yearly import renews, a proration divides by the year that ends then")
def imports_prorate_by_the_year(g: SubscriptionsGrader) -> None:
    end = g.today + days(g.rng.randint(40, 120))
    row = _row(g, "a1", interval="year", paid_until=end - days(1), seats=3)
    made = _send(g, row)["imported"][0]
    c = Customer(made["account"], made["token"], row["email"], anchor=months_after(end, -12))
    c.terms = replace(g.amounts.terms("team", 3, "year"), base=4900, included=3)
    g.save_card(c)
    g.add_seats(c, 2)
