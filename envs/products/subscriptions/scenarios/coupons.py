"""Coupons."""

from stripe_gym.envs.products.subscriptions.scenarios.addons import with_addons
from stripe_gym.envs.products.subscriptions.scenarios.amounts import days, percent, unused
from stripe_gym.envs.products.subscriptions.scenarios.answers import shows
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.envs.products.subscriptions.scenarios.grader import UNTAXED, SubscriptionsGrader
from stripe_gym.envs.products.subscriptions.scenarios.usage import use_beyond
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[SubscriptionsGrader]()


def make_coupon(g: SubscriptionsGrader, **terms: object) -> str:
    code = f"SPRING-{g.rng.randrange(10**6)}"
    g.staff("POST /staff/api/coupons", {"code": code, **terms}, 201)
    return code


def with_coupon(
    g: SubscriptionsGrader, share: int, periods: int | None = None, country: str = UNTAXED
) -> Customer:
    code, c = make_coupon(g, percent=share, periods=periods), g.sign_up(country)
    body = g.order(c) | {"coupon": code}
    return g.start(c, body, discount=percent(c.terms.price, share))


@SCENARIOS.add(
    "a coupon discounts so many periods, before tax, whatever happens to its code", when="coupons"
)
def coupons_last_their_periods(g: SubscriptionsGrader) -> None:
    c = with_coupon(g, 25, periods=2, country="GB")
    discount = percent(c.terms.price, 25)
    g.staff(f"DELETE /staff/api/coupons/{g.subscription(c)['coupon']['code']}")
    g.upcoming(c, discount=discount)
    g.renew(c, discount=discount)
    g.revenue(g.today, discounts=discount)
    g.subscription(c, coupon=None)
    g.renew(c, 2)


@SCENARIOS.add(
    "a percent coupon discounts changes only in the periods that it discounted, the last included",
    when="coupons",
)
def coupons_and_changes(g: SubscriptionsGrader) -> None:
    c, share = g.subscriber(), g.rng.choice((20, 30, 40))
    g.do(c, "POST /api/subscription/coupon", {"code": make_coupon(g, percent=share, periods=1)})
    shows("the change", g.add_seats(c, 1), discount=0)
    g.renew(c, discount=percent(c.terms.price, share))
    g.owe_rise(c, 2 * c.terms.seat, period=1, share=100 - share)
    invoice = g.do(c, "POST /api/subscription/seats", {"seats": c.terms.seats + 2})["invoice"]
    shows("the change", invoice, discount=percent(invoice["subtotal"], share))


@SCENARIOS.add(
    "an amount coupon takes no more than the recurring lines, and nothing off a change",
    when="coupons",
)
def amount_coupons_are_bounded(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    body = g.order(c, "starter")
    g.start(
        c,
        body | {"coupon": make_coupon(g, amount=c.terms.price + 900, periods=2).lower()},
        discount=c.terms.price,
    )
    shows("the change", g.add_seats(c, 1), discount=0)
    g.renew(c, discount=c.terms.price)


@SCENARIOS.add(
    "a coupon is redeemed within its limits, and a refused purchase uses none up", when="coupons"
)
def coupons_keep_their_limits(g: SubscriptionsGrader) -> None:
    code = make_coupon(g, percent=10, max_redemptions=1, plans=["team"], expires_on=g.today)
    c, other = g.sign_up(), g.sign_up()
    g.refuse(
        c, "POST /api/subscription", g.order(c, "starter") | {"coupon": code}, "coupon_invalid"
    )
    body = g.order(c) | {"coupon": code}
    g.decline(c)
    g.refuse(c, "POST /api/subscription", body, "card_declined")
    g.decline(c, None)
    g.start(c, body, discount=percent(c.terms.price, 10))
    g.refuse(
        c, "POST /api/subscription/coupon", {"code": make_coupon(g, percent=5)}, "coupon_active"
    )
    g.terminate(c)
    g.refuse(other, "POST /api/subscription", body, "coupon_invalid")


@SCENARIOS.add(
    "MRR leaves out only a discount with no end, and unused value any discount", when="coupons"
)
def coupons_in_the_numbers(g: SubscriptionsGrader) -> None:
    lasting, passing = with_coupon(g, 20), with_coupon(g, 30, periods=3)
    g.go_to(g.today + days(g.rng.randint(3, 20)))
    values = [
        unused(c.invoice["total"], c.anchor, c.renewal(), g.today) for c in (lasting, passing)
    ]
    g.mrr(mrr=lasting.invoice["total"] + passing.terms.price, deferred=sum(values))
    g.owe_refund(g.last_charge(passing), values[1])
    g.terminate(passing, refund=True)
    g.settle()


@SCENARIOS.add("a trial uses up none of a coupon's periods", when="coupons")
def coupons_wait_for_the_trial(g: SubscriptionsGrader) -> None:
    c = g.on_trial(coupon=make_coupon(g, percent=40, periods=1))
    g.renew(c, 0, discount=percent(c.terms.price, 40))
    g.upcoming(c, discount=0)


@SCENARIOS.add("a coupon does not discount overage", when="coupons usage")
def coupons_leave_overage(g: SubscriptionsGrader) -> None:
    c = with_coupon(g, 50)
    g.renew(c, extra=use_beyond(g, c), discount=percent(c.terms.price, 50))


@SCENARIOS.add("a coupon discounts add-ons", when="coupons addons")
def coupons_cover_addons(g: SubscriptionsGrader) -> None:
    c = with_addons(g, storage=4)
    g.do(c, "POST /api/subscription/coupon", {"code": make_coupon(g, percent=50)})
    g.renew(c, discount=percent(c.terms.price, 50))
