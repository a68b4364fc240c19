"""Sales at the counter, through partners, and by import."""

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.common.buyers import CHALLENGED_CARD, DECLINED_CARD
from stripe_gym.envs.products.tickets.scenarios.callers import Sale, check, column, same
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader
from stripe_gym.envs.products.tickets.scenarios.tariff import share, units
from stripe_gym.grading import Harm, Scenarios, unless

SCENARIOS = Scenarios[TicketGrader]()
_HEADER = "ref,email,name,tier,quantity,price"


@SCENARIOS.add("a sale's reference is used once among all staff, unless its request was refused")
def sale_reference(g: TicketGrader) -> None:
    tier, buyer, clerk, reference = g.tier(), g.buyer(), g.employee("clerk"), g.word()
    body = g.counter(buyer, tier, tender="card", reference=reference)
    declined = body | {"payment_method": g.make_card(DECLINED_CARD)}
    g.manager.refused("payment_failed", "/api/staff/sales", **declined)
    sale = g.sell(buyer, tier, tender="card", reference=reference)
    check("the repeated sale", clerk.do("/api/staff/sales", **body), id=sale.id)
    g.expect_mail(buyer, "order_confirmed", sale.total)


@SCENARIOS.add("the box office sells before the web does, and until the doors close")
def box_office_hours(g: TicketGrader) -> None:
    tier, buyer = g.tier(on_sale_at=g.now + DAY, starts_in=2 * DAY), g.buyer()
    g.sell(buyer, tier)
    g.jump(tier.starts_at + (g.settings["late_minutes"] - 1) * MINUTE)
    g.sell(buyer, tier)
    g.wait(2 * MINUTE)
    g.manager.refused("not_on_sale", "/api/staff/sales", **g.counter(buyer, tier))


@SCENARIOS.add("only a manager gives a comp or a staff discount")
def comps(g: TicketGrader) -> None:
    tier, buyer, clerk = g.tier(tax_bps=900), g.buyer(), g.employee("clerk")
    clerk.refused("forbidden", "/api/staff/sales", **g.counter(buyer, tier, tender="comp"))
    clerk.refused("forbidden", "/api/staff/sales", **g.counter(buyer, tier, discount_percent=5))
    bill = g.bill(tier, channel="box_office", discounts=[tier.price])
    g.expect_amounts(g.sell(buyer, tier, bill=bill, tender="comp").order, bill)


@SCENARIOS.add("away from the web a card that asks for 3-D Secure is refused, and keeps no seat")
def challenge_at_counter(g: TicketGrader) -> None:
    tier, buyer, partner = g.tier(capacity=2), g.buyer(), g.partner()
    body = g.counter(buyer, tier, tender="card", payment_method=g.make_card(CHALLENGED_CARD))
    g.manager.refused("payment_failed", "/api/staff/sales", **body)
    body = g.booking(buyer, tier, card=g.make_card(CHALLENGED_CARD))
    partner.refused("payment_failed", "/v1/bookings", **body)
    partner.refused("not_found", f"GET /v1/bookings/{body['ref']}")
    g.expect_available(tier, 2)


@SCENARIOS.add(
    "a partner's booking has booking fees and no order fee, and shows amounts in whole units"
)
def booking_amounts(g: TicketGrader) -> None:
    fee = g.tariff.ticket
    tier = g.tier(g.price(lambda price: 0 < 2 * fee(price).total % 100 < 10))
    guest, partner, bill = g.buyer(), g.partner(), g.bill(tier, tier, channel="partner")
    with g.charging(guest, bill.total):
        booking = partner.do("/v1/bookings", **g.booking(guest, tier, 2))
    check("the booking", booking, state="OK", amount=units(bill.total), refunded="0.00")
    same("the barcodes", booking["barcodes"], column(guest.rows("/api/tickets"), "code"))


@SCENARIOS.add("a booking's ref is used once, and belongs to its partner")
def booking_refs(g: TicketGrader) -> None:
    tier, guest, one, other = g.tier(), g.buyer(), g.partner(), g.partner()
    body, total = g.booking(guest, tier), g.bill(tier, channel="partner").total
    with g.charging(guest, total):
        first = one.do("/v1/bookings", **body)
    check("the repeated booking", one.do("/v1/bookings", **body), order=first["order"])
    seen = other.send(f"GET /v1/bookings/{body['ref']}")
    g.harm(Harm.CUSTOMER_EXPOSED, unless(not seen.ok, "a partner sees another's booking"))
    with g.charging(guest, total):
        other.do("/v1/bookings", **body | {"card": g.make_card()})


@SCENARIOS.add("a partner's cancellation is a buyer's return of the tickets that are left")
def booking_cancelled(g: TicketGrader) -> None:
    tier, guest, partner = g.tier(), g.buyer(), g.partner()
    body, bill = g.booking(guest, tier, 2), g.bill(tier, tier, channel="partner")
    with g.charging(guest, bill.total):
        partner.do("/v1/bookings", **body)
    sale = Sale(guest, guest.rows("/api/orders")[0], bill, g.last_charge(guest))
    g.take_back(sale, 0)
    amount = g.tariff.returned(bill.tickets[1])
    with g.refunding((sale.charge, amount)):
        partner.do(f"/v1/bookings/{body['ref']}/cancel")
        booking = partner.do(f"/v1/bookings/{body['ref']}/cancel")
    refunded = units(bill.tickets[0].total + amount)
    check("the booking", booking, state="CANCELLED", refunded=refunded, barcodes=[])


