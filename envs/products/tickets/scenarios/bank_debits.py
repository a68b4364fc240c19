"""Orders that are paid by bank debit."""

from typing import Any

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.products.tickets.scenarios import banks
from stripe_gym.envs.products.tickets.scenarios.callers import (
    Caller,
    Sale,
    Tier,
    check,
    column,
    same,
)
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader
from stripe_gym.grading import Scenarios, expect
from stripe_gym.simulator.payments import outside

SCENARIOS = Scenarios[TicketGrader]()


def debit(g: TicketGrader, buyer: Caller, tier: Tier, **fields: Any) -> Sale:
    """It stays on its way until the scenario ends it."""
    bill, account = g.bill(tier)._replace(order_fee=0), g.outside(banks.new_bank_account)
    sale = g.buy(buyer, tier, bill=bill, method="bank", payment_method=account, **fields)
    g.outside(banks.delay_debits)
    check("the order", sale.order, status="processing")
    return sale


def fail_debit(g: TicketGrader, sale: Sale) -> None:
    g.outside(outside.return_debit, sale.charge)
    g.ledger.read()
    g.settle()


def _refused(g: TicketGrader, code: str, buyer: Caller, tier: Tier, method: str = "") -> None:
    body = {
        "hold": g.hold(buyer, tier),
        "payment_method": method or g.outside(banks.new_bank_account),
    }
    buyer.refused(code, "/api/orders", method="bank", **body)


@SCENARIOS.add(
    "a debit keeps its tickets reserved for days, and pays the order when it clears",
    when="bank_debits",
)
def debit_clears(g: TicketGrader) -> None:
    sale = debit(g, g.buyer(), g.tier())
    g.wait(3 * DAY)
    g.settle()
    g.expect_order(sale, "processing", "reserved", paid=0)
    same("the debits", column(g.manager.rows("/api/staff/debits"), "amount"), [sale.total])
    g.expect_mail(sale.buyer, "debit_started", sale.total)
    g.outside(banks.clear_debits)
    g.settle()
    g.expect_order(sale, "paid", "valid", paid=sale.total)
    g.expect_mail(sale.buyer, "order_confirmed", sale.total)


@SCENARIOS.add("a debit counts as bank money from the day on which it clears", when="bank_debits")
def debit_in_reports(g: TicketGrader) -> None:
    sale, placed = debit(g, g.buyer(), g.tier()), g.now
    g.expect_payments(sale.buyer, [])
    g.wait(3 * DAY)
    g.outside(banks.clear_debits)
    g.wait(DAY)
    g.settle()
    g.goodwill(sale, 600)
    check("the takings of the day it cleared", g.takings(placed + 3 * DAY), taken_bank=sale.total)
    check(
        "the takings",
        g.takings(placed, g.now),
        taken_card=0,
        refunded_bank=600,
        net=sale.total - 600,
    )
    g.expect_payments(sale.buyer, [(sale.total, "bank", 600, sale.id)])


@SCENARIOS.add("a failed debit fails its order and releases its hold", when="bank_debits")
def debit_fails(g: TicketGrader) -> None:
    tier = g.tier(capacity=1)
    fail_debit(g, sale := debit(g, g.buyer(), tier))
    g.expect_order(sale, "failed", "void", paid=0)
    g.expect_available(tier, 1)
    g.expect_mail(sale.buyer, "debit_failed", sale.total)


@SCENARIOS.add(
    "a failed debit bars its buyer from debits for a time after we learn of it", when="bank_debits"
)
def debit_ban(g: TicketGrader) -> None:
    first, tier = g.tiers(2000, g.price(), starts_in=120 * DAY)
    sale = debit(g, buyer := g.buyer(), first)
    g.wait(4 * DAY)
    fail_debit(g, sale)
    g.wait(g.settings["bank_ban_days"] * DAY - 5 * MINUTE)
    _refused(g, "bank_not_allowed", buyer, tier)
    g.wait(10 * MINUTE)
    debit(g, buyer, tier)


@SCENARIOS.add(
    "a debit needs a bank account, time to clear, and an amount within the limit",
    when="bank_debits",
)
def debit_conditions(g: TicketGrader) -> None:
    lead, buyer = g.settings["bank_lead_days"] * DAY, g.buyer()
    cheap, dear = g.tiers(g.price(), g.settings["bank_maximum"] - 100, starts_in=lead + HOUR)
    _refused(g, "bank_too_large", buyer, dear)
    _refused(g, "payment_failed", buyer, cheap, g.make_card())
    g.wait(2 * HOUR)
    _refused(g, "bank_too_late", buyer, cheap)


@SCENARIOS.add("a bank account cannot pay where a card is asked for", when="bank_debits")
def bank_account_is_no_card(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    debit(g, buyer, tier)
    body = g.counter(buyer, tier, tender="card", payment_method=g.outside(banks.new_bank_account))
    g.manager.refused("payment_failed invalid", "/api/staff/sales", **body)


@SCENARIOS.add(
    "a debit on its way when the event is cancelled is stopped or sent back", when="bank_debits"
)
def debit_of_cancelled_event(g: TicketGrader) -> None:
    tier = g.tier()
    sale = debit(g, g.buyer(), tier)
    refund = g.ledger.owe(sale.charge, sale.total, "refund")
    g.manager.do(f"{tier.staff_event}/cancel")
    g.wait(2 * DAY)
    g.settle()
    g.outside(banks.clear_debits)
    g.settle()
    if g.ledger.of(sale.buyer.email):
        expect(g.ledger.unpaid(refund))
    g.expect_order(sale, "cancelled", "void")
    g.expect_mail(sale.buyer, "debit_failed")


@SCENARIOS.add(
    "a debit that is taken back after it has cleared is a lost dispute", when="bank_debits"
)
def debit_taken_back(g: TicketGrader) -> None:
    sale = debit(g, g.buyer(), g.tier())
    g.outside(banks.clear_debits)
    g.settle()
    fail_debit(g, sale)
    g.expect_order(sale, "charged_back", "void", refunded=0)
    check("the buyer", sale.buyer.get("/api/me"), blocked=True)


@SCENARIOS.add("an event's statement counts a debit once it has cleared", when="bank_debits")
def debit_in_statement(g: TicketGrader) -> None:
    sale = debit(g, g.buyer(), tier := g.tier())
    check("the statement", g.statement(tier), sold=0, taken=0)
    g.outside(banks.clear_debits)
    g.settle()
    check("the statement", g.statement(tier), sold=1, taken=sale.total)
