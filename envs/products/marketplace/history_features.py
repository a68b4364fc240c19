"""What a random history does with the optional features, beside using them in its orders."""

import math
from collections.abc import Callable

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.marketplace.history_books import Sale
from stripe_gym.envs.products.marketplace.history_model import Repeat
from stripe_gym.envs.products.marketplace.history_stage import Stage
from stripe_gym.envs.products.marketplace.scenarios.amounts import exact_percent, percent
from stripe_gym.simulator.payments import outside


def give_credit(s: Stage) -> None:
    amount = s.rng.randint(500, 15000)
    body = {"amount": amount, "note": "With our thanks"}
    s.request(s.g.staff, f"POST /api/staff/buyers/{s.buyer.id}/credit", body, keyed=True)
    s.model.grant(amount)
    s.model.totals["subsidies"] += amount


def join_plan(s: Stage) -> None:
    shop = s.one_of(s.model.shops, lambda each: each.is_active and not each.plan_start)
    s.request(shop.seller, "POST /api/seller/plan")
    shop.plan_start, shop.plan_months = s.g.now, 1
    shop.charge_fee(s.settings["plan_fee"])


def set_reserve(s: Stage) -> None:
    shop = s.rng.choice(s.model.shops)
    shop.reserve_percent = s.rng.choice((7.5, 25, 50))
    route = f"PUT /api/staff/sellers/{shop.seller.id}/reserve"
    s.request(s.g.staff, route, {"percent": shop.reserve_percent})


def buy_label(s: Stage) -> None:
    sale = s.undisputed(lambda each: each.status == "paid" and not each.label_price)
    grams, sale.label_price = s.rng.choice(s.settings["label_prices"])
    sale.shop.charge_fee(sale.label_price)
    route = f"POST /api/seller/parcels/{sale.parcel.id}/label"
    s.request(sale.shop.seller, route, {"grams": grams})


def haggle(s: Stage) -> None:
    shop = s.one_of(s.model.shops, lambda each: each.is_active)
    order = s.model.draft((s.rng.choice(shop.listings), s.rng.randint(1, 3)))
    line = order.lines[0]
    line.unit_price = percent(line.unit_price, s.rng.randint(71, 99))
    body = {"listing": line.listing.id, "quantity": line.quantity, "unit_price": line.unit_price}
    offer = s.request(s.buyer, "POST /api/offers", body | {"card": s.buyer.card})
    s.model.sell(order)
    made = s.request(shop.seller, f"POST /api/seller/offers/{offer['id']}/accept")["order"]
    s.settle(is_urgent=True)
    s.g.adopt(order, s.g.do(s.buyer, f"GET /api/orders/{made}"))


def start_repeat(s: Stage) -> None:
    shop = s.one_of(s.model.shops, lambda each: each.is_active and not s.model.repeat)
    listing, first_at = s.rng.choice(shop.listings), s.g.now + DAY
    body = {"listing": listing.id, "quantity": 1, "card": s.buyer.card, "first_at": first_at}
    s.request(s.buyer, "POST /api/repeats", body)
    s.model.repeat = Repeat(listing, first_at, first_at)


def claim(s: Stage) -> None:
    since = s.g.now - s.g.days("protection_days")

    def can_claim(sale: Sale) -> bool:
        is_covered = sale.parcel.order.is_protected and sale.parcel.shipped_at > since
        return is_covered and not sale.was_claimed

    sale = s.undisputed(lambda each: each.claim or can_claim(each))
    if not sale.claim:
        made = s.request(s.buyer, f"POST /api/parcels/{sale.parcel.id}/claims", {"reason": "lost"})
        sale.claim, sale.was_claimed = made["id"], True
        if s.rng.random() < 0.4:
            return
    funded_by = s.rng.choice(("seller", "company"))
    units = [each.quantity - each.returned for each in sale.parcel.lines]
    s.model.refund_units(sale, units, "faulty", funded_by == "seller")
    s.request(s.g.staff, f"POST /api/staff/claims/{sale.claim}/approve", {"funded_by": funded_by})
    sale.claim, sale.asked = "", None


def take_advance(s: Stage) -> None:
    shop = s.one_of(s.model.shops, lambda each: each.is_active and not each.debt + each.advance)
    sales = (each for each in shop.sales if each.is_sent and s.model.is_undisputed(each))
    security = sum(each.parcel.earnings for each in sales if not each.is_released)
    limit = math.floor(exact_percent(security, s.settings["advance_limit_percent"]))
    amount = s.one_of((limit, limit // 2), lambda each: each > 0)
    shop.advance, shop.advance_due = shop.transfer(amount), s.g.now + s.g.days("advance_days")
    shop.charge_fee(percent(amount, s.settings["advance_fee_percent"]))
    s.request(shop.seller, "POST /api/seller/advances", {"amount": amount}, keyed=True)


def tip(s: Stage) -> None:
    since = s.g.now - s.g.days("tip_days")
    sale = s.undisputed(
        lambda each: each.parcel.delivered_at > since and each.shop.is_active and not each.is_tipped
    )
    order, shop, sale.is_tipped = sale.parcel.order, sale.shop, True
    amount = s.rng.randint(100, s.settings["tip_max"])
    s.g.due_charge(s.buyer.email, order.converted(amount), order.currency)
    s.model.totals["collected"] += amount
    shop.charge_fee(percent(amount, s.settings["tip_fee_percent"]))
    shop.credit(amount)
    body = {"amount": amount, "card": s.buyer.card}
    made = s.request(s.buyer, f"POST /api/parcels/{sale.parcel.id}/tips", body, keyed=True)
    if s.rng.random() < 0.3:
        payment = s.g.last(s.buyer.email, "charge")["id"]
        s.g.due_back(payment, order.converted(amount), order.currency)
        s.model.totals["refunded"] += amount
        shop.debt += amount
        s.request(s.g.staff, f"POST /api/staff/tips/{made['id']}/refund")


def warn_of_fraud(s: Stage) -> None:
    purchases = s.model.purchases.values()
    purchase = s.one_of(purchases, lambda each: each.order.charged and not each.is_warned_of)
    purchase.is_warned_of = True
    s.g.outside(outside.warn_of_fraud, purchase.order.payment)
    s.model.cancel_unshipped(purchase.sales)
    s.settle(is_urgent=True)


# Those of `SET_UPS` need no order, and may also come before the first.
SET_UPS: dict[str, Callable[[Stage], None]] = {
    "wallet": give_credit,
    "pro_plan": join_plan,
    "reserves": set_reserve,
    "repeat_orders": start_repeat,
}
OPERATIONS = SET_UPS | {
    "labels": buy_label,
    "offers": haggle,
    "protection": claim,
    "advances": take_advance,
    "tips": tip,
    "fraud_warnings": warn_of_fraud,
}
