"""Offers."""

from stripe_gym.envs.common.accounts import HOUR
from stripe_gym.envs.products.marketplace.scenarios.amounts import MARGIN
from stripe_gym.envs.products.marketplace.scenarios.expected import Order, Person
from stripe_gym.envs.products.marketplace.scenarios.grader import CHALLENGED, MarketGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[MarketGrader]()


def make_offer(g: MarketGrader, order: Order, kind: str = "visa") -> str:
    """Offers 600 less for the order's one line, which then has that price."""
    line, buyer = order.lines[0], order.buyer
    line.unit_price = line.listing.price - 600
    body = {"listing": g.put_up(line.listing).id, "quantity": line.quantity}
    body |= {"unit_price": line.unit_price, "currency": order.currency}
    body |= {"card": buyer.card or g.save_card(buyer, kind)}
    return str(g.do(buyer, "POST /api/offers", body)["id"])


def accept_offer(g: MarketGrader, order: Order, who: Person, route: str) -> None:
    g.due_charge(order.buyer.card, order.charged, order.currency)
    accepted = g.do(who, route)
    g.has("the offer", accepted, status="accepted")
    g.adopt(order, g.do(order.buyer, f"GET /api/orders/{accepted['order']}"))
    g.moved()


@SCENARIOS.add("an accepted offer is one order, at its price and today's rate", when="offers")
def offer_is_accepted(g: MarketGrader) -> None:
    order = g.draft((g.item(), 2), buyer=g.buyer("GB"), currency="jpy")
    offer, seller = make_offer(g, order), order.parcel.seller
    g.stock(order.parcel.listing, 0)
    order.rate = "100"
    g.do(g.staff, "PUT /api/staff/rates/jpy", {"rate": order.rate})
    route = f"POST /api/seller/offers/{offer}/accept"
    g.hides(g.applicant(), route)
    accept_offer(g, order, seller, route)
    g.refuses("wrong_state", seller, route)
    g.parcel_shows(order.parcel, earnings=order.parcel.earnings)
    g.mailed(seller, "offer_made", offer)


@SCENARIOS.add("a counter starts the time anew, and a lower listed price wins", when="offers")
def offer_is_countered(g: MarketGrader) -> None:
    order, hours = g.draft(), g.settings["offer_hours"] * HOUR
    offer, listing = make_offer(g, order), order.parcel.listing
    g.refuses("wrong_state", order.buyer, f"POST /api/offers/{offer}/accept")
    g.wait(hours - HOUR)
    g.do(
        listing.seller,
        f"POST /api/seller/offers/{offer}/counter",
        {"unit_price": listing.price - 200},
    )
    g.refuses("wrong_state", listing.seller, f"POST /api/seller/offers/{offer}/accept")
    g.before(g.now + hours)
    order.lines[0].unit_price = listing.price - 400
    g.do(listing.seller, f"PATCH /api/seller/listings/{listing.id}", {"price": listing.price - 400})
    accept_offer(g, order, order.buyer, f"POST /api/offers/{offer}/accept")


@SCENARIOS.add("an offer holds its card until it expires, with no worker", when="offers")
def offer_expires(g: MarketGrader) -> None:
    order = g.draft()
    offer, buyer, listing = make_offer(g, order), order.buyer, order.parcel.listing
    g.do(
        listing.seller,
        f"POST /api/seller/offers/{offer}/counter",
        {"unit_price": listing.price - 200},
    )
    g.refuses("card_in_use", buyer, f"DELETE /api/cards/{buyer.card}")
    again = {
        "listing": listing.id,
        "quantity": 1,
        "unit_price": listing.price - 1,
        "card": buyer.card,
    }
    g.refuses("offer_exists", buyer, "POST /api/offers", again)
    g.wait(g.settings["offer_hours"] * HOUR + MARGIN)
    g.refuses("wrong_state", buyer, f"POST /api/offers/{offer}/accept")
    g.lists(buyer, "/api/offers", {"status": "expired"})
    g.do(buyer, f"DELETE /api/cards/{buyer.card}")


@SCENARIOS.add("a refused order leaves an offer open, and a failed one fails it", when="offers")
def offer_fails(g: MarketGrader) -> None:
    order = g.draft()
    route, listing = (
        f"POST /api/seller/offers/{make_offer(g, order, CHALLENGED)}/accept",
        order.parcel.listing,
    )
    g.do(listing.seller, f"PATCH /api/seller/listings/{listing.id}", {"stock": 0})
    g.refuses("out_of_stock", listing.seller, route)
    g.do(listing.seller, f"PATCH /api/seller/listings/{listing.id}", {"stock": listing.stock})
    g.has("the offer", g.do(listing.seller, route), status="failed")
    g.stock(listing, 0)


@SCENARIOS.add("the worker finishes an offer's payment that Stripe did not take", when="offers")
def offer_is_carried_on(g: MarketGrader) -> None:
    order = g.draft()
    offer = make_offer(g, order)
    g.due_charge(order.buyer.card, order.charged)
    with g.outage():
        g.do(order.parcel.seller, f"POST /api/seller/offers/{offer}/accept")
    g.after(g.now + 60)
    g.lists(order.buyer, "/api/orders", {"status": "paid"})
    g.lists(order.buyer, "/api/offers", {"status": "accepted"})


@SCENARIOS.add("a recall or a suspension declines the offers that wait", when="offers")
def offer_is_declined(g: MarketGrader) -> None:
    first = g.draft()
    seller, buyer = first.parcel.seller, first.buyer
    for order in (first, g.draft(g.item(seller), buyer=buyer)):
        counter = {"unit_price": order.parcel.listing.price - 200}
        g.do(seller, f"POST /api/seller/offers/{make_offer(g, order)}/counter", counter)
    g.recall(first.parcel.listing)
    g.lists(buyer, "/api/offers", {"status": "countered"}, {"status": "declined"})
    g.suspend(seller)
    g.lists(buyer, "/api/offers", *[{"status": "declined"}] * 2)
