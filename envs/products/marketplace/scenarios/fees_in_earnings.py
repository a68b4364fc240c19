"""The plan's and labels' fees, in sellers' debts, releases and statements."""

from stripe_gym.envs.common.accounts import DAY, day_of
from stripe_gym.envs.products.marketplace.scenarios.amounts import MARGIN, months_after
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.envs.products.marketplace.scenarios.labels import buy_label, use_label
from stripe_gym.envs.products.marketplace.scenarios.pro_plan import hold_is, join
from stripe_gym.grading import Scenarios, expect, unless

SCENARIOS = Scenarios[MarketGrader]()

_PLAN, _LABELS = "/api/seller/plan", "/api/seller/labels"


@SCENARIOS.add("a renewal is charged before the same run's releases", when="pro_plan")
def plan_before_release(g: MarketGrader) -> None:
    item, fee = g.item(), g.settings["plan_fee"]
    joined = join(g, item)
    g.adjust(item.seller, fee)
    parcel = g.ship(g.sold((item, 2)))
    g.due_transfer(item.seller, parcel.earnings - fee)
    g.after(months_after(joined, 1))
    shown = g.parcel_shows(parcel, released=True)
    hold = g.days("transit_days") + g.days("plan_hold_days")
    g.near("release_at", shown["release_at"], parcel.shipped_at + hold)
    g.balance(item.seller, debt=0)


@SCENARIOS.add("joining after a plan has ended starts a new month", when="pro_plan")
def plan_is_rejoined(g: MarketGrader) -> None:
    item, fee = g.item(), g.settings["plan_fee"]
    seller = item.seller
    g.refuses("wrong_state", g.applicant(), f"POST {_PLAN}")
    g.refuses("wrong_state", seller, f"DELETE {_PLAN}")
    end = months_after(join(g, item), 1)
    g.refuses("wrong_state", seller, f"POST {_PLAN}")
    g.do(seller, f"DELETE {_PLAN}")
    g.jump(end + 5 * DAY)
    again = join(g, item)
    g.settle()
    shown = g.shows(seller, _PLAN, status="active")
    g.near("period_end", shown["period_end"], months_after(again, 1))
    g.statement(seller, ("fee", -fee), ("fee", -fee))


@SCENARIOS.add("a month that has begun is owed, though the worker is late", when="pro_plan")
def plan_is_left_late(g: MarketGrader) -> None:
    item = g.item()
    joined, seller = join(g, item), item.seller
    g.jump(months_after(joined, 1) + DAY)
    parcel = g.delivered(item)
    g.parcel_shows(parcel, earnings=parcel.earnings)
    g.do(seller, f"DELETE {_PLAN}")
    g.settle()
    shown = g.shows(seller, _PLAN, status="ending")
    g.near("period_end", shown["period_end"], months_after(joined, 2))
    g.balance(seller, debt=2 * g.settings["plan_fee"])


@SCENARIOS.add("an order has the plan's terms of its placing, for that seller", when="pro_plan")
def plan_at_placing(g: MarketGrader) -> None:
    item = g.listing()
    end = months_after(join(g, item), 1)
    g.do(item.seller, f"DELETE {_PLAN}")
    g.jump(end - MARGIN)
    order = g.challenged(g.draft((item, 2), g.item()))
    g.jump(end + MARGIN)
    g.pass_challenge(order)
    g.settled()
    pro, plain = order.parcels
    hold_is(g, pro, "plan_hold_days")
    hold_is(g, plain, "hold_days")
    given_up = g.send_back(pro, 1).commission
    g.parcel_shows(pro, earnings=pro.earnings)
    g.summary(commission=pro.commission - given_up + plain.commission + plain.fee)


@SCENARIOS.add("the first API voids a label too, and its credit is sent at once", when="labels")
def label_and_first_api(g: MarketGrader) -> None:
    shipped = g.sold()
    voided, seller = g.sold(shipped.listing, buyer=shipped.buyer), shipped.seller
    prices = [buy_label(g, each, 1)["price"] for each in (shipped, voided)]
    g.adjust(seller, sum(prices))
    g.due_transfer(seller, prices[0])
    g.do(seller, f"POST /v1/sales/{shipped.id}/dispatch", {"tracking_no": g.word()})
    g.moved()
    g.due_cancellation(voided)
    g.due_transfer(seller, prices[1] - g.settings["cancel_fee"])
    g.do(seller, f"POST /v1/sales/{voided.id}/void")
    g.moved()
    g.lists(seller, _LABELS, *[{"status": "void"}] * 2)


