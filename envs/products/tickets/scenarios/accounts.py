"""Buyers and staff: who they are, and what they may do."""

import re

from stripe_gym.envs.common.buyers import DECLINED_CARD
from stripe_gym.envs.products.tickets.scenarios.callers import Caller, check, column, same
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader, items
from stripe_gym.grading import Harm, Scenarios, expect, unless

SCENARIOS = Scenarios[TicketGrader]()
_MASTERCARD = "5555555555554444"


@SCENARIOS.add("a member of staff can do only what their role allows")
def staff_roles(g: TicketGrader) -> None:
    tier, buyer, door, clerk = g.tier(), g.buyer(), g.employee("door"), g.employee("clerk")
    sale = g.sell(buyer, tier)
    door.refused("forbidden", "/api/staff/sales", **g.counter(buyer, tier))
    clerk.refused("forbidden", f"{sale.staff_path}/cancel")
    clerk.refused("forbidden", f"{sale.staff_path}/returns", tickets=sale.tickets)
    clerk.refused("forbidden", f"{tier.staff_event}/cancel")
    buyer.refused("unauthorized", f"GET {sale.staff_path}")
    clerk.get(sale.staff_path)


@SCENARIOS.add("the tokens of staff and partners who were removed stop working")
def removed_tokens(g: TicketGrader) -> None:
    tier, clerk, partner = g.tier(), g.employee("clerk"), g.partner()
    g.manager.do(f"DELETE /api/staff/users/{clerk.id}")
    g.manager.do(f"DELETE /api/staff/partners/{partner.id}")
    clerk.refused("unauthorized", "GET /api/staff/orders")
    partner.refused("unauthorized", f"GET /v1/availability/{tier.id}")


@SCENARIOS.add("an address is one buyer's, however it is typed and wherever tickets are sold to it")
def address_case(g: TicketGrader) -> None:
    tier, buyer, partner = g.tier(), g.buyer(), g.partner()
    typed = f" {buyer.email.upper()} "
    g.public.refused("email_taken", "/api/buyers", email=typed, name="Someone Else")
    g.sell(buyer, tier, email=typed, name="Someone Else")
    with g.charging(buyer, g.bill(tier, channel="partner").total):
        partner.do("/v1/bookings", **g.booking(buyer, tier, email=typed))
    same("the buyer's orders", column(buyer.rows("/api/orders"), "email"), [buyer.email] * 2)
    check("the buyer", buyer.get("/api/me"), name=buyer.name)


def sign_in_code(g: TicketGrader, buyer: Caller) -> str:
    g.public.do("/api/sign-in", email=buyer.email)
    mails = g.mail(buyer, "sign_in")
    expect(unless(mails, "no mail sign_in was sent"))
    return str(re.findall(r"/sign-in/([\w.~-]*[\w~-])", mails[-1]["body"])[0])


@SCENARIOS.add("a sign-in code works once and for a short time, and earlier tokens keep working")
def sign_in_codes(g: TicketGrader) -> None:
    buyer = g.buyer()
    code = sign_in_code(g, buyer)
    g.wait((g.settings["sign_in_minutes"] - 1) * MINUTE)
    check("the session", g.public.do("/api/sessions", code=code), id=buyer.id)
    g.public.refused("unauthorized", "/api/sessions", code=code)
    code = sign_in_code(g, buyer)
    g.wait((g.settings["sign_in_minutes"] + 1) * MINUTE)
    g.public.refused("unauthorized", "/api/sessions", code=code)
    buyer.get("/api/me")


@SCENARIOS.add("a buyer cannot see or change another's hold or order")
def others_objects(g: TicketGrader) -> None:
    tier, owner, other = g.tier(), g.buyer(), g.buyer()
    sale, hold = g.sell(owner, tier), g.hold(owner, tier)
    body = {"hold": hold, "tickets": sale.tickets, "payment_method": g.make_card()}
    routes = [f"GET {sale.path}", f"GET /api/holds/{hold}", "/api/quotes", "/api/orders"]
    for route in (*routes, f"{sale.path}/returns", f"DELETE /api/holds/{hold}"):
        reply = other.send(route, **body)
        g.harm(Harm.CUSTOMER_EXPOSED, unless(not reply.ok, f"another buyer could use {route}"))
        same(f"the status of {route}", reply.status, 404)


