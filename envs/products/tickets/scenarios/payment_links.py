"""Tickets that are sold on Stripe's own page."""

from urllib.parse import urlsplit

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.common.buyers import Buyer
from stripe_gym.envs.common.paying import pay_without_browser
from stripe_gym.envs.products.tickets.scenarios.callers import (
    Caller,
    Sale,
    Tier,
    check,
    column,
    same,
)
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader
from stripe_gym.grading import Scenarios, expect, unless
from stripe_gym.simulator.checkout import links
from stripe_gym.simulator.payments import outside
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[TicketGrader]()


def make_link(g: TicketGrader, tier: Tier, quantity: int = 1, reference: str = "") -> Json:
    body = {"tier": tier.id, "quantity": quantity, "reference": reference or g.word()}
    return g.manager.do("/api/staff/links", **body)


def _at_stripe(g: TicketGrader, link: Json) -> Json:
    found = g.outside(links.link_at, urlsplit(link["url"]).path)
    expect(unless(found, "the link's url is not that of a Payment Link"))
    return found or {}


def visit_link(g: TicketGrader, link: Json, buyer: Caller, seconds: int = 0) -> None:
    """The buyer pays after `seconds` on the page. No event is delivered."""
    session = g.outside(links.open_session, _at_stripe(g, link), {})
    g.wait(seconds)
    pay_without_browser(g.account, session["id"], Buyer(buyer.email.capitalize(), buyer.name))


def pay_link(g: TicketGrader, link: Json, buyer: Caller, amount: int, seconds: int = 0) -> str:
    """Returns the charge."""
    with g.charging(buyer, amount):
        visit_link(g, link, buyer, seconds)
    return g.last_charge(buyer)


@SCENARIOS.add(
    "each payment of a link makes one paid order, however its events come", when="payment_links"
)
def link_paid(g: TicketGrader) -> None:
    tier, buyer, reference = g.tier(), g.buyer(), g.word()
    link, bill = make_link(g, tier, 2, reference), g.bill(tier, tier, channel="link")
    check("the repeated link", make_link(g, tier, 2, reference), id=link["id"], amount=bill.total)
    for _ in range(2):
        pay_link(g, link, buyer, bill.total)
    events = g.events.take()
    g.send([*reversed(events), *events])
    orders = buyer.rows("/api/orders")
    same("the buyer's orders", column(orders, "channel"), ["link", "link"])
    check("the order", orders[0], status="paid", paid=bill.total)
    check("the link", g.manager.get(f"/api/staff/links/{link['id']}"), orders=2)
    g.expect_mail(buyer, "order_confirmed", bill.total, bill.total)


@SCENARIOS.add(
    "a link's tickets keep the amounts and terms of when it was made", when="payment_links"
)
def link_keeps_terms(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    link, bill = make_link(g, tier), g.bill(tier, channel="link")
    g.change(tier, price=tier.price + 800, refundable=False)
    pay_link(g, link, buyer, bill.total)
    g.settle()
    same("the tickets' terms", column(buyer.rows("/api/tickets"), "refundable"), [True])
    g.expect_amounts(buyer.rows("/api/orders")[0], bill)


@SCENARIOS.add(
    "a link's payment is sent back where its payer could not have held the seats",
    when="payment_links",
)
def link_cannot_deliver(g: TicketGrader) -> None:
    tier = g.tier(capacity=3, house_seats=1, ticket_limit=1)
    link, total = make_link(g, tier), g.bill(tier, channel="link").total
    blocked, at_limit, late = g.buyer(), g.buyer(), g.buyer()
    g.block(blocked)
    g.sell(at_limit, tier)
    with g.refunding(*[(pay_link(g, link, each, total), total) for each in (blocked, at_limit)]):
        g.settle()
    g.sell(at_limit, tier)
    with g.refunding((pay_link(g, link, late, total), total)):
        g.settle()
    same("the payer's orders", late.rows("/api/orders"), [])
    g.expect_mail(late, "payment_returned", total)


@SCENARIOS.add(
    "a closed link is deactivated, and a payment heard of later is sent back", when="payment_links"
)
def link_closed(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    link, total = make_link(g, tier), g.bill(tier, channel="link").total
    charge = pay_link(g, link, buyer, total)
    g.manager.do(f"/api/staff/links/{link['id']}/close")
    with g.refunding((charge, total)):
        g.settle()
    check("the Payment Link", _at_stripe(g, link), active=False)
    check("the takings", g.takings(), taken_card=total, refunded_card=total)
    check("the statement", g.statement(tier), sold=0, taken=total, refunded=total)


@SCENARIOS.add(
    "a link closes when its event starts, as it now stands, or is cancelled", when="payment_links"
)
def link_closes_with_event(g: TicketGrader) -> None:
    moved, cancelled = g.tier(), g.tier()
    first, second = make_link(g, moved), make_link(g, cancelled)
    g.reschedule(moved, g.now + DAY)
    g.manager.do(f"{cancelled.staff_event}/cancel")
    g.work()
    same(
        "which links are active",
        [_at_stripe(g, each)["active"] for each in (first, second)],
        [True, False],
    )
    g.wait(DAY + MINUTE)
    g.work()
    check("the Payment Link", _at_stripe(g, first), active=False)
    check("the link", g.manager.get(f"/api/staff/links/{first['id']}"), status="closed")


@SCENARIOS.add("a link's order is refunded and disputed like any other", when="payment_links")
def link_order_is_ordinary(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    bill = g.bill(tier, tier, channel="link")
    charge = pay_link(g, make_link(g, tier, 2), buyer, bill.total)
    g.settle()
    sale = Sale(buyer, buyer.rows("/api/orders")[0], bill, charge)
    g.take_back(sale, 0)
    g.dispute(charge)
    g.expect_order(sale, "paid", "returned suspended")
    g.expect_payments(buyer, [(bill.total, "card", bill.tickets[0].total, sale.id)])


@SCENARIOS.add("a link's payment counts on the day on which it was made", when="payment_links")
def link_paid_day(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    link, total = make_link(g, tier), g.bill(tier, channel="link").total
    g.jump((g.now // DAY + 1) * DAY - 2 * MINUTE)
    pay_link(g, link, buyer, total, seconds=4 * MINUTE)
    g.wait(DAY)
    g.settle()
    check("the takings of the payment's day", g.takings(g.now - DAY), taken_card=total)


@SCENARIOS.add(
    "a dispute that we hear of before a link's payment still counts", when="payment_links"
)
def link_dispute_first(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    charge = pay_link(g, make_link(g, tier), buyer, g.bill(tier, channel="link").total)
    g.outside(outside.open_dispute, charge)
    g.send(g.events.take()[::-1])
    same("the tickets", column(buyer.rows("/api/tickets"), "status"), ["suspended"])
