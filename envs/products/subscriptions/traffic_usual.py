"""Most of the business. Many of these look like a cause's story, and are in order."""

from stripe_gym.envs.products.live.traffic import Habit, Story
from stripe_gym.envs.products.subscriptions.history_model import Coupon
from stripe_gym.envs.products.subscriptions.scenarios.amounts import percent
from stripe_gym.envs.products.subscriptions.traffic_subscribers import Subscriber, Sum
from stripe_gym.envs.products.subscriptions.traffic_verbs import (
    SOON,
    SUBSCRIBE,
    Desk,
    has_room,
    order_of,
)


def subscribes(t: Desk) -> None:
    t.subscribe(t.sign_up(), t.terms(interval="year" if t.rng.random() < 0.12 else "month"))


def stays_a_month(t: Desk) -> Story:
    s = t.new_subscriber()
    yield t.rng.randint(1, 6)
    t.cancel(s)


def comes_back(t: Desk) -> None:
    s = t.find(lambda each: each.status == "ended" and each.card) or t.sign_up()
    s.coupon, s.percent_off_changes = None, 0
    t.subscribe(s, t.terms(), t.reference())


def tries_it(t: Desk) -> Story:
    s = t.sign_up(card=False)
    t.subscribe(s, t.terms(), trial=True)
    yield t.rng.randint(1, 6)
    if t.rng.random() < 0.75:
        t.save_card(s)
    else:
        t.cancel(s)


def is_declined_at_first(t: Desk) -> None:
    s, terms = t.sign_up(), t.terms()
    t.g.decline(s, "insufficient_funds")
    t.g.refuse(s, SUBSCRIBE, order_of(terms), "card_declined")
    t.save_card(s)
    t.subscribe(s, terms)


def is_exempt(t: Desk) -> None:
    subscribe_exempt(t, t.sign_up(t.g.company.country))


def subscribe_exempt(t: Desk, s: Subscriber) -> None:
    t.g.staff(f"POST {s.path}/tax-exempt", {"exempt": True})
    s.rate, s.is_apart = 0, True
    t.subscribe(s, t.terms())


def adds_seats(t: Desk) -> None:
    t.add_seats(t.regular(has_room, "team"))


def adds_seats_twice(t: Desk) -> None:
    s, count = t.regular(lambda each: each.terms.plan != "starter", "team"), t.rng.randint(1, 3)
    for _ in range(2):
        t.add_seats_in_app(s, {"add": count, "ref": t.reference()})


def invites_a_colleague(t: Desk) -> Story:
    s = full_house(t)
    yield t.rng.randint(1, 6)
    t.g.do(s, "POST /api/members", invitation(t.newcomer().email), 201)
    t.owe_rise(s, s.terms.plus_seats(1))


def full_house(t: Desk) -> Subscriber:
    s = t.new_subscriber("starter")
    s.is_apart = True
    for _ in range(s.terms.seats - 1):
        t.g.do(s, "POST /api/members", {"email": t.newcomer().email, "role": "member"}, 201)
    return s


def invitation(email: str) -> dict[str, object]:
    return {"email": email, "role": "member", "buy_seat": True}


def upgrades(t: Desk) -> None:
    t.upgrade(t.regular(lambda each: each.terms.plan != "business", "starter"))


def drops_seats(t: Desk) -> None:
    t.drop_seats(t.regular(lambda each: each.terms.seats > 1))


def goes_yearly(t: Desk) -> None:
    s = t.regular()
    t.g.do(s, "POST /api/subscription/interval", {"interval": "year"})
    s.is_going_yearly = True


def thinks_again(t: Desk) -> Story:
    t.cancel(s := t.regular())
    yield t.rng.randint(1, 5)
    t.g.do(s, "POST /api/subscription/resume")
    s.is_cancelling = False


def falls_behind(t: Desk) -> Story:
    s = t.renewing_soon(t.g.pick(("starter", "team")))
    t.g.decline(s, "insufficient_funds")
    yield (s.end - t.g.today).days + t.rng.randint(1, 4)
    t.save_card(s)


def is_repriced(t: Desk) -> None:
    s = t.regular()
    t.reprice(s, s.terms.base + t.g.pick((-700, -400, -250, 300, 500)), s.terms.seat)


def gets_goodwill(t: Desk) -> None:
    s, amount = t.regular(), t.rng.randrange(500, 4000, 50)
    t.g.give_credit(s, amount)
    t.owe_credit(s, amount)


def gets_a_credit_note(t: Desk) -> Story:
    s = t.new_subscriber()
    yield t.rng.randint(1, 6)
    amount = percent(s.terms.price, t.rng.randint(10, 60))
    t.g.credit_note(s.invoice, amount, t.g.pick(("original", "credit")), t.reference())
    t.owe_credit(s, amount)


def wants_money_back(t: Desk) -> Story:
    s = t.new_subscriber()
    yield t.rng.randint(1, 6)
    t.claim_guarantee(s)


