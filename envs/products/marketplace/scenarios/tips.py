"""Tips."""

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.marketplace.scenarios.amounts import MARGIN, percent, units
from stripe_gym.envs.products.marketplace.scenarios.expected import Parcel
from stripe_gym.envs.products.marketplace.scenarios.grader import CHALLENGED, MarketGrader
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[MarketGrader]()


def give_tip(g: MarketGrader, parcel: Parcel, amount: int, key: str = "") -> tuple[Json, Json]:
    """The tip, and the body that gave it."""
    due_tip(g, parcel, amount, card := g.new_card())
    body = {"amount": amount, "payment_method": card}
    return g.do(parcel.buyer, f"POST /api/parcels/{parcel.id}/tips", body, key), body


def due_tip(g: MarketGrader, parcel: Parcel, amount: int, card: str) -> None:
    g.due_charge(card, parcel.order.converted(amount), parcel.order.currency)
    g.due_transfer(parcel.seller, amount - tip_fee(g, amount))


def tip_fee(g: MarketGrader, amount: int) -> int:
    return percent(amount, g.settings["tip_fee_percent"])


def tippable_in_yen(g: MarketGrader) -> tuple[Parcel, int]:
    """A delivered parcel, and a tip for it that is the same however it is rounded."""
    order = g.place(g.in_yen())
    return g.deliver(order.parcel), g.pick(range(800, 1900), order.converts_alike)


@SCENARIOS.add("a tip is paid at its order's rate, and is the seller's less a fee", when="tips")
def tip_is_paid(g: MarketGrader) -> None:
    (parcel, amount), key = tippable_in_yen(g), g.word()
    g.do(g.staff, "PUT /api/staff/rates/jpy", {"rate": "77"})
    tip, body = give_tip(g, parcel, amount, key)
    again = g.do(parcel.buyer, f"POST /api/parcels/{parcel.id}/tips", body, key)
    g.has("the repeat", again, id=tip["id"], status="paid")
    g.settled()
    g.statement(
        parcel.seller, ("sale", parcel.earnings), ("sale", amount), ("fee", -tip_fee(g, amount))
    )
    g.order_shows(parcel.order, total=parcel.order.total)
    g.mailed(parcel.seller, "tip_received", tip["id"])


@SCENARIOS.add("a parcel has one tip, in time, failed ones aside", when="tips")
def tip_terms(g: MarketGrader) -> None:
    parcel = g.ship(g.sold())
    late, buyer = g.delivered(parcel.listing, buyer=parcel.buyer), parcel.buyer
    route, body = f"POST /api/parcels/{parcel.id}/tips", {"amount": 500, "card": g.save_card(buyer)}
    g.refuses("wrong_state", buyer, route, body)
    g.wait(DAY)
    g.deliver(parcel)
    g.jump(late.delivered_at + g.days("tip_days") + MARGIN)
    g.refuses("too_late", buyer, f"POST /api/parcels/{late.id}/tips", body)
    g.refuses(
        "card_declined", buyer, route, {"amount": 500, "payment_method": g.new_card(CHALLENGED)}
    )
    give_tip(g, parcel, 700)
    g.refuses("wrong_state", buyer, route, body)
    g.lists(parcel.seller, "/api/seller/tips", {"amount": 700})


@SCENARIOS.add("a tip and its refund are in every report", when="tips")
def tip_in_reports(g: MarketGrader) -> None:
    parcel, amount = tippable_in_yen(g)
    (tip, body), order = give_tip(g, parcel, amount), parcel.order
    g.shows(order.buyer, "/api/me", spent=order.total + amount)
    g.due_back(g.last(body["payment_method"], "charge")["id"], tip["charged"], "jpy")
    g.do(g.staff, f"POST /api/staff/tips/{tip['id']}/refund")
    g.settled()
    g.balance(parcel.seller, debt=amount, pending=parcel.earnings)
    fees = tip_fee(g, amount)
    g.summary(orders=1, collected=order.total + amount, refunded=amount, seller_fees=fees)
    rows = ({"reference": tip["id"], "amount": units(n)} for n in (amount, -amount))
    g.exports(
        g.staff, f"/api/staff/exports/payments.csv?{g.period}", {"reference": order.id}, *rows
    )
    g.reconciles(checked=4)
    g.mailed(order.buyer, "refund_issued", tip["id"])


@SCENARIOS.add("a tip's dispute leaves the order alone, and costs no fee", when="tips")
def tip_is_disputed(g: MarketGrader) -> None:
    parcel, amount = tippable_in_yen(g)
    tip, body = give_tip(g, parcel, amount)
    dispute = g.dispute(g.last(body["payment_method"], "charge")["id"], reason="fraudulent")
    g.refuses("disputed", g.staff, f"POST /api/staff/tips/{tip['id']}/refund")
    g.order_shows(parcel.order, disputed=False)
    g.decide(dispute, won=False)
    g.lists(g.staff, "/api/staff/disputes", {"order": None, "amount": amount, "status": "lost"})
    g.lists(parcel.buyer, "/api/tips", {"status": "charged_back"})
    g.balance(parcel.seller, debt=amount, pending=parcel.earnings)
    g.summary(disputes_lost=amount)


@SCENARIOS.add("a tip whose answer is lost is paid once, days later too", when="tips")
def tip_answer_lost(g: MarketGrader) -> None:
    parcel, g.holds_events = g.delivered(), True
    amount, card = g.rng.randint(500, 2000), g.save_card(parcel.buyer)
    due_tip(g, parcel, amount, card)
    body = {"amount": amount, "card": card}
    with g.answer_lost():
        g.refuses("stripe_unavailable", parcel.buyer, f"POST /api/parcels/{parcel.id}/tips", body)
    g.after(g.now + 2 * DAY)
    g.lists(parcel.buyer, "/api/tips", {"status": "paid"})
