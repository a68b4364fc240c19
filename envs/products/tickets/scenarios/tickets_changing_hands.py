"""Resale, upgrades and transfers: one after another, on old orders, and what follows them."""

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.common.buyers import CHALLENGED_CARD
from stripe_gym.envs.products.tickets.scenarios.callers import check, column, same
from stripe_gym.envs.products.tickets.scenarios.feature_steps import (
    RESALE_PRICE,
    card_sale,
    expect_held,
    proceeds,
    resell,
)
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader
from stripe_gym.envs.products.tickets.scenarios.old_records import old_sale, old_tier
from stripe_gym.envs.products.tickets.scenarios.resale import list_ticket
from stripe_gym.envs.products.tickets.scenarios.tariff import units
from stripe_gym.envs.products.tickets.scenarios.transfers import hand_on, offer
from stripe_gym.envs.products.tickets.scenarios.upgrades import upgrade
from stripe_gym.envs.products.tickets.scenarios.waitlist import expect_entries, join
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[TicketGrader]()


@SCENARIOS.add(
    "a resale is taxed, can be resold in its turn, and is no part of its seller's order",
    when="resale",
)
def resale_chain(g: TicketGrader) -> None:
    tier, _, sale = card_sale(g, tax_bps=900)
    second = resell(
        g, list_ticket(sale, RESALE_PRICE), g.buyer(), (sale.charge, proceeds(g)), tax_bps=900
    )
    g.verdict(g.dispute(sale.charge), won=False)
    second.buyer.refused(
        "price_too_high", f"/api/tickets/{second.tickets[0]}/listings", price=RESALE_PRICE + 1
    )
    path, paid_out = list_ticket(second, 1999), proceeds(g, 1999)
    third = resell(g, path, g.buyer(), (second.charge, paid_out), price=1999, tax_bps=900)
    g.expect_payments(second.buyer, [(second.total, "card", paid_out, second.id)])
    check("the statement", g.statement(tier), sold=1, face=1999, tax=third.bill.tickets[0].tax)


@SCENARIOS.add(
    "a listed ticket is sold but cannot be used or returned, and listings come cheapest first",
    when="resale",
)
def listings_on_offer(g: TicketGrader) -> None:
    tier = g.tier(on_sale_at=g.now + DAY)
    sale = g.sell(g.buyer(), tier, tier, tier)
    paths = [list_ticket(sale, price, n) for n, price in enumerate((2500, 2400, 2400))]
    found = g.public.rows(f"/api/events/{tier.event}/listings")
    same("the listings", [f"/api/listings/{each['id']}" for each in found], [*paths[1:], paths[0]])
    check("the statement", g.statement(tier), sold=3, face=3 * tier.price)
    g.manager.refused("ticket_not_valid", f"{sale.staff_path}/returns", tickets=sale.tickets[:1])
    g.buyer().refused(
        "payment_failed", f"{paths[1]}/purchase", payment_method=g.make_card(CHALLENGED_CARD)
    )
    resell(g, paths[1], g.buyer())
    sale.buyer.refused("listing_closed", f"DELETE {paths[1]}")


@SCENARIOS.add("a listing that has expired stays so when the event is put off", when="resale")
def listing_stays_expired(g: TicketGrader) -> None:
    sale = g.sell(g.buyer(), tier := g.tier())
    path = list_ticket(sale, RESALE_PRICE)
    g.jump(tier.starts_at - HOUR)
    g.reschedule(tier, tier.starts_at + 9 * DAY)
    g.buyer().refused("listing_closed", f"{path}/purchase", payment_method=g.make_card())
    g.work()
    list_ticket(sale, RESALE_PRICE)