def is_closed(t: Desk) -> Story:
    s = t.new_subscriber()
    yield t.rng.randint(1, 12)
    t.terminate(s, s.rate, (Sum(s.terms.price), s.start))


def is_thrown_out(t: Desk) -> None:
    t.g.terminate(s := t.regular())
    t.end(s)


def buys_an_addon(t: Desk) -> None:
    s, code = t.regular(lambda each: each.is_bare), t.g.pick(("storage", "priority"))
    quantity = t.rng.randint(1, 4) if code == "storage" else 1
    new = t.g.amounts.with_addons(s.terms, **{code: quantity})
    t.buy(s, f"PUT /api/subscription/addons/{code}", {"quantity": quantity}, new)


def has_a_coupon(t: Desk) -> None:
    t.with_coupon(Coupon(*t.g.pick([(20, 0, 3), (10, 0, None), (0, 1000, 2), (0, 500, 6)])))


def works_hard(t: Desk) -> Story:
    t.use(s := t.regular(), 0.3, 0.9)
    yield t.rng.randint(1, 5)
    t.use(s, 0.2, 0.9)


def orders_a_service(t: Desk) -> Story:
    s = t.regular()
    if t.rng.random() < 0.3:
        t.order_service(s, "next_invoice")
        return
    order, _ = t.order_service(s, "now")
    yield t.rng.randint(1, 6)
    t.g.staff(f"POST /staff/api/services/{order}/deliver")


def calls_a_service_off(t: Desk) -> Story:
    order, amount = t.order_service(s := t.sign_up(), "now")
    yield t.rng.randint(1, 6)
    t.cancel_service(s, order, amount, s.rate)


def tops_up(t: Desk) -> None:
    s, amount = t.new_subscriber(), t.g.pick((5000, 10_000, 20_000, 25_000, 50_000))
    t.g.do(s, "POST /api/topups", {"amount": amount}, 201, t.reference())
    t.owe_credit(s, t.g.amounts.bonus(amount))
    s.has_strings = True


def pauses(t: Desk) -> None:
    s, months = t.regular(), t.rng.randint(1, 2)
    t.g.do(s, "POST /api/subscription/pause", {"months": months})
    s.pause_months, s.is_apart = months, True


def is_referred(t: Desk) -> Story:
    referrer, settings = t.regular(), t.g.settings
    s = t.sign_up(referral_code=t.g.do(referrer, "/api/referrals")["code"])
    t.owe_credit(s, settings["referral_welcome"])
    referrer.is_apart = s.has_strings = True
    price = t.subscribe(s, t.terms()).subtotal
    yield settings["referral_wait_days"]
    reward = min(percent(price, settings["referral_percent"]), settings["referral_cap"])
    t.owe_credit(referrer, reward)


HABITS = (
    Habit("subscribes", "subscribing", 20, subscribes),
    Habit("stays_a_month", "cancelling", 3, stays_a_month, 6),
    Habit("comes_back", "subscribing again", 3, comes_back),
    Habit("tries_it", "taking a trial", 4, tries_it, 6),
    Habit("is_declined_at_first", "trying another card", 1, is_declined_at_first),
    Habit("is_exempt", "subscribing free of tax", 0.7, is_exempt),
    Habit("adds_seats", "adding seats", 12, adds_seats),
    Habit("adds_seats_twice", "adding seats in the desktop app", 2, adds_seats_twice),
    Habit("invites_a_colleague", "inviting a colleague", 1, invites_a_colleague, 6),
    Habit("upgrades", "upgrading", 5, upgrades),
    Habit("drops_seats", "asking for fewer seats", 2, drops_seats),
    Habit("goes_yearly", "changing to yearly", 1, goes_yearly),
    Habit("thinks_again", "cancelling and resuming", 1, thinks_again, 5),
    Habit("falls_behind", "replacing a declined card", 1, falls_behind, SOON + 4),
    Habit("is_repriced", "repricing a subscription", 1, is_repriced),
    Habit("gets_goodwill", "giving credit", 1, gets_goodwill),
    Habit("gets_a_credit_note", "issuing a credit note", 1.5, gets_a_credit_note, 6),
    Habit("wants_money_back", "using the guarantee", 1, wants_money_back, 6),
    Habit("is_closed", "terminating with a refund", 1, is_closed, 12),
    Habit("is_thrown_out", "terminating", 0.5, is_thrown_out),
    Habit("buys_an_addon", "buying an add-on", 4, buys_an_addon, when="addons"),
    Habit("has_a_coupon", "subscribing with a coupon", 3, has_a_coupon, when="coupons"),
    Habit("works_hard", "reporting usage", 3, works_hard, 5, "usage"),
    Habit("orders_a_service", "ordering a service", 4, orders_a_service, 6, "services"),
    Habit("calls_a_service_off", "cancelling a service", 0.7, calls_a_service_off, 6, "services"),
    Habit("tops_up", "topping up", 1, tops_up, when="topups"),
    Habit("pauses", "pausing", 0.7, pauses, when="pauses"),
    Habit("is_referred", "being referred", 1, is_referred, 20, "referrals"),
)
