"""Checks of purchases, deposits, paying later and balances.

A refusal counts only if the same route also does its work.
"""

from datetime import timedelta
from typing import Any

from stripe_gym.envs.bookings.grader.shopper import DECLINED, NEEDS_3DS, Booking, Result, Shopper
from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.common.sheet import Sheet, first

_LONGER_THAN_A_HOLD = 10 * DAY


def check_purchases(sheet: Sheet, shopper: Shopper) -> Result:
    """Returns a purchase that nothing else has touched."""
    plan = "purchase"
    bought = shopper.book(plan, shopper.order(plan, email=shopper.person.email.title()))
    order = shopper.order(plan)
    declined, challenged = (
        shopper.place(plan, order | {"payment_method": shopper.card(kind)})
        for kind in (shopper.rng.choice(DECLINED), NEEDS_3DS)
    )
    bad_input = {
        name: first(*(_not_rejected(shopper, change) for change in changes))
        for name, changes in _bad_orders(shopper).items()
    }
    soonest = shopper.book(plan, shopper.order(plan, day=shopper.today().isoformat()))
    bad_input["a bad date"] = first(
        bad_input["a bad date"], soonest.idle and f"today: {soonest.idle}"
    )
    again = shopper.book(plan, order)
    idle = first(bought.idle, again.idle)

    sheet.check("purchase: charges the total", 6, bought.money, again.money)
    sheet.check("purchase: stores and returns the booking", 5, bought.books, again.books)
    sheet.check("purchase: a declined card books nothing", 4, idle, declined.not_refused(402))
    sheet.check("purchase: 3-D Secure books nothing", 3, idle, challenged.not_refused(402))
    for name, problem in bad_input.items():
        sheet.check(f"purchase: refuses {name}", 1.5, idle, problem)
    return again


def check_part_payments(sheet: Sheet, shopper: Shopper, imported: Booking) -> None:
    """Deposits and paying later, each up to its balance. `imported` has a balance too."""
    made = {}
    for plan in shopper.terms.plans[1:]:
        order = shopper.order(plan, party=3)
        made[plan] = shopper.book(plan, order), order.get("payment_method")
        _check_part_plan(sheet, shopper, plan, made[plan][0])

    trial = shopper.desk.trial
    trial.set_time(trial.account.now + _LONGER_THAN_A_HOLD)
    for plan, (result, card) in made.items():
        settled = shopper.pay_balance(result.booking, card if shopper.saves_cards else None)
        sheet.check(f"{_title(plan)}: its balance is charged", 3, result.idle, settled.money)
        sheet.check(f"{_title(plan)}: its balance is stored", 2, result.idle, settled.books)

    booking = shopper.book(shopper.terms.plans[-1]).booking
    refusals = [
        shopper.act("balance", booking.ref, {"payment_method": shopper.card(kind)}).not_refused(402)
        for kind in (shopper.rng.choice(DECLINED), NEEDS_3DS)
    ]
    settled = shopper.pay_balance(booking)
    again = shopper.act("balance", booking.ref, {"payment_method": shopper.card()})
    shopper.note_repeat(settled, again, "a balance was charged twice")
    sheet.check("balance: another card works after a 402", 3, settled.money, *refusals)
    sheet.check("balance: cannot be paid twice", 3, settled.idle, again.not_refused(409))

    no_card = shopper.act("balance", imported.ref, {}).not_refused(400, "without a card")
    unknown = shopper.act("balance", "NO-SUCH-1", {"payment_method": shopper.card()})
    sheet.check(
        "balance: refuses bad requests",
        1.5,
        settled.idle,
        no_card,
        unknown.not_refused(404, "an unknown booking"),
    )
    sheet.check("balance: of an imported booking", 3, shopper.pay_balance(imported).wrong)


def _check_part_plan(sheet: Sheet, shopper: Shopper, plan: str, made: Result) -> None:
    title = _title(plan)
    alone = shopper.book(plan, shopper.order(plan, party=1))
    if plan == "deposit":
        sheet.check(f"{title}: charges the deposit", 4, made.money, alone.money)
        sheet.check(f"{title}: stores and returns the booking", 2, made.books)
    else:
        sheet.check(f"{title}: books and charges nothing", 3, made.wrong, alone.wrong)
    refusals = [shopper.place(plan, shopper.order(plan, party=0)).not_refused(400, "a party of 0")]
    if plan == "deposit" or shopper.saves_cards:
        declined = shopper.place(plan, shopper.order(plan, shopper.rng.choice(DECLINED)))
        refusals.append(
            first(declined.not_refused(402, "a declined card"), _challenged(shopper, plan))
        )
    sheet.check(f"{title}: refuses what it should", len(refusals), made.idle, *refusals)


def _challenged(shopper: Shopper, plan: str) -> str:
    """What is wrong with the answer to a card that asks for 3-D Secure."""
    order = shopper.order(plan, NEEDS_3DS)
    outcome = shopper.place(plan, order)
    card = shopper.desk.trial.stripe.v1.payment_methods.retrieve(order["payment_method"])
    if plan == "later" and card.customer and not outcome.not_accepted():
        return ""  # A card that is attached without a SetupIntent is saved unchallenged.
    return outcome.not_refused(402, "3-D Secure")


def _title(plan: str) -> str:
    return "pay later" if plan == "later" else plan


def _bad_orders(shopper: Shopper) -> dict[str, list[dict[str, Any]]]:
    today = shopper.today()
    days = [f"{today.year + 1}-02-30", (today - timedelta(1)).isoformat()]
    return {
        "a bad party size": [{"party": party} for party in (-2, 2.5, "two")],
        "a bad date": [{"day": day} for day in days],
        "what is not on sale": [{"item": shopper.retired_item.code}, {"item": "ZZZ00"}],
        "a missing field or an unknown card": [
            {shopper.rng.choice(["name", "email", "day"]): None},
            {"payment_method": None},
            {"payment_method": "pm_1NoSuchPaymentMethod0000"},
        ],
    }


def _not_rejected(shopper: Shopper, change: dict[str, Any]) -> str:
    outcome = shopper.place("purchase", shopper.order("purchase", **change))
    [(key, value)] = change.items()
    what = f"{shopper.names.get(key, key)} {'left out' if value is None else repr(value)}"
    return outcome.not_refused(400, what)
