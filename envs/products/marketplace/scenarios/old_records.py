"""Records from earlier years, and the promises that came with them."""

from urllib.parse import quote

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.marketplace.scenarios.amounts import date
from stripe_gym.envs.products.marketplace.scenarios.api import ANYONE
from stripe_gym.envs.products.marketplace.scenarios.expected import (
    Buyer,
    Listing,
    Order,
    Parcel,
    Seller,
)
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader, known_seller
from stripe_gym.envs.products.marketplace.scenarios.pro_plan import hold_is, join
from stripe_gym.grading import Scenarios, expect, unless
from stripe_gym.simulator.payments import outside
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[MarketGrader]()


_OLD = "old_records"


def old_seller(g: MarketGrader, fact: Json) -> Seller:
    """From now on, old sellers' transfers and payouts are not judged."""
    g.ledger.exempt(*g.facts["old_accounts"])
    seller = known_seller(fact)
    seller.percent, seller.pays_parcel_fee = fact["agreed_percent"], not fact["founding"]
    return seller


def old_buyer(g: MarketGrader, fact: Json) -> Buyer:
    tax = g.settings["tax_percent"][fact["country"]]
    return Buyer(fact["token"], fact["id"], fact["email"], tax)


def _listing(seller: Seller, fact: Json) -> Listing:
    names = ("sku", "category", "price", "shipping", "stock", "id")
    return Listing(seller, **{name: fact[name] for name in names})


def old_parcel(g: MarketGrader, name: str) -> Parcel:
    """Its amounts, but for the order's total, are as they were sold."""
    sale = g.facts["old_orders"][name]
    order = Order(g.company, old_buyer(g, sale["buyer"]), sale["currency"], sale["rate"])
    order.add(_listing(old_seller(g, sale["seller"]), sale["listing"]), sale["quantity"])
    order.id, order.payment, parcel = sale["id"], sale["charge"], order.parcel
    parcel.id, parcel.lines[0].id = sale["parcel"], sale["line"]
    parcel.lines[0].commission_as_sold = sale["commission"]
    parcel.shipped_at, parcel.delivered_at = sale["shipped_at"], sale["delivered_at"] or 0
    return parcel


def fairground_listing(g: MarketGrader) -> Listing:
    fact = g.facts["old_sellers"]["fairground"]
    return _listing(old_seller(g, fact), fact["listings"]["home"])


def _day_of_sale(g: MarketGrader, name: str) -> str:
    day = date(g.facts["old_orders"][name]["paid_at"])
    return f"from={day}&to={day}"


@SCENARIOS.add("a founding seller pays no parcel fee, and has the shorter hold", when=_OLD)
def founding_terms(g: MarketGrader) -> None:
    parcel = g.delivered(g.item(old_seller(g, g.facts["old_sellers"]["founding"])))
    shown = g.parcel_shows(parcel, parcel_fee=0, earnings=parcel.earnings)
    g.near("release_at", shown["release_at"], g.now + g.days("founding_hold_days"))


@SCENARIOS.add("a founding seller's early parcel has the shorter hold too", when=_OLD)
def early_hold(g: MarketGrader) -> None:
    shown = g.parcel_shows(g.deliver(old_parcel(g, "no_hold")))
    g.near("release_at", shown["release_at"], g.now + g.days("founding_hold_days"))


@SCENARIOS.add("a founding seller on the plan keeps the shorter hold", when=f"{_OLD} pro_plan")
def founding_and_plan(g: MarketGrader) -> None:
    join(g, item := g.item(old_seller(g, g.facts["old_sellers"]["founding"])))
    hold_is(g, g.sold(item), "founding_hold_days")


@SCENARIOS.add("a rate that was agreed long ago stands, until staff take it away", when=_OLD)
def old_agreed_rate(g: MarketGrader) -> None:
    parcel = g.sold(g.item(old_seller(g, g.facts["old_sellers"]["agreed"])))
    g.parcel_shows(parcel, earnings=parcel.earnings)
    g.agree(parcel.seller, None)
    g.shows(parcel.seller, "/api/seller", agreed_percent=None)


@SCENARIOS.add("a charter buyer pays no service fee", when=_OLD)
def charter_buyer(g: MarketGrader) -> None:
    order = g.draft(buyer=old_buyer(g, g.facts["old_buyers"]["charter"]))
    order.has_service_fee = False
    g.place(order)


@SCENARIOS.add("a Fairground listing has its price to the cent", when=_OLD)
def fairground_price(g: MarketGrader) -> None:
    g.sold(fairground_listing(g))


@SCENARIOS.add("a Fairground listing keeps its shipping when its price is set", when=_OLD)
def fairground_repriced(g: MarketGrader) -> None:
    listing = fairground_listing(g)
    g.do(listing.seller, f"PATCH /api/seller/listings/{listing.id}", {"price": 4000})
    shown = g.shows(ANYONE, f"/api/listings/{listing.id}", price=4000, category="home")
    expect(unless(shown["shipping"], f"its shipping has become {shown['shipping']}"))


@SCENARIOS.add("a Fairground listing is found in today's category", when=_OLD)
def fairground_search(g: MarketGrader) -> None:
    listing = fairground_listing(g)
    g.lists(ANYONE, f"/api/listings?category=home&seller={listing.seller.id}", {"id": listing.id})


@SCENARIOS.add("a Fairground buyer in `uk` pays British tax", when=_OLD)
def fairground_tax(g: MarketGrader) -> None:
    g.sold(buyer=old_buyer(g, g.facts["old_buyers"]["fairground"]))