@SCENARIOS.add("an offer follows its event's start, and once expired stays so", when="transfers")
def offer_stays_expired(g: TicketGrader) -> None:
    sale, friend = g.sell(g.buyer(), tier := g.tier()), g.buyer()
    path = offer(sale.buyer, sale.tickets[0], friend)
    g.reschedule(tier, start := g.now + HOUR)
    check("the transfer", friend.rows("/api/transfers")[0], expires_at=start)
    g.jump(start + MINUTE)
    g.reschedule(tier, tier.starts_at)
    friend.refused("transfer_closed", f"{path}/accept", payment_method=g.make_card())
    g.work()
    expect_held(sale.buyer, tier)


@SCENARIOS.add(
    "an upgraded ticket is resold up to its new price, out of both payments", when="resale upgrades"
)
def upgraded_then_resold(g: TicketGrader) -> None:
    (_, high, sale), buyer = card_sale(g), g.buyer()
    done = upgrade(g, sale.buyer, sale.tickets[0], high, 2000)
    path = list_ticket(sale._replace(order=done["order"]), high.price, 1)
    parts = g.tariff.drawn_from([sale.total, done["charged"]], proceeds(g, high.price))
    resell(
        g,
        path,
        buyer,
        *zip((sale.charge, g.last_charge(sale.buyer)), parts, strict=True),
        price=high.price,
    )
    expect_held(buyer, high)


@SCENARIOS.add(
    "a resold ticket is upgraded from its own price, to another tier only", when="resale upgrades"
)
def resold_then_upgraded(g: TicketGrader) -> None:
    low, high, sale = card_sale(g)
    path = list_ticket(sale, RESALE_PRICE)
    sale.buyer.refused(
        "ticket_not_valid", f"GET /api/tickets/{sale.tickets[0]}/upgrade?tier={high.id}"
    )
    bought = resell(g, path, g.buyer(), (sale.charge, proceeds(g)))
    bought.buyer.refused(
        "not_an_upgrade", f"GET /api/tickets/{bought.tickets[0]}/upgrade?tier={low.id}"
    )
    done = upgrade(g, bought.buyer, bought.tickets[0], high, high.price - RESALE_PRICE)
    check("the new ticket", done["ticket"], refundable=False, fee=bought.bill.tickets[0].fee)


@SCENARIOS.add(
    "a ticket from the first system is resold, and its charge refunded", when="resale old_records"
)
def old_ticket_resold(g: TicketGrader) -> None:
    sale, tier = old_sale(g, "first_system"), old_tier(g)
    resell(
        g,
        list_ticket(sale, RESALE_PRICE),
        g.buyer(),
        (sale.charge, proceeds(g)),
        tax_bps=tier.tax_bps,
    )
    sale.buyer.do(f"DELETE {list_ticket(sale, RESALE_PRICE, 1)}")
    g.expect_order(sale, "paid", "resold valid valid")
    same(
        "the seller's listings",
        column(sale.buyer.rows("/api/listings"), "status"),
        ["sold", "withdrawn"],
    )


@SCENARIOS.add("a ticket that is offered or handed on is not upgraded", when="upgrades transfers")
def upgrade_after_transfer(g: TicketGrader) -> None:
    (_, high, sale), friend = card_sale(g), g.buyer()
    path = f"/api/tickets/{sale.tickets[0]}/upgrade"
    body = {"tier": high.id, "payment_method": g.make_card()}
    sale.buyer.refused("not_an_upgrade", f"GET {path}?tier={g.tier(high.price).id}")
    transfer = offer(sale.buyer, sale.tickets[0], friend)
    sale.buyer.refused("ticket_not_valid", path, **body)
    with g.charging(friend, g.settings["transfer_fee"]):
        friend.do(f"{transfer}/accept", payment_method=g.make_card())
    friend.refused("not_buyer", path, **body)
    sale.buyer.refused("not_found", path, **body)


