"""Gift cards, and the credit that pays for orders."""

from typing import Any

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.products.tickets.scenarios.bank_debits import debit, fail_debit
from stripe_gym.envs.products.tickets.scenarios.callers import Caller, Sale, Tier, check
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[TicketGrader]()


def grant(g: TicketGrader, buyer: Caller, amount: int, reference: str = "") -> None:
    g.manager.do(
        f"/api/staff/buyers/{buyer.id}/credit", amount=amount, reference=reference or g.word()
    )


def expect_balance(buyer: Caller, amount: int) -> None:
    check("the credit", buyer.get("/api/credit"), balance=amount)


def buy_gift(g: TicketGrader, buyer: Caller, amount: int, **fields: Any) -> Json:
    with g.charging(buyer, amount):
        body = {"amount": amount, "reference": g.word(), "payment_method": g.make_card()}
        return buyer.do("/api/gift-cards", **body | fields)


def buy_with_credit(g: TicketGrader, buyer: Caller, credit: int, *seats: Tier) -> Sale:
    sale = g.buy(buyer, *seats, due=g.bill(*seats).total - credit, use_credit=True)
    check("the order", sale.order, credit=credit, paid=sale.total, status="paid")
    return sale


@SCENARIOS.add(
    "a gift card is bought once for each buyer's reference, and redeemed once", when="gift_credit"
)
def gift_card(g: TicketGrader) -> None:
    giver, friend, amount, reference = g.buyer(), g.buyer(), g.price(), g.word()
    card = buy_gift(g, giver, amount, reference=reference, recipient=friend.email.upper())
    again = giver.do(
        "/api/gift-cards", amount=amount, reference=reference, payment_method=g.make_card()
    )
    check("the repeated gift card", again, code=card["code"])
    g.expect_mail(friend, "gift_card", amount)
    check(
        "the credit",
        friend.do("/api/credit/redeem", code=f" {card['code'].lower()}"),
        balance=amount,
    )
    giver.refused("already_redeemed", "/api/credit/redeem", code=card["code"])
    buy_gift(g, friend, amount, reference=reference)


@SCENARIOS.add("a gift card's credit expires when the card would have", when="gift_credit")
def gift_expires(g: TicketGrader) -> None:
    buyer, amount = g.buyer(), g.price()
    first, second = buy_gift(g, buyer, amount), buy_gift(g, buyer, amount + 300)
    g.wait(g.settings["credit_days"] * DAY - HOUR)
    buyer.do("/api/credit/redeem", code=first["code"])
    check(
        "the report",
        g.manager.get("/api/staff/reports/credit"),
        cards=amount + 300,
        balances=amount,
    )
    g.wait(2 * HOUR)
    expect_balance(buyer, 0)
    buyer.refused("gift_card_expired", "/api/credit/redeem", code=second["code"])
    check("the report", g.manager.get("/api/staff/reports/credit"), cards=0, balances=0)