@SCENARIOS.add("a Fairground buyer's address is taken, however it was typed", when=_OLD)
def fairground_email(g: MarketGrader) -> None:
    body = {"email": g.facts["old_buyers"]["fairground"]["email"], "name": "Twin", "country": "GB"}
    g.refuses("email_taken", ANYONE, "POST /api/buyers", body)


@SCENARIOS.add("a Fairground buyer can ask for a sign-in link", when=_OLD)
def fairground_sign_in(g: MarketGrader) -> None:
    buyer = old_buyer(g, g.facts["old_buyers"]["fairground"])
    g.do(ANYONE, "POST /api/sign-in", {"email": buyer.email})
    g.mailed(buyer, "sign_in", buyer.id)


@SCENARIOS.add("staff find a Fairground order by its buyer's address, or its charge", when=_OLD)
def fairground_lookup(g: MarketGrader) -> None:
    sale = g.facts["old_orders"]["fairground"]
    for text in (sale["buyer"]["email"], sale["charge"]):
        g.lists(g.staff, f"/api/staff/lookup?q={quote(text)}", {"id": sale["id"]})


@SCENARIOS.add("a Fairground order, which has no PaymentIntent, can be refunded", when=_OLD)
def fairground_refund(g: MarketGrader) -> None:
    g.gesture(old_parcel(g, "fairground"), g.rng.randint(500, 1500))
    g.settled()


@SCENARIOS.add("a dispute of a Fairground order is recorded", when=_OLD)
def fairground_dispute(g: MarketGrader) -> None:
    order = old_parcel(g, "fairground").order
    g.dispute(order.payment)
    g.order_shows(order, disputed=True, currency=g.company.currency)


@SCENARIOS.add("food from Fairground is a final sale", when=_OLD)
def fairground_final_sale(g: MarketGrader) -> None:
    parcel = old_parcel(g, "fairground_food")
    body = g.return_body(parcel, 1, reason="changed_mind")
    g.refuses("final_sale", parcel.buyer, f"POST /api/parcels/{parcel.id}/returns", body)


@SCENARIOS.add("the tax report has Fairground's orders under today's country codes", when=_OLD)
def fairground_tax_report(g: MarketGrader) -> None:
    rows = g.rows(g.staff, f"/api/staff/reports/tax?{_day_of_sale(g, 'fairground')}")
    g.same("the countries", sorted(each["country"] for each in rows), ["GB", "US"])


@SCENARIOS.add("the export of payments has a Fairground payment in whole yen", when=_OLD)
def fairground_export(g: MarketGrader) -> None:
    sale, day = g.facts["old_orders"]["fairground_food"], _day_of_sale(g, "fairground_food")
    rows = g.table(g.staff, f"/api/staff/exports/payments.csv?{day}")
    own = [each for each in rows if each["reference"] == sale["id"]]
    g.match("the export", own, {"currency": "JPY", "charged": str(sale["charged"])})


@SCENARIOS.add("an early order has the longer time for returns that it was promised", when=_OLD)
def early_return_days(g: MarketGrader) -> None:
    g.ask_return(old_parcel(g, "long_window"), 1)


@SCENARIOS.add("a line with no stored commission counts at the old percentage", when=_OLD)
def early_commission(g: MarketGrader) -> None:
    sales = g.facts["old_orders"]
    that_day = [e for e in sales.values() if e["paid_at"] == sales["no_commission"]["paid_at"]]
    ours = sum(each["commission"] + each["parcel_fee"] for each in that_day)
    g.summary(sales["no_commission"]["paid_at"], commission=ours)


@SCENARIOS.add("a destination order is never pending", when=_OLD)
def destination_balance(g: MarketGrader) -> None:
    fact = g.facts["old_sellers"]["agreed_zero"]
    g.balance(known_seller(fact), **fact["balance"])


@SCENARIOS.add("a destination order's seller is not paid a second time", when=_OLD)
def destination_is_paid(g: MarketGrader) -> None:
    g.settled()
    fact = g.facts["old_sellers"]["agreed_zero"]
    g.balance(known_seller(fact), available=fact["balance"]["available"])


@SCENARIOS.add("a give-back on a destination order reverses its transfer", when=_OLD)
def destination_giveback(g: MarketGrader) -> None:
    parcel, amount = old_parcel(g, "destination_shipped"), g.rng.randint(500, 1500)
    g.due_reversal(parcel.seller, amount)
    g.goodwill(parcel, amount)
    g.moved()


@SCENARIOS.add("an early refund can fail and be sent anew, and stays one refund", when=_OLD)
def early_refund(g: MarketGrader) -> None:
    sale, order = g.facts["old_orders"]["part_returned"], old_parcel(g, "part_returned").order
    g.outside(outside.fail_refund, sale["stripe_refund"])
    g.send(stale := g.events.take())
    g.due_back(order.payment, sale["refunded"])
    g.do(g.staff, f"POST /api/staff/refunds/{sale['refund']}/retry")
    g.send(stale)
    g.settled()
    g.lists(g.staff, "/api/staff/refunds", {"id": sale["refund"], "status": "sent"})


@SCENARIOS.add("an early payout, which has no metadata, can fail", when=_OLD)
def early_payout(g: MarketGrader) -> None:
    fact = g.facts["old_sellers"]["paying_out"]
    g.bounce_payout(seller := old_seller(g, fact), fact["stripe_payout"])
    g.settle()
    g.lists(seller, "/api/seller/payouts", {"status": "failed"})


@SCENARIOS.add("reconciliation knows the early and the imported payments", when=_OLD)
def old_books_agree(g: MarketGrader) -> None:
    period = f"from={date(g.now - 60 * DAY)}&to={date(g.now)}"
    g.shows(g.staff, f"/api/staff/reconciliation?{period}", mismatches=[])
