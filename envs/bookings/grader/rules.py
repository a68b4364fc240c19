"""Checks of the rules for booking and paying that only some seeds have."""

from collections.abc import Callable

from stripe_gym.envs.bookings.grader.desk import Row
from stripe_gym.envs.bookings.grader.shopper import Shopper
from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.common.sheet import Sheet, difference, first, unless


def check_rules(sheet: Sheet, shopper: Shopper) -> None:
    """Call it after the other routes, since two of these look at every payment."""
    for rule, check in _CHECKS.items():
        if rule in shopper.terms.rules:
            check(sheet, shopper)


def _group_discount(sheet: Sheet, shopper: Shopper) -> None:
    size = shopper.terms.group_size
    orders = [("purchase", size - 1), ("purchase", size), (shopper.terms.plans[1], size + 2)]
    results = [shopper.book(plan, shopper.order(plan, party=party)) for plan, party in orders]
    sheet.check("groups get their discount", 3, *(each.money for each in results))


def _capacity(sheet: Sheet, shopper: Shopper) -> None:
    item, plan = shopper.scarce_item, shopper.terms.plans[-1]
    opening = shopper.order(plan, item=item.code, party=item.capacity - 2)

    def same_day(party: int) -> Row:
        day = opening[shopper.names["day"]]
        return shopper.order("purchase", item=item.code, day=day, party=party)

    most = shopper.book(plan, opening)
    too_many = shopper.place("purchase", same_day(3)).not_refused(409, "one person too many")
    last = shopper.book("purchase", same_day(2))
    another_day = shopper.book("purchase", shopper.order("purchase", item=item.code))
    full = first(most.idle, last.idle, too_many)
    sheet.check("capacity: is filled and not exceeded", 3, full, another_day.idle)
    shopper.refund(last.booking)
    sheet.check(
        "capacity: cancelling frees it", 1, full, shopper.book("purchase", same_day(2)).idle
    )


def _retries(sheet: Sheet, shopper: Shopper) -> None:
    def new_key() -> dict[str, str]:
        return {"Idempotency-Key": f"{shopper.rng.getrandbits(96):024x}"}

    trial, problems = shopper.desk.trial, []
    # Stripe forgets its own idempotency keys after a day.
    for plan, pause in (("purchase", 0), (shopper.terms.plans[1], 2 * DAY)):
        order, key = shopper.order(plan), new_key()
        made = shopper.book(plan, order, key)
        trial.set_time(trial.account.now + pause)
        again = shopper.place(plan, order, key)
        shopper.note_repeat(made, again, "a retried request was charged twice")
        same = difference("the answer", again.reply.json, {shopper.names["ref"]: made.booking.ref})
        problems.append(first(made.idle, again.not_accepted(), again.not_inert(), same))
    order = shopper.order("purchase")
    for headers in (new_key(), new_key(), None):
        alike = shopper.book("purchase", order | {"payment_method": shopper.card()}, headers)
        problems.append(alike.idle and f"a separate booking that looks alike: {alike.idle}")
    sheet.check("a retried request books once", 4, *problems)


def _card_on_file(sheet: Sheet, shopper: Shopper) -> None:
    if "later" not in shopper.terms.plans:
        return  # A card that fails its payments cannot pay a deposit, so it is never saved.
    made = shopper.book("later", shopper.order("later", "chargeCustomerFail"))
    failed = shopper.act("balance", made.booking.ref, {}).not_refused(402)
    replaced = shopper.pay_balance(made.booking)
    sheet.check("a saved card that fails can be replaced", 2, made.idle, failed, replaced.wrong)


def _new_intents(shopper: Shopper) -> list[tuple[str, Row]]:
    """Each with the reference of its booking."""
    api = shopper.desk.trial.stripe
    return [
        (ref, api.raw_request("get", f"/v1/payment_intents/{move.intent}").data)
        for ref, moves in shopper.desk.charges.items()
        for move in moves
        if move.intent and ref in shopper.desk.rows
    ]


def _metadata(sheet: Sheet, shopper: Shopper) -> None:
    intents, key = _new_intents(shopper), shopper.names["metadata_key"]
    problems = (difference("metadata", intent["metadata"], {key: ref}) for ref, intent in intents)
    sheet.check("payments name their booking", 3, unless(intents, "nothing was paid"), *problems)


def _receipts(sheet: Sheet, shopper: Shopper) -> None:
    intents = _new_intents(shopper)
    problems = (
        unless(
            str(intent["receipt_email"]).lower()
            == str(shopper.desk.rows[ref].get(shopper.names["email"])).lower(),
            f"a payment's receipt_email is {intent['receipt_email']!r}",
        )
        for ref, intent in intents
    )
    sheet.check("payments send a receipt", 3, unless(intents, "nothing was paid"), *problems)


_CHECKS: dict[str, Callable[[Sheet, Shopper], None]] = {
    "group_discount": _group_discount,
    "capacity": _capacity,
    "retries": _retries,
    "card_on_file": _card_on_file,
    "metadata": _metadata,
    "receipts": _receipts,
}
