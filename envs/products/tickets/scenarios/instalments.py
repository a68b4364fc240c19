"""Orders that are paid in instalments."""

from typing import Any

from stripe_gym.envs.common.accounts import DAY, HOUR, day_of
from stripe_gym.envs.common.buyers import DECLINED_CARD
from stripe_gym.envs.products.tickets.scenarios.callers import (
    Caller,
    Sale,
    Tier,
    check,
    column,
    same,
)
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader
from stripe_gym.envs.products.tickets.scenarios.tariff import months_after, share
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.payments import outside

SCENARIOS = Scenarios[TicketGrader]()

_ASKS_ON_SESSION = "4000003800000446"  # For 3-D Secure, and only while its holder is there.


def start_plan(g: TicketGrader, count: int = 3, **event: Any) -> tuple[Tier, Sale, int]:
    """An order whose instalments are all of the amount that is returned, and its saved card."""
    fixed = g.settings["booking_fee_cap"] + g.settings["order_fee"] + g.settings["plan_fee"]
    each = g.rng.randrange(20_000, 24_000, 100)
    tier, buyer = g.tier(each * count - fixed, starts_in=150 * DAY, **event), g.buyer()
    g.save_card(buyer)
    bill = g.bill(tier)._replace(others=g.settings["plan_fee"])
    return tier, g.buy(buyer, tier, bill=bill, due=each, instalments=count), each


def due_at(sale: Sale, number: int) -> int:
    """A little after that instalment falls due. The first is number 0."""
    return months_after(sale.order["created_at"], number) + MINUTE


def _decline_saved_card(g: TicketGrader, buyer: Caller, reason: str | None = "lost_card") -> None:
    customer = g.objects("customer", email=buyer.email)[0]["id"]
    for card in g.objects("payment_method", customer=customer):
        g.outside(outside.decline_card, card["id"], reason)


@SCENARIOS.add(
    "instalments are equal but for the odd cents, which go where the handbook says",
    when="instalments",
)
def plan_amounts(g: TicketGrader) -> None:
    fee, price = g.settings["plan_fee"], g.high_price()
    price += (2 - g.tariff.bill([price]).total - fee) % 3
    tier, buyer = g.tier(price, starts_in=150 * DAY), g.buyer()
    g.save_card(buyer)
    bill = g.bill(tier)._replace(others=fee)
    parts = g.tariff.instalments(bill.total, 3)
    sale = g.buy(buyer, tier, bill=bill, due=parts[0], instalments=3)
    same("the instalments", column(sale.order["plan"]["instalments"], "amount"), parts)
    g.expect_mail(buyer, "plan_started", parts[0])


@SCENARIOS.add(
    "instalments fall due on the order's day of the month, or a shorter month's last",
    when="instalments",
)
def plan_dates(g: TicketGrader) -> None:
    while day_of(g.now).day != 31 or day_of(g.now).month in (7, 12):
        g.wait(DAY)
    _, sale, _ = start_plan(g)
    found = column(sale.order["plan"]["instalments"], "due_at")[1:]
    wanted = [months_after(sale.order["created_at"], months) for months in (1, 2)]
    same("the days of the instalments", list(map(day_of, found)), list(map(day_of, wanted)))


@SCENARIOS.add(
    "a plan needs a saved card, a large enough sum, and time before the event", when="instalments"
)
def plan_conditions(g: TicketGrader) -> None:
    start = months_after(g.now, 2) + g.settings["plan_lead_days"] * DAY - HOUR
    cheap, dear = g.tiers(4000, g.high_price(), starts_in=start - g.now)
    buyer = g.buyer()
    body = {"hold": g.hold(buyer, dear), "payment_method": g.make_card()}
    buyer.refused("no_saved_card", "/api/orders", instalments=2, **body)
    g.save_card(buyer)
    buyer.refused("plan_too_late", "/api/orders", instalments=3, **body)
    buyer.refused("plan_too_small", "/api/orders", instalments=2, hold=g.hold(buyer, cheap))


@SCENARIOS.add(
    "each instalment is charged once to the card saved then, and the last pays the order",
    when="instalments",
)
def plan_collected(g: TicketGrader) -> None:
    _, sale, each = start_plan(g)
    card = g.save_card(sale.buyer)
    g.jump(due_at(sale, 1) - 3 * MINUTE)
    g.work()
    g.expect_order(sale, "paying", "reserved", paid=each)
    g.jump(due_at(sale, 2))
    with g.charging(sale.buyer, each, each):
        g.network.overlap(g.work)
        g.settle()
    check("the last charge", g.ledger.of(sale.buyer.email)[-1].object, payment_method=card)
    g.expect_order(sale, "paid", "valid", paid=sale.total)
    g.expect_mail(sale.buyer, "instalment_paid", each, each)
    g.expect_mail(sale.buyer, "order_confirmed", sale.total)


@SCENARIOS.add(
    "a refused instalment is tried again after the set days from that attempt", when="instalments"
)
def plan_retried(g: TicketGrader) -> None:
    _, sale, each = start_plan(g, 2)
    _decline_saved_card(g, sale.buyer)
    g.jump(due_at(sale, 1) + 5 * DAY)
    g.settle()
    g.expect_mail(sale.buyer, "instalment_failed", each)
    _decline_saved_card(g, sale.buyer, None)
    g.wait(g.settings["plan_retry_days"] * DAY - 3 * MINUTE)
    g.work()
    g.wait(5 * MINUTE)
    with g.charging(sale.buyer, each):
        g.work()


