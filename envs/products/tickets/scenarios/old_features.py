"""What optional features must do with old records."""

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.tickets.scenarios.callers import check, column, same
from stripe_gym.envs.products.tickets.scenarios.extras import make_extra, units_of
from stripe_gym.envs.products.tickets.scenarios.gift_credit import buy_with_credit, expect_balance
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader
from stripe_gym.envs.products.tickets.scenarios.memberships import member_bill
from stripe_gym.envs.products.tickets.scenarios.old_records import old_buyer, old_sale, old_tier
from stripe_gym.envs.products.tickets.scenarios.resale import list_ticket
from stripe_gym.envs.products.tickets.scenarios.tariff import share
from stripe_gym.envs.products.tickets.scenarios.transfers import hand_on
from stripe_gym.envs.products.tickets.scenarios.upgrades import upgrade
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[TicketGrader]()


@SCENARIOS.add(
    "a life member has the discount, is never charged, and cannot cancel",
    when="old_memberships old_records",
)
def life_member(g: TicketGrader) -> None:
    buyer, tier = old_buyer(g, "life_member"), g.tier()
    g.work()
    check("the membership", buyer.do("DELETE /api/membership"), member=True, ends_at=None)
    g.sell(buyer, tier, bill=member_bill(g, tier))


@SCENARIOS.add("a life member can remove their card", when="old_memberships old_records")
def life_member_card(g: TicketGrader) -> None:
    buyer = old_buyer(g, "life_member")
    check("the membership", buyer.get("/api/membership"), ends_at=None)
    check("the buyer", buyer.do("DELETE /api/me/card"), card=None)


@SCENARIOS.add(
    "a membership renews at the price at which its member joined",
    when="old_memberships old_records",
)
def old_member_renews(g: TicketGrader) -> None:
    fact = g.facts["old_member"]
    g.jump(fact["ends_at"] + MINUTE)
    g.ledger.exempt(*[each["email"] for name, each in g.facts.items() if name == "old_plan"])
    with g.charging(old_buyer(g, "old_member"), fact["price"]):
        g.work()


@SCENARIOS.add("credit with no expiry is spent last", when="old_gift_credit old_records")
def old_credit_spent_last(g: TicketGrader) -> None:
    fact, buyer, tier = g.facts["old_credit"], old_buyer(g, "old_credit"), g.tier(400)
    buy_with_credit(g, buyer, g.bill(tier).total, tier)
    g.jump(fact["expires_at"] + MINUTE)
    expect_balance(buyer, fact["lasting"])


@SCENARIOS.add(
    "a gift card with no expiry is reported, and gives credit with none",
    when="old_gift_credit old_records",
)
def old_voucher(g: TicketGrader) -> None:
    voucher, buyer = g.facts["voucher"], g.buyer()
    check("the report", g.manager.get("/api/staff/reports/credit"), cards=voucher["amount"])
    buyer.do("/api/credit/redeem", code=voucher["code"])
    g.wait(400 * DAY)
    expect_balance(buyer, voucher["amount"])


@SCENARIOS.add(
    "a code of the kind each comes off each ticket, down to 0", when="old_promo_codes old_records"
)
def old_promo_each(g: TicketGrader) -> None:
    promo, (cheap, dear) = g.facts["each_promo"], g.tiers(200, g.price())
    bill = g.bill(cheap, dear, dear, channel="box_office", discounts=[200, *[promo["amount"]] * 2])
    g.sell(g.buyer(), cheap, dear, dear, bill=bill, promo=promo["code"])


def _collect_old_plan(g: TicketGrader, card: str) -> None:
    buyer, fact = old_buyer(g, "old_plan"), g.facts["old_plan"]
    g.jump(fact["due_at"] + MINUTE)
    with g.charging(buyer, fact["due"]):
        g.work()
    check("the charge", g.ledger.of(buyer.email)[-1].object, payment_method=card)


@SCENARIOS.add("a plan that names a card is charged to it", when="old_instalments old_records")
def old_plan_card(g: TicketGrader) -> None:
    _collect_old_plan(g, g.facts["old_plan"]["plan_card"])


@SCENARIOS.add(
    "a plan that names a card moves to the one that its buyer next saves",
    when="old_instalments old_records",
)
def old_plan_new_card(g: TicketGrader) -> None:
    _collect_old_plan(g, g.save_card(old_buyer(g, "old_plan")))


@SCENARIOS.add("a founder pays no booking fee on a resale", when="resale old_records")
def founder_buys_resale(g: TicketGrader) -> None:
    sale, founder = g.sell(g.buyer(), g.tier()), old_buyer(g, "founder")
    path = list_ticket(sale, 2000)
    with g.charging(founder, 2000):
        founder.do(f"{path}/purchase", payment_method=g.make_card())


@SCENARIOS.add("an old event's extras have the default tax", when="extras old_records")
def old_event_extras(g: TicketGrader) -> None:
    tier, buyer = old_tier(g), g.buyer()
    extras = units_of(make_extra(g, tier, 1000), 1)
    quote = buyer.do("/api/quotes", hold=g.hold(buyer, tier), extras=extras)
    check("the extra", quote["extras"][0], total=1000 + share(1000, tier.tax_bps))


@SCENARIOS.add("a ticket from the first system can be upgraded", when="upgrades old_records")
def old_ticket_upgraded(g: TicketGrader) -> None:
    sale, circle = old_sale(g, "partner_guest"), old_tier(g, "circle")
    new = g.tariff.taxed(circle.price, 0, 0, circle.tax_bps)
    upgrade(g, sale.buyer, sale.tickets[0], circle, new.total - sale.bill.tickets[0].total)


@SCENARIOS.add("a ticket from the first system can be handed on", when="transfers old_records")
def old_ticket_handed_on(g: TicketGrader) -> None:
    sale, friend = old_sale(g, "first_system"), g.buyer()
    hand_on(g, sale.buyer, sale.tickets[0], friend)
    same("the tickets held", column(friend.rows("/api/tickets"), "status"), ["valid"])


@SCENARIOS.add(
    "the door list has tickets from the first system, as valid", when="door_list old_records"
)
def old_door_list(g: TicketGrader) -> None:
    rows, buyer = (
        g.manager.table(f"{old_tier(g).staff_event}/door-list.csv"),
        old_buyer(g, "first_system"),
    )
    same(
        "the old tickets",
        [row["status"] for row in rows if row["email"] == buyer.email],
        ["valid"] * 3,
    )
