"""The narrow habits that meet the causes. In each, the money is wrong before the story ends."""

from functools import partial
from itertools import repeat

from stripe_gym.envs.products.live.traffic import Habit, Story
from stripe_gym.envs.products.subscriptions.history_model import Coupon
from stripe_gym.envs.products.subscriptions.scenarios.amounts import days, percent
from stripe_gym.envs.products.subscriptions.scenarios.answers import answer
from stripe_gym.envs.products.subscriptions.traffic_subscribers import Subscriber, Sum
from stripe_gym.envs.products.subscriptions.traffic_usual import (
    full_house,
    invitation,
    subscribe_exempt,
)
from stripe_gym.envs.products.subscriptions.traffic_verbs import (
    SEATS,
    SOON,
    SUBSCRIBE,
    Desk,
    has_room,
    order_of,
)
from stripe_gym.grading import expect, unless
from stripe_gym.simulator.payments import outside
from stripe_gym.staging.faults import server_error

WEIGHT = 0.8


def _starts_apart(t: Desk, plan: str = "", country: str = "") -> Subscriber:
    s = t.new_subscriber(plan, country)
    s.is_apart = True
    return s


def grows_while_leaving(t: Desk) -> Story:
    t.cancel(s := t.renewing_soon(t.g.pick(("starter", "team")), has_room))
    yield t.rng.randint(1, 2)
    t.add_seats(s)


def moves_down(t: Desk) -> None:
    starter = t.g.amounts.terms("starter")
    s = t.renewing_soon(
        t.g.pick(("team", "team", "business")),
        lambda each: starter.seats < each.terms.seats <= 8 and each.terms.seat > starter.seat,
    )
    t.downgrade(s)


def shrinks_and_upgrades(t: Desk) -> Story:
    s = t.renewing_soon("starter", has_room)
    t.add_seats(s, t.rng.randint(6, 8) - s.terms.seats)
    yield 1
    t.drop_seats(s)
    yield 1
    t.upgrade(s)


def gets_free_seats(t: Desk) -> Story:
    s = t.renewing_soon("team", lambda each: each.terms.seats >= each.terms.included)
    t.add_seats(s)
    yield 1
    t.reprice(s, s.terms.base, 0)


def replays_its_order(t: Desk) -> Story:
    s, terms, key = t.sign_up(), t.terms(), t.reference()
    t.subscribe(s, terms, key)
    yield t.rng.randint(1, 5)
    t.claim_guarantee(s)
    yield t.rng.randint(1, 4)
    t.g.do(s, SUBSCRIBE, order_of(terms), 201, key)


def times_out_in_the_app(t: Desk) -> Story:
    s = _starts_apart(t, "team")
    yield t.rng.randint(1, 12)
    body = {"add": t.rng.randint(1, 4), "ref": t.reference()}
    t.g.network.aim([t.g.network.blackout], must_strike=False)
    t.g.ask(s, "POST /v1/seats", body)
    t.g.network.mend()
    t.add_seats_in_app(s, body)


def phones_while_clicking(t: Desk) -> Story:
    s = _starts_apart(t, "team")
    yield t.rng.randint(1, 12)
    new = s.terms.plus_seats(t.rng.randint(1, 4))
    by_customer = partial(t.g.ask, s, SEATS, {"seats": new.seats})
    by_staff = partial(t.g.ask, t.g.staff_token, f"POST {s.path}/seats", {"seats": new.seats})
    answer(SEATS, t.g.network.overlap(by_customer, rival=by_staff)[0])
    t.owe_rise(s, new)


def invites_a_member_again(t: Desk) -> Story:
    s = full_house(t)
    yield t.rng.randint(1, 12)
    t.g.refuse(s, "POST /api/members", invitation(s.email), "email_taken")


def grows_and_is_closed(t: Desk) -> Story:
    s = _starts_apart(t, "team")
    first = Sum(s.terms.price), s.start
    yield t.rng.randint(1, 5)
    more = t.add_seats(s), t.g.today
    yield t.rng.randint(1, 7)
    t.terminate(s, s.rate, first, more)


def moves_and_is_closed(t: Desk) -> Story:
    s = _starts_apart(t, country=t.g.company.country)
    rate = s.rate
    yield t.rng.randint(1, 5)
    t.move(s)
    yield t.rng.randint(1, 7)
    t.terminate(s, rate, (Sum(s.terms.price), s.start))


def moves_and_grows(t: Desk) -> Story:
    s = _starts_apart(t, "team", t.g.company.country)
    yield t.rng.randint(1, 5)
    t.move(s)
    yield t.rng.randint(1, 7)
    t.add_seats(s)


def is_a_charity(t: Desk) -> None:
    home = t.g.company.country
    subscribe_exempt(t, t.sign_up(home, tax_id=t.tax_id(home)))