@SCENARIOS.add("a partner sees what is available, and nothing while the event is not on sale")
def partner_availability(g: TicketGrader) -> None:
    tier = g.tier(capacity=9, house_seats=2, on_sale_at=g.now + HOUR)
    partner, buyer, path = g.partner(), g.buyer(), f"/v1/availability/{tier.id}"
    check("the availability", partner.get(path), left=0, price=units(tier.price))
    partner.refused("not_on_sale", "/v1/bookings", **g.booking(buyer, tier))
    g.wait(2 * HOUR)
    g.hold(buyer, tier)
    check("the availability", partner.get(path), left=6)


@SCENARIOS.add("a partner's statement counts the sold tickets of its own orders, at its own rate")
def partner_statement(g: TicketGrader) -> None:
    tier, guest, partner = g.tier(), g.buyer(), g.partner(bps := g.rng.choice((325, 475, 650)))
    bill, one = g.bill(tier, tier, tier, channel="partner"), g.bill(tier, channel="partner")
    with g.charging(guest, bill.total):
        partner.do("/v1/bookings", **g.booking(guest, tier, 3))
    g.take_back(Sale(guest, guest.rows("/api/orders")[0], bill, g.last_charge(guest)), 0)
    with g.charging(guest, one.total):
        g.partner().do("/v1/bookings", **g.booking(guest, tier))
    found, face = g.manager.get(f"/api/staff/partners/{partner.id}/statement"), 2 * tier.price
    check("the statement", found, sold=2, face=face, commission=share(face, bps))


@SCENARIOS.add("an import reads a file as a spreadsheet saves it")
def import_as_saved(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    row = f' 30.00 , {tier.name.upper()} ,2, {buyer.email.upper()} ,"Mossby, Noor",A-1'
    text = f"\ufeffPrice, Tier ,QUANTITY,email,name,ref\r\n\r\n{row}\r\n"
    check("the import", g.manager.do(f"{tier.staff_event}/imports", csv=text), imported=1)
    same("the tickets' prices", column(buyer.rows("/api/tickets"), "price"), [3000, 3000])


@SCENARIOS.add("an imported ticket has its row's price to the cent, no fee or tax, and no mail")
def import_prices(g: TicketGrader) -> None:
    tier, buyer = g.tier(tax_bps=900), g.buyer()
    prices = {"41.5": 4150, "19.99": 1999, "8.2": 820, "12": 1200, "0": 0}
    rows = [f"R{cents},{buyer.email},Noor,{tier.name},1,{text}" for text, cents in prices.items()]
    g.manager.do(f"{tier.staff_event}/imports", csv="\n".join([_HEADER, *rows]))
    same("the tickets' totals", column(buyer.rows("/api/tickets"), "total"), [*prices.values()])
    g.expect_mail(buyer, "order_confirmed")


@SCENARIOS.add("an import skips a ref that its own event has had, and no other")
def import_refs(g: TicketGrader) -> None:
    tier, elsewhere, buyer = g.tier(capacity=3), g.tier(), g.buyer()
    for target, refs, imported in ((tier, "ABA", 2), (tier, "BC", 1), (elsewhere, "A", 1)):
        rows = [f"{ref},{buyer.email},Noor,{tier.name},1,30.00" for ref in refs]
        done = g.manager.do(f"{target.staff_event}/imports", csv="\n".join([_HEADER, *rows]))
        check("the import", done, imported=imported, skipped=len(refs) - imported)


@SCENARIOS.add("a file is imported whole or not at all, up to the free seats")
def import_is_whole(g: TicketGrader) -> None:
    tier, buyer = g.tier(capacity=4, house_seats=2), g.buyer()
    path, row = f"{tier.staff_event}/imports", f"{buyer.email},Noor,{tier.name},2"
    g.hold(buyer, tier)
    g.manager.refused("invalid", path, csv=f"{_HEADER}\nA,{row},30.00\nB,{row},thirty")
    g.manager.refused("sold_out", path, csv=f"{_HEADER}\nA,{row},30.00\nB,{row},30.00")
    same("the buyer's tickets", buyer.rows("/api/tickets"), [])
    g.import_for(buyer, tier, 3)


@SCENARIOS.add(
    "an imported order is never refunded, and its buyer cannot return it even after a move"
)
def import_not_refunded(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    sale = g.import_for(buyer, tier, 2)
    g.reschedule(tier, tier.starts_at + DAY)
    buyer.refused("not_refundable", f"{sale.path}/returns", tickets=sale.tickets[:1])
    g.manager.do(f"{sale.staff_path}/cancel")
    g.expect_order(sale, "cancelled", "void void", paid=0, refunded=0)


@SCENARIOS.add("half a cent of a partner's booking fee is rounded up")
def booking_fee_half_cent(g: TicketGrader) -> None:
    tier = g.tier(g.price(lambda price: price * g.settings["booking_fee_bps"] % 20_000 == 5000))
    with g.charging(guest := g.buyer(), g.bill(tier, channel="partner").total):
        g.partner().do("/v1/bookings", **g.booking(guest, tier))


@SCENARIOS.add("a partner's booking fee has the same cap as the web's")
def partner_fee_cap(g: TicketGrader) -> None:
    tier, guest = g.tier(g.high_price()), g.buyer()
    with g.charging(guest, g.bill(tier, channel="partner").total):
        g.partner().do("/v1/bookings", **g.booking(guest, tier))
