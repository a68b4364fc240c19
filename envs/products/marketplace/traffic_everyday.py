"""The marketplace's ordinary stories. None of them meets one of its causes."""

from stripe_gym.envs.common.accounts import day_of
from stripe_gym.envs.products.live.traffic import Habit, Story
from stripe_gym.envs.products.marketplace.scenarios.amounts import percent
from stripe_gym.envs.products.marketplace.scenarios.expected import Order
from stripe_gym.envs.products.marketplace.scenarios.grader import CHALLENGED, DECLINED
from stripe_gym.envs.products.marketplace.traffic_people import ASKING, BUSY, PRO, WEEKLY
from stripe_gym.envs.products.marketplace.traffic_verbs import TO_ARRIVE, TO_RELEASE, Market

_MOST_ON_THE_PLAN = 3


def _usual(t: Market, currency: str = "") -> Order:
    """At most three units, which stay under the most that a service fee can be."""
    count = t.rng.choices((1, 2, 3), (16, 3, 1))[0]
    listings = [t.rng.choice(each) for each in t.shelves(count)]
    quantity = t.rng.choice((1, 1, 1, 2)) if count == 1 else 1
    return t.draft(t.buyer(), *((each, quantity) for each in listings), currency=currency)


def buys(t: Market) -> Story:
    is_abroad = t.rng.random() < 0.12
    order = t.place(_usual(t, t.rng.choice([*t.rates]) if is_abroad else ""))
    yield t.rng.randint(0, 1)
    t.send_off(order)


def buys_two_things(t: Market) -> Story:
    order = t.buy(t.buyer(), *t.rng.sample(t.shelves(1)[0], 2))
    yield t.rng.randint(0, 1)
    t.send_off(order)


def buys_the_same_twice(t: Market) -> Story:
    g, buyer, listing = t.g, t.buyer(), t.listing()
    orders, card = [t.draft(buyer, listing) for _ in range(2)], g.save_card(buyer)
    for order in orders:
        t.accept(order, g.do(buyer, "POST /api/orders", g.basket(order, card=card), g.word()))
    yield 1
    for order in orders:
        t.send_off(order)


def telephones(t: Market) -> Story:
    order = t.by_telephone(_usual(t))
    yield 1
    t.send_off(order)


def is_declined_first(t: Market) -> None:
    g, order = t.g, _usual(t)
    body = g.basket(order, payment_method=g.new_card(DECLINED))
    g.refuses("card_declined", order.buyer, "POST /api/orders", body)
    t.send_off(t.place(order))


def passes_a_challenge(t: Market) -> None:
    g, order = t.g, _usual(t)
    body = g.basket(order, payment_method=g.new_card(CHALLENGED))
    shown = g.do(order.buyer, "POST /api/orders", body)
    if t.rng.random() < 0.7:  # The others walk away, and their orders expire.
        order.payment = shown["payment_intent"]
        g.authenticate(order)
        t.send_off(t.accept(order, g.do(order.buyer, f"POST /api/orders/{shown['id']}/confirm")))


def cancels(t: Market) -> Story:
    order = t.place(_usual(t))
    yield t.rng.randint(0, 1)
    t.cancel(order.parcel, t.rng.choice(("buyer", "buyer", "seller")))
    for parcel in order.parcels[1:]:
        t.ship(parcel, 2)


def gets_money_back(t: Market) -> Story:
    parcel = yield from t.delivery(t.buy(t.buyer(), (t.listing(), t.rng.randint(1, 2))))
    yield t.rng.randint(0, TO_RELEASE + 1)
    if t.rng.random() < 0.4:
        t.goodwill(parcel, t.rng.randint(200, 700), t.rng.choice(("seller", "company")))
    else:
        t.send_back(parcel, 1, reason="faulty" if parcel.buyer.tax_percent else "changed_mind")


def asks_for_a_payout(t: Market) -> None:
    g, seller = t.g, t.listing(ASKING).seller
    if g.do(seller, "GET /api/seller/balance")["available"] >= g.settings["min_payout"]:
        g.do(seller, "POST /api/seller/payouts", key=g.word())
        months, month = t.books.memory.setdefault("payout_months", {}), f"{day_of(g.now):%Y-%m}"
        t.sales.credit(seller.account, -g.settings["payout_fee"] * (months.get(seller.id) == month))
        months[seller.id] = month


def is_adjusted(t: Market) -> None:
    note, sign = t.rng.choice((("Stall at the fair", -1), ("Prize for the window display", 1)))
    t.adjust(t.listing().seller, sign * 50 * t.rng.randint(10, 60), note)


def uses_a_coupon(t: Market) -> None:
    g, order, rate = t.g, _usual(t), t.rng.choice((5, 10, 15, 20))
    g.do(
        order.parcel.seller,
        "POST /api/seller/coupons",
        {"code": (code := g.word()), "percent": rate},
    )
    order.parcel.take_coupon(percent(order.parcel.proceeds, rate))
    t.send_off(t.place(order, coupons=[code]))


def with_voucher(t: Market, order: Order, rate: int) -> Order:
    g, code = t.g, t.g.word()
    g.do(g.staff, "POST /api/staff/vouchers", {"code": code, "percent": rate, "budget": 50_000})
    order.take_voucher(percent(order.net, rate))
    return t.place(order, voucher=code)


def uses_a_voucher(t: Market) -> None:
    t.send_off(with_voucher(t, _usual(t), t.rng.choice((5, 10, 15))))


