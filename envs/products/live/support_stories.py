"""The kinds of case. None lasts more than 12 days, and each stops where it has no charge to use."""

from collections.abc import Callable, Mapping

from stripe_gym.envs.products.live.support_case import Case, left_of
from stripe_gym.envs.products.live.support_parties import is_seller
from stripe_gym.envs.products.live.traffic import Story
from stripe_gym.simulator.store import Json

Table = Mapping[Callable[[Case], Story | None], float]  # Each story's weight.

LATEST_START = 13  # The day of the month.

_MONEY = ("transfer", "cheque")
_GIFTS = (*_MONEY, "cash", "present")
_ANY_MEANS = (*_MONEY, "transfer", "cash", "voucher", "goods")
_LEAST_IN_KIND = 300  # Nobody posts a hamper for a few cents.


def refunded_in_full(c: Case) -> None:
    if c.refund(c.due):
        c.note("refunded", c.due)


def refunded_in_part(c: Case) -> None:
    if c.refund(part := c.part()):
        c.note(c.rng.choice(["refunded_part", "refunded_part", "refunded"]), part, c.due)


def refunded_in_two_pieces(c: Case) -> Story:
    """The second is sometimes only written down."""
    if c.refund(part := c.part()):
        first = c.note("refunded_part", part, c.due)
        yield _days(c)
        if c.rng.random() < 0.4 or c.refund(c.due - part):
            c.note("refunded_rest", c.due - part, follows=first)


def refunded_without_a_note(c: Case) -> None:
    c.refund(c.part())


def refund_fails(c: Case) -> Story:
    if refund := c.refund(c.due):
        first = c.note("refunded", c.due)
        yield _days(c)
        if c.fail(refund) and c.rng.random() < 0.5:
            yield _days(c)
            is_sent = c.rng.random() < 0.5 and c.refund(c.due)
            c.note("resent" if is_sent else "failed", c.due, follows=first)


def never_refunded(c: Case) -> None:
    c.note(c.rng.choice(["promised", "promised", "refunded"]), c.due, means=c.rng.choice(_MONEY))


def refunded_another_figure(c: Case) -> None:
    if c.refund(real := c.slip(c.due) if c.rng.random() < 0.5 else c.part()):
        c.note("refunded", c.due if real < c.due else c.slip(real))


def paid_outside(c: Case) -> Story:
    first, amount, means = _pay_outside(c)
    if c.rng.random() < 0.25:
        yield _days(c)
        c.note("confirmed", amount, means=means, follows=first)


def paid_outside_and_undone(c: Case) -> Story:
    first, amount, means = _pay_outside(c)
    yield _days(c)
    c.note("undone", amount, means=means, follows=first)
    c.count(-amount)


def paid_outside_twice(c: Case) -> Story:
    if part := c.part():
        means = _means(c)
        first = c.note("outside_part", part, c.due, means)
        c.count(part)
        yield _days(c)
        more = min(part, c.due - part)
        c.note("topped_up", more, means=means, follows=first)
        c.count(more)


def paid_outside_another_figure(c: Case) -> Story:
    if real := c.part():
        means = _means(c, (*_MONEY, "cash"))
        first = c.note(_paid(c), c.due, means=means)
        c.count(c.due)
        yield _days(c)
        c.note("corrected", real, c.due, means, first)
        c.count(real - c.due)


def paid_both_ways(c: Case) -> None:
    if c.refund(part := c.part()):
        c.note("both_ways", part, c.due, c.rng.choice((*_MONEY, "cash")))
        c.count(c.due - part)


def offered(c: Case) -> Story:
    means, amount = _means(c), c.rng.choice([c.due, c.part() or c.due])
    if (answer := c.rng.choice(["refused", "declined", "accepted", "accepted", ""])) == "refused":
        c.note(answer, amount, means=means)
        return
    first = c.note("offered", amount, means=means)
    if answer:
        yield _days(c)
        c.note(answer, amount, means=means, follows=first)
        c.count(amount if answer == "accepted" else 0)


