"""The ways in which a random history's buyers spend money."""

from stripe_gym.envs.common.buyers import CHALLENGED_CARD
from stripe_gym.envs.products.tickets.history_model import CAPACITY, Model, Operation, Order
from stripe_gym.envs.products.tickets.scenarios import banks
from stripe_gym.envs.products.tickets.scenarios.callers import Caller, Tier, check
from stripe_gym.envs.products.tickets.scenarios.payment_links import make_link, pay_link
from stripe_gym.envs.products.tickets.scenarios.tariff import Bill, months_after, share
from stripe_gym.simulator.payments import complete_challenge
from stripe_gym.simulator.store import Json

_DECLINED_CARD = "4000000000000002"
_SMALLEST_CHARGE = 50


def _chance(m: Model, feature: str, odds: float) -> bool:
    return m.has(feature) and m.rng.random() < odds


def _quantity(m: Model) -> int:
    return int(m.rng.choice((1, 2, 2, 3, 3, m.g.settings["group_size"])))


def _priced(m: Model, buyer: Caller, tier: Tier, count: int, channel: str) -> tuple[Bill, Json]:
    """With the fields that ask for its promo code and extras."""
    g, percents = m.g, []
    fields: Json = {}
    if buyer in m.members:
        percents.append(g.settings["member_percent"])
    if m.has("group_discount") and count >= g.settings["group_size"]:
        percents.append(g.settings["group_percent"])
    if _chance(m, "promo_codes", 0.25):
        percents.append(m.rng.randrange(5, 40))
        fields["promo"] = g.word()
        g.manager.do("/api/staff/promos", code=fields["promo"], percent=percents[-1], max_uses=1)
    discounts = [g.tariff.discount(tier.price, *percents)] * count
    bill = g.bill(*[tier] * count, channel=channel, discounts=discounts)
    if _chance(m, "extras", 0.25):
        price = m.rng.randrange(300, 900)
        extra = g.manager.do(f"{tier.staff_event}/extras", name="Parking", price=price, stock=2)
        fields["extras"] = [{"extra": extra["id"], "quantity": 2}]
        bill = bill._replace(others=2 * (price + share(price, tier.tax_bps)))
    return bill, fields


def _credit_for(m: Model, buyer: Caller, total: int) -> int:
    balance = m.credit[buyer]
    return total if balance >= total else min(balance, total - _SMALLEST_CHARGE)


def _may_start_plan(m: Model, buyer: Caller, total: int) -> bool:
    # With two plans at once, nothing would say which of two equal charges is for which.
    has_plan = any(each.buyer == buyer and each.status == "paying" for each in m.orders)
    return not has_plan and total - m.credit[buyer] >= m.g.settings["plan_minimum"]


def _order_hold(m: Model, buyer: Caller, hold: int, tier: Tier, count: int) -> None:
    g = m.g
    bill, fields = _priced(m, buyer, tier, count, "web")
    fields["hold"], extras, method, parts = hold, bill.others, "card", 1
    if m.has("gift_credit"):
        fields["use_credit"] = True
    if _may_start_plan(m, buyer, bill.total) and _chance(m, "instalments", 0.5):
        m.need_saved_card(buyer)
        parts = fields["instalments"] = m.rng.choice((2, 3))
        bill = bill._replace(others=extras + g.settings["plan_fee"])
    elif buyer not in m.barred_from_bank and _chance(m, "bank_debits", 0.3):
        method = fields["method"] = "bank"
        bill = bill._replace(order_fee=0)
    credit = _credit_for(m, buyer, bill.total)
    first, *later = g.tariff.instalments(bill.total - credit, parts)
    m.credit[buyer] -= credit
    payments = [m.pay(buyer, credit, "credit")] if credit else []
    payments += [m.pay(buyer, first, method)] if first else []

    answer = _send_order(m, buyer, fields, is_by_card=bool(first) and method == "card")
    order = m.add_order(buyer, answer, tier, bill)
    order.payments, order.extras = payments, extras
    if later:
        dates = (months_after(answer["created_at"], months) for months in range(1, parts))
        order.status, order.instalments = "paying", list(zip(dates, later, strict=True))
    elif first and method == "bank":
        order.status, payments[-1].has_arrived = "processing", False
    else:
        order.become_paid()


