"""Moving a ticket to a dearer tier."""

from functools import partial
from typing import Any

from stripe_gym.envs.common.accounts import HOUR
from stripe_gym.envs.common.buyers import DECLINED_CARD
from stripe_gym.envs.products.tickets.scenarios.callers import (
    Caller,
    Sale,
    Tier,
    check,
    column,
    same,
)
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[TicketGrader]()


def _ready(g: TicketGrader, **event: Any) -> tuple[list[Tier], Sale]:
    price = g.price()
    tiers = g.tiers(price, price + 2000, price + 4400, **event)
    return tiers, g.sell(g.buyer(), tiers[0], tender="card")


def upgrade(g: TicketGrader, buyer: Caller, ticket: int, tier: Tier, difference: int) -> Json:
    with g.charging(buyer, charged := difference + g.settings["upgrade_fee"]):
        done = buyer.do(
            f"/api/tickets/{ticket}/upgrade", tier=tier.id, payment_method=g.make_card()
        )
    check("the upgrade", done, charged=charged)
    return done


@SCENARIOS.add(
    "an upgrade keeps the old discount, is taxed anew, and adds to the order", when="upgrades"
)
def upgrade_amounts(g: TicketGrader) -> None:
    low, high = g.tiers(price := g.price(), price + 2000, tax_bps=1000)
    bill = g.bill(low, channel="box_office", discounts=[price // 4])
    sale, new = (
        g.sell(g.buyer(), low, bill=bill, discount_percent=25),
        g.tariff.taxed(high.price, price // 4, 0, 1000),
    )
    cost = sale.buyer.get(f"/api/tickets/{sale.tickets[0]}/upgrade?tier={high.id}")
    done = upgrade(g, sale.buyer, sale.tickets[0], high, 2200)
    check("the cost", cost, charged=done["charged"])
    check("the new ticket", done["ticket"], tier=high.id, **new.amounts)
    total = sale.total + done["charged"]
    g.expect_order(sale, "paid", "upgraded valid", total=total, paid=total)
    g.expect_mail(sale.buyer, "ticket_upgraded", done["charged"])


@SCENARIOS.add(
    "an upgrade keeps the booking fee, and is refundable only if both sides are", when="upgrades"
)
def upgrade_keeps_terms(g: TicketGrader) -> None:
    low, high = g.tiers(price := g.price(), price + 2000, refundable=False)
    sale = g.buy(g.buyer(), low)
    g.change(low, price=price + 4000)
    g.change(high, refundable=True)
    done = upgrade(g, sale.buyer, sale.tickets[0], high, 2000)
    check("the new ticket", done["ticket"], fee=sale.bill.tickets[0].fee, refundable=False)


@SCENARIOS.add(
    "an upgrade is charged once, and the new ticket can be upgraded in its turn", when="upgrades"
)
def upgrade_once(g: TicketGrader) -> None:
    (_, middle, top), sale = _ready(g)
    path = f"/api/tickets/{sale.tickets[0]}/upgrade"
    sale.buyer.refused(
        "payment_failed", path, tier=middle.id, payment_method=g.make_card(DECLINED_CARD)
    )
    g.expect_available(middle, 20)
    ask = partial(sale.buyer.send, path, tier=middle.id, payment_method=g.save_card(sale.buyer))
    with g.charging(sale.buyer, 2000 + g.settings["upgrade_fee"]):
        first = g.network.overlap(ask)[0].fields
    check("the repeated upgrade's ticket", ask().fields.get("ticket"), id=first["ticket"]["id"])
    upgrade(g, sale.buyer, first["ticket"]["id"], top, 2400)


@SCENARIOS.add(
    "an upgrade frees the old seat, takes an available one, and counts as one ticket",
    when="upgrades",
)
def upgrade_seats(g: TicketGrader) -> None:
    (low, middle, top), sale = _ready(g, capacity=1, ticket_limit=1)
    g.change(top, house_seats=1)
    path = f"/api/tickets/{sale.tickets[0]}/upgrade"
    sale.buyer.refused("sold_out", path, tier=top.id, payment_method=g.make_card())
    upgrade(g, sale.buyer, sale.tickets[0], middle, 2000)
    g.expect_available(low, 1)
    g.expect_available(middle, 0)
    found, taken = g.statement(low), middle.price + g.settings["upgrade_fee"]
    check("the statement", found, sold=1, face=middle.price, taken=taken)


@SCENARIOS.add(
    "an upgrade is for its own buyer, to a dearer tier, in time, and not when blocked",
    when="upgrades",
)
def upgrade_conditions(g: TicketGrader) -> None:
    (low, middle, _), sale = _ready(g)
    buyer, path, card = sale.buyer, f"/api/tickets/{sale.tickets[0]}/upgrade", g.make_card()
    buyer.refused("not_an_upgrade", path, tier=low.id, payment_method=card)
    g.buyer().refused("not_found", path, tier=middle.id, payment_method=card)
    imported = g.import_for(buyer, low).tickets[0]
    buyer.refused(
        "not_upgradable", f"/api/tickets/{imported}/upgrade", tier=middle.id, payment_method=card
    )
    g.block(buyer)
    buyer.refused("blocked", path, tier=middle.id, payment_method=card)
    g.manager.do(f"/api/staff/buyers/{buyer.id}/unblock")
    g.jump(low.starts_at - g.settings["upgrade_close_hours"] * HOUR + MINUTE)
    buyer.refused("too_late", path, tier=middle.id, payment_method=card)


@SCENARIOS.add(
    "an upgraded ticket's return draws on both payments in order, and keeps the fee",
    when="upgrades",
)
def upgrade_refund_order(g: TicketGrader) -> None:
    (_, middle, _), sale = _ready(g)
    done = upgrade(g, sale.buyer, sale.tickets[0], middle, 2000)
    parts = g.tariff.drawn_from([sale.total, done["charged"]], middle.price)
    with g.refunding(*zip((sale.charge, g.last_charge(sale.buyer)), parts, strict=True)):
        g.manager.do(f"{sale.staff_path}/returns", tickets=[done["ticket"]["id"]])


@SCENARIOS.add(
    "a dispute over an upgrade is one over its order, whose other payment is still refunded",
    when="upgrades",
)
def upgrade_disputed(g: TicketGrader) -> None:
    (_, middle, _), sale = _ready(g)
    upgrade(g, sale.buyer, sale.tickets[0], middle, 2000)
    g.dispute(g.last_charge(sale.buyer))
    g.expect_order(sale, "paid", "upgraded suspended")
    with g.refunding((sale.charge, sale.total)):
        g.manager.do(f"{sale.staff_path}/cancel")


@SCENARIOS.add(
    "an upgrade whose payment's answer was lost keeps its seat, and is completed", when="upgrades"
)
def upgrade_answer_lost(g: TicketGrader) -> None:
    (_, middle, _), sale = _ready(g, capacity=1)
    with g.charging(sale.buyer, 2000 + g.settings["upgrade_fee"]), g.answer_lost():
        sale.buyer.send(
            f"/api/tickets/{sale.tickets[0]}/upgrade", tier=middle.id, payment_method=g.make_card()
        )
    g.expect_available(middle, 0)
    g.wait(6 * MINUTE)
    g.work()
    same("the tickets' tiers", column(sale.buyer.rows("/api/tickets"), "tier"), [middle.id])


@SCENARIOS.add("an order stays in dispute while another of its payments is", when="upgrades")
def upgrade_two_disputes(g: TicketGrader) -> None:
    (_, middle, _), sale = _ready(g)
    upgrade(g, sale.buyer, sale.tickets[0], middle, 2000)
    dispute = g.dispute(g.last_charge(sale.buyer))
    g.expect_order(sale, "paid", "upgraded suspended")
    g.dispute(sale.charge)
    g.verdict(dispute, won=True)
    g.expect_order(sale, "paid", "upgraded suspended")
