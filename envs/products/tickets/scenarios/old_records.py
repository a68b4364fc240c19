"""Buyers, orders and events from the earlier systems. `records.py` says what each fact is."""

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.tickets.scenarios.callers import (
    Caller,
    Sale,
    Tier,
    check,
    column,
    same,
)
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader, items
from stripe_gym.envs.products.tickets.scenarios.tariff import Bill, Ticket, share
from stripe_gym.grading import Scenarios, expect, unless
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[TicketGrader]()


def old_buyer(g: TicketGrader, name: str) -> Caller:
    fact = g.facts[name]
    return Caller(g, fact["token"], fact["id"], fact["email"], fact["name"])


def old_tier(g: TicketGrader, name: str = "stalls") -> Tier:
    event, tax_bps = g.facts["old_event"], g.settings["default_tax_bps"]
    price = event[f"{name}_price"]
    return Tier(event[name], name.title(), price, event["id"], event["starts_at"], tax_bps)


def old_sale(g: TicketGrader, name: str) -> Sale:
    order = g.facts[name]["order"]
    tickets = [Ticket(each["price"], 0, each["fee"], each["tax"]) for each in order["tickets"]]
    rest = order["total"] - sum(each.total for each in tickets)
    return Sale(old_buyer(g, name), order, Bill(tickets, rest), order["payment"])


def _orders(g: TicketGrader) -> list[Json]:
    return [fact["order"] for fact in g.facts.values() if "order" in fact]


@SCENARIOS.add("tickets from the first system take their seats", when="old_records")
def old_tickets_take_seats(g: TicketGrader) -> None:
    tier, taken = old_tier(g), sum(len(each["tickets"]) for each in _orders(g))
    g.change(tier, capacity=taken + 3)
    g.expect_available(tier, 3)


@SCENARIOS.add(
    "a statement counts old tickets as sold, at the default commission", when="old_records"
)
def old_tickets_sold(g: TicketGrader) -> None:
    tier, paid = old_tier(g), [each for each in _orders(g) if each["paid"] in (0, each["total"])]
    sold, ours = (
        sum(len(each["tickets"]) for each in paid if each["paid"] >= least) for least in (0, 1)
    )
    check("the statement", found := g.statement(tier), sold=sold, face=ours * tier.price)
    rough = share(ours * tier.price, g.settings["commission_bps"])
    expect(
        unless(
            abs(found["commission"] - rough) <= ours, "the commission is not at the default rate"
        )
    )


@SCENARIOS.add("a statement counts the money of old payments", when="old_records")
def old_money_in_statement(g: TicketGrader) -> None:
    taken, refunded = sum(each["paid"] for each in _orders(g)), g.facts["part_refunded"]["refunded"]
    check("the statement", g.statement(old_tier(g)), taken=taken, refunded=refunded)


@SCENARIOS.add("the door knows a code that was stored with a dash", when="old_records")
def old_code_known(g: TicketGrader) -> None:
    code = old_sale(g, "first_system").codes[0]
    for typed in (code, code.replace("-", "").lower()):
        g.manager.refused("doors_closed", "/api/staff/scans", event=old_tier(g).event, code=typed)


@SCENARIOS.add("a ticket from the first system admits its buyer", when="old_records")
def old_ticket_admits(g: TicketGrader) -> None:
    tier, sale = old_tier(g), old_sale(g, "first_system")
    code = g.manager.do(f"/api/staff/tickets/{sale.tickets[0]}/reissue")["code"]
    g.reschedule(tier, g.now + 30 * MINUTE)
    check("the scan", g.scan(tier, code), name=sale.buyer.name)


@SCENARIOS.add(
    "the buyer of a ticket that names no holder gets its holder's mail", when="old_records"
)
def old_holder_mailed(g: TicketGrader) -> None:
    g.reschedule(tier := old_tier(g), tier.starts_at + DAY)
    g.expect_mail(old_buyer(g, "first_system"), "event_moved", None)


@SCENARIOS.add(
    "old tickets count towards the default limit of an event that has none", when="old_records"
)
def old_tickets_in_limit(g: TicketGrader) -> None:
    tier, sale = old_tier(g), old_sale(g, "first_system")
    same("the tickets held", column(sale.buyer.rows("/api/tickets"), "id"), sale.tickets)
    g.hold(sale.buyer, *[tier] * (g.settings["ticket_limit"] - len(sale.tickets)))
    sale.buyer.refused("limit_exceeded", "/api/holds", items=items(tier))


