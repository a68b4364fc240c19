"""Instalment plans that meet refusals, disputes, refunds and other features."""

from typing import Any

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.products.tickets.scenarios import banks
from stripe_gym.envs.products.tickets.scenarios.callers import (
    Sale,
    check,
    column,
    same,
)
from stripe_gym.envs.products.tickets.scenarios.extras import make_extra, units_of
from stripe_gym.envs.products.tickets.scenarios.gift_credit import expect_balance, grant
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader
from stripe_gym.envs.products.tickets.scenarios.instalments import due_at, start_plan
from stripe_gym.envs.products.tickets.scenarios.tariff import share
from stripe_gym.envs.products.tickets.scenarios.waitlist import expect_entries, join
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.payments import outside

SCENARIOS = Scenarios[TicketGrader]()


def _forfeit(g: TicketGrader, sale: Sale) -> int:
    return share(sale.total, g.settings["forfeit_percent"] * 100)


def _collect_second(g: TicketGrader, sale: Sale, each: int) -> str:
    g.jump(due_at(sale, 1))
    with g.charging(sale.buyer, each):
        g.work()
    return g.last_charge(sale.buyer)


def _refuse_until_last_attempt(g: TicketGrader, sale: Sale) -> str:
    """Returns the card, which is still refused."""
    g.outside(outside.decline_card, card := g.save_card(sale.buyer), "insufficient_funds")
    g.jump(due_at(sale, 1))
    for _ in range(g.settings["plan_attempts"] - 1):
        g.work()
        g.wait(g.settings["plan_retry_days"] * DAY + 10 * MINUTE)
    return card


@SCENARIOS.add("refusals are counted for each instalment, not for the plan", when="instalments")
def plan_refusals_apart(g: TicketGrader) -> None:
    _, sale, each = start_plan(g)
    card = _refuse_until_last_attempt(g, sale)
    g.outside(outside.decline_card, card, None)
    _collect_second(g, sale, each)
    g.outside(outside.decline_card, card, "insufficient_funds")
    g.jump(due_at(sale, 2))
    g.expect_mail(sale.buyer, "instalment_failed", *[each] * g.settings["plan_attempts"])
    g.expect_order(sale, "paying", paid=2 * each)


@SCENARIOS.add(
    "a refusal stops all overdue instalments until the retry, but not a payoff", when="instalments"
)
def plan_overdue_refused(g: TicketGrader) -> None:
    _, sale, each = start_plan(g)
    g.outside(outside.decline_card, g.save_card(sale.buyer), "insufficient_funds")
    g.jump(due_at(sale, 2) + 20 * DAY)
    g.settle()
    g.expect_mail(sale.buyer, "instalment_failed", each)
    with g.charging(sale.buyer, 2 * each):
        order = sale.buyer.do(f"{sale.path}/payoff", payment_method=g.make_card())
    same("the instalments", column(order["plan"]["instalments"], "status"), ["paid"] * 3)
    g.expect_mail(sale.buyer, "order_confirmed", sale.total)


@SCENARIOS.add(
    "a plan starts when its first payment passes 3-D Secure, and not if it fails",
    when="instalments",
)
def plan_challenged(g: TicketGrader) -> None:
    tier, buyer = g.tier(g.high_price(), starts_in=150 * DAY), g.buyer()
    bill = g.bill(tier)._replace(others=g.settings["plan_fee"])
    first, second = g.tariff.instalments(bill.total, 2)
    g.save_card(buyer)
    passed, left = (g.challenged(buyer, tier, bill=bill, instalments=2) for _ in range(2))
    g.answer_challenge(passed, due=first)
    g.wait(HOUR)
    g.settle()
    g.expect_order(passed, "paying", "reserved", paid=first)
    plan = g.expect_order(left, "failed")["plan"]["instalments"]
    same("the failed order's instalments", column(plan, "status"), ["cancelled"] * 2)
    _collect_second(g, passed, second)
    g.expect_mail(buyer, "plan_started", first)
    buyer.do("DELETE /api/me/card")


@SCENARIOS.add(
    "a dispute over a later instalment stops a payoff or quitting, and losing it ends the plan",
    when="instalments",
)
def plan_charged_back(g: TicketGrader) -> None:
    _, sale, each = start_plan(g)
    dispute = g.dispute(_collect_second(g, sale, each))
    for verb in ("payoff", "quit"):
        sale.buyer.refused("disputed", f"{sale.path}/{verb}")
    g.verdict(dispute, won=False)
    sale.buyer.refused("no_plan", f"{sale.path}/quit")
    g.jump(due_at(sale, 2))
    g.work()
    plan = g.expect_order(sale, "charged_back", "void", refunded=0)["plan"]["instalments"]
    same("the instalments", column(plan, "status"), ["paid", "paid", "cancelled"])


