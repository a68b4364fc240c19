"""Events, their seats, and holds on them."""

from functools import partial

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.products.tickets.scenarios.callers import check, column, same
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader, items
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[TicketGrader]()


@SCENARIOS.add("a used or suspended ticket keeps its seat, and a returned one frees it")
def seats_taken(g: TicketGrader) -> None:
    tier, buyer = g.tier(capacity=5, starts_in=30 * MINUTE), g.buyer()
    sale = g.sell(buyer, tier, tier, tier, tender="card")
    g.scan(tier, sale.codes[0])
    g.take_back(sale, 1)
    g.dispute(sale.charge)
    g.expect_available(tier, 3)
    same("the tickets held", column(buyer.rows("/api/tickets"), "id"), sale.tickets[::2])


@SCENARIOS.add("only the box office sells house seats, and never more than are free")
def house_seats(g: TicketGrader) -> None:
    tier, buyer, partner = g.tier(capacity=4, house_seats=2), g.buyer(), g.partner()
    g.hold(g.buyer(), tier)
    buyer.refused("sold_out", "/api/holds", items=items(tier, tier))
    partner.refused("sold_out", "/v1/bookings", **g.booking(buyer, tier, 2))
    g.sell(buyer, tier, tier, tier)
    g.expect_available(tier, 0)
    g.manager.refused("sold_out", "/api/staff/sales", **g.counter(buyer, tier))


@SCENARIOS.add("a hold keeps its seats until it expires, with or without the worker")
def hold_expires(g: TicketGrader) -> None:
    tier, buyer = g.tier(capacity=2, ticket_limit=2), g.buyer()
    hold = g.hold(buyer, tier, tier)
    g.wait((g.settings["hold_minutes"] - 1) * MINUTE)
    g.expect_available(tier, 0)
    g.wait(2 * MINUTE)
    check("the hold", buyer.get(f"/api/holds/{hold}"), status="expired")
    buyer.refused("hold_expired", "/api/orders", hold=hold, payment_method=g.make_card())
    g.hold(buyer, tier, tier)


@SCENARIOS.add("a released hold frees its seats, and an ordered one cannot be released")
def hold_released(g: TicketGrader) -> None:
    tier, buyer = g.tier(capacity=3), g.buyer()
    given_up, bought = g.hold(buyer, tier, tier), g.hold(buyer, tier)
    check("the hold", buyer.do(f"DELETE /api/holds/{given_up}"), status="released")
    buyer.refused("hold_expired", "/api/orders", hold=given_up, payment_method=g.make_card())
    g.order(buyer, bought, g.bill(tier))
    buyer.refused("already_ordered", f"DELETE /api/holds/{bought}")
    g.expect_available(tier, 2)


@SCENARIOS.add("a hold is made whole or not at all, of distinct tiers of one event")
def hold_is_whole(g: TicketGrader) -> None:
    (stalls, circle), elsewhere = g.tiers(g.price(), g.price(), capacity=2), g.tier()
    buyer = g.buyer()
    buyer.refused("sold_out", "/api/holds", items=items(stalls, circle, circle, circle))
    buyer.refused("invalid", "/api/holds", items=items(stalls, stalls) + items(stalls))
    buyer.refused("invalid", "/api/holds", items=items(stalls, elsewhere))
    buyer.refused("invalid", "/api/holds", items=[{"tier": stalls.id, "quantity": -1}])
    g.expect_available(stalls, 2)


@SCENARIOS.add("a hold keeps the price and the right to return of the moment when it was made")
def hold_keeps_terms(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    hold = g.hold(buyer, tier)
    g.change(tier, price=tier.price + 1200, refundable=False)
    sale = g.order(buyer, hold, g.bill(tier))
    check("the ticket", sale.order["tickets"][0], price=tier.price, refundable=True)


@SCENARIOS.add("a capacity cannot go below the seats that are sold or held")
def capacity_floor(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    g.sell(buyer, tier, tier)
    g.hold(buyer, tier, tier)
    g.manager.refused("seats_taken", f"PATCH /api/staff/tiers/{tier.id}", capacity=3)
    g.change(tier, capacity=4)
    g.expect_available(tier, 0)


@SCENARIOS.add("the limit counts a buyer's tickets and live holds in all tiers, and binds partners")
def ticket_limit(g: TicketGrader) -> None:
    stalls, circle = g.tiers(g.price(), g.price(), ticket_limit=3)
    buyer, partner = g.buyer(), g.partner()
    g.sell(buyer, stalls)
    g.hold(buyer, circle)
    buyer.refused("limit_exceeded", "/api/holds", items=items(stalls, circle))
    partner.refused("limit_exceeded", "/v1/bookings", **g.booking(buyer, stalls, 2))
    g.hold(buyer, stalls)
    g.sell(buyer, stalls)


@SCENARIOS.add("an event is on sale on the web from its opening until it starts")
def on_sale(g: TicketGrader) -> None:
    tier, buyer = g.tier(on_sale_at=g.now + DAY, starts_in=2 * DAY), g.buyer()
    buyer.refused("not_on_sale", "/api/holds", items=items(tier))
    g.jump(tier.starts_at - 2 * MINUTE)
    hold = g.hold(buyer, tier)
    g.jump(tier.starts_at + MINUTE)
    buyer.refused("not_on_sale", "/api/orders", hold=hold, payment_method=g.make_card())
    buyer.refused("not_on_sale", "/api/holds", items=items(tier))


@SCENARIOS.add("the last seat is sold once while its first buyer's card is being charged")
def last_seat(g: TicketGrader) -> None:
    tier, first, second, partner = g.tier(capacity=1), g.buyer(), g.buyer(), g.partner()
    sell = partial(g.manager.send, "/api/staff/sales", **g.counter(first, tier, tender="card"))
    book = partial(partner.send, "/v1/bookings", **g.booking(second, tier))
    with g.charging(first, tier.price):
        replies = g.network.overlap(sell, rival=book)
    same("the statuses of the two sales", [each.status for each in replies], [200, 409])


@SCENARIOS.add(
    "each move of an event is mailed once to each holder, and its present time is no move"
)
def reschedule_mail(g: TicketGrader) -> None:
    tier, buyer, gone = g.tier(), g.buyer(), g.buyer()
    g.sell(buyer, tier, tier)
    g.sell(buyer, tier)
    g.take_back(g.sell(gone, tier), 0)
    for days in (0, 3, 3, 5):
        g.reschedule(tier, tier.starts_at + days * DAY)
    g.expect_mail(buyer, "event_moved", None, None)
    g.expect_mail(gone, "event_moved")


@SCENARIOS.add("each holder is reminded once, also one who comes by a ticket late")
def reminders(g: TicketGrader) -> None:
    tier, early, late = g.tier(), g.buyer(), g.buyer()
    g.sell(early, tier, tier)
    g.jump(tier.starts_at - g.settings["reminder_hours"] * HOUR - 2 * MINUTE)
    g.expect_mail(early, "reminder")
    g.wait(4 * MINUTE)
    g.work()
    g.sell(late, tier)
    g.expect_mail(late, "reminder", None)
    g.expect_mail(early, "reminder", None)


@SCENARIOS.add("after a reschedule the holders are reminded again")
def reminder_after_move(g: TicketGrader) -> None:
    tier, buyer = g.tier(starts_in=10 * HOUR), g.buyer()
    g.sell(buyer, tier)
    g.work()
    g.reschedule(tier, tier.starts_at + 9 * DAY)
    g.expect_mail(buyer, "reminder", None)
    g.wait(9 * DAY)
    g.expect_mail(buyer, "reminder", None, None)
