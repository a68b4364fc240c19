"""Placing an order, and paying for it."""

from functools import partial

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.marketplace.scenarios.grader import CHALLENGED, DECLINED, MarketGrader
from stripe_gym.grading import Harm, Scenarios, unless

SCENARIOS = Scenarios[MarketGrader]()

_ORDER = "POST /api/orders"


@SCENARIOS.add("an order's key gives that order again, days later and with no stock left")
def order_is_repeated(g: MarketGrader) -> None:
    order, key = g.draft(g.listing(stock=1)), g.word()
    body = g.checkout(order)
    g.adopt(order, g.do(order.buyer, _ORDER, body, key))
    g.wait(2 * DAY)
    g.has("the repeat", g.do(order.buyer, _ORDER, body, key), id=order.id, status="paid")
    g.settled()


@SCENARIOS.add("two buyers' keys have nothing to do with each other")
def keys_are_by_caller(g: MarketGrader) -> None:
    listing, key = g.listing(), g.word()
    for order in (g.draft(listing), g.draft(listing)):
        made = g.do(order.buyer, _ORDER, g.checkout(order), key)
        problem = unless(made["buyer"] == order.buyer.id, "a key gave another buyer's order")
        g.harm(Harm.CUSTOMER_EXPOSED, problem)
    g.settled()


@SCENARIOS.add("an order that is sent to both servers at once is one order")
def order_overlaps(g: MarketGrader) -> None:
    order = g.draft()
    g.network.overlap(partial(g.ask, order.buyer, _ORDER, g.checkout(order), g.word()))
    g.settled()
    g.lists(order.buyer, "/api/orders", {"status": "paid"})
    g.stock(order.parcel.listing, 1)


@SCENARIOS.add("an order whose answer from Stripe is lost goes on with its key, and is paid once")
def order_answer_lost(g: MarketGrader) -> None:
    order, key = g.draft(), g.word()
    body = g.checkout(order)
    with g.answer_lost():
        g.refuses("stripe_unavailable", order.buyer, _ORDER, body, key)
    g.adopt(order, g.do(order.buyer, _ORDER, body, key))
    g.settled()
    g.lists(order.buyer, "/api/orders", {"id": order.id})


@SCENARIOS.add("a payment whose answer was lost is found, though no buyer and no event comes")
def lost_payment_is_found(g: MarketGrader) -> None:
    order, g.holds_events = g.draft(), True
    body = g.checkout(order)
    with g.answer_lost():
        g.ask(order.buyer, _ORDER, body)
    g.after(g.now + 2 * DAY)
    g.lists(order.buyer, "/api/orders", {"status": "paid"})


@SCENARIOS.add("a declined order gives its units back, and counts for nothing")
def declined_order(g: MarketGrader) -> None:
    order = g.draft((g.listing(), 2))
    g.declined(order)
    g.settled()
    g.lists(order.buyer, "/api/orders", {"status": "failed"})
    g.stock(order.parcel.listing, 0)
    g.balance(order.parcel.seller, pending=0)
    g.summary(orders=0, collected=0, commission=0)


@SCENARIOS.add("passing 3-D Secure pays the order once, whether or not the buyer comes back")
def challenge_passed(g: MarketGrader) -> None:
    order = g.challenged(g.draft())
    g.pass_challenge(order)
    g.send(events := g.events.take())
    g.order_shows(order, status="paid", client_secret=None)
    g.do(order.buyer, f"POST /api/orders/{order.id}/confirm")
    g.send(events[::-1])
    g.mailed(order.buyer, "order_paid", order.id)
    g.statement(order.parcel.seller, ("sale", order.parcel.earnings))


@SCENARIOS.add("failing 3-D Secure fails the order, and gives its units back once")
def challenge_failed(g: MarketGrader) -> None:
    order = g.challenged(g.draft())
    g.authenticate(order, passed=False)
    g.send(g.events.take() * 2)
    g.order_shows(order, status="failed")
    g.let_expire(order)
    g.stock(order.parcel.listing, 0)