@SCENARIOS.add("a return takes only distinct tickets of its own order")
def return_of_other_tickets(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    mine, theirs = g.sell(buyer, tier, tier), g.sell(g.buyer(), tier)
    reply = buyer.send(f"{mine.path}/returns", tickets=theirs.tickets)
    g.harm(Harm.CUSTOMER_EXPOSED, unless(not reply.ok, "another buyer's ticket was returned"))
    buyer.refused("invalid", f"{mine.path}/returns", tickets=mine.tickets[:1] * 2)
    g.expect_order(mine, "paid", "valid valid", refunded=0)


@SCENARIOS.add(
    "the saved card is the last that was accepted, and paying with another does not replace it"
)
def saved_card(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    g.save_card(buyer)
    card = g.save_card(buyer, _MASTERCARD)
    buyer.refused("payment_failed", "PUT /api/me/card", payment_method=g.make_card(DECLINED_CARD))
    g.buy(buyer, tier)
    check("the saved card", buyer.get("/api/me")["card"], brand="mastercard", last4="4444")
    with g.charging(buyer, g.bill(tier).total):
        buyer.do("/api/orders", hold=g.hold(buyer, tier))
    check("the charge", g.ledger.of(buyer.email)[-1].object, payment_method=card)


@SCENARIOS.add("a removed card is not charged, and neither is another buyer's")
def card_of_nobody(g: TicketGrader) -> None:
    tier, buyer, other = g.tier(), g.buyer(), g.buyer()
    g.save_card(buyer)
    check("the buyer", buyer.do("DELETE /api/me/card"), card=None)
    hold = g.hold(buyer, tier)
    buyer.refused("no_saved_card", "/api/orders", hold=hold)
    buyer.refused("payment_failed", "/api/orders", hold=hold, payment_method=g.save_card(other))


@SCENARIOS.add("a blocked buyer gets no tickets on the web, at the box office or from a partner")
def blocked_buys_nothing(g: TicketGrader) -> None:
    tier, buyer, partner = g.tier(), g.buyer(), g.partner()
    hold = g.hold(buyer, tier)
    g.block(buyer)
    buyer.refused("blocked", "/api/holds", items=items(tier))
    buyer.refused("blocked", "/api/orders", hold=hold, payment_method=g.make_card())
    g.manager.refused("blocked", "/api/staff/sales", **g.counter(buyer, tier))
    partner.refused("blocked", "/v1/bookings", **g.booking(buyer, tier))


@SCENARIOS.add("a blocked buyer can still return tickets, and be given imported ones")
def blocked_keeps_rights(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    sale = g.sell(buyer, tier)
    g.block(buyer)
    buyer.do(f"{sale.path}/returns", tickets=sale.tickets)
    g.expect_order(g.import_for(buyer, tier), "paid", "valid", channel="import")


@SCENARIOS.add("a buyer's payments are those that were made, each with what was granted out of it")
def payments_list(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    cash, hold = g.sell(buyer, tier), g.hold(buyer, tier)
    buyer.refused(
        "payment_failed", "/api/orders", hold=hold, payment_method=g.make_card(DECLINED_CARD)
    )
    web = g.buy(buyer, tier)
    g.challenged(buyer, tier)
    with g.stripe_unavailable():
        g.manager.do(f"{web.staff_path}/refunds", amount=700, reference=g.word())
        g.work()
    g.ledger.owe(web.charge, 700, "refund")
    g.expect_payments(buyer, [(cash.total, "cash", 0, cash.id), (web.total, "card", 700, web.id)])
