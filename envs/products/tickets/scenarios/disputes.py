"""Chargebacks, and the door."""

from typing import Any

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.tickets.scenarios.callers import Sale, Tier, check, column, same
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.payments import outside

SCENARIOS = Scenarios[TicketGrader]()


def _tonight(g: TicketGrader, count: int) -> tuple[Tier, Sale]:
    tier = g.tier(starts_in=30 * MINUTE)
    return tier, g.sell(g.buyer(), *[tier] * count, tender="card")


@SCENARIOS.add("a dispute of any amount suspends unused tickets, and winning it restores them")
def dispute_won(g: TicketGrader) -> None:
    tier, sale = _tonight(g, 3)
    g.scan(tier, sale.codes[0])
    g.take_back(sale, 1)
    dispute = g.dispute(sale.charge, 500)
    g.expect_order(sale, "paid", "used returned suspended")
    g.expect_mail(sale.buyer, "dispute_opened", 500)
    g.verdict(dispute, won=True)
    order = g.expect_order(sale, "paid", "used returned valid")
    check("the restored ticket", order["tickets"][2], code=sale.codes[2])


@SCENARIOS.add("an inquiry changes nothing until it becomes a chargeback")
def inquiry(g: TicketGrader) -> None:
    _, sale = _tonight(g, 1)
    dispute = g.dispute(sale.charge, inquiry=True)
    g.expect_order(sale, "paid", "valid")
    g.outside(outside.escalate_inquiry, dispute)
    g.settle()
    g.expect_order(sale, "paid", "suspended")


@SCENARIOS.add("an inquiry that is closed is no lost dispute")
def inquiry_closed(g: TicketGrader) -> None:
    _, sale = _tonight(g, 1)
    g.verdict(g.dispute(sale.charge, inquiry=True), won=True)
    g.expect_order(sale, "paid", "valid")
    same("the disputes", g.manager.rows("/api/staff/disputes"), [])


@SCENARIOS.add("a lost dispute ends the order with no refund, and blocks its buyer once")
def dispute_lost(g: TicketGrader) -> None:
    (tier, sale), g.holds_events = _tonight(g, 2), True
    g.verdict(g.dispute(sale.charge, 500), won=False)
    g.send((events := g.events.take())[:-1])
    g.send(events[-1:])
    g.expect_order(sale, "charged_back", "void void", refunded=0)
    check("the buyer", sale.buyer.get("/api/me"), blocked=True)
    g.manager.do(f"/api/staff/buyers/{sale.buyer.id}/unblock")
    g.send([each | {"id": f"{each['id']}b"} for each in events])
    check("the unblocked buyer", sale.buyer.get("/api/me"), blocked=False)
    g.manager.do(f"{tier.staff_event}/cancel")
    g.expect_order(sale, "charged_back", refunded=0)


@SCENARIOS.add("a dispute that was won stays won when its events come in reverse")
def dispute_events_reversed(g: TicketGrader) -> None:
    (_, sale), g.holds_events = _tonight(g, 1), True
    g.verdict(g.dispute(sale.charge), won=True)
    g.send(g.events.take()[::-1])
    g.expect_order(sale, "paid", "valid")
    same("the disputes", column(g.manager.rows("/api/staff/disputes"), "status"), ["won"])


@SCENARIOS.add("an order is in dispute until the last of its disputes is won")
def two_disputes(g: TicketGrader) -> None:
    _, sale = _tonight(g, 1)
    first, second = g.dispute(sale.charge, 500), g.dispute(sale.charge, 700)
    g.expect_mail(sale.buyer, "dispute_opened", 500, 700)
    g.verdict(first, won=True)
    g.expect_order(sale, "paid", "suspended")
    g.verdict(second, won=True)
    g.expect_order(sale, "paid", "valid")


def _cancelled_in_dispute(g: TicketGrader) -> tuple[Sale, str]:
    _, sale = _tonight(g, 1)
    dispute = g.dispute(sale.charge)
    g.manager.refused("disputed", f"{sale.staff_path}/refunds", amount=100, reference=g.word())
    g.manager.do(f"{sale.staff_path}/cancel")
    g.work()
    g.expect_order(sale, "cancelled", "void", refunded=sale.total)
    return sale, dispute


