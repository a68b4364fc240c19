"""The stories that need no optional feature, and meet a cause in `causes.toml`.

No other story may meet that cause, so that it shows only once its habit has begun.
"""

from collections.abc import Callable

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.live.traffic import DAYS, Story
from stripe_gym.envs.products.tickets.scenarios.callers import Caller
from stripe_gym.envs.products.tickets.scenarios.old_records import old_buyer
from stripe_gym.envs.products.tickets.traffic_everyday import pass_challenge
from stripe_gym.envs.products.tickets.traffic_house import House, habit
from stripe_gym.grading import expect, unless
from stripe_gym.grading.replies import Reply
from stripe_gym.simulator.payments import outside

_SECOND_MOVE = DAYS - 3  # So late in the month that the right to return lasts into the next.


def presses_twice(t: House) -> None:
    buyer = t.customer()
    t.buy(buyer, t.seats(), payment_method=t.g.save_card(buyer), trouble=t.g.network.overlap)


def phones_during_errors(t: House) -> None:
    def hide_payment(ask: Callable[[], Reply]) -> None:
        t.g.network.aim([t.g.network.saved_error_after_paying])
        ask()

    t.sell(t.customer(), t.seats(), trouble=hide_payment)


def is_cancelled_while_paying(t: House) -> None:
    t.cancel(pass_challenge(t, t.customer()))


def has_a_refund_sent_back(t: House) -> Story:
    """The refund's first event comes after the news of its failure."""
    g, sale = t.g, t.buy(t.customer(), t.seats())
    charge = t.last_charge(sale.buyer)
    yield t.rng.randint(1, 4)
    t.give_back(sale)
    g.work()
    refunds = g.objects("refund", charge=charge)
    expect(unless(refunds, "the refund was not sent"))
    late = g.events.take(refunds[0]["id"])
    yield 2
    g.outside(outside.fail_refund, refunds[0]["id"])
    g.send([*g.events.take(refunds[0]["id"]), *late])
    yield 1
    for failed in g.manager.rows("/api/staff/refunds/failed"):
        if failed["order"] == sale.id:
            g.manager.do(f"/api/staff/refunds/{failed['id']}/retry")


def returns_after_two_moves(t: House) -> Story:
    g, tier = t.g, t.rng.choice(t.announce())
    sale, later = (t.buy(each, t.seats(tier=tier)) for each in (t.customer(), t.stranger()))
    g.reschedule(tier, tier.starts_at + 7 * DAY)
    yield _SECOND_MOVE - t.day
    g.reschedule(tier, tier.starts_at + 21 * DAY)
    refunds = {later.buyer.email: later.bill.tickets[0].total}
    t.promise(0, later.buyer, f"{later.path}/returns", refunds, tickets=later.tickets[:1])
    yield t.rng.randint(1, 2)
    t.give_back(sale, amount=sale.bill.tickets[0].total)


def buys_as_a_founder(t: House) -> None:
    seats = t.seats()
    t.buy(old_buyer(t.g, "founder"), seats, t.g.bill(*seats, fee=False))


def books_at_the_old_hotel(t: House) -> None:
    t.book(Caller(t.g, t.g.facts["old_partner"]["key"]), t.guest(), t.seats(), fee=False)


def books_a_gala_at_a_hotel(t: House) -> None:
    (tier,) = t.announce(0, t.rng.randrange(35_000, 60_000, 500))
    for _ in range(t.rng.randint(1, 2)):
        t.book(t.partner(), t.guest(), t.seats(tier=tier))


def orders_as_prices_rise(t: House) -> None:
    g, tier, buyer = t.g, t.rng.choice(t.announce()), t.customer()
    hold = g.hold(buyer, *(seats := t.seats(tier=tier)))
    dearer = tier._replace(price=tier.price + t.rng.randrange(250, 1500, 50))
    g.change(tier, price=dearer.price)
    t.order(buyer, hold, g.bill(*seats))
    t.buy(t.customer(), t.seats(tier=dearer))


def buys_in_several_tiers(t: House) -> None:
    tiers = t.rng.sample(t.show(), t.rng.randint(2, 3))
    t.buy(t.customer(), tiers[:1] * t.rng.randint(0, 1) + tiers)


def returns_several_at_once(t: House) -> Story:
    sale = t.buy(t.customer(), t.seats(2))
    yield t.rng.randint(1, 8)
    t.give_back(sale, t.rng.randint(2, len(sale.tickets)))


def returns_through_a_manager(t: House) -> Story:
    sale = t.buy(t.customer(), t.seats())
    yield t.rng.randint(1, 8)
    count = t.rng.randint(1, len(sale.tickets))
    t.g.manager.do(f"{sale.staff_path}/returns", tickets=sale.tickets[:count])
    t.owe(sale.buyer.email, -count * sale.bill.tickets[0].total)


def returns_during_an_outage(t: House) -> Story:
    sale = t.buy(t.customer(), t.seats())
    yield t.rng.randint(1, 8)
    with t.g.stripe_unavailable():
        t.give_back(sale)


def is_cancelled_in_dispute(t: House) -> Story:
    g, sale = t.g, t.buy(t.stranger(), t.seats())
    yield t.rng.randint(1, 5)
    dispute = g.outside(outside.open_dispute, t.last_charge(sale.buyer))
    yield 1
    t.cancel(sale)
    yield t.rng.randint(1, 3)
    g.outside(outside.close_dispute, dispute["id"], won=True)


HABITS = (
    habit(presses_twice, "ordering twice at once", 1.3),
    habit(phones_during_errors, "buying while Stripe has errors", 1.3),
    habit(is_cancelled_while_paying, "having an order cancelled while paying", 1.3),
    habit(has_a_refund_sent_back, "getting a refund that the bank sent back", 1.3, 7),
    habit(returns_after_two_moves, "returning a ticket for a show that moved twice", 1.1, 18),
    habit(buys_as_a_founder, "buying as a founder", 0.3),
    habit(books_at_the_old_hotel, "booking through a partner of long standing", 1.8),
    habit(books_a_gala_at_a_hotel, "booking dear tickets through a partner", 0.9),
    habit(orders_as_prices_rise, "ordering a hold after a change of price", 1.2),
    habit(buys_in_several_tiers, "buying tickets of several tiers", 2),
    habit(returns_several_at_once, "returning several tickets", 1.4, 8),
    habit(returns_through_a_manager, "returning tickets through a manager", 1.4, 8),
    habit(returns_during_an_outage, "returning a ticket while Stripe is down", 1.4, 8),
    habit(is_cancelled_in_dispute, "having an order cancelled during a dispute", 1.2, 9),
)
