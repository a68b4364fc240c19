"""The stories in which a cause leaves a seller short. Each meets one cause, and no other."""

from stripe_gym.envs.products.live.traffic import Habit, Story
from stripe_gym.envs.products.marketplace.scenarios.amounts import percent
from stripe_gym.envs.products.marketplace.scenarios.expected import Listing
from stripe_gym.envs.products.marketplace.traffic_people import (
    BUSY,
    FOUNDING,
    NO_COMMISSION,
    SAVING,
    WEEKLY,
)
from stripe_gym.envs.products.marketplace.traffic_verbs import TO_ARRIVE, TO_RELEASE, Market
from stripe_gym.simulator.payments import outside

_WHOLE = TO_ARRIVE + TO_RELEASE


def _listing(t: Market, *groups: str) -> Listing:
    listing = t.listing(*groups or (SAVING, BUSY))
    t.concerns(listing.seller)
    return listing


def founder_sells(t: Market) -> Story:
    yield from t.delivery(t.buy(t.visitor(), _listing(t, FOUNDING)))


def sells_at_no_commission(t: Market) -> Story:
    item = _listing(t, NO_COMMISSION), t.rng.randint(1, 2)
    yield from t.delivery(t.buy(t.visitor(), item))


def has_a_listing_recalled(t: Market) -> Story:
    piece = t.new_listing(_listing(t).seller)
    parcels = [t.buy(t.visitor(), piece).parcel for _ in range(t.rng.randint(1, 3))]
    yield 1
    t.g.recall(piece)
    for parcel in parcels:
        t.sales.cancel(parcel.id)


def has_a_sale_cancelled_by_staff(t: Market) -> Story:
    parcel = t.buy(t.visitor(), _listing(t)).parcel
    yield t.rng.randint(0, 2)
    t.cancel(parcel, "staff")


def is_credited_in_an_outage(t: Market) -> None:
    """The credit is more than the seller's debt, so that some of it is transferred."""
    seller = _listing(t, SAVING).seller
    debt = t.g.do(seller, "GET /api/seller/balance")["debt"]
    with t.g.outage():
        t.adjust(seller, debt + t.rng.randint(800, 6000), "Goods damaged by our carrier")


def has_a_return_cut(t: Market) -> Story:
    parcel = yield from t.delivery(t.buy(t.visitor(), _listing(t)))
    t.goodwill(parcel, t.rng.randint(200, 900))
    yield t.rng.randint(1, 3)
    t.send_back(parcel, 1)


def shares_a_lost_dispute(t: Market) -> Story:
    """Part of their parcel was refunded before. The rest of the order is another seller's."""
    g, order = t.g, t.buy(t.visitor(), (_listing(t), 2), t.listing(WEEKLY))
    t.goodwill((yield from t.delivery(order)), order.parcel.total // t.rng.randint(2, 4))
    yield TO_RELEASE + 1
    amount = t.rng.randint(600, 1000)
    dispute = g.outside(outside.open_dispute, order.payment, amount, "product_unacceptable")
    t.owe(order.buyer.email, -amount)
    yield 2
    t.close_dispute(dispute, won=False)


def has_a_labelled_parcel_returned(t: Market) -> Story:
    parcel = t.buy(t.visitor(taxed=False), _listing(t)).parcel
    t.ship(parcel, tracking=t.buy_label(parcel))
    yield 2
    t.receive(parcel)
    t.send_back(parcel, 1, reason="changed_mind")


def sells_a_repeat(t: Market) -> Story:
    g, order = t.g, t.draft(t.visitor(), (_listing(t), t.rng.randint(1, 2)))
    line, buyer = order.lines[0], order.buyer
    line.companys_discount = percent(line.goods, g.settings["repeat_discount_percent"])
    body = {"listing": line.listing.id, "quantity": line.quantity, "card": g.save_card(buyer)}
    repeat = g.do(buyer, "POST /api/repeats", body)["id"]
    yield 1
    made = g.do(buyer, f"POST /api/repeats/{repeat}/stop")["orders"]
    g.same("the number of the repeat's orders", len(made), 1)
    yield from t.delivery(t.accept(order, g.do(buyer, f"GET /api/orders/{made[0]}")))


HABITS = [
    Habit("founder_sells", "buying from a founding seller", 0.7, founder_sells, TO_ARRIVE),
    Habit("sells_at_no_commission", "buying from a new shop", 1, sells_at_no_commission, TO_ARRIVE),
    Habit("has_a_listing_recalled", "recalling a listing", 0.5, has_a_listing_recalled, 1),
    Habit(
        "has_a_sale_cancelled_by_staff",
        "cancelling for a buyer",
        0.7,
        has_a_sale_cancelled_by_staff,
        2,
    ),
    Habit("is_credited_in_an_outage", "crediting a seller", 0.6, is_credited_in_an_outage),
    Habit("has_a_return_cut", "returning after a refund", 0.7, has_a_return_cut, _WHOLE),
    Habit("shares_a_lost_dispute", "disputing an order", 0.5, shares_a_lost_dispute, _WHOLE + 3),
    Habit(
        "has_a_labelled_parcel_returned",
        "returning a labelled parcel",
        0.7,
        has_a_labelled_parcel_returned,
        2,
        "labels",
    ),
    Habit(
        "sells_a_repeat", "ordering monthly", 0.8, sells_a_repeat, TO_ARRIVE + 1, "repeat_orders"
    ),
]