@SCENARIOS.add("a label's credit is sent once, in the request that decides it", when="labels")
def label_credit_is_sent(g: MarketGrader) -> None:
    parcel = g.sold()
    seller, bands = parcel.seller, g.settings["label_prices"]
    for way in ("void", "ship"):
        label = buy_label(g, parcel, 2)
        g.adjust(seller, label["price"])
        g.due_transfer(seller, label["price"])
        if way == "void":
            with g.answer_lost():
                g.do(seller, f"POST {_LABELS}/{label['id']}/void")
            g.settle()
        else:
            g.ship(parcel)
        g.moved()
    label = buy_label(g, second := g.sold(parcel.listing, buyer=parcel.buyer), 1)
    use_label(g, second)
    g.adjust(seller, label["price"])
    g.due_transfer(seller, bands[1][1] - bands[0][1])
    g.do(g.staff, f"POST /api/staff/labels/{label['id']}/reweigh", {"grams": 1})
    g.moved()
    g.shows(seller, f"/api/seller/years/{day_of(g.now).year}", fees=bands[0][1])


@SCENARIOS.add("a label's number is the parcel's, for the buyer and the carrier", when="labels")
def label_terms(g: MarketGrader) -> None:
    parcel, bands = g.sold(), g.settings["label_prices"]
    seller, route = parcel.seller, f"POST /api/seller/parcels/{parcel.id}"
    g.refuses("invalid", seller, f"{route}/label", {"grams": bands[-1][0] + 1})
    g.hides(g.seller(), f"{route}/label", {"grams": 1})
    void = g.do(seller, f"{route}/label", {"grams": bands[0][0] + 1})
    g.has("the label", void, price=bands[1][1])
    g.do(seller, f"POST {_LABELS}/{void['id']}/void")
    g.refuses("invalid", seller, f"{route}/ship")
    number = buy_label(g, parcel)["tracking"]
    expect(unless(number != void["tracking"], "two labels have one tracking number"))
    g.do(seller, f"{route}/ship", {"tracking": number})
    g.lists(seller, _LABELS, {"status": "used"}, {"status": "void"})
    g.mailed(parcel.buyer, "parcel_shipped", parcel.id, saying=number)
    g.lists(g.staff, f"/api/staff/lookup?q={number}", {"id": parcel.order.id})


@SCENARIOS.add("a dispute leaves a label as it is, and a suspension voids it", when="labels")
def label_and_suspension(g: MarketGrader) -> None:
    plain = g.sold()
    disputed, seller = g.sold(plain.listing, buyer=plain.buyer), plain.seller
    price = buy_label(g, plain)["price"]
    buy_label(g, disputed)
    g.dispute(disputed.order.payment)
    g.refuses("disputed", seller, f"POST /api/seller/parcels/{disputed.id}/ship")
    g.due_cancellation(plain)
    g.wait(DAY)
    g.suspend(seller)
    g.lists(seller, _LABELS, {"status": "bought"}, {"status": "void"})
    g.balance(seller, debt=price)
    g.summary(g.now, seller_fees=-price)


@SCENARIOS.add("the way back costs the reweighed price, when the worker approves", when="labels")
def label_way_back_by_worker(g: MarketGrader) -> None:
    parcel, (grams, price) = g.sold((g.listing(), 3)), g.settings["label_prices"][2]
    reweigh = f"POST /api/staff/labels/{buy_label(g, parcel)['id']}/reweigh"
    g.refuses("wrong_state", g.staff, reweigh, {"grams": grams})
    use_label(g, parcel)
    g.refuses("forbidden", g.member("support"), reweigh, {"grams": grams})
    g.do(g.staff, reweigh, {"grams": grams})
    g.ask_return(g.deliver(parcel), 1)
    g.due_units(parcel, 1)
    g.release(parcel, kept_back=2 * price)
    g.summary(seller_fees=2 * price)
