"""Checks that the listing agrees with the database, and the database with Stripe."""

from collections.abc import Sequence
from urllib.parse import urlencode

from stripe_gym.envs.bookings.grader.desk import Outcome, Row
from stripe_gym.envs.bookings.grader.migration import wrong_payments
from stripe_gym.envs.bookings.grader.shopper import Shopper
from stripe_gym.envs.common.sheet import Sheet, difference, first, unless

_FEWEST_TO_LIST = 4


def check_listing(sheet: Sheet, shopper: Shopper) -> None:
    n, email = shopper.names, shopper.person.email
    theirs = [
        row for row in shopper.desk.rows.values() if str(row.get(n["email"])).lower() == email
    ]

    def ask(**query: str) -> Outcome:
        encoded = urlencode({n[key]: value for key, value in query.items()})
        return shopper.desk.send("GET", f"{n['base']}?{encoded}".removesuffix("?"))

    def listed(outcome: Outcome) -> list[Row] | None:
        found = outcome.reply.fields.get(n["table"])
        is_list = isinstance(found, list) and all(isinstance(each, dict) for each in found)
        return found if is_list and not outcome.not_accepted() else None

    def wrong(outcome: Outcome, expected: list[Row]) -> str:
        if (found := listed(outcome)) is None:
            return f"expected a list of bookings, got {outcome.reply}"
        by_ref = {str(each.get(n["ref"])): each for each in found}
        return first(
            unless(len(found) == len(expected), f"{len(found)} bookings, not {len(expected)}"),
            *(difference("a booking", by_ref.get(str(row.get(n["ref"]))), row) for row in expected),
        )

    everything = ask(email=email)
    too_few = unless(len(theirs) >= _FEWEST_TO_LIST, "too few bookings were made to list")
    broken = first(too_few, wrong(everything, theirs))
    days = [str(each.get(n["day"])) for each in listed(everything) or []]
    in_order = days == sorted(days, reverse=shopper.terms.latest_first)
    sheet.check("listing: a customer's bookings", 4, broken)
    sheet.check("listing: in order", 2, broken, unless(in_order, "the order is wrong"))
    sheet.check(
        "listing: other letter case, a stranger and no address",
        2,
        broken,
        wrong(ask(email=email.upper()), theirs),
        wrong(ask(email=email[1:]), []),
        ask().not_refused(400, "no address"),
    )
    if "status_filter" in shopper.terms.rules:
        problems = (
            wrong(ask(email=email, status=s), [row for row in theirs if row.get(n["status"]) == s])
            for s in (n["is_paid"], n["is_unpaid"], n["is_cancelled"])
        )
        sheet.check("listing: by status", 2, broken, *problems)


def check_reconciliation(sheet: Sheet, shopper: Shopper, imported: Sequence[object]) -> None:
    """`imported` is the payment rows that were there before the first request."""
    desk, n = shopper.desk, shopper.names
    idle = unless(desk.charges, "nothing was paid")
    taken = [(m.intent, ref, m.amount) for ref, moves in desk.charges.items() for m in moves]
    rows = wrong_payments(desk.read_payments(), [*imported, *taken])
    sheet.check("books: a row for each payment in Stripe", 4, idle, rows)

    amounts = (
        difference(
            "a booking",
            desk.rows[ref],
            {n["paid"]: desk.paid(ref), n["refunded"]: desk.refunded(ref)},
        )
        for ref in desk.rows
        if ref in desk.touched
    )
    sheet.check(
        "books: amounts paid and refunded are Stripe's",
        4,
        idle,
        unless(desk.refunds, "nothing was refunded"),
        unless(desk.charges.keys() <= desk.rows.keys(), "a payment has no booking"),
        *amounts,
    )
