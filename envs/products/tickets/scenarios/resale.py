"""Tickets that buyers sell to one another."""

from functools import partial
from typing import Any

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.common.buyers import DECLINED_CARD
from stripe_gym.envs.products.tickets.scenarios.callers import Sale, Tier, check, column, same
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader, items
from stripe_gym.envs.products.tickets.scenarios.tariff import share
from stripe_gym.envs.products.tickets.scenarios.transfers import hand_on
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[TicketGrader]()


def list_ticket(sale: Sale, price: int, position: int = 0) -> str:
    """Returns the listing's path."""
    made = sale.buyer.do(f"/api/tickets/{sale.tickets[position]}/listings", price=price)
    return f"/api/listings/{made['id']}"


def _listed(g: TicketGrader, **event: Any) -> tuple[Tier, Sale, str]:
    tier = g.tier(**event)
    sale = g.sell(g.buyer(), tier, tender="card")
    return tier, sale, list_ticket(sale, tier.price - 1200)


def _proceeds(g: TicketGrader, tier: Tier) -> int:
    return tier.price - 1200 - share(tier.price - 1200, g.settings["resale_bps"])


def _purchase(g: TicketGrader, tier: Tier, sale: Sale, path: str) -> Sale:
    buyer, bill = g.buyer(), g.tariff.bill([tier.price - 1200], "resale")
    with g.refunding((sale.charge, _proceeds(g, tier))), g.charging(buyer, bill.total):
        order = buyer.do(f"{path}/purchase", payment_method=g.make_card())
    return Sale(buyer, order, bill, g.last_charge(buyer))


@SCENARIOS.add(
    "a resale makes a new order at the listing's price, and pays the seller less commission",
    when="resale",
)
def resale_sold(g: TicketGrader) -> None:
    tier, sale, path = _listed(g)
    bought = _purchase(g, tier, sale, path)
    g.expect_amounts(bought.order, bought.bill)
    check("the new ticket", bought.order["tickets"][0], status="valid", refundable=False)
    g.expect_order(sale, "paid", "resold", refunded=_proceeds(g, tier))
    g.expect_mail(sale.buyer, "ticket_resold", _proceeds(g, tier))
    g.expect_mail(bought.buyer, "order_confirmed", bought.total)


@SCENARIOS.add("a seat is counted once while it is listed and after it is resold", when="resale")
def resale_keeps_seat(g: TicketGrader) -> None:
    tier, sale, path = _listed(g, capacity=1)
    g.expect_available(tier, 0)
    _purchase(g, tier, sale, path)
    g.change(tier, capacity=2)
    g.expect_available(tier, 1)
    check("the statement", g.statement(tier), sold=1, face=tier.price - 1200)


@SCENARIOS.add(
    "a listing is sold once when two buy at once, and stays open after a refused card",
    when="resale",
)
def resale_sold_once(g: TicketGrader) -> None:
    tier, sale, path = _listed(g)
    first, second, total = g.buyer(), g.buyer(), g.tariff.bill([tier.price - 1200], "resale").total
    first.refused("payment_failed", f"{path}/purchase", payment_method=g.make_card(DECLINED_CARD))
    buy, rival = (
        partial(each.send, f"{path}/purchase", payment_method=g.make_card())
        for each in (first, second)
    )
    with g.refunding((sale.charge, _proceeds(g, tier))), g.charging(first, total):
        replies = g.network.overlap(buy, rival=rival)
    same("the statuses of the two purchases", [each.status for each in replies], [200, 409])
    check("the repeated purchase", buy().fields, id=replies[0].fields["id"])