@SCENARIOS.add("the credit that expires soonest is spent first", when="gift_credit")
def credit_soonest_first(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    card, bought = buy_gift(g, buyer, total := g.bill(tier).total), g.now
    g.wait(2 * DAY)
    grant(g, buyer, 12_000)
    buyer.do("/api/credit/redeem", code=card["code"])
    buy_with_credit(g, buyer, total, tier)
    g.jump(bought + (g.settings["credit_days"] + 1) * DAY)
    expect_balance(buyer, 12_000)


@SCENARIOS.add(
    "credit leaves the card either nothing or at least the smallest charge", when="gift_credit"
)
def credit_leaves_minimum(g: TicketGrader) -> None:
    tier, buyer, reference = g.tier(), g.buyer(), g.word()
    total = g.bill(tier).total
    for _ in range(2):
        grant(g, buyer, total - 20, reference)
    buy_with_credit(g, buyer, total - 50, tier)
    expect_balance(buyer, 30)


@SCENARIOS.add("a failed order's credit is back with its old expiry", when="gift_credit")
def credit_of_failed_order(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    grant(g, buyer, 1500)
    g.wait(2 * DAY)
    sale = g.challenged(buyer, tier, use_credit=True)
    expect_balance(buyer, 0)
    g.wait(HOUR)
    g.settle()
    g.expect_order(sale, "failed", credit=0, paid=0)
    expect_balance(buyer, 1500)
    g.wait((g.settings["credit_days"] - 1) * DAY)
    expect_balance(buyer, 0)


@SCENARIOS.add(
    "a cancellation gives credit back as new credit, and the rest to the card", when="gift_credit"
)
def credit_refunded(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    grant(g, buyer, 1500)
    sale = buy_with_credit(g, buyer, 1500, tier)
    g.wait(2 * DAY)
    with g.refunding((sale.charge, sale.total - 1500)):
        g.manager.do(f"{tier.staff_event}/cancel")
    g.expect_mail(buyer, "order_cancelled", sale.total)
    g.wait((g.settings["credit_days"] - 1) * DAY)
    expect_balance(buyer, 1500)


@SCENARIOS.add("credit is an order's oldest payment when a refund draws on it", when="gift_credit")
def credit_refund_order(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    grant(g, buyer, 1500)
    sale = buy_with_credit(g, buyer, 1500, tier)
    credit, card = g.tariff.drawn_from([1500, sale.total - 1500], 2000)
    with g.refunding((sale.charge, card)):
        g.manager.do(f"{sale.staff_path}/refunds", amount=2000, reference=g.word())
    expect_balance(buyer, credit)


@SCENARIOS.add(
    "a gift card's price is money, and spent or refunded credit is not", when="gift_credit"
)
def credit_is_no_money(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    buyer.do("/api/credit/redeem", code=buy_gift(g, buyer, 12_000)["code"])
    sale = buy_with_credit(g, buyer, g.bill(tier).total, tier)
    g.goodwill(sale, 700)
    check("the takings", g.takings(), taken_card=12_000, refunded_card=0, net=12_000)
    check("the statement", g.statement(tier), sold=1, taken=0, refunded=0)
    g.expect_payments(buyer, [(12_000, "card", 0, None)])


@SCENARIOS.add(
    "a lost dispute over a gift card takes its unspent credit, and blocks its buyer",
    when="gift_credit",
)
def gift_charged_back(g: TicketGrader) -> None:
    giver, friend = g.buyer(), g.buyer()
    card = buy_gift(g, giver, g.price())
    grant(g, friend, 900)
    friend.do("/api/credit/redeem", code=card["code"])
    g.verdict(g.dispute(g.last_charge(giver)), won=False)
    expect_balance(friend, 900)
    friend.refused("not_found", "/api/credit/redeem", code=card["code"])
    giver.refused(
        "blocked", "/api/gift-cards", amount=2000, reference=g.word(), payment_method=g.make_card()
    )


@SCENARIOS.add(
    "a gift card whose payment's answer was lost is issued without its buyer", when="gift_credit"
)
def gift_answer_lost(g: TicketGrader) -> None:
    buyer, amount = g.buyer(), g.price()
    with g.charging(buyer, amount), g.answer_lost():
        buyer.send(
            "/api/gift-cards", amount=amount, reference=g.word(), payment_method=g.make_card()
        )
    g.wait(6 * MINUTE)
    g.expect_mail(buyer, "gift_card", amount)


@SCENARIOS.add("instalments split what credit has left to pay", when="gift_credit instalments")
def credit_with_plan(g: TicketGrader) -> None:
    tier, buyer = g.tier(g.high_price(), starts_in=150 * DAY), g.buyer()
    bill = g.bill(tier)._replace(others=g.settings["plan_fee"])
    grant(g, buyer, credit := 3000 + bill.total % 2)
    g.save_card(buyer)
    each = (bill.total - credit) // 2
    sale = g.buy(buyer, tier, bill=bill, due=each, use_credit=True, instalments=2)
    g.expect_order(sale, "paying", paid=credit + each)


@SCENARIOS.add(
    "a failed debit gives back the credit that was spent with it", when="gift_credit bank_debits"
)
def credit_with_debit(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    grant(g, buyer, 1500)
    sale = debit(g, buyer, tier, due=g.bill(tier).tickets[0].total - 1500, use_credit=True)
    fail_debit(g, sale)
    expect_balance(buyer, 1500)
    g.expect_mail(buyer, "debit_failed", sale.total - 1500)