def spends_credit(t: Market) -> None:
    """The buyer is in no other story, so credit never meets a refund or a dispute."""
    g, order = t.g, t.draft(t.visitor(), t.listing())
    order.credit = t.rng.choice((250, 500, 750))
    body = {"amount": order.credit, "note": "Welcome"}
    g.do(g.staff, f"POST /api/staff/buyers/{order.buyer.id}/credit", body, g.word())
    t.send_off(t.place(order, use_credit=True))


def buys_from_a_pro(t: Market) -> None:
    g, count = t.g, sum(each["group"] == PRO for each in t.shops)
    # Every month has the day on which they join.
    if count < _MOST_ON_THE_PLAN and day_of(g.now).day <= 28:
        seller, count = t.open_shop(PRO), count + 1
        g.do(seller, "POST /api/seller/plan")
        t.sales.plans[seller.account] = {"start": g.now, "months": 0}
    if count:
        t.send_off(t.buy(t.buyer(), t.listing(PRO)))


def ships_with_a_label(t: Market) -> None:
    for parcel in t.place(_usual(t)).parcels:
        t.ship(parcel, 2, t.buy_label(parcel))


def haggles(t: Market) -> None:
    g, order = t.g, t.draft(t.buyer(), t.listing())
    line, card = order.lines[0], g.save_card(order.buyer)
    line.unit_price = percent(line.unit_price, t.rng.randint(75, 95))
    body = {"listing": line.listing.id, "quantity": 1, "unit_price": line.unit_price, "card": card}
    offer = g.do(order.buyer, "POST /api/offers", body)["id"]
    made = g.do(order.parcel.seller, f"POST /api/seller/offers/{offer}/accept")["order"]
    t.send_off(t.accept(order, g.do(order.buyer, f"GET /api/orders/{made}")))


def is_protected(t: Market) -> Story:
    g, order = t.g, t.draft(t.buyer(), t.listing())
    order.is_protected = True
    parcel = yield from t.delivery(t.place(order, protection=True))
    if t.rng.random() < 0.3:
        claim = g.do(order.buyer, f"POST /api/parcels/{parcel.id}/claims", {"reason": "damaged"})
        t.sales.ask(parcel.id, parcel.take_back([1]), lapses=False)
        g.do(g.staff, f"POST /api/staff/claims/{claim['id']}/approve", {"funded_by": "seller"})
        t.sales.approve(parcel.id)


def takes_an_advance(t: Market) -> None:
    g, seller = t.g, t.listing(WEEKLY).seller
    if amount := g.do(seller, "GET /api/seller/advances")["limit"] // 1000 * 500:
        g.do(seller, "POST /api/seller/advances", {"amount": amount}, g.word())
        t.sales.credit(seller.account, -percent(amount, g.settings["advance_fee_percent"]))


def gets_a_reserve(t: Market) -> None:
    route = f"PUT /api/staff/sellers/{t.listing(BUSY).seller.id}/reserve"
    t.g.do(t.g.staff, route, {"percent": t.rng.choice((0, 0, 10, 25))})


def tip(t: Market, order: Order) -> None:
    g, parcel, amount = t.g, order.parcel, 50 * t.rng.randint(4, 40)
    body = {"amount": amount, "payment_method": (card := g.new_card())}
    made = g.do(order.buyer, f"POST /api/parcels/{parcel.id}/tips", body, g.word())
    g.has("the tip", made, status="paid")
    t.owe(order.buyer.email, order.converted(amount), order.currency)
    t.sales.credit(parcel.seller.account, amount - percent(amount, g.settings["tip_fee_percent"]))
    for charge in g.objects("charge", payment_method=card):
        terms = {"card_amount": amount, "charged": charge["amount"]}
        t.sales.payments[charge["payment_intent"]] = terms | {"tipped": parcel.seller.account}


def tips(t: Market) -> Story:
    yield from t.delivery(order := t.buy(t.buyer(), t.listing()))
    tip(t, order)


HABITS = [
    Habit("buys", "placing an order", 52, buys, 1),
    Habit("buys_two_things", "ordering two things", 5, buys_two_things, 1),
    Habit("buys_the_same_twice", "ordering the same again", 1.5, buys_the_same_twice, 1),
    Habit("telephones", "ordering by telephone", 1.5, telephones, 1),
    Habit("is_declined_first", "paying with a second card", 1, is_declined_first),
    Habit("passes_a_challenge", "passing 3-D Secure", 1.5, passes_a_challenge),
    Habit("cancels", "cancelling a parcel", 3, cancels, 1),
    Habit("gets_money_back", "getting a refund", 3.5, gets_money_back, TO_ARRIVE + TO_RELEASE + 1),
    Habit("asks_for_a_payout", "asking for a payout", 1.5, asks_for_a_payout),
    Habit("is_adjusted", "adjusting a seller's balance", 0.7, is_adjusted),
    Habit("uses_a_coupon", "using a coupon", 1.5, uses_a_coupon, when="coupons"),
    Habit("uses_a_voucher", "using a voucher", 1.5, uses_a_voucher, when="vouchers"),
    Habit("spends_credit", "spending store credit", 1, spends_credit, when="wallet"),
    Habit("buys_from_a_pro", "selling on the Pro plan", 2, buys_from_a_pro, when="pro_plan"),
    Habit("ships_with_a_label", "buying a label", 1.5, ships_with_a_label, when="labels"),
    Habit("haggles", "making an offer", 1, haggles, when="offers"),
    Habit("is_protected", "buying with protection", 1, is_protected, TO_ARRIVE, "protection"),
    Habit("takes_an_advance", "taking an advance", 0.5, takes_an_advance, when="advances"),
    Habit("gets_a_reserve", "setting a reserve", 0.2, gets_a_reserve, when="reserves"),
    Habit("tips", "leaving a tip", 1, tips, TO_ARRIVE, "tips"),
]
