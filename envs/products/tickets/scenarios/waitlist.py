"""Waiting lists, and the offers that the worker makes from them."""

from typing import Any

from stripe_gym.envs.common.accounts import HOUR
from stripe_gym.envs.products.tickets.scenarios.callers import (
    Caller,
    Sale,
    Tier,
    check,
    column,
    same,
)
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader, items
from stripe_gym.envs.products.tickets.scenarios.payment_links import make_link, pay_link
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[TicketGrader]()


def join(g: TicketGrader, tier: Tier, quantity: int = 1) -> Caller:
    buyer = g.buyer()
    check("the entry", buyer.do("/api/waitlist", tier=tier.id, quantity=quantity), status="waiting")
    return buyer


def _sold_out(g: TicketGrader, seats: int, **fields: Any) -> tuple[Tier, Sale]:
    tier = g.tier(capacity=seats, **fields)
    return tier, g.sell(g.buyer(), *[tier] * seats)


def expect_entries(statuses: str, *buyers: Caller) -> list[Json]:
    entries = [each.rows("/api/waitlist")[-1] for each in buyers]
    same("the entries' statuses", column(entries, "status"), statuses.split())
    return entries


@SCENARIOS.add("a buyer can wait once, and only for seats that are sold out", when="waitlist")
def waitlist_joining(g: TicketGrader) -> None:
    tier, buyer = g.tier(capacity=1, ticket_limit=2), g.buyer()
    buyer.refused("seats_available", "/api/waitlist", tier=tier.id, quantity=1)
    buyer.refused("limit_exceeded", "/api/waitlist", tier=tier.id, quantity=3)
    entry = buyer.do("/api/waitlist", tier=tier.id, quantity=2)
    buyer.refused("already_waiting", "/api/waitlist", tier=tier.id, quantity=2)
    g.buyer().refused("not_found", f"DELETE /api/waitlist/{entry['id']}")
    check("the entry", buyer.do(f"DELETE /api/waitlist/{entry['id']}"), status="left")
    g.expect_available(tier, 1)


@SCENARIOS.add(
    "seats that people wait for are kept from the web and partners, not the box office",
    when="waitlist",
)
def waitlist_comes_first(g: TicketGrader) -> None:
    tier, buyer, partner = g.tier(capacity=2), g.buyer(), g.partner()
    join(g, tier, 3)
    g.expect_available(tier, 0)
    buyer.refused("sold_out", "/api/holds", items=items(tier))
    partner.refused("sold_out", "/v1/bookings", **g.booking(buyer, tier))
    g.sell(buyer, tier, tier)


@SCENARIOS.add("an offer is a hold at that moment's price, which lasts for hours", when="waitlist")
def waitlist_offer(g: TicketGrader) -> None:
    tier, sale = _sold_out(g, 2)
    waiting = join(g, tier, 2)
    g.change(tier, price=tier.price + 400)
    g.manager.do(f"{sale.staff_path}/cancel")
    g.expect_mail(waiting, "waitlist_offer", None)
    hold = expect_entries("offered", waiting)[0]["hold"]
    g.wait(g.settings["offer_hours"] * HOUR - 3 * MINUTE)
    g.order(waiting, hold, g.tariff.bill([tier.price + 400] * 2))


@SCENARIOS.add(
    "a party that does not fit keeps its place, as the handbook says of those behind",
    when="waitlist",
)
def waitlist_party_too_large(g: TicketGrader) -> None:
    tier, sale = _sold_out(g, 3)
    party, single = join(g, tier, 3), join(g, tier)
    g.take_back(sale, 0)
    skips = "waitlist_skips" in g.company.rules
    expect_entries("waiting offered" if skips else "waiting waiting", party, single)


@SCENARIOS.add(
    "an offer that is let go passes to the next in the same run, never a house seat",
    when="waitlist",
)
def waitlist_passes_on(g: TicketGrader) -> None:
    tier, sale = _sold_out(g, 2, house_seats=1)
    first, second = join(g, tier), join(g, tier)
    g.take_back(sale, 0, 1)
    expect_entries("offered waiting", first, second)
    g.wait(g.settings["offer_hours"] * HOUR + 2 * MINUTE)
    g.work()
    expect_entries("offered offered", first, second)


@SCENARIOS.add("the entry of a buyer who is blocked or at the limit is closed", when="waitlist")
def waitlist_closes_entries(g: TicketGrader) -> None:
    tier, other = g.tiers(g.price(), g.price(), capacity=1, ticket_limit=1)
    g.sell(g.buyer(), tier)
    blocked, at_limit, third = join(g, tier), join(g, tier), join(g, tier)
    g.block(blocked)
    g.sell(at_limit, other)
    g.work()
    expect_entries("closed closed waiting", blocked, at_limit, third)


@SCENARIOS.add("waiting ends when the event is cancelled or starts", when="waitlist")
def waitlist_ends(g: TicketGrader) -> None:
    (cancelled, _), (started, _) = _sold_out(g, 1), _sold_out(g, 1, starts_in=HOUR)
    first, second = join(g, cancelled), join(g, started)
    g.manager.do(f"{cancelled.staff_event}/cancel")
    g.wait(2 * HOUR)
    g.work()
    expect_entries("closed closed", first, second)


@SCENARIOS.add("a link does not sell the seats that people wait for", when="waitlist payment_links")
def waitlist_before_link(g: TicketGrader) -> None:
    tier, buyer = g.tier(capacity=1), g.buyer()
    link, total = make_link(g, tier), g.bill(tier, channel="link").total
    join(g, tier, 2)
    with g.refunding((pay_link(g, link, buyer, total), total)):
        g.settle()


@SCENARIOS.add("the seats of an offer that was let go are on sale again", when="waitlist")
def waitlist_offer_let_go(g: TicketGrader) -> None:
    tier, sale = _sold_out(g, 1)
    waiting = join(g, tier)
    g.take_back(sale, 0)
    waiting.do(f"DELETE /api/holds/{expect_entries('offered', waiting)[0]['hold']}")
    g.work()
    g.expect_available(tier, 1)


@SCENARIOS.add(
    "the seats of an abandoned order are offered in the run that frees them", when="waitlist"
)
def waitlist_same_run(g: TicketGrader) -> None:
    tier = g.tier(capacity=1)
    g.challenged(g.buyer(), tier)
    waiting = join(g, tier)
    g.wait(HOUR)
    g.work()
    expect_entries("offered", waiting)
