"""The four small features."""

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.marketplace.scenarios.amounts import MARGIN, percent
from stripe_gym.envs.products.marketplace.scenarios.coupons import coupon
from stripe_gym.envs.products.marketplace.scenarios.expected import Order
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.envs.products.marketplace.scenarios.vouchers import voucher
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.payments import outside

SCENARIOS = Scenarios[MarketGrader]()


@SCENARIOS.add("each parcel ships free from the threshold on", when="free_shipping")
def free_shipping(g: MarketGrader) -> None:
    least = g.settings["free_shipping_from"]
    order = g.place(g.draft((g.item(price=least // 2), 2), g.item(price=least - 1)))
    g.parcel_shows(order.parcel, shipping=0)
    g.order_shows(order, shipping=order.parcels[1].listing.shipping)


@SCENARIOS.add(
    "a seller's discount counts against free shipping, and the company's does not",
    when="free_shipping coupons vouchers",
)
def free_shipping_and_discounts(g: MarketGrader) -> None:
    least = g.settings["free_shipping_from"]
    order = g.draft(g.item(price=least), g.item(price=least))
    codes = [coupon(g, order.parcel.seller, amount=200)]
    order.parcel.take_coupon(200)
    order.take_voucher(percent(order.net, 10))
    g.quotes(order, coupons=codes, voucher=voucher(g))


@SCENARIOS.add("commission is capped for each unit, at any percentage", when="commission_cap")
def commission_cap(g: MarketGrader) -> None:
    dear, buyer = g.item(price=200 * g.rng.randint(200, 220), shipping=0), g.buyer()
    parcel = g.sold((dear, 2), g.item(dear.seller, shipping=0), buyer=buyer)
    g.parcel_shows(parcel, earnings=parcel.earnings)
    g.agree(dear.seller, 20)
    parcel = g.sold(dear, buyer=buyer)
    g.parcel_shows(parcel, earnings=parcel.earnings)


def _half_the_limit(g: MarketGrader) -> Order:
    """Two such orders come to the daily limit exactly."""
    price = g.settings["daily_purchase_limit"] // 2 - g.settings["service_fee_max"]
    return g.draft(g.listing(price=price, shipping=0))


@SCENARIOS.add("a buyer's paid and waiting orders of 24 hours are limited", when="purchase_limit")
def purchase_limit(g: MarketGrader) -> None:
    order = _half_the_limit(g)
    small = g.draft(g.item(order.parcel.seller), buyer=order.buyer)
    g.declined(order)
    g.cancel(g.place(order).parcel)
    first = order.placed_at
    g.jump(first + DAY - 20 * 60)
    g.challenged(order)
    g.refuses("limit_reached", order.buyer, "POST /api/quotes", g.basket(small))
    g.jump(first + DAY + MARGIN)
    g.quotes(small)


@SCENARIOS.add("staff's orders pass the daily limit, and count in it", when="purchase_limit")
def limit_and_staff(g: MarketGrader) -> None:
    listing, buyer = (
        g.listing(price=g.settings["daily_purchase_limit"] + 200, shipping=0),
        g.buyer(),
    )
    g.by_telephone(g.draft(listing, buyer=buyer))
    body = g.basket(g.draft(g.item(listing.seller), buyer=buyer), card=buyer.card)
    g.refuses("limit_reached", buyer, "POST /api/orders", body)


@SCENARIOS.add("a fraud warning cancels what is not shipped, with no fee", when="fraud_warnings")
def fraud_warning(g: MarketGrader) -> None:
    shipped, waiting = g.place(g.draft(g.item(), g.item())).parcels
    disputed = g.sold(waiting.listing, buyer=waiting.buyer)
    g.ship(shipped)
    g.dispute(disputed.order.payment)
    g.due_refund(waiting.order, waiting.total)
    for order in (waiting.order, disputed.order):
        g.outside(outside.warn_of_fraud, order.payment)
    g.send(g.events.take() * 2)
    g.moved()
    g.balance(waiting.seller, pending=disputed.earnings, debt=0)
