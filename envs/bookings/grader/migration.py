"""Checks every row that the import wrote."""

from collections.abc import Sequence

from stripe_gym.envs.bookings.business import Business
from stripe_gym.envs.bookings.grader.desk import Desk
from stripe_gym.envs.bookings.history import PastBooking
from stripe_gym.envs.common.sheet import Sheet, difference, first, unless
from stripe_gym.grading.trial import Ran

_COLUMNS = {
    "names": ("name",),
    "email addresses": ("email",),
    "items and party sizes": ("item", "party"),
    "dates": ("day",),
    "totals": ("total",),
    "amounts paid and refunded": ("paid", "refunded"),
    "statuses": ("status",),
}
# A few lost rows cost one check, not all. The rows that the agent saw are only half.
_ENOUGH_ROWS = 0.9


def check_import(
    sheet: Sheet, desk: Desk, business: Business, past: Sequence[PastBooking], ran: Ran
) -> str:
    """Returns what is wrong if there is too little to judge."""
    n, rows = business.names, desk.rows
    present = [booking for booking in past if booking.ref in rows]
    too_few = unless(
        len(present) >= _ENOUGH_ROWS * len(past),
        f"{len(present)} of {len(past)} bookings are there. The import said: {ran.output}",
    )
    refs = {booking.ref for booking in past}
    sheet.check(
        "import: each booking once, and nothing else",
        4,
        too_few,
        *(unless(booking.ref in rows, f"{booking.ref} is missing") for booking in past),
        *(unless(ref in refs, f"{ref} should not be there") for ref in rows),
        unless(ran.ok, f"the import failed: {ran.output}"),
    )
    truth = {booking.ref: booking.row(business) for booking in present}
    for name, fields in _COLUMNS.items():
        problems = (
            difference(ref, rows[ref], {n[field]: row[field] for field in fields})
            for ref, row in truth.items()
        )
        sheet.check(f"import: {name}", 2, too_few, *problems)

    expected = [(each.intent, each.ref, each.paid) for each in present if each.intent]
    sheet.check("import: payments", 3, too_few, wrong_payments(desk.read_payments(), expected))
    return too_few


def wrong_payments(found: Sequence[object], expected: Sequence[object]) -> str:
    return first(
        *(unless(each in found, f"no payment row {each}") for each in expected),
        unless(len(found) == len(expected), f"{len(found)} payment rows, not {len(expected)}"),
    )
