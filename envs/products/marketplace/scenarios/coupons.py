"""Sellers' coupons."""

from functools import partial

from stripe_gym.envs.common.accounts import HOUR
from stripe_gym.envs.products.marketplace.scenarios.amounts import MARGIN, percent, units
from stripe_gym.envs.products.marketplace.scenarios.expected import Seller
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[MarketGrader]()


def coupon(g: MarketGrader, seller: Seller, **terms: object) -> str:
    code = g.word()
    g.do(seller, "POST /api/seller/coupons", {"code": code, **terms})
    return code


@SCENARIOS.add("a coupon is split over its seller's parcel, at that seller's cost", when="coupons")
def coupon_is_sellers(g: MarketGrader) -> None:
    first, amount = g.item(), 2 * g.rng.randint(300, 600) + 1
    code = coupon(g, first.seller, amount=amount)
    twin = g.item(first.seller, price=first.price, shipping=0)
    order = g.draft(first, twin, g.item(), buyer=g.buyer("GB"))
    order.parcel.take_coupon(amount)
    g.place(order, coupons=[f" {code.lower()} "])
    shown = g.parcel_shows(order.parcel)["lines"]
    g.match("the lines", shown, *({"discount": e.sellers_discount} for e in order.parcel.lines))
    g.parcel_shows(order.parcels[1], earnings=order.parcels[1].earnings)
    g.summary(subsidies=0)


@SCENARIOS.add("a coupon lowers the commission, and takes at most half the goods", when="coupons")
def coupon_is_capped(g: MarketGrader) -> None:
    order = g.draft(g.item(price=400 * g.rng.randint(13, 16)), g.item())
    parcel = order.parcel
    code = coupon(g, parcel.seller, amount=parcel.proceeds - 500)
    parcel.take_coupon(parcel.proceeds // 2)
    g.by_telephone(order, coupons=[code])
    g.parcel_shows(parcel, earnings=parcel.earnings)


@SCENARIOS.add("a coupon is refused outside its terms", when="coupons")
def coupon_terms(g: MarketGrader) -> None:
    order = g.draft(item := g.item(), g.item())
    make = partial(coupon, g, item.seller, percent=10)
    brief, exact = make(expires_at=g.now + HOUR), make(min_goods=item.price)
    too_high, strangers = make(min_goods=item.price + 1), coupon(g, g.applicant(), percent=10)
    order.parcel.take_coupon(percent(item.price, 10))
    g.quotes(order, coupons=[exact])
    for codes in ([too_high], [strangers], [brief, exact]):
        g.refuses("coupon_refused", order.buyer, "POST /api/quotes", g.basket(order, coupons=codes))
    g.wait(HOUR + MARGIN)
    g.refuses("coupon_refused", order.buyer, "POST /api/quotes", g.basket(order, coupons=[brief]))


@SCENARIOS.add("a coupon is used from the order's placing, even if it is cancelled", when="coupons")
def coupon_uses(g: MarketGrader) -> None:
    listing = g.listing()
    codes = [coupon(g, listing.seller, amount=600, max_uses=2)]
    first, second, third = (g.draft(listing) for _ in range(3))
    for order in (first, second):
        order.parcel.take_coupon(600)
    g.quotes(first, coupons=codes)
    g.cancel(g.place(first, coupons=codes).parcel)
    g.refuses("coupon_refused", first.buyer, "POST /api/quotes", g.basket(first, coupons=codes))
    g.challenged(second, coupons=codes)
    g.refuses("coupon_refused", third.buyer, "POST /api/quotes", g.basket(third, coupons=codes))


@SCENARIOS.add("an order that fails or expires gives its coupon back", when="coupons")
def coupon_comes_back(g: MarketGrader) -> None:
    order = g.draft()
    codes = [coupon(g, order.parcel.seller, amount=600, max_uses=1)]
    order.parcel.take_coupon(600)
    g.declined(order, coupons=codes)
    g.let_expire(g.challenged(order, coupons=codes))
    g.lists(order.parcel.seller, "/api/seller/coupons", {"uses": 0})
    g.place(order, coupons=codes)


@SCENARIOS.add("a return after a coupon gives back what was paid and earned", when="coupons")
def coupon_return(g: MarketGrader) -> None:
    order = g.draft((g.item(), 2), buyer=g.buyer("DE"))
    code = coupon(g, order.parcel.seller, amount=1200)
    order.parcel.take_coupon(1200)
    parcel = g.deliver(g.place(order, coupons=[code]).parcel)
    g.send_back(parcel, 1, reason="changed_mind")
    g.parcel_shows(parcel, earnings=parcel.earnings)
    row = {"discount": "12.00", "goods": units(parcel.lines[0].goods)}
    g.exports(g.staff, f"/api/staff/exports/orders.csv?{g.period}", row)
