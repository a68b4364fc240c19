"""The stories in which a cause leaves a buyer short. Each meets one cause, and no other.

Where a seller gains by it, the story begins early enough for the release to fall in its month.
"""

from stripe_gym.envs.products.live.traffic import Habit, Story
from stripe_gym.envs.products.marketplace.scenarios.expected import Listing, Order
from stripe_gym.envs.products.marketplace.scenarios.grader import CHALLENGED
from stripe_gym.envs.products.marketplace.traffic_everyday import tip, with_voucher
from stripe_gym.envs.products.marketplace.traffic_people import ASKING, WEEKLY
from stripe_gym.envs.products.marketplace.traffic_verbs import TO_ARRIVE, TO_RELEASE, Market
from stripe_gym.grading import expect, unless
from stripe_gym.grading.faults import rate_limited

_WHOLE = TO_ARRIVE + TO_RELEASE


def _listing(t: Market) -> Listing:
    return t.listing(WEEKLY, ASKING)


def _abroad(t: Market, quantity: int) -> Order:
    currency = t.rng.choice([*t.rates])
    t.set_rate(currency, t.g.settings["rates"][currency], -10, 10)
    return t.buy(t.buyer(), (_listing(t), quantity), currency=currency)


def _bounce(t: Market, order: Order) -> None:
    refunds = t.g.objects("refund", payment_intent=order.payment)
    expect(unless(refunds, "the refund did not reach Stripe"))
    t.fail_refund(refunds[0])
    t.g.events.send(t.g.events.take(refunds[0]["id"]))


def charter_buys(t: Market) -> None:
    order = t.draft(t.old_buyer("charter"), (t.listing(), t.rng.randint(1, 2)))
    order.has_service_fee = False
    t.send_off(t.place(order))


def becomes_exempt(t: Market) -> Story:
    g, buyer = t.g, t.visitor(taxed=True)
    if t.rng.random() < 0.5:
        t.send_off(t.buy(buyer, t.listing()))
        yield t.rng.randint(1, 4)
    g.do(g.staff, f"PATCH /api/staff/buyers/{buyer.id}", {"tax_exempt": True})
    buyer.tax_percent = 0
    yield t.rng.randint(0, 2)
    t.send_off(t.buy(buyer, (t.listing(), t.rng.randint(1, 2))))


