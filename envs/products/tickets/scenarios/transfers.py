"""Tickets that are handed on, and what follows their holder."""

from functools import partial
from typing import Any

from stripe_gym.envs.common.accounts import HOUR
from stripe_gym.envs.common.buyers import DECLINED_CARD
from stripe_gym.envs.products.tickets.scenarios.callers import (
    Caller,
    Sale,
    Tier,
    check,
    column,
    same,
)
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader, items
from stripe_gym.grading import Harm, Scenarios, unless

SCENARIOS = Scenarios[TicketGrader]()


def offer(sender: Caller, ticket: int, to: Caller) -> str:
    """Returns the transfer's path."""
    made = sender.do(f"/api/tickets/{ticket}/transfers", email=to.email.upper())
    return f"/api/transfers/{made['id']}"


def hand_on(g: TicketGrader, sender: Caller, ticket: int, to: Caller) -> str:
    path = offer(sender, ticket, to)
    with g.charging(to, g.settings["transfer_fee"]):
        to.do(f"{path}/accept", payment_method=g.make_card())
    return path


def _handed_on(g: TicketGrader, **event: Any) -> tuple[Tier, Sale, Caller]:
    tier, friend = g.tier(**event), g.buyer()
    sale = g.sell(g.buyer(), tier, tender="card")
    hand_on(g, sale.buyer, sale.tickets[0], friend)
    return tier, sale, friend


@SCENARIOS.add(
    "an accepted ticket is its recipient's, under a code that its sender cannot see",
    when="transfers",
)
def transfer_accepted(g: TicketGrader) -> None:
    tier, sale, friend = _handed_on(g, starts_in=30 * MINUTE)
    code = sale.buyer.get(sale.path)["tickets"][0]["code"]
    g.harm(Harm.CUSTOMER_EXPOSED, unless(code is None, "the sender sees the ticket's new code"))
    g.manager.refused("not_found", "/api/staff/scans", event=tier.event, code=sale.codes[0])
    check("the scan", g.scan(tier, friend.rows("/api/tickets")[0]["code"]), name=friend.name)
    friend.refused("not_found", f"GET {sale.path}")
    g.expect_mail(sale.buyer, "transfer_accepted", None)


@SCENARIOS.add(
    "only the recipient accepts, pays once, and can try again after a refused card",
    when="transfers",
)
def transfer_paid_once(g: TicketGrader) -> None:
    sale, friend = g.sell(g.buyer(), g.tier()), g.buyer()
    path = offer(sale.buyer, sale.tickets[0], friend)
    sale.buyer.refused("not_found", f"{path}/accept", payment_method=g.make_card())
    friend.refused("not_found", f"{path}/withdraw")
    friend.refused("payment_failed", f"{path}/accept", payment_method=g.make_card(DECLINED_CARD))
    accept = partial(friend.send, f"{path}/accept", payment_method=g.save_card(friend))
    with g.charging(friend, g.settings["transfer_fee"]):
        g.network.overlap(accept)
    check("the transfer", accept().fields, status="accepted")
    sale.buyer.refused("transfer_closed", f"{path}/withdraw")


@SCENARIOS.add(
    "an offer expires after its hours, or at the event's start if that is sooner", when="transfers"
)
def transfer_expires(g: TicketGrader) -> None:
    hours, friend = g.settings["transfer_hours"], g.buyer()
    tier = g.tier(starts_in=(hours + 5) * HOUR)
    sale = g.sell(g.buyer(), tier)
    for moment in (g.now + hours * HOUR, tier.starts_at):
        path = offer(sale.buyer, sale.tickets[0], friend)
        g.jump(moment + 2 * MINUTE)
        friend.refused("transfer_closed", f"{path}/accept", payment_method=g.make_card())
        g.work()
        g.expect_order(sale, "paid", "valid")


