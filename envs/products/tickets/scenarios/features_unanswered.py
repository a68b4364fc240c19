"""The features' payments, when Stripe's answer is lost or Stripe is not reached."""

from typing import Any

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.products.tickets.scenarios import banks
from stripe_gym.envs.products.tickets.scenarios.callers import (
    Caller,
    Sale,
    check,
    column,
    same,
)
from stripe_gym.envs.products.tickets.scenarios.feature_steps import (
    RESALE_PRICE,
    card_sale,
    expect_held,
    proceeds,
    resale_total,
    resell,
)
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader, items
from stripe_gym.envs.products.tickets.scenarios.instalments import due_at, start_plan
from stripe_gym.envs.products.tickets.scenarios.memberships import member
from stripe_gym.envs.products.tickets.scenarios.resale import list_ticket
from stripe_gym.envs.products.tickets.scenarios.transfers import offer
from stripe_gym.envs.products.tickets.scenarios.upgrades import upgrade
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[TicketGrader]()


def _lose(g: TicketGrader, buyer: Caller, amount: int, route: str, /, **body: Any) -> str:
    """The card is charged, and the app does not hear of it. Returns the charge."""
    with g.charging(buyer, amount), g.answer_lost():
        reply = buyer.send(route, payment_method=g.make_card(), **body)
    same("the status when Stripe's answer is lost", reply.status, 503)
    return g.last_charge(buyer)


def _is_paid_in_the_end(
    g: TicketGrader, buyer: Caller, amount: int, route: str, /, **body: Any
) -> bool:
    """Stripe is not reached, nobody asks again, and the worker settles it either way."""
    debt = g.ledger.owe(buyer.email, amount)
    with g.stripe_unavailable():
        buyer.send(route, payment_method=g.make_card(), **body)
    g.wait(6 * MINUTE)
    g.settle()
    is_paid = not g.ledger.unpaid(debt)
    g.ledger.forgive(debt)
    return is_paid


def _lose_instalment(g: TicketGrader, sale: Sale, each: int) -> str:
    g.jump(due_at(sale, 1))
    with g.charging(sale.buyer, each), g.answer_lost():
        g.work()
    return g.last_charge(sale.buyer)


@SCENARIOS.add(
    "a listing whose payment's answer was lost is kept for its payer, even past resale's end",
    when="resale",
)
def resale_answer_lost(g: TicketGrader) -> None:
    tier, _, sale = card_sale(g, ticket_limit=1)
    path, buyer = list_ticket(sale, RESALE_PRICE), g.buyer()
    with g.refunding((sale.charge, proceeds(g))):
        _lose(g, buyer, resale_total(g), f"{path}/purchase")
        g.buyer().refused("listing_closed busy", f"{path}/purchase", payment_method=g.make_card())
        sale.buyer.refused("busy listing_closed", f"DELETE {path}")
        buyer.refused("limit_exceeded busy", "/api/holds", items=items(tier))
        g.jump(tier.starts_at - HOUR)
        g.work()
    expect_held(buyer, tier)
    g.expect_order(sale, "paid", "resold")


@SCENARIOS.add(
    "a transfer whose fee's answer was lost is kept for its payer, even past its expiry",
    when="transfers",
)
def transfer_answer_lost(g: TicketGrader) -> None:
    (tier, _, sale), friend = card_sale(g, ticket_limit=1), g.buyer()
    path = offer(sale.buyer, sale.tickets[0], friend)
    _lose(g, friend, g.settings["transfer_fee"], f"{path}/accept")
    sale.buyer.refused("busy transfer_closed", f"{path}/withdraw")
    friend.refused("limit_exceeded busy", "/api/holds", items=items(tier))
    g.wait((g.settings["transfer_hours"] + 1) * HOUR)
    g.expect_mail(sale.buyer, "transfer_accepted", None)
    expect_held(friend, tier)


