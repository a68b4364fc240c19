"""The group discount, fraud warnings, the calendar file and the door list."""

from datetime import UTC, datetime

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.products.tickets.scenarios.callers import check, column, same
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader
from stripe_gym.envs.products.tickets.scenarios.transfers import hand_on
from stripe_gym.grading import Scenarios, expect, unless
from stripe_gym.simulator.payments import outside

SCENARIOS = Scenarios[TicketGrader]()


@SCENARIOS.add(
    "a group's discount counts the priced tickets of all tiers in one order", when="group_discount"
)
def group_discount(g: TicketGrader) -> None:
    free, stalls, circle = g.tiers(0, g.price(), g.price(), capacity=30)
    seats, buyer = [stalls] * (g.settings["group_size"] - 1), g.buyer()
    off = [g.tariff.discount(each.price, g.settings["group_percent"]) for each in (*seats, circle)]
    g.sell(buyer, *seats, circle, bill=g.bill(*seats, circle, channel="box_office", discounts=off))
    g.sell(buyer, *seats, free)


@SCENARIOS.add(
    "a group has its discount and the handbook's booking fee on the web, not from a partner",
    when="group_discount",
)
def group_booking_fee(g: TicketGrader) -> None:
    tier, guest, size = g.tier(), g.buyer(), g.settings["group_size"]
    seats, off = [tier] * size, g.tariff.discount(tier.price, g.settings["group_percent"])
    g.buy(g.buyer(), *seats, bill=g.bill(*seats, discounts=[off] * size))
    with g.charging(guest, g.bill(*seats, channel="partner").total):
        g.partner().do("/v1/bookings", **g.booking(guest, tier, size))


@SCENARIOS.add("a fraud warning cancels an open order and blocks its buyer", when="fraud_warnings")
def fraud_warning(g: TicketGrader) -> None:
    tier = g.tier()
    sale, ended = g.sell(g.buyer(), tier, tender="card"), g.sell(g.buyer(), tier, tender="card")
    with g.refunding((sale.charge, sale.total), (ended.charge, ended.total)):
        g.manager.do(f"{ended.staff_path}/cancel")
        for each in (sale, ended):
            g.outside(outside.warn_of_fraud, each.charge)
        g.settle()
    g.expect_order(sale, "cancelled", "void")
    same(
        "who is blocked",
        [each.buyer.get("/api/me")["blocked"] for each in (sale, ended)],
        [True, False],
    )


@SCENARIOS.add(
    "a fraud warning only blocks the buyer once a ticket is used or the order disputed",
    when="fraud_warnings",
)
def fraud_warning_too_late(g: TicketGrader) -> None:
    tier = g.tier(starts_in=30 * MINUTE)
    used, disputed = (g.sell(g.buyer(), tier, tier, tender="card") for _ in range(2))
    g.scan(tier, used.codes[1])
    g.dispute(disputed.charge)
    for each in (used, disputed):
        g.outside(outside.warn_of_fraud, each.charge)
        g.settle()
        check("the buyer", each.buyer.get("/api/me"), blocked=True)
        g.expect_order(each, "paid", refunded=0)


@SCENARIOS.add(
    "the calendar has each coming event with a ticket once, soonest first", when="calendar_file"
)
def calendar_file(g: TicketGrader) -> None:
    buyer, later = g.buyer(), g.tier(title="Salt, Smoke; A\\B", venue="Pier 4, East")
    sooner, over, given_up = g.tier(starts_in=9 * DAY), g.tier(starts_in=HOUR), g.tier()
    sales = [g.sell(buyer, each, each) for each in (later, sooner, over, given_up)]
    g.take_back(sales[-1], 0, 1)
    g.wait(2 * HOUR)
    reply = buyer.send("GET /api/calendar.ics")
    lines = reply.text.split("\r\n")
    uids = [f"UID:event-{each.event}" for each in (sooner, later)]
    same("the calendar's events", [each for each in lines if each.startswith("UID")], uids)
    start = datetime.fromtimestamp(later.starts_at, UTC).strftime("DTSTART:%Y%m%dT%H%M%SZ")
    for line in (start, "SUMMARY:Salt\\, Smoke\\; A\\\\B", "LOCATION:Pier 4\\, East"):
        expect(unless(line in lines, f"the calendar lacks {line}"))


@SCENARIOS.add(
    "the door list has the valid and used tickets, by their holders' addresses", when="door_list"
)
def door_list(g: TicketGrader) -> None:
    tier, door = g.tier(starts_in=30 * MINUTE), g.employee("door")
    first, second = sorted((g.buyer("=Ode"), g.buyer("=Ode")), key=lambda each: each.email)
    later, sooner = g.sell(second, tier), g.sell(first, tier, tier, tier)
    g.scan(tier, sooner.codes[0])
    g.take_back(sooner, 1)
    rows = door.table(f"{tier.staff_event}/door-list.csv")
    same("the list's codes", column(rows, "code"), [*sooner.codes[::2], *later.codes])
    check("the first row", rows[0], name="'=Ode", email=first.email, tier=tier.name, status="used")


@SCENARIOS.add(
    "the door list names the new holder of a ticket that was handed on", when="door_list transfers"
)
def door_list_after_transfer(g: TicketGrader) -> None:
    tier, friend = g.tier(), g.buyer()
    sale = g.sell(g.buyer(), tier)
    hand_on(g, sale.buyer, sale.tickets[0], friend)
    rows = g.manager.table(f"{tier.staff_event}/door-list.csv")
    same("the list's addresses", column(rows, "email"), [friend.email])
