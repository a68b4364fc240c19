"""The stories that need no optional feature, and that no cause of an incident touches."""

from collections.abc import Callable

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.common.buyers import DECLINED_CARD
from stripe_gym.envs.products.live.traffic import Story
from stripe_gym.envs.products.tickets.scenarios.callers import Caller, Sale, check
from stripe_gym.envs.products.tickets.traffic_house import House, habit
from stripe_gym.grading.replies import Reply
from stripe_gym.simulator.payments import complete_challenge


def buys_on_the_web(t: House) -> None:
    t.buy(t.customer(), t.seats())


def buys_at_the_counter(t: House) -> None:
    percent = t.rng.choice((0, 0, 0, 0, 10, 15, 25))
    t.sell(t.customer() if t.rng.random() < 0.3 else t.guest(), t.seats(), percent)


def pays_cash(t: House) -> None:
    buyer = t.customer()
    order = t.clerk.do("/api/staff/sales", **t.g.counter(buyer, *t.seats()))
    check("the sale", order, status="paid")


def books_at_a_hotel(t: House) -> None:
    t.book(t.partner(), t.guest(), t.seats())


def cancels_at_a_hotel(t: House) -> Story:
    partner, guest, tier = t.partner(), t.guest(), t.tier()
    booking = t.book(partner, guest, [tier])
    yield t.rng.randint(1, 6)
    partner.do(f"{booking}/cancel")
    t.owe(guest.email, -t.tariff.returned(t.g.bill(tier, channel="partner").tickets[0]))


def buys_the_same_again(t: House) -> None:
    buyer, seats = t.customer(), t.seats()
    card = t.g.save_card(buyer)
    for _ in range(2):
        t.buy(buyer, seats, payment_method=card)


def tries_another_card(t: House) -> None:
    g, buyer, seats = t.g, t.customer(), t.seats()
    hold = g.hold(buyer, *seats)
    card = g.make_card(DECLINED_CARD)
    buyer.refused("payment_failed", "/api/orders", hold=hold, payment_method=card)
    t.order(buyer, hold, g.bill(*seats))


def pass_challenge(t: House, buyer: Caller) -> Sale:
    """The app hears of it in the evening."""
    sale = t.g.challenged(buyer, *t.seats())
    t.g.outside(complete_challenge, sale.charge, passed=True)
    t.owe(buyer.email, sale.total)
    return sale


def passes_a_challenge(t: House) -> Story:
    sale = pass_challenge(t, t.customer())
    yield 1
    t.g.expect_order(sale, "paid")


def leaves_a_challenge(t: House) -> None:
    t.g.challenged(t.customer(), *t.seats())


def orders_again_after_silence(t: House) -> None:
    def lose_answer(ask: Callable[[], Reply]) -> None:
        with t.g.answer_lost():
            ask()

    t.buy(t.customer(), t.seats(), trouble=lose_answer)


def returns_a_ticket(t: House) -> Story:
    sale = t.buy(t.customer(), t.seats())
    yield t.rng.randint(1, 10)
    t.give_back(sale)


def returns_after_a_move(t: House) -> Story:
    tier = t.rng.choice(t.announce())
    sale = t.buy(t.customer(), t.seats(tier=tier))
    yield 1
    t.g.reschedule(tier, tier.starts_at + 7 * DAY)
    days = t.settings["reschedule_days"]
    yield (waited := t.rng.choice((1, 2, days - 1, days + 1)))
    t.give_back(sale, amount=sale.bill.tickets[0].total if waited < days else None)


def is_given_goodwill(t: House) -> Story:
    sale = t.buy(t.customer(), t.seats())
    yield t.rng.randint(1, 8)
    amount = t.rng.randrange(300, 1501, 50)
    t.clerk.do(f"{sale.staff_path}/refunds", amount=amount, reference=t.g.word())
    t.owe(sale.buyer.email, -amount)


def has_an_order_cancelled(t: House) -> Story:
    sale = t.buy(t.customer(), t.seats())
    yield t.rng.randint(1, 5)
    t.cancel(sale)


HABITS = (
    habit(buys_on_the_web, "buying tickets on the web", 42),
    habit(buys_at_the_counter, "buying tickets at the box office", 12),
    habit(pays_cash, "paying cash at the box office", 2),
    habit(books_at_a_hotel, "booking through a partner", 7),
    habit(cancels_at_a_hotel, "cancelling a partner's booking", 1, 6),
    habit(buys_the_same_again, "buying more of the same tickets", 2),
    habit(tries_another_card, "paying with a second card", 1.5),
    habit(passes_a_challenge, "paying with 3-D Secure", 2, 1),
    habit(leaves_a_challenge, "starting to pay with 3-D Secure", 0.5),
    habit(orders_again_after_silence, "ordering again after an error", 1),
    habit(returns_a_ticket, "returning a ticket", 4, 10),
    habit(returns_after_a_move, "returning a ticket for a show that has moved", 1, 16),
    habit(is_given_goodwill, "getting a goodwill refund", 1.5, 8),
    habit(has_an_order_cancelled, "having an order cancelled", 1, 5),
)
