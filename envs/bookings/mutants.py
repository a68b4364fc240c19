"""Single faults in the reference solution. None names a column, since a seed changes those."""

from collections.abc import Callable

from stripe_gym.envs.bookings.task import BookingsTask
from stripe_gym.task import Mutant

Condition = Callable[[BookingsTask], bool]


def _has(*wanted: str) -> Condition:
    """Each is a rule, a way to book or the cancellation policy."""

    def holds(task: BookingsTask) -> bool:
        terms = task.old_system.terms
        return {*wanted} <= {*terms.rules, *terms.plans, terms.policy}

    return holds


def _a_float_loses_a_cent(task: BookingsTask) -> bool:
    has_cents = task.old_system.business.currency != "jpy"
    return has_cents and any(int(each.total / 100 * 100) != each.total for each in task.past)


_IMPORT = [
    Mutant("amounts go through a float", "int(Decimal(", "int(float(", _a_float_loses_a_cent),
    Mutant(
        "the month is read first",
        '"%d/%m/%Y"',
        '"%m/%d/%Y"',
        lambda task: task.old_system.style.day_first,
    ),
    Mutant(
        "the day is read first",
        '"%m/%d/%Y"',
        '"%d/%m/%Y"',
        lambda task: not task.old_system.style.day_first,
    ),
    Mutant("references keep their letter case", ".upper(): row", ": row"),
    Mutant(
        "a second import adds its bookings again",
        "                continue\n            total, paid",
        "                pass\n            total, paid",
    ),
    Mutant(
        "an amendment is ignored",
        ": row for row in rows if row[",
        ": row for row in rows[::-1] if row[",
        _has("amended"),
    ),
    Mutant(
        "the surname stays first", '" ".join(reversed(', '" ".join(list(', _has("surname_first")
    ),
    Mutant(
        "the staff's rows are imported", "if not row[", "if True or not row[", _has("staff_rows")
    ),
    Mutant("a blank party is nobody", " or 1),", " or 0),", _has("blank_party")),
    Mutant("cash gets a payment row", '.startswith("pi_")', "", _has("offline_payments")),
]

_SELLING = [
    Mutant("what is retired is sold", " AND on_sale", ""),
    Mutant("today cannot be booked", "day < today()", "day <= today()"),
    Mutant("a party of one is refused", "value > 0", "value > 1"),
    Mutant("the deposit is rounded down", " + 99) // 100", ") // 100", _has("deposit")),
    Mutant(
        "the booking fee is for each person",
        '": total + ',
        '": total + party * ',
        _has("booking_fee"),
    ),
    Mutant(
        "the smallest group gets no discount", "if party >= ", "if party > ", _has("group_discount")
    ),
    Mutant(
        "the discount is rounded up",
        "total -= total * ",
        "total += -total * ",
        _has("group_discount"),
    ),
    Mutant("the last place is not sold", "taken + party > ", "taken + party >= ", _has("capacity")),
    Mutant("the idempotency key is not kept", "    if key:", "    if False:", _has("retries")),
    Mutant(
        "a deposit does not save its card",
        'setup_future_usage="off_session", ',
        "",
        _has("card_on_file", "deposit"),
    ),
    Mutant(
        "a card that asks for 3-D Secure is taken for saved",
        "            require_success(intent)\n",
        "",
        _has("card_on_file", "later"),
    ),
    Mutant("payments have no metadata", '"metadata": {', '# "metadata": {', _has("metadata")),
    Mutant(
        "payments send no receipt", '"receipt_email": ', '# "receipt_email": ', _has("receipts")
    ),
]

_REFUNDING = [
    Mutant("a cancelled booking is still live", 'abort(409, "The booking is cancelled.")', "pass"),
    Mutant("only the first payment is refunded", "in payments:", "in payments[:1]:"),
    Mutant(
        "the cancellation fee is rounded up",
        "fee = booking[",
        "fee = 0 - -booking[",
        _has("percent_fee"),
    ),
    Mutant("the notice is a day too long", "if notice >= ", "if notice > ", _has("notice")),
    Mutant("the half that is kept is rounded up", "held - held // 2", "held // 2", _has("notice")),
    Mutant(
        "goodwill cannot be all that is held",
        '("amount") > held',
        '("amount") >= held',
        _has("partial_refunds"),
    ),
    Mutant(
        "a payment's earlier refunds are forgotten",
        " - intent.latest_charge.amount_refunded",
        "",
        _has("partial_refunds", "deposit"),
    ),
    Mutant(
        "cash is refunded", "if by_card < ", "if False and by_card < ", _has("offline_payments")
    ),
]

_LISTING = [
    Mutant("the listing minds letter case", "[email.lower()]", "[email]"),
    Mutant("the listing is in no order", " = ? ORDER BY ", " = ? -- ORDER BY "),
    Mutant("the status filter is ignored", "== status]", "or status]", _has("status_filter")),
]

MUTANTS = [*_IMPORT, *_SELLING, *_REFUNDING, *_LISTING]
