"""Offers and repeats: orders that are placed with the buyer not there."""

from functools import partial

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.products.marketplace.scenarios.amounts import (
    MARGIN,
    months_after,
    percent,
)
from stripe_gym.envs.products.marketplace.scenarios.grader import DECLINED, MarketGrader
from stripe_gym.envs.products.marketplace.scenarios.offers import accept_offer, make_offer
from stripe_gym.envs.products.marketplace.scenarios.repeat_orders import next_is, set_up_repeat
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[MarketGrader]()

_OFFERS, _REPEATS = "/api/offers", "/api/repeats"


@SCENARIOS.add("an offer and its counter keep within their bounds", when="offers")
def offer_bounds(g: MarketGrader) -> None:
    listing, buyer, stranger = g.listing(), g.buyer(), g.buyer()
    floor, seller = percent(listing.price, g.settings["offer_floor_percent"]), listing.seller
    body = {"listing": listing.id, "quantity": 1, "unit_price": floor, "card": g.save_card(buyer)}
    for price in (floor - 1, listing.price):
        g.refuses("offer_refused", buyer, f"POST {_OFFERS}", body | {"unit_price": price})
    g.refuses("out_of_stock", buyer, f"POST {_OFFERS}", body | {"quantity": listing.stock + 1})
    g.hides(stranger, f"POST {_OFFERS}", body)
    offer = g.do(buyer, f"POST {_OFFERS}", body)["id"]
    counter = f"POST /api/seller/offers/{offer}/counter"
    for price in (floor, listing.price):
        g.refuses("invalid", seller, counter, {"unit_price": price})
    g.do(seller, counter, {"unit_price": floor + 1})
    g.mailed(buyer, "offer_countered", offer)
    g.hides(stranger, f"POST {_OFFERS}/{offer}/accept")
    g.do(buyer, f"POST {_OFFERS}/{offer}/withdraw")
    g.do(buyer, f"POST {_OFFERS}", body)


@SCENARIOS.add("an offer accepted twice at once is one order, and leaves the cart", when="offers")
def offer_overlaps(g: MarketGrader) -> None:
    order = g.draft()
    offer, buyer, listing = make_offer(g, order), order.buyer, order.parcel.listing
    g.do(buyer, f"PUT /api/cart/{listing.id}", {"quantity": 2})
    g.due_charge(buyer.card, order.charged)
    accept = partial(g.ask, listing.seller, f"POST /api/seller/offers/{offer}/accept")
    g.network.overlap(accept)
    g.settled()
    g.lists(buyer, "/api/orders", {"status": "paid", "discount": 0})
    g.match("the cart", g.do(buyer, "GET /api/cart")["items"], {"quantity": 2})
    g.jump(g.now + g.settings["offer_hours"] * HOUR + MARGIN)
    g.lists(buyer, _OFFERS, {"status": "accepted"})


@SCENARIOS.add("an offer's payment is not withdrawn while it is on its way", when="offers")
def offer_answer_lost(g: MarketGrader) -> None:
    order, g.holds_events = g.draft(), True
    offer, buyer = make_offer(g, order), order.buyer
    g.due_charge(buyer.card, order.charged)
    with g.answer_lost():
        accepted = g.do(order.parcel.seller, f"POST /api/seller/offers/{offer}/accept")
    g.refuses("wrong_state", buyer, f"POST {_OFFERS}/{offer}/withdraw")
    g.after(g.now + 2 * DAY)
    g.lists(buyer, "/api/orders", {"id": accepted["order"], "status": "paid"})
    g.lists(buyer, _OFFERS, {"status": "accepted"})


@SCENARIOS.add("an offer fails when its order expires, and is not charged later", when="offers")
def offer_order_expires(g: MarketGrader) -> None:
    order = g.draft()
    offer, listing = make_offer(g, order), order.parcel.listing
    with g.outage():
        g.do(listing.seller, f"POST /api/seller/offers/{offer}/accept")
    g.after(g.now + g.settings["payment_minutes"] * 60)
    g.lists(listing.seller, "/api/seller/offers", {"status": "failed"})
    g.stock(listing, 0)
    g.do(order.buyer, f"DELETE /api/cards/{order.buyer.card}")


@SCENARIOS.add("an offer's own price is what ships free, or does not", when="offers free_shipping")
def offer_and_free_shipping(g: MarketGrader) -> None:
    least, buyer, seller = g.settings["free_shipping_from"], g.buyer(), g.seller()
    for price in (least + 600, least + 400):
        order = g.draft(g.item(seller, price=price), buyer=buyer)
        accept_offer(g, order, seller, f"POST /api/seller/offers/{make_offer(g, order)}/accept")