@SCENARIOS.add(
    "an order lapses at an instalment's last refusal",
    when="instalments",
)
def plan_lapses(g: TicketGrader) -> None:
    _, sale, each = start_plan(g)
    _decline_saved_card(g, sale.buyer)
    g.jump(due_at(sale, 1))
    for _ in range(g.settings["plan_attempts"] - 1):
        g.settle()
        g.wait(g.settings["plan_retry_days"] * DAY + 10 * MINUTE)
    g.expect_order(sale, "paying")
    refund = each - share(sale.total, g.settings["forfeit_percent"] * 100)
    with g.refunding((sale.charge, refund)):
        g.settle()
    g.expect_order(sale, "lapsed", "void")
    g.expect_mail(sale.buyer, "plan_lapsed", refund)


@SCENARIOS.add("quitting a plan keeps a share of its total out of what is left", when="instalments")
def plan_quit(g: TicketGrader) -> None:
    _, sale, each = start_plan(g)
    g.goodwill(sale, 1000)
    refund = each - 1000 - share(sale.total, g.settings["forfeit_percent"] * 100)
    with g.refunding((sale.charge, refund)):
        sale.buyer.do(f"{sale.path}/quit")
        plan = sale.buyer.do(f"{sale.path}/quit")["plan"]["instalments"]
    same("the instalments", column(plan, "status"), ["paid", "cancelled", "cancelled"])


@SCENARIOS.add(
    "a payoff takes the unpaid instalments once, and frees the saved card", when="instalments"
)
def plan_paid_off(g: TicketGrader) -> None:
    _, sale, each = start_plan(g)
    buyer, path = sale.buyer, f"{sale.path}/payoff"
    buyer.refused("payment_failed", path, payment_method=g.make_card(DECLINED_CARD))
    g.expect_mail(buyer, "instalment_failed")
    with g.charging(buyer, 2 * each):
        buyer.do(path)
        check("the order", buyer.do(path), status="paid", paid=sale.total)
    g.jump(due_at(sale, 2))
    g.work()
    buyer.do("DELETE /api/me/card")


@SCENARIOS.add(
    "no instalment is collected during a dispute, and a blocked buyer's still is",
    when="instalments",
)
def plan_in_dispute(g: TicketGrader) -> None:
    _, sale, each = start_plan(g, 2)
    g.jump(due_at(sale, 1) - DAY)
    dispute = g.dispute(sale.charge)
    g.block(sale.buyer)
    g.wait(2 * DAY)
    g.work()
    g.expect_order(sale, "paying", "reserved", paid=each)
    with g.charging(sale.buyer, each):
        g.verdict(dispute, won=True)
        g.work()


@SCENARIOS.add(
    "a cancelled event refunds every instalment that was paid, and collects no more",
    when="instalments",
)
def plan_of_cancelled_event(g: TicketGrader) -> None:
    tier, sale, each = start_plan(g)
    g.jump(due_at(sale, 1))
    with g.charging(sale.buyer, each):
        g.work()
    check("the statement", g.statement(tier), sold=0, taken=2 * each)
    with g.refunding((sale.charge, each), (g.last_charge(sale.buyer), each)):
        g.manager.do(f"{tier.staff_event}/cancel")
    g.jump(due_at(sale, 2))
    g.work()
    g.expect_order(sale, "cancelled", "void", refunded=2 * each)
    sale.buyer.do("DELETE /api/me/card")


@SCENARIOS.add(
    "a refund draws on an order's instalments in the handbook's order", when="instalments"
)
def plan_refund_order(g: TicketGrader) -> None:
    _, sale, each = start_plan(g, 2)
    with g.charging(sale.buyer, each):
        sale.buyer.do(f"{sale.path}/payoff")
    parts = g.tariff.drawn_from([each, each], each + 700)
    with g.refunding(*zip((sale.charge, g.last_charge(sale.buyer)), parts, strict=True)):
        g.manager.do(f"{sale.staff_path}/refunds", amount=each + 700, reference=g.word())


@SCENARIOS.add("not reaching Stripe is no refusal of an instalment", when="instalments")
def plan_stripe_down(g: TicketGrader) -> None:
    _, sale, each = start_plan(g, 2)
    g.jump(due_at(sale, 1))
    with g.charging(sale.buyer, each):
        with g.stripe_unavailable():
            g.work()
        g.wait(10 * MINUTE)
        g.expect_mail(sale.buyer, "instalment_failed")


@SCENARIOS.add("the saved card cannot be removed while instalments are to come", when="instalments")
def plan_keeps_card(g: TicketGrader) -> None:
    start_plan(g)[1].buyer.refused("card_in_use", "DELETE /api/me/card")


@SCENARIOS.add("an instalment is charged off session", when="instalments")
def plan_off_session(g: TicketGrader) -> None:
    _, sale, each = start_plan(g, 2)
    g.save_card(sale.buyer, _ASKS_ON_SESSION)
    g.jump(due_at(sale, 1))
    with g.charging(sale.buyer, each):
        g.work()