@SCENARIOS.add("a refund that is granted during a dispute is sent when we win")
def refund_after_dispute(g: TicketGrader) -> None:
    sale, dispute = _cancelled_in_dispute(g)
    with g.refunding((sale.charge, sale.total)):
        g.verdict(dispute, won=True)
    g.expect_order(sale, "cancelled", "void")


@SCENARIOS.add("a refund that is granted during a dispute lapses when we lose")
def refund_lapses(g: TicketGrader) -> None:
    sale, dispute = _cancelled_in_dispute(g)
    g.verdict(dispute, won=False)
    g.expect_order(sale, "cancelled", "void", refunded=0)
    g.expect_payments(sale.buyer, [(sale.total, "card", 0, sale.id)])
    g.expect_mail(sale.buyer, "refund_failed")


@SCENARIOS.add("undoing a scan makes the ticket valid, or suspended while its order is in dispute")
def unscan(g: TicketGrader) -> None:
    tier, sale = _tonight(g, 1)
    path = f"/api/staff/tickets/{sale.tickets[0]}/unscan"
    g.manager.refused("not_used", path)
    g.scan(tier, sale.codes[0])
    check("the ticket", g.manager.do(path), status="valid")
    g.scan(tier, sale.codes[0])
    g.dispute(sale.charge)
    check("the ticket", g.manager.do(path), status="suspended")
    g.manager.refused("ticket_not_valid", "/api/staff/scans", event=tier.event, code=sale.codes[0])


@SCENARIOS.add("a code admits once, to its own event, however it is typed")
def scans(g: TicketGrader) -> None:
    (tier, sale), other = _tonight(g, 1), g.tier(starts_in=30 * MINUTE)
    code = sale.codes[0]
    g.manager.refused("wrong_event", "/api/staff/scans", event=other.event, code=code)
    check(
        "the scan",
        g.scan(tier, f" {code[:2]}-{code[2:4]} {code[4:]}".lower()),
        name=sale.buyer.name,
    )
    g.manager.refused("already_used", "/api/staff/scans", event=tier.event, code=code)


@SCENARIOS.add("the doors open and close around the event's present start")
def door_hours(g: TicketGrader) -> None:
    tier = g.tier(starts_in=DAY)
    codes = g.sell(g.buyer(), tier, tier, tier).codes
    g.reschedule(tier, start := tier.starts_at + DAY)
    g.jump(start - (g.settings["doors_minutes"] + 1) * MINUTE)
    g.manager.refused("doors_closed", "/api/staff/scans", event=tier.event, code=codes[0])
    g.wait(2 * MINUTE)
    g.scan(tier, codes[0])
    g.jump(start + (g.settings["late_minutes"] - 1) * MINUTE)
    g.scan(tier, codes[1])
    g.wait(2 * MINUTE)
    g.manager.refused("doors_closed", "/api/staff/scans", event=tier.event, code=codes[2])


@SCENARIOS.add("a reissued ticket has a new code, and each reissue is mailed")
def reissue(g: TicketGrader) -> None:
    tier, sale = _tonight(g, 1)
    path = f"/api/staff/tickets/{sale.tickets[0]}/reissue"
    codes = [g.manager.do(path)["code"] for _ in range(2)]
    g.manager.refused("not_found", "/api/staff/scans", event=tier.event, code=sale.codes[0])
    g.scan(tier, codes[1])
    g.expect_mail(sale.buyer, "ticket_reissued", None, None)


@SCENARIOS.add("an inquiry that staff have worked on still counts when it becomes a chargeback")
def inquiry_updated(g: TicketGrader) -> None:
    _, sale = _tonight(g, 1)
    dispute = g.dispute(sale.charge, inquiry=True)
    notes: Any = {"evidence": {"uncategorized_text": "Sold at the counter."}, "submit": False}
    g.trial.stripe.v1.disputes.update(dispute, notes)
    g.settle()
    g.expect_order(sale, "paid", "valid")
    g.outside(outside.escalate_inquiry, dispute)
    g.settle()
    g.expect_order(sale, "paid", "suspended")
