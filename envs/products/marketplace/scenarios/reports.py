"""Reports, exports and reconciliation."""

from typing import Any

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.marketplace.scenarios.amounts import MARGIN, date, units
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[MarketGrader]()


def _stray_charge(g: MarketGrader, **fields: Any) -> str:
    charge: Any = {"amount": 1000, "currency": g.company.currency, "source": "tok_visa"} | fields
    return g.trial.stripe.v1.charges.create(charge).id


@SCENARIOS.add("a payment counts in our currency, on the day that it was paid")
def summary_by_day(g: MarketGrader) -> None:
    order, midnight = g.in_yen(buyer=g.buyer("JP")), (g.now // DAY + 1) * DAY
    g.basket(order)
    g.jump(midnight - MARGIN)
    g.challenged(order)
    g.jump(midnight + MARGIN)
    g.pass_challenge(order)
    g.do(order.buyer, f"POST /api/orders/{order.id}/confirm")
    g.summary(midnight - DAY, orders=0, collected=0, tax=0)
    parcel = order.parcel
    fees = {"commission": parcel.commission + parcel.fee, "buyer_fees": order.service_fee}
    g.summary(midnight, orders=1, collected=order.total, tax=parcel.tax, **fees)
    g.exports(g.staff, f"/api/staff/exports/orders.csv?{g.period}", {"date": date(midnight)})


@SCENARIOS.add("tax is reported by the country of the order, less what went back")
def tax_report(g: MarketGrader) -> None:
    kept = g.delivered((g.listing(), 2), buyer=g.buyer("DE"))
    refunded = g.send_back(kept, 1).tax
    g.cancel(g.sold(kept.listing, buyer=g.buyer("GB")))
    g.do(kept.buyer, "PATCH /api/me", {"country": "JP"})
    row = {"country": "DE", "tax": kept.tax - refunded}
    g.lists(g.staff, f"/api/staff/reports/tax?{g.period}", row)
    g.summary(tax=row["tax"])


@SCENARIOS.add("a cancellation gives up the commission and the parcel fee, on its own day")
def summary_of_cancellation(g: MarketGrader) -> None:
    parcel = g.sold()
    g.wait(DAY)
    g.due_cancellation(parcel)
    g.do(parcel.seller, f"POST /api/seller/parcels/{parcel.id}/cancel")
    ours = parcel.commission + parcel.fee
    g.summary(g.now - DAY, commission=ours, seller_fees=0)
    g.summary(g.now, commission=-ours, seller_fees=g.settings["cancel_fee"])


@SCENARIOS.add("the summary has transfers less reversals, and payouts that have not failed")
def summary_of_sellers(g: MarketGrader) -> None:
    parcel, amount = g.release(g.delivered()), g.rng.randint(500, 900)
    sent, seller = parcel.earnings, g.fund(parcel.seller, 3000)
    g.due_reversal(seller, amount)
    g.goodwill(parcel, amount)
    g.pay_out(seller, 2000)
    g.pay_out(seller, 2100)
    g.moved()
    g.bounce_payout(seller)
    g.settle()
    fees = g.settings["payout_fee"]
    g.summary(transferred=sent + 3000 - amount, paid_out=2000, seller_fees=fees)


@SCENARIOS.add("liabilities have unreleased earnings, debts, and refunds that buyers still await")
def liabilities(g: MarketGrader) -> None:
    order, debt = g.place(g.in_yen()), g.rng.randint(100, 900)
    parcel = g.ship(order.parcel)
    g.challenged(g.draft(parcel.listing, buyer=order.buyer))
    g.adjust(parcel.seller, -debt)
    for amount in (300, 500):
        g.gesture(parcel, amount)
    g.moved()
    g.bounce_refund(order.payment)
    g.settle()
    with g.outage():
        g.gesture(parcel, 1100)
    g.liabilities(sellers=parcel.earnings, seller_debt=debt, buyers=1600)


@SCENARIOS.add("the export of orders has each paid one, with a buyer's name as text")
def orders_export(g: MarketGrader) -> None:
    listing = g.listing()
    names = ('=SUM(1,2) "Jo"', "@home, Ltd", "-Dash")
    orders = [g.sold(listing, buyer=g.buyer("DE", name=name)).order for name in names]
    g.declined(g.draft(listing, buyer=orders[0].buyer))
    g.gesture(g.ship(orders[0].parcel), 705)
    first = {"goods": orders[0].net, "tax": orders[0].parcel.tax, "fees": orders[0].service_fee}
    first |= {"shipping": listing.shipping, "total": orders[0].total, "refunded": 705}
    rows = [{"order": o.id, "buyer_name": f"'{n}"} for o, n in zip(orders, names, strict=True)]
    rows[0] |= {column: units(amount) for column, amount in first.items()}
    g.exports(g.staff, f"/api/staff/exports/orders.csv?{g.period}", *rows)


@SCENARIOS.add("the export of payments has both currencies, and no refund that stands failed")
def payments_export(g: MarketGrader) -> None:
    order = g.place(g.in_yen())
    refund = g.gesture(g.ship(order.parcel), 705)
    g.gesture(order.parcel, 900)
    g.moved()
    g.bounce_refund(order.payment)
    g.settle()
    both = {"reference": order.id, "currency": "JPY"}
    g.exports(
        g.staff,
        f"/api/staff/exports/payments.csv?{g.period}",
        both | {"type": "payment", "charged": str(order.charged), "amount": units(order.total)},
        both | {"type": "refund", "charged": str(-refund["charged"]), "amount": "-7.05"},
    )


@SCENARIOS.add("reconciliation finds nothing wrong with ordinary business")
def books_agree(g: MarketGrader) -> None:
    parcel = g.release(g.deliver(g.place(g.in_yen()).parcel))
    g.declined(g.draft(parcel.listing, buyer=parcel.buyer))
    g.due_reversal(parcel.seller, 700)
    g.goodwill(parcel, 700)
    g.gesture(parcel, 900)
    g.moved()
    g.bounce_refund(parcel.order.payment)
    with g.ledger.own_doing():
        _stray_charge(g, metadata={"purpose": "float"})
    g.settle()
    g.reconciles(checked=3)


@SCENARIOS.add("reconciliation finds every unknown charge, however many there are")
def many_strays(g: MarketGrader) -> None:
    with g.ledger.own_doing():
        strays = {_stray_charge(g) for _ in range(101)}
    found = g.shows(g.staff, f"/api/staff/reconciliation?{g.period}", checked=101)
    unknown = {each["id"] for each in found["mismatches"] if each["problem"] == "unknown"}
    g.same("the unknown charges that it misses", strays - unknown, set())


@SCENARIOS.add("reconciliation finds a transfer that was reversed behind our back")
def stray_reversal(g: MarketGrader) -> None:
    seller, amount = g.fund(g.seller(), 5000), g.rng.randint(300, 900)
    g.pay_out(seller, 2000)
    transfer = g.last(seller.account, "transfer")["id"]
    g.due_reversal(seller, amount)
    g.trial.stripe.v1.transfers.reversals.create(transfer, {"amount": amount})
    found = g.do(g.staff, f"GET /api/staff/reconciliation?{g.period}")["mismatches"]
    g.match("the mismatches", found, {"type": "transfer", "id": transfer, "problem": "amount"})
    path = f"/api/staff/sellers/{seller.id}/reconciliation"
    g.shows(g.staff, path, books=3000, stripe=3000 - amount, difference=-amount)
