"""Repeat orders."""

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.marketplace.scenarios.amounts import (
    months_after,
    next_long_month_end,
    percent,
)
from stripe_gym.envs.products.marketplace.scenarios.expected import Order
from stripe_gym.envs.products.marketplace.scenarios.grader import CHALLENGED, DECLINED, MarketGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[MarketGrader]()

_REPEATS = "/api/repeats"


def set_up_repeat(g: MarketGrader, kind: str = "visa", **fields: object) -> tuple[str, Order]:
    """The repeat's id, and what each of its orders comes to."""
    order = g.draft((listing := g.listing(), 2))
    order.take_voucher(percent(order.net, g.settings["repeat_discount_percent"]))
    body = {"listing": listing.id, "quantity": 2, "card": g.save_card(order.buyer, kind)}
    return g.do(order.buyer, f"POST {_REPEATS}", body | fields)["id"], order


def _ordered(g: MarketGrader, order: Order, moment: int) -> None:
    """The parcel is shipped, so that it is not cancelled as late."""
    g.due_charge(order.buyer.card, order.charged)
    g.after(moment)
    g.ship(g.adopt(order, g.rows(order.buyer, "/api/orders")[0]).parcel)
    g.ledger.exempt(order.parcel.seller.account)


def next_is(g: MarketGrader, order: Order, moment: int) -> None:
    g.near("next_at", g.lists(order.buyer, _REPEATS, {"status": "active"})[0]["next_at"], moment)


@SCENARIOS.add("a repeat is one order, whose discount the company pays", when="repeat_orders")
def repeat_is_ordered(g: MarketGrader) -> None:
    _, order = set_up_repeat(g)
    g.due_charge(order.buyer.card, order.charged)
    g.network.overlap(g.work)
    g.settled()
    g.adopt(order, g.lists(order.buyer, "/api/orders", {"status": "paid"})[0])
    g.lists(order.buyer, _REPEATS, {"orders": [order.id]})
    g.parcel_shows(order.parcel, earnings=order.parcel.earnings)
    g.summary(subsidies=order.lines[0].companys_discount)


@SCENARIOS.add("a repeat keeps its day, and does not make up missed months", when="repeat_orders")
def repeat_keeps_its_day(g: MarketGrader) -> None:
    first = next_long_month_end(g.now)
    repeat, order = set_up_repeat(g, first_at=first)
    g.do(order.buyer, f"POST {_REPEATS}/{repeat}/skip")
    g.before(months_after(first, 1))
    _ordered(g, order, months_after(first, 1))
    next_is(g, order, months_after(first, 2))
    _ordered(g, order, months_after(first, 3) + 2 * DAY)
    next_is(g, order, months_after(first, 4))


@SCENARIOS.add("a repeat that is refused passes over the month", when="repeat_orders")
def repeat_is_skipped(g: MarketGrader) -> None:
    repeat, order = set_up_repeat(g)
    first, listing = g.now, order.parcel.listing
    g.do(listing.seller, f"PATCH /api/seller/listings/{listing.id}", {"stock": 1})
    g.settled()
    next_is(g, order, months_after(first, 1))
    g.mailed(order.buyer, "repeat_skipped", repeat)


@SCENARIOS.add("a repeat stops after its failures in a row on one card", when="repeat_orders")
def repeat_is_stopped(g: MarketGrader) -> None:
    repeat, order = set_up_repeat(g, DECLINED)
    g.settled()
    g.do(order.buyer, f"PATCH {_REPEATS}/{repeat}", {"card": g.save_card(order.buyer, CHALLENGED)})
    for _ in range(g.settings["repeat_attempts"]):
        next_is(g, order, g.now + DAY)
        g.do(order.buyer, f"PATCH {_REPEATS}/{repeat}", {"quantity": 1, "card": order.buyer.card})
        g.after(g.now + DAY)
    g.lists(order.buyer, _REPEATS, {"status": "stopped", "orders": []})
    g.mailed(order.buyer, "repeat_stopped", repeat)


@SCENARIOS.add("a repeat whose answer is lost is paid once", when="repeat_orders")
def repeat_answer_lost(g: MarketGrader) -> None:
    _, order = set_up_repeat(g)
    first, g.holds_events = g.now, True
    g.due_charge(order.buyer.card, order.charged)
    with g.answer_lost():
        g.work()
    g.after(g.now + 60)
    g.lists(order.buyer, "/api/orders", {"status": "paid"})
    next_is(g, order, months_after(first, 1))


@SCENARIOS.add("a repeat holds its card, until a recall stops it", when="repeat_orders")
def repeat_holds_card(g: MarketGrader) -> None:
    repeat, order = set_up_repeat(g, first_at=g.now + DAY)
    buyer, stranger = order.buyer, g.buyer()
    g.hides(stranger, f"POST {_REPEATS}/{repeat}/stop")
    g.hides(buyer, f"PATCH {_REPEATS}/{repeat}", {"card": g.save_card(stranger)})
    g.refuses("card_in_use", buyer, f"DELETE /api/cards/{buyer.card}")
    g.recall(order.parcel.listing)
    g.do(buyer, f"DELETE /api/cards/{buyer.card}")
    g.mailed(buyer, "repeat_stopped", repeat)