@SCENARIOS.add(
    "a Dashboard refund leaves instalments as they are, and counts when the plan lapses",
    when="instalments",
)
def plan_dashboard_refund(g: TicketGrader) -> None:
    tier, sale, each = start_plan(g)
    g.refund_in_dashboard(sale.charge, 900)
    charges = sale.charge, _collect_second(g, sale, each)
    parts = g.tariff.drawn_from([each - 900, each], 2 * each - 900 - _forfeit(g, sale))
    with g.refunding(*zip(charges, parts, strict=True)):
        sale.buyer.do(f"{sale.path}/quit")
    g.manager.refused("order_ended", f"{sale.staff_path}/cancel")
    g.manager.do(f"{tier.staff_event}/cancel")
    g.expect_mail(sale.buyer, "plan_lapsed", sum(parts))
    g.expect_order(sale, "lapsed", refunded=900 + sum(parts))


@SCENARIOS.add(
    "only its buyer quits a plan, and gets nothing if less than the forfeit is left",
    when="instalments",
)
def plan_nothing_left(g: TicketGrader) -> None:
    (_, sale, each), other = start_plan(g), g.buyer()
    for verb in ("payoff", "quit"):
        other.refused("not_found", f"{sale.path}/{verb}", payment_method=g.make_card())
    g.goodwill(sale, each - 100)
    check("the order", sale.buyer.do(f"{sale.path}/quit"), status="lapsed", refunded=each - 100)
    g.expect_mail(sale.buyer, "plan_lapsed", 0)
    sale.buyer.refused("no_plan", f"{sale.path}/payoff")


@SCENARIOS.add(
    "the seat of a plan that lapses is offered in the same run", when="instalments waitlist"
)
def plan_lapse_offered(g: TicketGrader) -> None:
    tier, sale, each = start_plan(g, capacity=1)
    waiting = join(g, tier)
    _refuse_until_last_attempt(g, sale)
    with g.refunding((sale.charge, each - _forfeit(g, sale))):
        g.work()
        expect_entries("offered", waiting)


@SCENARIOS.add(
    "a plan's minimum is of what credit leaves, and a lapse draws on credit in its turn",
    when="instalments gift_credit",
)
def plan_credit_lapses(g: TicketGrader) -> None:
    least, buyer = g.settings["plan_minimum"], g.buyer()
    small, dear = g.tiers(least + 15_000, g.high_price(), starts_in=150 * DAY)
    grant(g, buyer, 20_000)
    g.save_card(buyer)
    buyer.refused(
        "plan_too_small", "/api/orders", hold=g.hold(buyer, small), instalments=2, use_credit=True
    )
    bill = g.bill(dear)._replace(others=g.settings["plan_fee"])
    first = g.tariff.instalments(bill.total - 20_000, 2)[0]
    sale = g.buy(buyer, dear, bill=bill, due=first, use_credit=True, instalments=2)
    credit, card = g.tariff.drawn_from([20_000, first], 20_000 + first - _forfeit(g, sale))
    with g.refunding((sale.charge, card)):
        buyer.do(f"{sale.path}/quit")
    expect_balance(buyer, credit)


@SCENARIOS.add(
    "a plan covers its order's extras, which wait for the last instalment",
    when="instalments extras",
)
def plan_with_extras(g: TicketGrader) -> None:
    tier, buyer = g.tier(g.high_price(), starts_in=150 * DAY), g.buyer()
    bill = g.bill(tier)._replace(others=g.settings["plan_fee"] + 1200)
    parts, hold = g.tariff.instalments(bill.total, 3), g.hold(buyer, tier)
    terms: dict[str, Any] = {"instalments": 3, "extras": units_of(make_extra(g, tier), 2)}
    quote = buyer.do("/api/quotes", hold=hold, **terms)
    check("the quote", quote, total=bill.total)
    same("the quoted instalments", column(quote["plan"]["instalments"], "amount"), parts)
    g.save_card(buyer)
    sale = g.order(buyer, hold, bill, parts[0], **terms)
    g.manager.refused("nothing_to_collect", f"{sale.staff_path}/collect")
    check("the extra", g.public.rows(f"/api/events/{tier.event}/extras")[0], available=8)
    check("the statement", g.statement(tier), extras=0)


@SCENARIOS.add("instalments cannot be paid by bank debit", when="instalments bank_debits")
def plan_not_by_bank(g: TicketGrader) -> None:
    tier, sale, _ = start_plan(g, 2)
    body = {"hold": g.hold(sale.buyer, tier), "payment_method": g.outside(banks.new_bank_account)}
    sale.buyer.refused("invalid", "/api/orders", method="bank", instalments=2, **body)