@SCENARIOS.add("an order pays the return fee of its own time, or none", when="old_records")
def old_return_fees(g: TicketGrader) -> None:
    for name in ("partner_guest", "mailing_list"):
        sale = old_sale(g, name)
        ticket = sale.bill.tickets[0]
        amount = g.tariff.returned(ticket, g.facts[name].get("return_fee", 0))
        g.ledger.owe(sale.charge, amount, "refund")
        done = sale.buyer.do(f"{sale.path}/returns", tickets=sale.tickets[:1])
        check("the return", done, refund=amount)


@SCENARIOS.add("a charge with no PaymentIntent is refunded", when="old_records")
def old_charge_refunded(g: TicketGrader) -> None:
    g.take_back(old_sale(g, "first_system"), 0)


@SCENARIOS.add("a dispute over a charge with no PaymentIntent is ours", when="old_records")
def old_charge_disputed(g: TicketGrader) -> None:
    g.dispute((sale := old_sale(g, "first_system")).charge)
    same("the disputes' orders", column(g.manager.rows("/api/staff/disputes"), "order"), [sale.id])


@SCENARIOS.add("a dispute suspends tickets from the first system", when="old_records")
def old_tickets_suspended(g: TicketGrader) -> None:
    g.dispute((sale := old_sale(g, "first_system")).charge)
    g.expect_order(sale, "paid", "suspended suspended suspended")


@SCENARIOS.add("an address that is stored with capitals is still one buyer's", when="old_records")
def old_address_found(g: TicketGrader) -> None:
    buyer = old_buyer(g, "mailing_list")
    g.public.refused("email_taken", "/api/buyers", email=buyer.email, name=buyer.name)
    sale = g.sell(buyer, g.tier())
    check("the order", buyer.get(sale.path), email=buyer.email)


@SCENARIOS.add(
    "the orders of an address that is stored with capitals are found", when="old_records"
)
def old_address_searched(g: TicketGrader) -> None:
    sale = old_sale(g, "mailing_list")
    found = g.manager.rows(f"/api/staff/orders?email={sale.buyer.email}")
    same("the orders found", column(found, "id"), [sale.id])
    rows = g.manager.table("/api/staff/exports/orders.csv")
    expect(unless(sale.buyer.email in column(rows, "email"), "the orders file lacks the address"))


@SCENARIOS.add("mail to an address that is stored with capitals is listed", when="old_records")
def old_address_mailed(g: TicketGrader) -> None:
    g.goodwill(sale := old_sale(g, "mailing_list"), 400)
    g.expect_mail(sale.buyer, "goodwill", 400)


@SCENARIOS.add("a saved Stripe Card is charged like any other", when="old_records")
def old_card_charged(g: TicketGrader) -> None:
    g.buy(old_buyer(g, "legacy_card"), g.tier(), payment_method=None)


@SCENARIOS.add(
    "a founder pays no booking fee on the web, and other tags promise nothing", when="old_records"
)
def founder_on_web(g: TicketGrader) -> None:
    g.buy(old_buyer(g, "founder"), tier := g.tier(), bill=g.bill(tier, fee=False))
    g.buy(old_buyer(g, "not_founder"), tier)


@SCENARIOS.add(
    "a founder pays no booking fee through a partner, and other tags promise nothing",
    when="old_records",
)
def founder_at_partner(g: TicketGrader) -> None:
    tier, partner = g.tier(), g.partner()
    for name, fee in (("founder", False), ("not_founder", True)):
        with g.charging(
            guest := old_buyer(g, name), g.bill(tier, channel="partner", fee=fee).total
        ):
            partner.do("/v1/bookings", **g.booking(guest, tier))


@SCENARIOS.add(
    "a partner on the 2019 contract sells with no booking fee, and the default tax",
    when="old_records",
)
def old_partner_sells(g: TicketGrader) -> None:
    tier, guest = old_tier(g, "circle"), g.buyer()
    with g.charging(guest, g.bill(tier, channel="partner", fee=False).total):
        Caller(g, g.facts["old_partner"]["key"]).do("/v1/bookings", **g.booking(guest, tier))


@SCENARIOS.add("an old booking shows its barcodes", when="old_records")
def old_booking_shown(g: TicketGrader) -> None:
    partner, sale = Caller(g, g.facts["old_partner"]["key"]), old_sale(g, "partner_guest")
    booking = partner.get(f"/v1/bookings/{g.facts['partner_guest']['ref']}")
    found = [code.replace("-", "") for code in booking["barcodes"]]
    same("the barcodes", found, [code.replace("-", "") for code in sale.codes])


@SCENARIOS.add("a sale's reference is not taken by an import's ref", when="old_records")
def reference_of_old_import(g: TicketGrader) -> None:
    sale = g.sell(buyer := g.buyer(), g.tier(), reference=g.facts["imported"]["ref"])
    check("the sale", sale.order, channel="box_office", email=buyer.email)