def has_closed_the_card(t: Desk) -> Story:
    s = _starts_apart(t)
    yield t.rng.randint(1, 5)
    amount, before = percent(s.terms.price, t.rng.randint(20, 90)), len(t.g.objects("refund"))
    t.g.credit_note(s.invoice, amount)
    t.owe_credit(s, amount)
    refunds = t.g.objects("refund")
    expect(unless(len(refunds) > before, "no refund was sent"))
    yield t.rng.randint(2, 6)
    t.g.outside(outside.fail_refund, refunds[0]["id"])


def leaves_in_an_outage(t: Desk) -> Story:
    s = _starts_apart(t)
    yield t.rng.randint(1, 6)
    t.g.network.aim(repeat(server_error), at="POST /v1/refunds", must_strike=False)
    t.claim_guarantee(s)


def brings_a_large_team(t: Desk) -> None:
    t.bring_over(t.g.amounts.terms("team", t.rng.randint(5, 14)), t.soon())


def brings_a_year_and_grows(t: Desk) -> Story:
    renews_on = t.g.today + days(t.rng.randint(40, 120))
    s = t.bring_over(t.g.amounts.terms("team", interval="year"), renews_on)
    yield t.rng.randint(1, 6)
    t.add_seats(s)


def grows_on_a_first_month_offer(t: Desk) -> Story:
    s = t.with_coupon(Coupon(t.g.pick((25, 40, 50)), 0, 1))
    s.is_apart = True
    yield t.rng.randint(1, 10)
    t.add_seats(s)


def stores_and_is_closed(t: Desk) -> Story:
    s, addons = t.sign_up(), {"storage": t.rng.randint(1, 6)}
    first = t.subscribe(s, t.g.amounts.with_addons(t.terms(), **addons), addons=addons)
    yield t.rng.randint(1, 12)
    t.terminate(s, s.rate, (first, s.start))


def has_a_busy_month(t: Desk) -> Story:
    t.upgrade(s := t.renewing_soon("starter"))
    yield 1
    t.use(s, 0.65, 1.1)
    yield 1
    t.downgrade(s)


def works_on_renewal_day(t: Desk) -> Story:
    t.use(s := t.renewing_soon(t.g.pick(("starter", "team"))), 0.85, 1.1)
    yield (s.end - t.g.today).days
    t.use(s, 0.6, 0.95)


def uses_up_its_year(t: Desk) -> None:
    terms = t.g.amounts.terms(t.g.pick(("starter", "team")), interval="year")
    t.use(t.bring_over(terms, t.soon()), 11.1, 12)


def works_hard_and_leaves(t: Desk) -> Story:
    t.use(s := _starts_apart(t, "starter"), 1.1, 3)
    yield t.rng.randint(1, 6)
    t.claim_guarantee(s)


def moves_and_calls_off(t: Desk) -> Story:
    s = t.sign_up(t.g.company.country)
    (order, amount), rate, s.is_apart = t.order_service(s, "now"), s.rate, True
    yield t.rng.randint(1, 5)
    t.move(s)
    yield t.rng.randint(1, 5)
    t.cancel_service(s, order, amount, rate)


HABITS = tuple(
    Habit(play.__name__, doing, WEIGHT, play, longest, when)
    for play, doing, longest, when in (
        (grows_while_leaving, "adding seats after cancelling", SOON, ""),
        (moves_down, "choosing a lower plan", SOON, ""),
        (shrinks_and_upgrades, "changing seats and plan", SOON, ""),
        (gets_free_seats, "repricing a subscription", SOON, ""),
        (replays_its_order, "repeating an old request", 9, ""),
        (times_out_in_the_app, "adding seats in the desktop app", 12, ""),
        (phones_while_clicking, "adding seats with support's help", 12, ""),
        (invites_a_member_again, "inviting a colleague", 12, ""),
        (grows_and_is_closed, "terminating with a refund", 12, ""),
        (moves_and_is_closed, "terminating with a refund", 12, ""),
        (moves_and_grows, "adding seats after a move", 12, ""),
        (is_a_charity, "subscribing free of tax", 0, ""),
        (has_closed_the_card, "issuing a credit note", 11, ""),
        (leaves_in_an_outage, "using the guarantee", 6, ""),
        (brings_a_large_team, "importing a customer", SOON, ""),
        (brings_a_year_and_grows, "adding seats after an import", 6, ""),
        (grows_on_a_first_month_offer, "adding seats with a coupon", 10, "coupons"),
        (stores_and_is_closed, "terminating with a refund", 12, "addons"),
        (has_a_busy_month, "upgrading for a month", SOON, "usage"),
        (works_on_renewal_day, "reporting usage", SOON, "usage"),
        (uses_up_its_year, "reporting usage", SOON, "usage"),
        (works_hard_and_leaves, "using the guarantee", 6, "usage"),
        (moves_and_calls_off, "cancelling a service", 10, "services"),
    )
)