@SCENARIOS.add("a partner's booking, statement and cancellation follow an upgrade", when="upgrades")
def booking_upgraded(g: TicketGrader) -> None:
    (low, high), guest, partner = g.tiers(price := g.price(), price + 2000), g.buyer(), g.partner()
    body, bill = g.booking(guest, low), g.bill(low, channel="partner")
    with g.charging(guest, bill.total):
        partner.do("/v1/bookings", **body)
    first, path = g.last_charge(guest), f"/v1/bookings/{body['ref']}"
    done = upgrade(g, guest, guest.rows("/api/tickets")[0]["id"], high, 2000)
    total = units(bill.total + done["charged"])
    check("the booking", partner.get(path), amount=total, barcodes=[done["ticket"]["code"]])
    check(
        "the statement",
        g.manager.get(f"/api/staff/partners/{partner.id}/statement"),
        sold=1,
        face=high.price,
    )
    refund = g.tariff.returned(bill.tickets[0]._replace(price=high.price))
    parts = g.tariff.drawn_from([bill.total, done["charged"]], refund)
    with g.refunding(*zip((first, g.last_charge(guest)), parts, strict=True)):
        check("the booking", partner.do(f"{path}/cancel"), state="CANCELLED")


@SCENARIOS.add(
    "an upgrade takes no seat that people wait for, and its old seat is offered",
    when="upgrades waitlist",
)
def upgrade_and_waitlist(g: TicketGrader) -> None:
    low, high, sale = card_sale(g, capacity=1)
    below, above = join(g, low), join(g, high, 2)
    sale.buyer.refused("sold_out", f"GET /api/tickets/{sale.tickets[0]}/upgrade?tier={high.id}")
    above.do(f"DELETE /api/waitlist/{above.rows('/api/waitlist')[0]['id']}")
    upgrade(g, sale.buyer, sale.tickets[0], high, 2000)
    g.work()
    expect_entries("offered", below)


@SCENARIOS.add(
    "a lost dispute over a transfer's fee blocks its payer, and leaves the order alone",
    when="transfers",
)
def transfer_fee_charged_back(g: TicketGrader) -> None:
    (tier, _, sale), friend = card_sale(g), g.buyer()
    hand_on(g, sale.buyer, sale.tickets[0], friend)
    g.verdict(g.dispute(g.last_charge(friend)), won=False)
    expect_held(friend, tier)
    same(
        "who is blocked",
        [each.get("/api/me")["blocked"] for each in (sale.buyer, friend)],
        [False, True],
    )
    with g.refunding((sale.charge, sale.total)):
        g.manager.do(f"{tier.staff_event}/cancel")


@SCENARIOS.add(
    "a cancelled event refunds what is left of every transfer's fee, though the order had ended",
    when="transfers",
)
def transfer_fees_of_ended_order(g: TicketGrader) -> None:
    sale, first, second = g.sell(g.buyer(), tier := g.tier()), g.buyer(), g.buyer()
    hand_on(g, sale.buyer, sale.tickets[0], first)
    hand_on(g, first, sale.tickets[0], second)
    g.manager.do(f"{sale.staff_path}/cancel")
    g.refund_in_dashboard(g.last_charge(first), 40)
    fee = g.settings["transfer_fee"]
    with g.refunding((g.last_charge(first), fee - 40), (g.last_charge(second), fee)):
        g.manager.do(f"{tier.staff_event}/cancel")


@SCENARIOS.add(
    "a partner does not see the code of a ticket that its guest has handed on", when="transfers"
)
def booking_handed_on(g: TicketGrader) -> None:
    tier, guest, partner = g.tier(), g.buyer(), g.partner()
    body = g.booking(guest, tier, 2)
    with g.charging(guest, g.bill(tier, tier, channel="partner").total):
        partner.do("/v1/bookings", **body)
    (given, kept), path = guest.rows("/api/tickets"), f"/v1/bookings/{body['ref']}"
    hand_on(g, guest, given["id"], g.buyer())
    check("the booking", partner.get(path), state="OK", barcodes=[kept["code"]])
    partner.refused("not_holder", f"{path}/cancel")