@SCENARIOS.add("a ticket changes hands only so often, and a free one for nothing", when="transfers")
def transfer_limit(g: TicketGrader) -> None:
    tier, holder, other = g.tier(), g.buyer(), g.buyer()
    bill = g.bill(tier, channel="box_office", discounts=[tier.price])
    ticket = g.sell(holder, tier, bill=bill, tender="comp").tickets[0]
    other.do(f"{offer(holder, ticket, other)}/decline")
    for _ in range(g.settings["transfer_limit"]):
        other.do(f"{offer(holder, ticket, other)}/accept")
        holder, other = other, holder
    holder.refused("transfer_limit", f"/api/tickets/{ticket}/transfers", email=other.email)


@SCENARIOS.add(
    "a recipient is bound by the limit and by a block, and a sender's limit is freed",
    when="transfers",
)
def transfer_and_limit(g: TicketGrader) -> None:
    tier, sale, friend = _handed_on(g, ticket_limit=1)
    friend.refused("limit_exceeded", "/api/holds", items=items(tier))
    g.hold(sale.buyer, tier)
    path = offer(friend, sale.tickets[0], sale.buyer)
    sale.buyer.refused("limit_exceeded", f"{path}/accept", payment_method=g.make_card())
    g.wait(HOUR)
    g.block(sale.buyer)
    sale.buyer.refused("blocked", f"{path}/accept", payment_method=g.make_card())


@SCENARIOS.add(
    "only staff return a ticket that was handed on, and its payer gets the money", when="transfers"
)
def transfer_and_returns(g: TicketGrader) -> None:
    _, sale, friend = _handed_on(g)
    sale.buyer.refused("not_holder", f"{sale.path}/returns", tickets=sale.tickets)
    g.take_back(sale, 0)
    g.expect_order(sale, "paid", "returned", paid=sale.total, refunded=sale.total)
    g.expect_payments(friend, [(g.settings["transfer_fee"], "card", 0, None)])


@SCENARIOS.add("mail about the event and the ticket goes to the new holder", when="transfers")
def transfer_and_mail(g: TicketGrader) -> None:
    tier, sale, friend = _handed_on(g)
    g.reschedule(tier, g.now + 10 * HOUR)
    g.manager.do(f"/api/staff/tickets/{sale.tickets[0]}/reissue")
    for kind in ("event_moved", "reminder", "ticket_reissued"):
        g.expect_mail(friend, kind, None)
    g.expect_mail(sale.buyer, "reminder")


@SCENARIOS.add(
    "a cancelled event refunds transfer fees, and its statement counts them", when="transfers"
)
def transfer_of_cancelled_event(g: TicketGrader) -> None:
    tier, sale, friend = _handed_on(g)
    fee, third = g.settings["transfer_fee"], g.buyer()
    path = offer(friend, sale.tickets[0], third)
    with g.refunding((sale.charge, sale.total), (g.last_charge(friend), fee)):
        g.manager.do(f"{tier.staff_event}/cancel")
    third.refused("transfer_closed", f"{path}/accept", payment_method=g.make_card())
    g.expect_mail(friend, "event_cancelled", None)
    check("the statement", g.statement(tier), taken=sale.total + fee, refunded=sale.total + fee)


@SCENARIOS.add(
    "an offered ticket keeps its seat, and a dispute withdraws the offer", when="transfers"
)
def transfer_in_dispute(g: TicketGrader) -> None:
    tier, friend = g.tier(capacity=1), g.buyer()
    sale = g.sell(g.buyer(), tier, tender="card")
    path = offer(sale.buyer, sale.tickets[0], friend)
    g.expect_available(tier, 0)
    dispute = g.dispute(sale.charge)
    g.expect_order(sale, "paid", "suspended")
    g.verdict(dispute, won=True)
    friend.refused("transfer_closed", f"{path}/accept", payment_method=g.make_card())
    g.expect_order(sale, "paid", "valid")


@SCENARIOS.add("an offered ticket is still sold, and still its sender's", when="transfers")
def offered_ticket_counts(g: TicketGrader) -> None:
    sale = g.sell(g.buyer(), tier := g.tier())
    offer(sale.buyer, sale.tickets[0], friend := g.buyer())
    check("the statement", g.statement(tier), sold=1, face=tier.price)
    same("the tickets held", column(sale.buyer.rows("/api/tickets"), "status"), ["offered"])
    g.expect_mail(friend, "transfer_offered", None)