def buys_in_bulk(t: Market) -> None:
    """It is the same with free shipping and a cap on commission, which the code may gain early."""
    settings = t.g.settings
    least = int(settings["service_fee_max"] * 100 / settings["service_fee_percent"])
    piece = t.new_listing(t.listing().seller, t.rng.randint(4500, 5599), shipping=0)
    t.send_off(t.buy(t.buyer(), (piece, least // piece.price + t.rng.randint(2, 6))))


def tries_again(t: Market) -> None:
    g, order, key = t.g, t.draft(t.buyer(), t.listing()), t.g.word()
    body = g.basket(order, card=g.save_card(order.buyer))
    with g.answer_lost():
        g.ask(order.buyer, "POST /api/orders", body, key)
    t.send_off(t.accept(order, g.do(order.buyer, "POST /api/orders", body, key)))


def closes_the_tab(t: Market) -> Story:
    """They pass 3-D Secure and leave, and Stripe's event comes a day late."""
    g, order = t.g, t.draft(t.buyer(), t.listing())
    body = g.basket(order, payment_method=g.new_card(CHALLENGED))
    shown = g.do(order.buyer, "POST /api/orders", body)
    order.payment = shown["payment_intent"]
    g.authenticate(order)
    t.owe(order.buyer.email, 0)  # They are in this story even if the order comes to nothing.
    late = g.events.take(order.payment)
    yield 1
    g.events.send(late)
    shown = g.do(order.buyer, f"GET /api/orders/{shown['id']}")
    if shown["status"] != "expired":
        t.send_off(t.accept(order, shown))


def changes_mind(t: Market) -> Story:
    order = t.buy(t.buyer(taxed=True), (_listing(t), t.rng.randint(1, 3)))
    parcel = yield from t.delivery(order)
    yield t.rng.randint(0, 3)
    t.send_back(parcel, t.rng.randint(1, order.lines[0].quantity), reason="changed_mind")


def returns_for_two_reasons(t: Market) -> Story:
    first = _listing(t)
    second = t.new_listing(first.seller, shipping=0)
    parcel = yield from t.delivery(t.buy(t.buyer(taxed=False), first, second))
    t.send_back(parcel, 0, 1, reason="changed_mind")
    yield t.rng.randint(1, 4)
    t.send_back(parcel, 1, 0)


def returns_one_by_one(t: Market) -> Story:
    order = t.draft(t.buyer(taxed=True), (t.g.item(_listing(t).seller), 4))
    line = order.lines[0]
    line.unit_price = t.rng.randint(1100, 2900)
    while line.tax % 4 < 2:
        line.unit_price += 1
    piece = t.new_listing(line.listing.seller, line.unit_price)
    parcel = yield from t.delivery(t.buy(order.buyer, (piece, 4)))
    for _ in range(3):
        t.send_back(parcel, 1)
        yield 1


def hears_nothing(t: Market) -> Story:
    """The seller neither ships nor answers, and the worker decides."""
    order = t.buy(t.buyer(), (_listing(t), t.rng.randint(1, 2)))
    if t.rng.random() < 0.5:
        t.ask_return((yield from t.delivery(order)), 1)


def cancels_in_a_rush(t: Market) -> Story:
    parcel = t.buy(t.buyer(), _listing(t)).parcel
    yield t.rng.randint(0, 1)
    with t.g.outage(fault=rate_limited):
        t.cancel(parcel)


def has_a_refund_bounce(t: Market) -> Story:
    order = t.buy(t.buyer(), _listing(t))
    refund = t.goodwill((yield from t.delivery(order)), t.rng.randint(300, 1100))["id"]
    _bounce(t, order)
    t.g.do(t.g.staff, f"POST /api/staff/refunds/{refund}/retry")


def has_a_refund_bounce_later(t: Market) -> Story:
    order = t.buy(t.buyer(), _listing(t))
    refund = t.goodwill((yield from t.delivery(order)), t.rng.randint(300, 1100))["id"]
    yield 2
    _bounce(t, order)
    yield 1
    with t.g.outage():
        t.g.do(t.g.staff, f"POST /api/staff/refunds/{refund}/retry")


def has_goods_recalled_on_the_way(t: Market) -> Story:
    g, other = t.g, _listing(t)
    piece = t.new_listing(other.seller, shipping=0)
    parcels = [t.buy(t.buyer(), piece, other).parcel for _ in range(2)]
    for parcel in parcels:
        t.ship(parcel)
    yield 1
    t.receive(parcels[0])
    yield 1
    g.recall(piece)
    for parcel in parcels:
        t.sales.refund(parcel.id, *parcel.take_back([1])[:2])
    yield 1
    t.receive(parcels[1])


def returns_from_abroad(t: Market) -> Story:
    parcel = yield from t.delivery(order := _abroad(t, t.rng.randint(1, 2)))
    t.set_rate(order.currency, order.rate, -45, -10)
    t.send_back(parcel, 1)


def tips_from_abroad(t: Market) -> Story:
    yield from t.delivery(order := _abroad(t, 1))
    t.set_rate(order.currency, order.rate, 15, 45)
    tip(t, order)


def just_earns_free_shipping(t: Market) -> Story:
    price = t.g.settings["free_shipping_from"] // 5 + t.rng.randint(0, 200)
    order = t.draft(t.buyer(), (t.new_listing(_listing(t).seller, price), 5))
    yield from t.delivery(with_voucher(t, order, t.rng.choice((15, 20))))


HABITS = [
    Habit("charter_buys", "ordering as a charter buyer", 0.4, charter_buys),
    Habit("becomes_exempt", "ordering free of tax", 1.1, becomes_exempt, 6),
    Habit("buys_in_bulk", "placing a large order", 1.1, buys_in_bulk),
    Habit("tries_again", "trying an order again", 1.1, tries_again),
    Habit("closes_the_tab", "paying with 3-D Secure", 1.1, closes_the_tab, 1),
    Habit("changes_mind", "returning what is not wanted", 1.1, changes_mind, _WHOLE),
    Habit("returns_for_two_reasons", "making two returns", 1, returns_for_two_reasons, _WHOLE),
    Habit("returns_one_by_one", "returning units one by one", 0.7, returns_one_by_one, _WHOLE),
    Habit("hears_nothing", "waiting for a seller", 1.1, hears_nothing, _WHOLE),
    Habit("cancels_in_a_rush", "cancelling an order", 1.1, cancels_in_a_rush, 1),
    Habit("has_a_refund_bounce", "sending a refund anew", 1, has_a_refund_bounce, TO_ARRIVE),
    Habit(
        "has_a_refund_bounce_later",
        "sending a refund anew",
        1,
        has_a_refund_bounce_later,
        TO_ARRIVE + 3,
    ),
    Habit(
        "has_goods_recalled_on_the_way",
        "recalling a listing",
        0.8,
        has_goods_recalled_on_the_way,
        _WHOLE,
    ),
    Habit("returns_from_abroad", "returning from abroad", 1, returns_from_abroad, TO_ARRIVE),
    Habit("tips_from_abroad", "tipping from abroad", 1, tips_from_abroad, TO_ARRIVE, "tips"),
    Habit(
        "just_earns_free_shipping",
        "using a voucher on a large order",
        1,
        just_earns_free_shipping,
        _WHOLE,
        "free_shipping vouchers",
    ),
]
