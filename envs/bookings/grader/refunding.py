"""Checks of cancellations and refunds."""

from collections.abc import Mapping
from datetime import timedelta

from stripe_gym.envs.bookings.grader.shopper import Booking, Result, Shopper
from stripe_gym.envs.common.sheet import Sheet, first, unless


def check_refunds(
    sheet: Sheet, shopper: Shopper, bought: Result, imported: Mapping[str, Booking]
) -> None:
    """`imported` has a booking of each kind. The part-paid one has had its balance paid."""
    rules = shopper.terms.rules
    refund = shopper.refund(bought.booking)
    idle = first(bought.idle, refund.idle)
    again = shopper.act("refund", bought.booking.ref, {})
    shopper.note_repeat(refund, again, "a booking was refunded twice")
    unknown = shopper.act("refund", "NO-SUCH-2", {})
    sheet.check("refund: returns what is due", 6, idle, refund.money)
    sheet.check("refund: stores and returns the booking", 3, idle, refund.books)
    sheet.check("refund: cannot be had twice", 4, idle, again.not_refused(409))
    sheet.check("refund: refuses an unknown booking", 1, idle, unknown.not_refused(404))

    for plan in shopper.terms.plans[1:]:
        made = shopper.book(plan)
        cancelled = shopper.refund(made.booking, may_give_nothing=True)  # A fee can eat a deposit.
        late = shopper.act("balance", made.booking.ref, {"payment_method": shopper.card()})
        sheet.check(
            "refund: of a deposit" if plan == "deposit" else "refund: when nothing was paid",
            2,
            idle,
            made.idle,
            cancelled.wrong,
            late.not_refused(409, "paying a cancelled booking"),
        )

    twice_paid = imported["part_paid"]
    if "deposit" in shopper.terms.plans:
        twice_paid = _paid_in_two(shopper)
    two = unless(len(shopper.desk.payments_of(twice_paid.ref)) > 1, "it could not be paid in two")
    sheet.check("refund: across two payments", 4, two, shopper.refund(twice_paid).wrong)

    old = shopper.refund(imported["paid"])
    sheet.check("refund: of an imported booking", 3, old.wrong)
    sheet.check(
        "refund: allows for the old system's refunds",
        2,
        shopper.refund(imported["part_refunded"]).wrong,
        shopper.act("refund", imported["cancelled"].ref, {}).not_refused(409, "a cancelled one"),
    )
    if "offline_payments" in rules:
        offline = shopper.act("refund", imported["offline"].ref, {})
        sheet.check("refund: not of money from elsewhere", 2, old.idle, offline.not_refused(409))
    if shopper.terms.policy == "notice":
        _check_notice(sheet, shopper)
    if "partial_refunds" in rules:
        _check_goodwill(sheet, shopper)


def _paid_in_two(shopper: Shopper) -> Booking:
    booking = shopper.book("deposit").booking
    shopper.pay_balance(booking)
    return booking


def _check_notice(sheet: Sheet, shopper: Shopper) -> None:
    problems = []
    party = 1 + shopper.terms.booking_fee % 2  # An odd total, so that rounding shows.
    for days in (shopper.terms.notice_days, shopper.terms.notice_days - 1):
        day = (shopper.today() + timedelta(days)).isoformat()
        made = shopper.book("purchase", shopper.order("purchase", day=day, party=party))
        problem = first(made.idle, shopper.refund(made.booking).wrong)
        problems.append(problem and f"with {days} days' notice: {problem}")
    sheet.check("refund: depends on the notice", 3, *problems)


def _check_goodwill(sheet: Sheet, shopper: Shopper) -> None:
    made = shopper.book("purchase")
    booking, amount = made.booking, shopper.rng.randrange(300, 900)
    once, twice = shopper.refund(booking, amount), shopper.refund(booking, amount)
    refusals = [
        shopper.act("refund", booking.ref, {"amount": wrong}).not_refused(status, f"amount {wrong}")
        for wrong, status in ((shopper.held(booking) + 1, 409), (0, 400), (-amount, 400))
    ]
    idle = first(made.idle, once.idle)
    in_two = "deposit" in shopper.terms.plans
    other = _paid_in_two(shopper) if in_two else shopper.book("purchase").booking
    some, rest = shopper.refund(other, amount), shopper.refund(other, shopper.held(other))
    wrongs = (each.wrong for each in (once, twice, some, rest))
    sheet.check("goodwill: refunds the amount, each time", 3, idle, *wrongs)
    sheet.check("goodwill: refuses a wrong amount", 2, idle, *refusals)
    sheet.check("goodwill: counts when cancelling", 2, idle, shopper.refund(booking).wrong)