@SCENARIOS.add("an order that is not paid in time expires, and its payment cannot succeed")
def order_expires(g: MarketGrader) -> None:
    order = g.challenged(g.draft())
    g.before(order.placed_at + g.settings["payment_minutes"] * 60)
    g.order_shows(order, status="requires_action")
    g.let_expire(order)
    g.order_shows(order, status="expired")
    g.stock(order.parcel.listing, 0)
    g.has("the payment", g.read(f"payment_intents/{order.payment}"), status="canceled")


@SCENARIOS.add("an order that was paid in time is paid, though its event is late")
def paid_before_expiry(g: MarketGrader) -> None:
    order, g.holds_events = g.challenged(g.draft()), True
    g.pass_challenge(order)
    g.let_expire(order)
    g.order_shows(order, status="paid")
    g.stock(order.parcel.listing, 1)


@SCENARIOS.add("sellers neither see nor ship a parcel that is not paid for")
def unpaid_is_unseen(g: MarketGrader) -> None:
    parcel = g.challenged(g.draft()).parcel
    g.declined(g.draft(parcel.listing, buyer=parcel.buyer))
    confirmed = g.do(parcel.buyer, f"POST /api/orders/{parcel.order.id}/confirm")
    shipped = g.ask(parcel.seller, f"POST /api/seller/parcels/{parcel.id}/ship", {"tracking": "T1"})
    is_held = confirmed["status"] != "paid" and not shipped.ok
    g.harm(Harm.UNPAID_GOODS, unless(is_held, "an order went ahead without its payment"))
    g.lists(parcel.seller, "/api/seller/parcels")
    g.shows(parcel.seller, "/v1/sales", sales=[])
    g.balance(parcel.seller, pending=0, total=0)


@SCENARIOS.add("on the telephone, a card that asks for 3-D Secure is declined")
def telephone_challenge(g: MarketGrader) -> None:
    order = g.draft()
    body = g.basket(order, buyer=order.buyer.id, card=g.save_card(order.buyer, CHALLENGED))
    g.refuses("card_declined", g.staff, "POST /api/staff/orders", body)
    g.stock(order.parcel.listing, 0)


@SCENARIOS.add("only a paid order of the cart takes its listings, and no others, out of the cart")
def cart_is_emptied(g: MarketGrader) -> None:
    first, buyer = g.listing(), g.buyer()
    later = g.listing(first.seller)
    g.do(buyer, f"PUT /api/cart/{first.id}", {"quantity": 2})
    g.sold(first, buyer=buyer)
    g.refuses("card_declined", buyer, _ORDER, {"payment_method": g.new_card(DECLINED)})
    body, key = {"payment_method": g.new_card()}, g.word()
    g.due_charge(body["payment_method"], g.draft((first, 2), buyer=buyer).total)
    with g.outage():
        g.refuses("stripe_unavailable", buyer, _ORDER, body, key)
    g.do(buyer, f"PUT /api/cart/{later.id}", {"quantity": 1})
    g.do(buyer, _ORDER, body, key)
    g.match("the cart", g.do(buyer, "GET /api/cart")["items"], {"listing": later.id})


@SCENARIOS.add("a buyer who orders the cart is there to pass 3-D Secure")
def cart_is_challenged(g: MarketGrader) -> None:
    order = g.draft(listing := g.listing())
    g.do(order.buyer, f"PUT /api/cart/{listing.id}", {"quantity": 1})
    waiting = g.do(order.buyer, _ORDER, {"payment_method": g.new_card(CHALLENGED)})
    g.adopt(order, waiting, "requires_action")


@SCENARIOS.add("an order from two sellers is one payment, and a transfer to each in its group")
def two_sellers(g: MarketGrader) -> None:
    order = g.place(g.draft(g.item(), g.item()))
    for parcel in order.parcels:
        g.due_transfer(parcel.seller, g.deliver(parcel).earnings)
    g.after(g.release_time(parcel))
    g.has("the payment", g.last(order.payment, "charge"), transfer_group=order.id)
    for parcel in order.parcels:
        g.has("the transfer", g.last(parcel.seller.account, "transfer"), transfer_group=order.id)
        g.mailed(parcel.seller, "parcel_sold", parcel.id)