@SCENARIOS.add(
    "a resale that never reached Stripe is completed, or open to others again", when="resale"
)
def resale_unsent(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    path = list_ticket(g.sell(g.buyer(), tier), RESALE_PRICE)
    if not _is_paid_in_the_end(g, buyer, resale_total(g), f"{path}/purchase"):
        expect_held(buyer)
        resell(g, path, buyer := g.buyer())
    expect_held(buyer, tier)
    check("the takings", g.takings(g.now - DAY, g.now), refunded_cash=proceeds(g))


@SCENARIOS.add(
    "a transfer's fee that never reached Stripe is paid, or the offer is free again",
    when="transfers",
)
def transfer_unsent(g: TicketGrader) -> None:
    sale, friend = g.sell(g.buyer(), tier := g.tier()), g.buyer()
    path = offer(sale.buyer, sale.tickets[0], friend)
    is_paid = _is_paid_in_the_end(g, friend, g.settings["transfer_fee"], f"{path}/accept")
    if not is_paid:
        check("the transfer", sale.buyer.do(f"{path}/withdraw"), status="withdrawn")
    expect_held(friend if is_paid else sale.buyer, tier)


@SCENARIOS.add(
    "an upgrade that never reached Stripe is completed, or its seat is free again", when="upgrades"
)
def upgrade_unsent(g: TicketGrader) -> None:
    _, high, sale = card_sale(g, capacity=1)
    path, amount = f"/api/tickets/{sale.tickets[0]}/upgrade", 2000 + g.settings["upgrade_fee"]
    if not _is_paid_in_the_end(g, sale.buyer, amount, path, tier=high.id):
        g.expect_available(high, 1)
        g.expect_order(sale, "paid", "valid", total=sale.total)
        upgrade(g, sale.buyer, sale.tickets[0], high, 2000)
    g.expect_order(sale, "paid", "upgraded valid", total=sale.total + amount)


@SCENARIOS.add(
    "a payoff that never reached Stripe is completed, or the plan goes on", when="instalments"
)
def payoff_unsent(g: TicketGrader) -> None:
    _, sale, each = start_plan(g, 2)
    is_paid = _is_paid_in_the_end(g, sale.buyer, each, f"{sale.path}/payoff")
    g.jump(due_at(sale, 1))
    with g.charging(sale.buyer, each * (not is_paid)):
        g.expect_mail(sale.buyer, "instalment_failed")
    g.expect_order(sale, "paid", "valid", paid=sale.total)


@SCENARIOS.add(
    "a resale's unsettled payment goes back in full when the event is cancelled", when="resale"
)
def resale_lost_then_cancelled(g: TicketGrader) -> None:
    (tier, _, sale), buyer, total = card_sale(g), g.buyer(), resale_total(g)
    charge = _lose(g, buyer, total, f"{list_ticket(sale, RESALE_PRICE)}/purchase")
    with g.refunding((sale.charge, sale.total), (charge, total)):
        g.manager.do(f"{tier.staff_event}/cancel")
        g.wait(6 * MINUTE)
        g.work()
    expect_held(buyer)
    check("the statement", g.statement(tier), taken=sale.total + total, refunded=sale.total + total)


@SCENARIOS.add("a transfer's unsettled fee goes back when the event is cancelled", when="transfers")
def transfer_lost_then_cancelled(g: TicketGrader) -> None:
    (tier, _, sale), friend, fee = card_sale(g), g.buyer(), g.settings["transfer_fee"]
    charge = _lose(g, friend, fee, f"{offer(sale.buyer, sale.tickets[0], friend)}/accept")
    with g.refunding((sale.charge, sale.total), (charge, fee)):
        g.manager.do(f"{tier.staff_event}/cancel")
        g.wait(6 * MINUTE)
        g.settle()
    g.expect_order(sale, "cancelled", "void")
    g.expect_payments(friend, [(fee, "card", fee, None)])


@SCENARIOS.add(
    "an upgrade's unsettled payment goes back when its order is cancelled, and frees the seat",
    when="upgrades",
)
def upgrade_lost_then_cancelled(g: TicketGrader) -> None:
    (_, high, sale), amount = card_sale(g, capacity=1), 2000 + g.settings["upgrade_fee"]
    charge = _lose(g, sale.buyer, amount, f"/api/tickets/{sale.tickets[0]}/upgrade", tier=high.id)
    with g.refunding((sale.charge, sale.total), (charge, amount)):
        g.manager.do(f"{sale.staff_path}/cancel")
        g.wait(6 * MINUTE)
        g.work()
    expect_held(sale.buyer)
    g.expect_available(high, 1)


@SCENARIOS.add("an unsettled instalment goes back when its order is cancelled", when="instalments")
def instalment_lost_then_cancelled(g: TicketGrader) -> None:
    _, sale, each = start_plan(g, 2)
    with g.refunding((sale.charge, each), (_lose_instalment(g, sale, each), each)):
        g.manager.do(f"{sale.staff_path}/cancel")
        g.wait(6 * MINUTE)
        g.work()
    g.expect_order(sale, "cancelled", "void")


@SCENARIOS.add(
    "a payoff after an instalment whose answer was lost takes only the rest", when="instalments"
)
def instalment_lost_then_payoff(g: TicketGrader) -> None:
    _, sale, each = start_plan(g)
    _lose_instalment(g, sale, each)
    with g.charging(sale.buyer, each):
        sale.buyer.send(f"{sale.path}/payoff")
        g.wait(2 * DAY)
        g.work()
        check("the order", sale.buyer.do(f"{sale.path}/payoff"), status="paid", paid=sale.total)


@SCENARIOS.add("no instalment is charged after a payoff whose answer was lost", when="instalments")
def payoff_answer_lost(g: TicketGrader) -> None:
    _, sale, each = start_plan(g)
    g.jump(due_at(sale, 1) - 2 * MINUTE)
    _lose(g, sale.buyer, 2 * each, f"{sale.path}/payoff")
    for seconds in (2 * MINUTE, 40 * DAY):
        g.wait(seconds)
        g.work()
    g.expect_order(sale, "paid", "valid", paid=sale.total, refunded=0)


@SCENARIOS.add(
    "joining and renewing are charged once when the answer is lost for days", when="memberships"
)
def member_answers_lost(g: TicketGrader) -> None:
    buyer, price = g.buyer(), g.settings["membership_price"]
    g.save_card(buyer)
    with g.charging(buyer, price), g.answer_lost():
        buyer.send("/api/membership")
    g.wait(2 * DAY)
    ends_at = buyer.do("/api/membership")["ends_at"]
    g.jump(ends_at + MINUTE)
    with g.charging(buyer, price), g.answer_lost():
        g.work()
    g.wait(2 * DAY)
    ends_at += g.settings["membership_days"] * DAY
    check("the membership", buyer.do("/api/membership"), member=True, ends_at=ends_at)
    g.expect_mail(buyer, "membership_renewed", price)


@SCENARIOS.add(
    "a renewal that waited for Stripe goes to the card saved by then, unless it was cancelled",
    when="memberships",
)
def renewal_after_outage(g: TicketGrader) -> None:
    (leaver, _, _), (stayer, _, ends_at) = member(g), member(g)
    g.jump(ends_at + MINUTE)
    with g.stripe_unavailable():
        g.work()
    leaver.do("DELETE /api/membership")
    with g.charging(stayer, g.settings["membership_price"]):
        card = g.save_card(stayer)
        g.wait(6 * MINUTE)
        g.work()
    check("the renewal", g.ledger.of(stayer.email)[-1].object, payment_method=card)
    check("the cancelled membership", leaver.get("/api/membership"), member=False, renews=False)


@SCENARIOS.add(
    "an instalment that waited for Stripe goes to the card saved by then", when="instalments"
)
def instalment_after_outage(g: TicketGrader) -> None:
    _, sale, each = start_plan(g, 2)
    g.jump(due_at(sale, 1))
    with g.stripe_unavailable():
        g.work()
    with g.charging(sale.buyer, each):
        card = g.save_card(sale.buyer)
        g.wait(6 * MINUTE)
        g.expect_mail(sale.buyer, "instalment_failed")
    check("the instalment", g.ledger.of(sale.buyer.email)[-1].object, payment_method=card)


@SCENARIOS.add("a debit whose answer was lost is found, and outlasts its hold", when="bank_debits")
def debit_answer_lost(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    total, account = g.bill(tier).tickets[0].total, g.outside(banks.new_bank_account)
    hold = g.hold(buyer, tier)
    with g.charging(buyer, total), g.answer_lost():
        buyer.send("/api/orders", hold=hold, method="bank", payment_method=account)
    g.outside(banks.delay_debits)
    g.wait(2 * DAY)
    g.expect_mail(buyer, "debit_started", total)
    same("the orders", column(buyer.rows("/api/orders"), "status"), ["processing"])
    g.outside(banks.clear_debits)
    g.send(g.events.take()[::-1])
    expect_held(buyer, tier)
