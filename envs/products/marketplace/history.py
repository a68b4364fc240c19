"""One random history of a buyer and two sellers, checked against a model of the handbook.

The model says what money each operation makes due, and the ledger sees what Stripe moved. At the
end the app's balances, summary and reconciliation must agree with both.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.marketplace import history_features
from stripe_gym.envs.products.marketplace.history_stage import NothingToDoError, Stage
from stripe_gym.envs.products.marketplace.scenarios.amounts import percent, units
from stripe_gym.envs.products.marketplace.scenarios.expected import Order
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.simulator.payments import outside

_OPERATIONS = 12
_HOUR = 3600
_MOST_ORDERED = 200_000  # Far enough below any daily limit.


def play(g: MarketGrader) -> None:
    g.jump((g.now // DAY + 1) * DAY + _HOUR)
    s, features = Stage(g), g.company.features
    for feature, set_up in history_features.SET_UPS.items():
        if s.maybe(feature):
            set_up(s)
    order(s)
    ship(s)
    weights = _WEIGHTS | {
        operation: 1 if feature in history_features.SET_UPS else 3
        for feature, operation in history_features.OPERATIONS.items()
        if feature in features
    }
    done = 2
    while done < _OPERATIONS:
        with suppress(NothingToDoError):
            g.rng.choices(list(weights), list(weights.values()))[0](s)
            done += 1
    _wait(s, g.rng.choice((15, 65)))
    s.settle(is_urgent=True)
    for shop in s.model.shops:
        g.balance(shop.seller, **shop.balance)
        g.shows(shop.seller, "/api/seller/statement", closing=shop.balance["total"])
        g.shows(g.staff, f"/api/staff/sellers/{shop.seller.id}/reconciliation", difference=0)
    g.summary(**s.model.totals)
    g.reconciles()
    if "wallet" in features:
        g.shows(s.buyer, "/api/credit", balance=s.model.credit)


def _wait(s: Stage, days: int) -> None:
    """The odd hour keeps every time limit, and midnight, well away."""
    s.g.wait(days * DAY + _HOUR)


def pass_time(s: Stage) -> None:
    _wait(s, s.rng.choice((1, 3, 7, 7, 8, 13, 32)))
    s.settle()


def _extras(s: Stage, draft: Order) -> dict[str, Any]:
    g, fields = s.g, dict[str, Any]()
    if s.maybe("coupons"):
        terms: dict[str, Any] = {"code": g.word(), "percent": s.rng.randint(1, 50)}
        g.do(draft.parcel.seller, "POST /api/seller/coupons", terms)
        draft.parcel.take_coupon(percent(draft.parcel.proceeds, terms["percent"]))
        fields["coupons"] = [terms["code"]]
    if s.maybe("vouchers"):
        terms = {"code": g.word(), "percent": s.rng.randint(1, 50), "budget": _MOST_ORDERED}
        g.do(g.staff, "POST /api/staff/vouchers", terms)
        draft.take_voucher(percent(draft.net, terms["percent"]))
        fields["voucher"] = terms["code"]
    if s.maybe("protection"):
        draft.is_protected = fields["protection"] = True
    if s.maybe("wallet", 0.7):
        most = max(draft.total - s.settings["min_card_amount"], 0)
        draft.credit = draft.total if s.model.credit >= draft.total else min(s.model.credit, most)
        fields["use_credit"] = True
    return fields


def order(s: Stage) -> None:
    g, rng, model = s.g, s.rng, s.model
    listings = [one for each in model.shops if each.is_active for one in each.listings]
    if not listings or sum(each.total for each in model.purchases) > _MOST_ORDERED:
        raise NothingToDoError
    items = [(each, rng.randint(1, 3)) for each in rng.sample(listings, rng.randint(1, 3))]
    draft = model.draft(*items, currency=rng.choice(("", "", *s.settings["rates"])))
    draft.has_service_fee = rng.random() < 0.8
    body = g.basket(draft, buyer=s.buyer.id, card=s.buyer.card, **_extras(s, draft))
    who, route = (s.buyer, "/api") if draft.has_service_fee else (g.staff, "/api/staff")
    model.sell(draft)
    g.adopt(draft, s.request(who, f"POST {route}/orders", body, keyed=True))


def ship(s: Stage) -> None:
    sale = s.undisputed(lambda each: each.status == "paid")
    by_label = bool(sale.label_price) and s.rng.random() < 0.7
    if not by_label:
        s.model.void_label(sale)
    body = {} if by_label else {"tracking": s.g.word()}
    s.request(sale.shop.seller, f"POST /api/seller/parcels/{sale.parcel.id}/ship", body)
    sale.status, sale.parcel.shipped_at = "shipped", s.g.now
    if s.rng.random() < 0.75:
        s.g.deliver(sale.parcel)
        sale.status = "delivered"


def cancel(s: Stage) -> None:
    sale = s.undisputed(lambda each: each.status == "paid")
    seller, path = sale.shop.seller, f"parcels/{sale.parcel.id}/cancel"
    routes = [(s.buyer, f"/api/{path}"), (s.g.staff, f"/api/staff/{path}")]
    routes += [(seller, f"/api/seller/{path}"), (seller, f"/v1/sales/{sale.parcel.id}/void")]
    who, route = s.rng.choice(routes)
    s.model.cancel(sale, has_fee=who is seller)
    s.request(who, f"POST {route}")


def send_back(s: Stage) -> None:
    g, since = s.g, s.g.now - s.g.days("return_days")
    start = "shipped_at" if "window_from_shipping" in g.company.rules else "delivered_at"
    sale = s.undisputed(
        lambda e: e.status == "delivered" and not e.asked and getattr(e.parcel, start) > since
    )
    lines = sale.parcel.lines
    wanted = [s.rng.randint(0, each.quantity - each.returned) for each in lines]
    if not any(wanted):
        raise NothingToDoError
    categories = {each.listing.category for each, n in zip(lines, wanted, strict=True) if n}
    is_final = s.settings["final_sale_category"] in categories
    reason = "faulty" if is_final else s.rng.choice(("faulty", "changed_mind"))
    sale.wants_credit = s.maybe("wallet", 0.3)
    fields = {"to_credit": True} if sale.wants_credit else {}
    asked = sale.asked = g.ask_return(sale.parcel, *wanted, reason=reason, **fields)
    sale.asked_at = g.now
    if s.rng.random() < 0.7:
        s.model.approve(sale)
        s.request(sale.shop.seller, f"POST /api/seller/returns/{asked.id}/approve")


def goodwill(s: Stage) -> None:
    sale, way = s.undisputed(lambda each: each.is_sent), s.rng.choice(("seller", "company", "v1"))
    most = min(sale.left, s.model.purchase_of(sale).left)
    most = most if way == "company" else min(most, sale.parcel.earnings)
    amount, parcel = s.one_of((most, most // 2, most // 7), lambda n: n > 0), sale.parcel.id
    if way == "company":
        s.model.totals["subsidies"] += amount
    else:
        sale.shop.give_back(sale, amount)
    s.model.refund(sale, amount)
    if way == "v1":
        s.request(sale.shop.seller, f"POST /v1/sales/{parcel}/refund", {"amount": units(amount)})
    else:
        body = {"amount": amount, "funded_by": way}
        s.request(s.g.staff, f"POST /api/staff/parcels/{parcel}/refunds", body, keyed=True)


def refund_in_dashboard(s: Stage) -> None:
    purchase = s.model.purchase_of(s.undisputed(lambda each: True))
    left = purchase.order.charged - purchase.charged_back
    charged = s.one_of((left, left // 2, left // 5), lambda each: each > 0)
    s.settle()
    s.g.refund_in_dashboard(purchase.order.payment, charged)
    s.model.refund_in_dashboard(purchase, charged)
    s.settle(is_urgent=True)


def bounce_refund(s: Stage) -> None:
    g, order = s.g, s.undisputed(lambda each: each.parcel.order.to_card).parcel.order
    s.settle()
    made = s.one_of(g.ledger.of(order.payment, "refund"), lambda each: True)
    g.outside(outside.fail_refund, made.object["id"])
    s.settle(is_urgent=True)
    (failed,) = g.lists(g.staff, "/api/staff/refunds?status=failed", {"charged": made.amount})
    g.due_back(order.payment, made.amount, order.currency)
    s.request(g.staff, f"POST /api/staff/refunds/{failed['id']}/retry")


def dispute(s: Stage) -> None:
    g, purchase = s.g, s.one_of(s.model.purchases.values(), lambda each: not each.is_lost)
    if not purchase.dispute:
        left = purchase.order.charged - purchase.charged_back
        charged = s.one_of((left, left // 3), lambda each: each > 0)
        s.settle()
        purchase.reason = s.rng.choice(("fraudulent", "product_not_received"))
        opened = g.outside(outside.open_dispute, purchase.order.payment, charged, purchase.reason)
        purchase.dispute, purchase.disputed_amount = opened["id"], purchase.order.at_home(charged)
        if s.rng.random() < 0.5:  # It stays open, which takes evidence. Otherwise news is late.
            s.settle(is_urgent=True)
            g.do(g.staff, f"POST /api/staff/disputes/{opened['id']}/evidence", {"text": "Sent"})
            return
    is_won = s.rng.random() < 0.4
    g.outside(outside.close_dispute, purchase.dispute, won=is_won)
    if is_won:
        purchase.dispute = ""
    else:
        s.model.lose(purchase)
    s.settle(is_urgent=True)


def adjust(s: Stage) -> None:
    shop, amount = s.rng.choice(s.model.shops), s.rng.randint(100, 4000) * s.rng.choice((1, -1))
    shop.credit(max(amount, 0))
    shop.debt += max(-amount, 0)
    route = f"POST /api/staff/sellers/{shop.seller.id}/adjustments"
    s.request(s.g.staff, route, {"amount": amount, "note": "As agreed"}, keyed=True)


def pay_out(s: Stage) -> None:
    shop = s.one_of(s.model.shops, lambda each: each.can_pay_out)
    amount = s.rng.choice((shop.available, s.settings["min_payout"]))
    shop.pay_out(amount, is_asked=True)
    s.request(shop.seller, "POST /api/seller/payouts", {"amount": amount}, keyed=True)


def pay_out_daily(s: Stage) -> None:
    shop = s.one_of(s.model.shops, lambda each: not each.next_payout)
    s.request(shop.seller, "PUT /api/seller/payout-schedule", {"schedule": "daily"})
    shop.next_payout = (s.g.now // DAY + 1) * DAY


def bounce_payout(s: Stage) -> None:
    shop = s.one_of(s.model.shops, lambda each: each.paid_out and not each.is_paused)
    s.settle()
    shop.move_to_bank(-s.g.last(shop.seller.account, "payout")["amount"])
    shop.is_paused = True
    s.g.bounce_payout(shop.seller)
    s.settle(is_urgent=True)


def suspend_or_reinstate(s: Stage) -> None:
    shop = s.rng.choice(s.model.shops)
    shop.is_suspended = not shop.is_suspended
    if shop.is_suspended:
        shop.call_in_advance()
        s.model.cancel_unshipped(shop.sales)
    verb = "suspend" if shop.is_suspended else "reinstate"
    s.request(s.g.staff, f"POST /api/staff/sellers/{shop.seller.id}/{verb}")


_WEIGHTS: dict[Callable[[Stage], None], int] = {
    pass_time: 7,
    order: 3,
    ship: 7,
    cancel: 2,
    send_back: 6,
    goodwill: 3,
    refund_in_dashboard: 1,
    bounce_refund: 2,
    dispute: 2,
    adjust: 1,
    pay_out: 4,
    pay_out_daily: 1,
    bounce_payout: 2,
    suspend_or_reinstate: 1,
}