def _send_order(m: Model, buyer: Caller, fields: Json, is_by_card: bool) -> Json:
    g = m.g
    if not is_by_card:
        account = g.outside(banks.new_bank_account) if "method" in fields else None
        answer = m.trouble.do(buyer, "/api/orders", **fields, payment_method=account)
        g.outside(banks.delay_debits)
        return answer
    if m.rng.random() < 0.2:
        card = g.make_card(_DECLINED_CARD)
        buyer.refused("payment_failed", "/api/orders", **fields, payment_method=card)
    if m.rng.random() < 0.8:
        return m.trouble.do(buyer, "/api/orders", **fields, payment_method=g.make_card())
    card = g.make_card(CHALLENGED_CARD)
    answer = m.trouble.do(buyer, "/api/orders", **fields, payment_method=card)
    check("an order that needs 3-D Secure", answer, status="pending")
    g.outside(complete_challenge, answer["client_secret"].partition("_secret_")[0], passed=True)
    m.trouble.deliver()
    return answer


def buy_on_the_web(m: Model) -> bool:
    buyer, tier, count = m.rng.choice(m.buyers), m.tiers[0], _quantity(m)
    _order_hold(m, buyer, m.g.hold(buyer, *[tier] * count), tier, count)
    return True


def wait_for_seats(m: Model) -> bool:
    buyer, tier = m.rng.choice(m.buyers), m.tiers[1]
    m.g.change(tier, capacity=m.taken(tier) + 1)
    buyer.do("/api/waitlist", tier=tier.id, quantity=2)
    m.g.change(tier, capacity=CAPACITY)
    m.trouble.work()
    entry = buyer.rows("/api/waitlist")[-1]
    check("the place on the waiting list", entry, status="offered")
    _order_hold(m, buyer, entry["hold"], tier, 2)
    return True


def _paid_order(m: Model, buyer: Caller, answer: Json, bill: Bill) -> Order:
    """Of the first tier, and by the latest payment."""
    order = m.add_order(buyer, answer, m.tiers[0], bill)
    order.payments, order.extras = [m.payments[-1]], bill.others
    order.become_paid()
    return order


def buy_at_the_counter(m: Model) -> bool:
    buyer, tier, count = m.rng.choice(m.buyers), m.tiers[0], _quantity(m)
    bill, fields = _priced(m, buyer, tier, count, "box_office")
    tender = m.rng.choice(("cash", "card", "card"))
    m.pay(buyer, bill.total, tender)
    body = m.g.counter(buyer, *[tier] * count, tender=tender, **fields)
    _paid_order(m, buyer, m.trouble.do(m.g.manager, "/api/staff/sales", **body), bill)
    return True


def buy_from_a_partner(m: Model) -> bool:
    g, buyer, tier, count = m.g, m.rng.choice(m.buyers), m.tiers[0], _quantity(m)
    bill = g.bill(*[tier] * count, channel="partner")
    m.pay(buyer, bill.total)
    booking = m.trouble.do(g.partner(), "/v1/bookings", **g.booking(buyer, tier, count))
    _paid_order(m, buyer, buyer.get(f"/api/orders/{booking['order']}"), bill)
    return True


def buy_by_link(m: Model) -> bool:
    g, buyer, tier = m.g, m.rng.choice(m.buyers), m.tiers[0]
    bill = g.bill(tier, tier, channel="link")
    charge = pay_link(g, make_link(g, tier, 2), buyer, bill.total)
    m.note_paid(buyer, bill.total, charge)
    if m.rng.random() < 0.4:
        m.refund_in_dashboard(m.payments[-1], m.rng.randrange(100, 900))
    m.trouble.deliver()
    _paid_order(m, buyer, buyer.rows("/api/orders")[-1], bill)
    return True


def give_a_gift_card(m: Model) -> bool:
    giver, amount = m.rng.choice(m.buyers), m.rng.randrange(1500, 9000)
    m.pay(giver, amount, for_event=False)
    body = {"amount": amount, "reference": m.g.word(), "payment_method": m.g.make_card()}
    card = m.trouble.do(giver, "/api/gift-cards", **body)
    friend = m.rng.choice(m.buyers)
    m.trouble.do(friend, "/api/credit/redeem", code=card["code"])
    m.credit[friend] += amount
    return True


def become_a_member(m: Model) -> bool:
    buyer = m.rng.choice(m.buyers)
    if buyer in m.members:
        return False
    m.need_saved_card(buyer)
    payment = m.pay(buyer, m.g.settings["membership_price"], for_event=False)
    m.trouble.do(buyer, "/api/membership")
    if m.rng.random() < 0.7:
        m.members.add(buyer)
        return True
    m.expect_money_moved()
    m.grant(payment, payment.amount)
    m.trouble.do(buyer, "DELETE /api/membership")
    return True


OPERATIONS = (
    Operation(buy_on_the_web, 10),
    Operation(buy_at_the_counter, 2),
    Operation(buy_from_a_partner, 1),
    Operation(buy_by_link, 1, "payment_links"),
    Operation(wait_for_seats, 1, "waitlist"),
    Operation(give_a_gift_card, 3, "gift_credit"),
    Operation(become_a_member, 2, "memberships"),
)