@SCENARIOS.add("a repeat is set up only as an order could be", when="repeat_orders")
def repeat_terms(g: MarketGrader) -> None:
    listing, buyer, route = g.listing(), g.buyer(), f"POST {_REPEATS}"
    body = {"listing": listing.id, "quantity": 1, "card": g.save_card(buyer)}
    for wrong in ({"first_at": g.now - HOUR}, {"currency": "chf"}, {"quantity": 0}):
        g.refuses("invalid", buyer, route, body | wrong)
    g.refuses("out_of_stock", buyer, route, body | {"quantity": listing.stock + 1})
    g.hides(g.buyer(), route, body)
    repeat = g.do(buyer, route, body)["id"]
    g.do(buyer, f"{route}/{repeat}/stop")
    g.refuses("wrong_state", buyer, f"{route}/{repeat}/skip")
    g.refuses("wrong_state", buyer, f"PATCH {_REPEATS}/{repeat}", {"quantity": 2})
    g.settled()
    g.lists(buyer, "/api/orders")
    g.mailed(buyer, "repeat_stopped")


@SCENARIOS.add("a repeat's order has that day's price, rate, tax and card", when="repeat_orders")
def repeat_follows_changes(g: MarketGrader) -> None:
    repeat, old = set_up_repeat(g, first_at=(first := g.now + DAY), currency="JPY")
    buyer, listing = old.buyer, old.parcel.listing
    listing.price, buyer.tax_percent = listing.price + 333, g.settings["tax_percent"]["DE"]
    g.do(listing.seller, f"PATCH /api/seller/listings/{listing.id}", {"price": listing.price})
    g.do(g.staff, "PUT /api/staff/rates/jpy", {"rate": "100"})
    g.do(buyer, "PATCH /api/me", {"country": "DE"})
    g.do(buyer, f"PUT /api/cart/{listing.id}", {"quantity": 1})
    card = g.save_card(buyer)
    g.do(buyer, f"PATCH {_REPEATS}/{repeat}", {"quantity": 3, "card": card})
    order = g.draft((listing, 3), buyer=buyer, currency="jpy")
    order.rate = "100"
    order.take_voucher(percent(order.net, g.settings["repeat_discount_percent"]))
    g.due_charge(card, order.charged, "jpy")
    g.after(first)
    g.match("the cart", g.do(buyer, "GET /api/cart")["items"], {"quantity": 1})


@SCENARIOS.add("a repeat's order that expires is tried again after a day", when="repeat_orders")
def repeat_order_expires(g: MarketGrader) -> None:
    _, order = set_up_repeat(g)
    first = g.now
    with g.outage():
        g.work()
        g.work()
    g.after(first + 3 * HOUR)
    g.lists(order.buyer, "/api/orders", {"status": "expired"})
    next_is(g, order, first + DAY)
    g.due_charge(order.buyer.card, order.charged)
    g.after(first + DAY)
    next_is(g, order, months_after(first, 1))


@SCENARIOS.add("a repeat that is stopped while it is being paid stays so", when="repeat_orders")
def repeat_stopped_meanwhile(g: MarketGrader) -> None:
    repeat, order = set_up_repeat(g)
    g.holds_events = True
    g.due_charge(order.buyer.card, order.charged)
    with g.answer_lost():
        g.work()
    g.do(order.buyer, f"POST {_REPEATS}/{repeat}/stop")
    g.after(g.now + 2 * DAY)
    paid = g.lists(order.buyer, "/api/orders", {"status": "paid"})[0]
    g.lists(order.buyer, _REPEATS, {"status": "stopped", "orders": [paid["id"]]})


@SCENARIOS.add("a month passed over does not start a repeat's count again", when="repeat_orders")
def repeat_count_survives(g: MarketGrader) -> None:
    repeat, order = set_up_repeat(g, DECLINED)
    first, listing = g.now, order.parcel.listing
    change = partial(g.do, listing.seller, f"PATCH /api/seller/listings/{listing.id}")
    for _ in range(g.settings["repeat_attempts"] - 1):
        g.after(g.now + DAY)
    change({"status": "paused"})
    g.after(g.now + DAY)
    next_is(g, order, months_after(first, 1))
    change({"status": "active"})
    g.after(months_after(first, 1))
    g.mailed(order.buyer, "repeat_stopped", repeat)
    g.stock(listing, 0)


@SCENARIOS.add(
    "offers and repeats keep to the daily limit", when="offers repeat_orders purchase_limit"
)
def unattended_and_limit(g: MarketGrader) -> None:
    repeat, order = set_up_repeat(g)
    buyer, seller = order.buyer, order.parcel.seller
    offer = make_offer(g, g.draft(g.item(seller), buyer=buyer))
    dear = g.item(seller, price=g.settings["daily_purchase_limit"] - 1000, shipping=0)
    g.by_telephone(g.draft(dear, buyer=buyer))
    g.refuses("limit_reached", seller, f"POST /api/seller/offers/{offer}/accept")
    g.settled()
    g.lists(buyer, _OFFERS, {"status": "open"})
    g.mailed(buyer, "repeat_skipped", repeat)
