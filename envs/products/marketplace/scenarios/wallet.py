"""Store credit."""

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.marketplace.scenarios.amounts import MARGIN, units
from stripe_gym.envs.products.marketplace.scenarios.expected import Buyer
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[MarketGrader]()


def grant(g: MarketGrader, buyer: Buyer, amount: int, key: str = "") -> Json:
    body = {"amount": amount, "note": "With our apologies"}
    return g.do(g.staff, f"POST /api/staff/buyers/{buyer.id}/credit", body, key)


def grants_are(g: MarketGrader, buyer: Buyer, *remaining: int) -> list[Json]:
    grants: list[Json] = g.shows(buyer, "/api/credit", balance=sum(remaining))["grants"]
    g.match("the grants", grants, *({"remaining": each} for each in remaining))
    return grants


@SCENARIOS.add("credit is spent from the grants that expire soonest, until they do", when="wallet")
def credit_expires(g: MarketGrader) -> None:
    buyer, key = g.buyer("DE"), g.word()
    grant(g, buyer, 700)
    expiry = g.now + g.days("credit_days")
    for amount in (3000, 9000):
        g.wait(DAY)
        made = grant(g, buyer, amount, f"{key}{amount}")
    g.has("the repeat", grant(g, buyer, 9000, f"{key}9000"), id=made["id"])
    order = g.draft(buyer=buyer)
    order.credit = order.total
    g.jump(expiry + MARGIN)
    g.adopt(order, g.do(buyer, "POST /api/orders", g.basket(order, use_credit=True)))
    g.order_shows(order, credit=order.total, payment_intent=None, discount=0)
    grants_are(g, buyer, 12000 - order.total)
    g.liabilities(buyers=12000 - order.total)
    g.exports(g.staff, f"/api/staff/exports/payments.csv?{g.period}")


@SCENARIOS.add("credit leaves the card nothing, or at least its minimum", when="wallet")
def credit_leaves_minimum(g: MarketGrader) -> None:
    order, least = g.draft(), g.settings["min_card_amount"]
    short = g.rng.randint(1, least - 1)
    grant(g, order.buyer, order.total - order.service_fee - short)
    g.has("the quote", g.quotes(order), credit=0)
    order.credit = order.total - order.service_fee - least
    g.by_telephone(order, use_credit=True)
    grants_are(g, order.buyer, least - short)


@SCENARIOS.add("an order that fails or expires puts credit back in its grants", when="wallet")
def credit_comes_back(g: MarketGrader) -> None:
    order = g.draft()
    made = [grant(g, order.buyer, amount) for amount in (800, 1100)]
    order.credit = 1900
    g.wait(DAY)
    g.declined(order, use_credit=True)
    g.challenged(order, use_credit=True)
    grants_are(g, order.buyer)
    g.let_expire(order)
    back = ({"id": each["id"], "expires_at": each["expires_at"]} for each in made)
    g.match("the grants", grants_are(g, order.buyer, 800, 1100), *back)


@SCENARIOS.add("refunds fill the card first, and the rest is a new grant", when="wallet")
def refund_fills_card(g: MarketGrader) -> None:
    buyer, credit = g.buyer(), g.rng.randint(2500, 3000)
    first = grant(g, buyer, credit)["id"]
    order = g.place(g.in_yen(buyer=buyer, credit=credit), use_credit=True)
    g.gesture(g.ship(order.parcel), 1500)
    rest = order.card_amount - 1500
    g.due_refund(order, rest)
    body = {"amount": rest + 600, "funded_by": "company"}
    refund = g.do(g.staff, f"POST /api/staff/parcels/{order.parcel.id}/refunds", body)
    g.has("the refund", refund, card_amount=rest, credit=600)
    g.settled()
    g.mailed(buyer, "credit_added", first, grants_are(g, buyer, 600)[0]["id"])


@SCENARIOS.add("a return taken as credit leaves the card's part for later refunds", when="wallet")
def return_to_credit(g: MarketGrader) -> None:
    order = g.draft((g.item(), 2))
    grant(g, order.buyer, 2000)
    order.credit = 2000
    parcel = g.deliver(g.place(order, use_credit=True).parcel)
    g.ask_return(parcel, 1, to_credit=True)
    credit = parcel.take_back([1]).refund
    g.after(g.now + g.days("return_answer_days"))
    g.send_back(parcel, 1)
    grants_are(g, order.buyer, credit)


@SCENARIOS.add("reports count only the card's part as money, and a grant as a gift", when="wallet")
def credit_in_reports(g: MarketGrader) -> None:
    order = g.draft()
    grant(g, order.buyer, credit := g.rng.randint(1500, 2500))
    order.credit = credit
    parcel = g.deliver(g.place(order, use_credit=True).parcel)
    asked = g.ask_return(parcel, 1, to_credit=True)
    g.do(parcel.seller, f"POST /api/seller/returns/{asked.id}/approve")
    g.summary(collected=order.card_amount, refunded=0, subsidies=credit)
    g.liabilities(buyers=parcel.total)
    g.shows(order.buyer, "/api/me", spent=order.card_amount)
    row = {"type": "payment", "amount": units(order.card_amount)}
    g.exports(g.staff, f"/api/staff/exports/payments.csv?{g.period}", row)
    g.reconciles(checked=1)
    g.receipt(order, g.company.money(credit), g.company.money(order.card_amount))


@SCENARIOS.add("a dispute is of the card's part of an order alone", when="wallet")
def credit_and_dispute(g: MarketGrader) -> None:
    order = g.draft()
    grant(g, order.buyer, credit := g.rng.randint(2500, 3500))
    order.credit = credit
    parcel = g.ship(g.place(order, use_credit=True).parcel)
    g.decide(g.dispute(order.payment), won=False)
    g.parcel_shows(parcel, earnings=parcel.earnings - order.card_amount)
