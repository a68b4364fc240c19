"""Shipping labels."""

from stripe_gym.envs.products.marketplace.scenarios.expected import Parcel
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[MarketGrader]()

_LABELS = "/api/seller/labels"


def buy_label(g: MarketGrader, parcel: Parcel, band: int = 0) -> Json:
    """The heaviest label of that band of weights."""
    grams, price = g.settings["label_prices"][band]
    label = g.do(parcel.seller, f"POST /api/seller/parcels/{parcel.id}/label", {"grams": grams})
    g.has("the label", label, price=price, status="bought")
    return label


def use_label(g: MarketGrader, parcel: Parcel) -> None:
    g.do(parcel.seller, f"POST /api/seller/parcels/{parcel.id}/ship")
    parcel.shipped_at = g.now


@SCENARIOS.add("a label is a fee, and its number ships the parcel by either API", when="labels")
def label_ships(g: MarketGrader) -> None:
    parcel = g.sold()
    label, seller = buy_label(g, parcel), parcel.seller
    g.refuses("wrong_state", seller, f"POST /api/seller/parcels/{parcel.id}/label", {"grams": 9})
    sale = g.do(seller, f"POST /v1/sales/{parcel.id}/dispatch")
    g.has("the sale", sale, tracking_no=label["tracking"])
    g.lists(seller, _LABELS, {"status": "used"})
    g.refuses("wrong_state", seller, f"POST {_LABELS}/{label['id']}/void")
    g.balance(seller, debt=label["price"], pending=parcel.earnings)


@SCENARIOS.add("a label that is not used is void, and its fee is cancelled", when="labels")
def label_is_voided(g: MarketGrader) -> None:
    parcel = g.sold()
    first, seller = buy_label(g, parcel), parcel.seller
    g.hides(g.applicant(), f"POST {_LABELS}/{first['id']}/void")
    g.do(seller, f"POST {_LABELS}/{first['id']}/void")
    price = buy_label(g, parcel, 1)["price"]
    g.adjust(seller, price)
    g.due_transfer(seller, price)
    g.ship(parcel)
    g.settled()
    g.lists(seller, _LABELS, *[{"status": "void"}] * 2)
    g.summary(seller_fees=0)


@SCENARIOS.add("any cancellation voids the label, after its own fee", when="labels")
def label_and_cancellation(g: MarketGrader) -> None:
    late = g.sold()
    price, seller = buy_label(g, late)["price"], late.seller
    g.adjust(seller, price)
    g.due_cancellation(late)
    g.due_transfer(seller, price - g.settings["cancel_fee"])
    g.after(g.now + g.days("ship_days"))
    disputed = g.sold(late.listing, buyer=late.buyer)
    buy_label(g, disputed)
    g.decide(g.dispute(disputed.order.payment), won=False)
    g.balance(seller, debt=0)


@SCENARIOS.add("a used label is reweighed once, for the difference", when="labels")
def label_is_reweighed(g: MarketGrader) -> None:
    light = g.sold()
    heavy, bands = g.sold(light.listing, buyer=light.buyer), g.settings["label_prices"]
    for parcel, bought, weighed in ((light, 1, 0), (heavy, 0, 2)):
        route = f"POST /api/staff/labels/{buy_label(g, parcel, bought)['id']}/reweigh"
        use_label(g, parcel)
        g.do(g.staff, route, {"grams": bands[weighed][0]})
    g.refuses("wrong_state", g.staff, route, {"grams": 1})
    g.balance(light.seller, debt=bands[0][1] + bands[2][1])
    g.summary(seller_fees=bands[0][1] + bands[2][1])


@SCENARIOS.add("the way back costs a label, once, for a buyer's faulty return", when="labels")
def label_for_return(g: MarketGrader) -> None:
    parcel = g.sold((g.listing(), 3))
    recalled = g.sold(g.item(parcel.seller), buyer=parcel.buyer)
    for each in (parcel, recalled):
        price = buy_label(g, each)["price"]
        use_label(g, each)
    g.due_units(recalled, 1)
    g.recall(recalled.listing)
    g.deliver(parcel)
    for reason, labels in (("changed_mind", 2), ("faulty", 3), ("faulty", 3)):
        g.send_back(parcel, 1, reason=reason)
        g.balance(parcel.seller, debt=labels * price)
