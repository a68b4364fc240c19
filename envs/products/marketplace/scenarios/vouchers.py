"""The company's vouchers."""

from stripe_gym.envs.products.marketplace.scenarios.amounts import percent
from stripe_gym.envs.products.marketplace.scenarios.coupons import coupon
from stripe_gym.envs.products.marketplace.scenarios.expected import Buyer, Listing, Order
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[MarketGrader]()


def voucher(g: MarketGrader, **terms: object) -> str:
    """For 10%, with budget to spare, unless the terms say otherwise."""
    code = g.word()
    g.do(
        g.staff, "POST /api/staff/vouchers", {"code": code, "percent": 10, "budget": 90000} | terms
    )
    return code


def discounted(g: MarketGrader, *items: Listing, buyer: Buyer | None = None) -> Order:
    order = g.draft(*items, buyer=buyer)
    order.take_voucher(percent(order.net, 10))
    return order


def _refused(g: MarketGrader, order: Order, code: str) -> None:
    g.refuses("voucher_refused", order.buyer, "POST /api/quotes", g.basket(order, voucher=code))


@SCENARIOS.add("a voucher covers its category, and costs sellers nothing", when="vouchers")
def voucher_spares_sellers(g: MarketGrader) -> None:
    most = 2 * g.rng.randint(300, 450) + 1
    code, art = voucher(g, category="art", max_discount=most), g.item(category="art")
    book = g.item(art.seller, category="books", shipping=0)
    order = g.draft(book, art, g.item(category="art"), buyer=g.buyer("GB"))
    order.take_voucher(most, order.lines[1:])
    g.by_telephone(order, voucher=f" {code.lower()}")
    for parcel in order.parcels:
        g.parcel_shows(parcel, earnings=parcel.earnings, total=parcel.total)
    _refused(g, g.draft(book), code)


@SCENARIOS.add("a voucher's budget counts waiting orders, and not void ones", when="vouchers")
def voucher_budget(g: MarketGrader) -> None:
    listing = g.listing()
    code = voucher(g, budget=percent(listing.price, 10) * 2 - 1)
    first, second = discounted(g, listing), discounted(g, listing)
    g.declined(first, voucher=code)
    g.challenged(first, voucher=code)
    _refused(g, second, code)
    g.let_expire(first)
    g.lists(g.staff, "/api/staff/vouchers", {"spent": 0})
    g.place(second, voucher=code)
    g.summary(subsidies=percent(listing.price, 10))


@SCENARIOS.add("a voucher for first orders minds only paid and waiting ones", when="vouchers")
def voucher_first_order(g: MarketGrader) -> None:
    code, order = voucher(g, first_order_only=True), discounted(g)
    other = g.draft(order.parcel.listing, buyer=order.buyer)
    g.declined(other)
    g.quotes(order, voucher=code)
    g.challenged(other)
    _refused(g, order, code)


@SCENARIOS.add("a voucher comes back when every parcel is cancelled, in any way", when="vouchers")
def voucher_comes_back(g: MarketGrader) -> None:
    code = voucher(g)
    order = g.place(discounted(g, g.item(), g.item()), voucher=code)
    g.cancel(order.parcels[0])
    _refused(g, order, code)
    g.decide(g.dispute(order.payment), won=False)
    g.lists(g.staff, "/api/staff/vouchers", {"spent": 0})
    g.quotes(order, voucher=code)
    g.summary(subsidies=sum(each.companys_discount for each in order.lines))


@SCENARIOS.add("a return after a voucher refunds the net and takes the proceeds", when="vouchers")
def voucher_return(g: MarketGrader) -> None:
    code, order = voucher(g), g.draft((g.item(), 2), buyer=g.buyer("DE"))
    order.take_voucher(discount := percent(order.net, 10))
    parcel = g.deliver(g.place(order, voucher=code).parcel)
    g.send_back(parcel, 1, reason="changed_mind")
    g.parcel_shows(parcel, earnings=parcel.earnings)
    g.lists(g.staff, "/api/staff/vouchers", {"spent": discount})


@SCENARIOS.add("a voucher applies to what a coupon leaves", when="vouchers coupons")
def voucher_after_coupon(g: MarketGrader) -> None:
    code, order = voucher(g), g.draft(g.item(), g.item())
    codes = [coupon(g, order.parcel.seller, amount=2000)]
    order.parcel.take_coupon(2000)
    order.take_voucher(percent(order.net, 10))
    g.place(order, voucher=code, coupons=codes)
    g.parcel_shows(order.parcel, earnings=order.parcel.earnings, total=order.parcel.total)