def taken_for_a_namesake(c: Case) -> Story:
    """The first note names the wrong one of two."""
    if not (namesakes := c.directory.namesakes(c.holder)):
        yield from paid_outside(c)
        return
    other, amount, means = c.rng.choice(namesakes), c.part() or c.due, c.rng.choice(_MONEY)
    first = c.note("outside", amount, means=means, about=other)
    c.count(amount, other)
    yield _days(c)
    c.note("misfiled", amount, means=means, follows=first)
    c.count(-amount, other)
    c.count(amount)


def namesake_has_a_gift(c: Case) -> None:
    """It is just what the one who is short lacks."""
    for other in c.directory.namesakes(c.holder)[:1]:
        c.note("gift", c.due, means=c.rng.choice(_MONEY), about=other)


def goodwill_refund(c: Case) -> None:
    amount = c.rng.choice([c.due or c.gift(), c.gift()])
    if c.refund_as_gift(amount):
        c.note("goodwill", amount)


def refund_with_goodwill(c: Case) -> None:
    gift, part = c.gift(), c.part() or c.due
    if c.refund_as_gift(gift, part):
        c.note("mixed", gift, gift + part)


def gift_outside(c: Case) -> None:
    c.note("gift", c.rng.choice([c.due or c.gift(), c.gift()]), means=c.rng.choice(_GIFTS))


def disputed(c: Case) -> Story:
    """For the due, or for all that is left of a payment."""
    if not (charge := c.charge_with(c.due)):
        return
    dispute = c.t.open_dispute(charge, c.rng.choice([c.due, c.due, left_of(charge)]))
    if c.rng.random() < 0.6:
        c.note("disputed", dispute["amount"])
    if (end := c.rng.choice(["open", "lost", "won", "won"])) == "open":
        c.contest(dispute)
    else:
        yield _days(c)
        c.decide(dispute, end == "won")


def card_expired(c: Case) -> None:
    if (charge := c.charge_with(c.due)) and c.expire_card(charge):
        c.note("expired", c.due)


def threatens_a_dispute(c: Case) -> None:
    c.note("disputed", c.due)


def seller_waits(c: Case) -> None:
    c.note("seller_waits", c.due)


def asks(c: Case) -> None:
    c.note("question", c.gift())


def is_mistaken(c: Case) -> None:
    if not c.due:
        c.note("mistaken", c.rng.choice(c.directory.charges[c.holder])["amount"])


def _days(c: Case) -> int:
    return c.rng.randint(2, 6)


def _paid(c: Case) -> str:
    return "seller_paid" if is_seller(c.holder) else "outside"


def _means(c: Case, choices: tuple[str, ...] = _ANY_MEANS) -> str:
    return "transfer" if is_seller(c.holder) or c.due < _LEAST_IN_KIND else c.rng.choice(choices)


def _pay_outside(c: Case) -> tuple[Json, int, str]:
    amount, means = c.rng.choice([c.due, c.part() or c.due]), _means(c)
    kind = "outside_part" if amount < c.due and c.rng.random() < 0.7 else _paid(c)
    c.count(amount)
    return c.note(kind, amount, c.due, means), amount, means


OF_CUSTOMERS: Table = {
    refunded_in_full: 6,
    refunded_in_part: 5,
    refunded_in_two_pieces: 3,
    refunded_without_a_note: 3,
    refund_fails: 8,
    never_refunded: 5,
    refunded_another_figure: 4,
    paid_outside: 11,
    paid_outside_and_undone: 5,
    paid_outside_twice: 2,
    paid_outside_another_figure: 3,
    paid_both_ways: 3,
    offered: 7,
    taken_for_a_namesake: 4,
    namesake_has_a_gift: 2,
    goodwill_refund: 8,
    refund_with_goodwill: 3,
    gift_outside: 3,
    disputed: 10,
    threatens_a_dispute: 1,
    card_expired: 4,
}
OF_SELLERS: Table = {
    paid_outside: 5,
    paid_outside_and_undone: 2,
    paid_outside_twice: 1,
    paid_outside_another_figure: 1,
    offered: 2,
    seller_waits: 3,
}
NOISE: Table = {asks: 11, is_mistaken: 5, goodwill_refund: 3, gift_outside: 1}