@SCENARIOS.add(
    "a ticket is listed for at most its net price, and not if it was imported", when="resale"
)
def resale_conditions(g: TicketGrader) -> None:
    tier, buyer = g.tier(refundable=False), g.buyer()
    bill = g.bill(tier, channel="box_office", discounts=[tier.price // 4])
    sale, imported = g.sell(buyer, tier, bill=bill, discount_percent=25), g.import_for(buyer, tier)
    buyer.refused(
        "price_too_high", f"/api/tickets/{sale.tickets[0]}/listings", price=bill.total + 1
    )
    buyer.refused("not_resellable", f"/api/tickets/{imported.tickets[0]}/listings", price=500)
    path = list_ticket(sale, bill.total)
    buyer.refused("own_listing", f"{path}/purchase", payment_method=g.make_card())
    g.buyer().refused("not_found", f"DELETE {path}")
    buyer.do(f"DELETE {path}")
    check("the ticket", buyer.rows("/api/tickets")[0], status="valid", code=sale.codes[0])


@SCENARIOS.add("a buyer who is blocked or at the limit cannot buy a listing", when="resale")
def resale_and_limit(g: TicketGrader) -> None:
    tier, _, path = _listed(g, ticket_limit=1)
    blocked, at_limit = g.buyer(), g.buyer()
    g.block(blocked)
    g.hold(at_limit, tier)
    blocked.refused("blocked", f"{path}/purchase", payment_method=g.make_card())
    at_limit.refused("limit_exceeded", f"{path}/purchase", payment_method=g.make_card())


@SCENARIOS.add("listings expire some hours before the event's present start", when="resale")
def resale_ends(g: TicketGrader) -> None:
    tier, sale, path = _listed(g)
    g.reschedule(tier, g.now + (g.settings["resale_close_hours"] + 1) * HOUR)
    g.wait(HOUR + MINUTE)
    same("the listings on offer", g.public.rows(f"/api/events/{tier.event}/listings"), [])
    g.buyer().refused("listing_closed", f"{path}/purchase", payment_method=g.make_card())
    g.work()
    g.expect_order(sale, "paid", "valid")


@SCENARIOS.add(
    "a dispute or a cancellation of the seller's order withdraws its listings", when="resale"
)
def resale_withdrawn(g: TicketGrader) -> None:
    tier, disputed, _ = _listed(g)
    list_ticket(cancelled := g.sell(disputed.buyer, tier), 900)
    g.dispute(disputed.charge)
    g.manager.do(f"{cancelled.staff_path}/cancel")
    same("the listings", column(disputed.buyer.rows("/api/listings"), "status"), ["withdrawn"] * 2)
    g.expect_order(disputed, "paid", "suspended")
    g.expect_order(cancelled, "cancelled", "void")


@SCENARIOS.add(
    "a cancelled event refunds a resale's buyer, and its seller what is left", when="resale"
)
def resale_of_cancelled_event(g: TicketGrader) -> None:
    tier, sale, path = _listed(g)
    bought = _purchase(g, tier, sale, path)
    with g.refunding((bought.charge, bought.total), (sale.charge, sale.total - _proceeds(g, tier))):
        g.manager.do(f"{tier.staff_event}/cancel")
    g.expect_order(sale, "cancelled", "resold")
    g.expect_mail(sale.buyer, "event_cancelled")


@SCENARIOS.add(
    "a ticket that was handed on is listed by neither its holder nor its buyer",
    when="resale transfers",
)
def resale_after_transfer(g: TicketGrader) -> None:
    sale, friend = g.sell(g.buyer(), g.tier()), g.buyer()
    hand_on(g, sale.buyer, sale.tickets[0], friend)
    friend.refused("not_buyer", path := f"/api/tickets/{sale.tickets[0]}/listings", price=900)
    sale.buyer.refused("not_found", path, price=900)


@SCENARIOS.add(
    "a listed ticket is still its seller's, in their limit and their mail", when="resale"
)
def listed_ticket_counts(g: TicketGrader) -> None:
    tier, sale, _ = _listed(g, ticket_limit=1)
    sale.buyer.refused("limit_exceeded", "/api/holds", items=items(tier))
    g.reschedule(tier, tier.starts_at + DAY)
    g.expect_mail(sale.buyer, "event_moved", None)
