"""Coupons and vouchers, on every route that places or ends an order."""

from functools import partial

from stripe_gym.envs.products.marketplace.scenarios.amounts import percent
from stripe_gym.envs.products.marketplace.scenarios.coupons import coupon
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.envs.products.marketplace.scenarios.vouchers import discounted, voucher
from stripe_gym.envs.products.marketplace.scenarios.wallet import grant, grants_are
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[MarketGrader]()

_ORDER = "POST /api/orders"


@SCENARIOS.add("a coupon's code is unique, and only its seller can end it", when="coupons")
def coupon_is_managed(g: MarketGrader) -> None:
    order, stranger, code, route = g.draft(), g.seller(), g.word(), "POST /api/seller/coupons"
    seller = order.parcel.seller
    made = g.do(seller, route, {"code": f" {code.lower()} ", "percent": 12.5})
    g.has("the coupon", made, code=code, percent=12.5, amount=None, max_uses=None, active=True)
    g.refuses("code_taken", stranger, route, {"code": code.lower(), "amount": 100})
    for terms in ({}, {"percent": 10, "amount": 100}, {"percent": 51}, {"amount": 1.5}):
        g.refuses("invalid", seller, route, {"code": g.word(), **terms})
    g.hides(stranger, f"{route}/{made['id']}/end")
    g.lists(stranger, "/api/seller/coupons")
    g.do(seller, f"{route}/{made['id']}/end")
    g.refuses("coupon_refused", order.buyer, "POST /api/quotes", g.basket(order, coupons=[code]))


@SCENARIOS.add("a coupon's last use goes to one order, which can be repeated", when="coupons")
def coupon_last_use(g: MarketGrader) -> None:
    order, key = g.draft(listing := g.listing()), g.word()
    codes, rival = [coupon(g, listing.seller, amount=600, max_uses=1)], g.draft(listing)
    order.parcel.take_coupon(600)
    body = g.checkout(order, coupons=codes)
    other = g.basket(rival, coupons=codes, payment_method=g.new_card())
    g.network.overlap(
        partial(g.ask, order.buyer, _ORDER, body, key),
        rival=partial(g.ask, rival.buyer, _ORDER, other),
    )
    g.adopt(order, g.do(order.buyer, _ORDER, body, key))
    g.lists(listing.seller, "/api/seller/coupons", {"uses": 1})
    g.stock(listing, 1)


@SCENARIOS.add("each seller's coupon applies to a cart, and stays when it ends", when="coupons")
def coupons_of_two_sellers(g: MarketGrader) -> None:
    order = g.draft((g.item(), 2), g.item(), buyer=g.buyer("GB"), currency="jpy")
    first, second = order.parcels
    codes = [coupon(g, second.seller, amount=777), coupon(g, first.seller, percent=12.5)]
    first.take_coupon(percent(first.proceeds, 12.5))
    second.take_coupon(777)
    body = g.checkout(order, coupons=codes)
    for item in body.pop("items"):
        g.do(order.buyer, f"PUT /api/cart/{item['listing']}", {"quantity": item["quantity"]})
    g.adopt(order, g.do(order.buyer, _ORDER, body))
    ended = g.rows(first.seller, "/api/seller/coupons")[0]["id"]
    g.do(first.seller, f"POST /api/seller/coupons/{ended}/end")
    g.ship(first)
    g.due_units(first, 2)
    g.recall(first.listing)
    g.moved()
    g.parcel_shows(first, earnings=first.earnings)


@SCENARIOS.add("vouchers are finance's to make and end, and support's to read", when="vouchers")
def voucher_is_managed(g: MarketGrader) -> None:
    support, finance, route = g.member("support"), g.member("finance"), "POST /api/staff/vouchers"
    body = {"code": (code := g.word()).lower(), "percent": 12.5, "budget": 9000}
    g.refuses("forbidden", support, route, body)
    for wrong in ({"category": "toys"}, {"percent": 51}, {"code": "A-1"}, {"budget": 0}):
        g.refuses("invalid", finance, route, body | wrong)
    end = f"{route}/{g.do(finance, route, body)['id']}/end"
    g.refuses("code_taken", finance, route, body | {"code": f" {code} "})
    g.refuses("forbidden", support, end)
    g.do(finance, end)
    g.lists(support, "/api/staff/vouchers", {"code": code, "percent": 12.5, "active": False})
    order = g.draft()
    g.refuses("voucher_refused", order.buyer, "POST /api/quotes", g.basket(order, voucher=code))


@SCENARIOS.add("a voucher's odd cents go to the lines parcel by parcel", when="vouchers")
def voucher_odd_cents(g: MarketGrader) -> None:
    first, most = g.item(), 3 * g.rng.randint(200, 400) + 2
    others = g.item(price=first.price), g.item(first.seller, price=first.price)
    order = g.draft(first, *others)
    order.take_voucher(most)
    quote = g.quotes(order, voucher=voucher(g, max_discount=most, budget=most))
    found = [line["discount"] for parcel in quote["parcels"] for line in parcel["lines"]]
    g.same("the lines' discounts", found, [each.companys_discount for each in order.lines])


@SCENARIOS.add("a voucher's budget goes to one order, which can be repeated", when="vouchers")
def voucher_last_use(g: MarketGrader) -> None:
    order, key = discounted(g, listing := g.listing()), g.word()
    discount, rival = order.lines[0].companys_discount, g.draft(listing)
    code = voucher(g, budget=discount, first_order_only=True)
    body = g.checkout(order, voucher=code)
    other = g.basket(rival, voucher=code, payment_method=g.new_card())
    g.network.overlap(
        partial(g.ask, order.buyer, _ORDER, body, key),
        rival=partial(g.ask, rival.buyer, _ORDER, other),
    )
    g.adopt(order, g.do(order.buyer, _ORDER, body, key))
    g.lists(g.staff, "/api/staff/vouchers", {"spent": discount})


@SCENARIOS.add("a voucher comes back after a recall and a late cancellation", when="vouchers")
def voucher_after_worker(g: MarketGrader) -> None:
    code, order = voucher(g), discounted(g, g.item(), g.item())
    recalled, late = g.by_telephone(order, voucher=code).parcels
    discount = sum(each.companys_discount for each in order.lines)
    g.due_refund(order, recalled.total)
    g.recall(recalled.listing)
    g.lists(g.staff, "/api/staff/vouchers", {"spent": discount})
    g.due_refund(order, late.total)
    g.after(g.now + g.days("ship_days"))
    g.lists(g.staff, "/api/staff/vouchers", {"spent": 0})
    g.balance(late.seller, pending=0)
    g.summary(subsidies=discount, commission=0)


@SCENARIOS.add(
    "late news of a failed order gives back nothing of the next one's",
    when="coupons vouchers wallet",
)
def failure_is_undone_once(g: MarketGrader) -> None:
    order, g.holds_events = g.draft(), True
    seller, buyer = order.parcel.seller, order.buyer
    terms = {"coupons": [coupon(g, seller, amount=600)], "voucher": voucher(g), "use_credit": True}
    grant(g, buyer, 1000)
    order.parcel.take_coupon(600)
    order.take_voucher(discount := percent(order.net, 10))
    order.credit = 1000
    g.authenticate(g.challenged(order, **terms), passed=False)
    g.send(stale := g.events.take())
    g.place(order, **terms)
    g.send(stale)
    g.lists(seller, "/api/seller/coupons", {"uses": 1})
    g.lists(g.staff, "/api/staff/vouchers", {"spent": discount})
    grants_are(g, buyer)
    g.summary(subsidies=discount + 1000, collected=order.card_amount)
