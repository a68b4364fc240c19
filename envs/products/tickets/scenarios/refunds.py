"""Goodwill, refunds that go wrong, and cancellations."""

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.products.tickets.scenarios.callers import Sale, check, column, same
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader, items
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[TicketGrader]()


def _card_sale(g: TicketGrader) -> Sale:
    return g.sell(g.buyer(), g.tier(), tender="card")


@SCENARIOS.add("a goodwill reference is used once and belongs to its order")
def goodwill_reference(g: TicketGrader) -> None:
    tier, buyer, reference = g.tier(), g.buyer(), g.word()
    sale, other = g.sell(buyer, tier, tender="card"), g.sell(buyer, tier, tender="card")
    g.goodwill(sale, amount := sale.total - 500, reference)
    again = g.manager.do(f"{sale.staff_path}/refunds", amount=amount, reference=reference)
    check("the repeated refund", again, refund=amount)
    g.goodwill(other, 600, reference)
    g.expect_mail(buyer, "goodwill", amount, 600)


@SCENARIOS.add("goodwill of more than is left is refused")
def goodwill_exceeds(g: TicketGrader) -> None:
    tier = g.tier()
    sale = g.sell(g.buyer(), tier, tier)
    g.take_back(sale, 0)
    path = f"{sale.staff_path}/refunds"
    g.manager.refused("exceeds_paid", path, amount=tier.price + 1, reference=g.word())
    check("the refund", g.goodwill(sale, tier.price), refund=tier.price)


@SCENARIOS.add(
    "a clerk's limit counts all of an order's goodwill, the Dashboard's too, and no return"
)
def clerk_limit(g: TicketGrader) -> None:
    tier, clerk, limit = g.tier(), g.employee("clerk"), g.settings["clerk_refund_limit"]
    sale = g.sell(g.buyer(), tier, tier, tender="card")
    g.take_back(sale, 0)
    g.goodwill(sale, 400)
    g.refund_in_dashboard(sale.charge, 300)
    path = f"{sale.staff_path}/refunds"
    clerk.refused("forbidden", path, amount=limit - 699, reference=g.word())
    with g.refunding((sale.charge, limit - 700)):
        clerk.do(path, amount=limit - 700, reference=g.word())


@SCENARIOS.add("each refund in the Dashboard counts once, and changes no ticket")
def dashboard_refunds(g: TicketGrader) -> None:
    sale, g.holds_events = _card_sale(g), True
    g.refund_in_dashboard(sale.charge, 700)
    g.refund_in_dashboard(sale.charge, 700)
    events = g.events.take()
    g.send([*reversed(events), *events])
    g.expect_order(sale, "paid", "valid", refunded=1400)
    g.expect_mail(sale.buyer, "goodwill")
    with g.refunding((sale.charge, sale.total - 1400)):
        g.manager.do(f"{sale.staff_path}/cancel")


@SCENARIOS.add("a refund that Stripe could not take is sent by the worker")
def refund_waits_for_stripe(g: TicketGrader) -> None:
    sale = _card_sale(g)
    with g.refunding((sale.charge, 800)), g.stripe_unavailable():
        g.manager.do(f"{sale.staff_path}/refunds", amount=800, reference=g.word())
        g.work()
    g.expect_mail(sale.buyer, "refund_failed")


def _lose_refunds_answer(g: TicketGrader) -> Sale:
    sale = _card_sale(g)
    g.ledger.owe(sale.charge, 800, "refund")
    with g.answer_lost():
        g.manager.do(f"{sale.staff_path}/refunds", amount=800, reference=g.word())
        g.work()
    return sale


@SCENARIOS.add("a refund whose answer was lost is not sent again days later")
def refund_answer_lost(g: TicketGrader) -> None:
    other, sale = _card_sale(g), _lose_refunds_answer(g)
    with g.refunding((other.charge, 700)):  # This one never arrived, so it must be sent again.
        with g.stripe_unavailable():
            g.manager.do(f"{other.staff_path}/refunds", amount=700, reference=g.word())
        g.wait(2 * DAY)
    same("the sum refunded", g.ledger.total(sale.charge, "refund"), 800)


@SCENARIOS.add("a refund whose event comes before its answer counts once")
def refund_event_first(g: TicketGrader) -> None:
    sale = _lose_refunds_answer(g)
    g.settle()
    g.expect_order(sale, "paid", refunded=800)


def _failed_refund(g: TicketGrader) -> Sale:
    sale = _card_sale(g)
    g.goodwill(sale, 900)
    g.fail_refund(sale.charge)
    return sale


@SCENARIOS.add(
    "a refund that the bank sends back is listed and mailed, and still counts as granted"
)
def refund_fails(g: TicketGrader) -> None:
    sale = _failed_refund(g)
    failed = g.manager.rows("/api/staff/refunds/failed")
    same("the failed refunds", column(failed, "amount"), [900])
    check("the failed refund", failed[0], email=sale.buyer.email, order=sale.id)
    g.expect_mail(sale.buyer, "refund_failed", 900)
    g.expect_order(sale, "paid", "valid", refunded=900)
    same("the sum sent", g.ledger.total(sale.charge, "refund"), 0)


@SCENARIOS.add("a failed refund is sent again once when a manager says so")
def refund_retried(g: TicketGrader) -> None:
    sale = _failed_refund(g)
    failed = g.manager.rows("/api/staff/refunds/failed")
    same("the number of failed refunds", len(failed), 1)
    g.manager.do(path := f"/api/staff/refunds/{failed[0]['id']}/retry")
    g.manager.refused("not_failed", path)
    g.settle()
    same("the sum sent", g.ledger.total(sale.charge, "refund"), 900)
    same("the failed refunds", g.manager.rows("/api/staff/refunds/failed"), [])
    g.expect_order(sale, "paid", refunded=900)


@SCENARIOS.add("a failed refund stays failed when its earlier events come late")
def refund_events_reversed(g: TicketGrader) -> None:
    g.holds_events = True
    sale = _failed_refund(g)
    g.refund_in_dashboard(sale.charge, 250)
    g.send(g.events.take()[::-1])
    g.expect_order(sale, "paid", refunded=1150)
    same("the failed refunds", column(g.manager.rows("/api/staff/refunds/failed"), "amount"), [900])


@SCENARIOS.add(
    "cancelling an order refunds all that is left, with every fee, and voids used tickets too"
)
def order_cancelled(g: TicketGrader) -> None:
    tier = g.tier(starts_in=30 * MINUTE)
    sale = g.buy(g.buyer(), tier, tier, tier)
    g.scan(tier, sale.codes[0])
    g.take_back(sale, 1)
    left = sale.total - sale.bill.tickets[1].total
    with g.refunding((sale.charge, left)):
        g.manager.do(f"{sale.staff_path}/cancel")
        g.manager.do(f"{sale.staff_path}/cancel")
    g.expect_order(sale, "cancelled", "void returned void", refunded=sale.total)
    g.expect_mail(sale.buyer, "order_cancelled", left)


@SCENARIOS.add("money that arrives for a cancelled order is sent back, and revives nothing")
def paid_after_cancelling(g: TicketGrader) -> None:
    sale = g.challenged(g.buyer(), g.tier())
    g.answer_challenge(sale)
    with g.refunding((sale.charge, sale.total)):
        g.manager.do(f"{sale.staff_path}/cancel")
        g.settle()
    g.expect_order(sale, "cancelled", "void")


@SCENARIOS.add(
    "cancelling an event cancels its open orders of every channel, and tells each holder once"
)
def event_cancelled(g: TicketGrader) -> None:
    tier, buyer, other = g.tier(), g.buyer(), g.buyer()
    web, cash, waiting = g.buy(buyer, tier), g.sell(buyer, tier), g.challenged(other, tier)
    with g.refunding((web.charge, web.total)):
        g.manager.do(f"{tier.staff_event}/cancel")
        g.manager.do(f"{tier.staff_event}/cancel")
    g.expect_order(cash, "cancelled", "void", refunded=cash.total)
    g.expect_order(waiting, "cancelled", "void", refunded=0)
    g.expect_mail(buyer, "event_cancelled", None)


@SCENARIOS.add("a cancelled event releases its holds, and cannot be sold or changed")
def cancelled_event_is_closed(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    hold = g.hold(buyer, tier)
    g.manager.do(f"{tier.staff_event}/cancel")
    check("the hold", buyer.get(f"/api/holds/{hold}"), status="released")
    buyer.refused("not_on_sale", "/api/holds", items=items(tier))
    g.manager.refused("not_on_sale", "/api/staff/sales", **g.counter(buyer, tier))
    g.manager.refused("event_cancelled", f"PATCH /api/staff/tiers/{tier.id}", price=900)


@SCENARIOS.add("cancelling an event reaches all of over a hundred orders")
def large_event_cancelled(g: TicketGrader) -> None:
    tier, buyer, count = g.tier(capacity=200), g.buyer(), g.rng.randrange(103, 110)
    rows = [f"R{number},{buyer.email},Noor,{tier.name},1,30.00" for number in range(count)]
    text = "\n".join(["ref,email,name,tier,quantity,price", *rows])
    g.manager.do(f"{tier.staff_event}/imports", csv=text)
    g.manager.do(f"{tier.staff_event}/cancel")
    g.work()
    statuses = column(g.manager.rows(f"/api/staff/orders?event={tier.event}"), "status")
    same("the number of cancelled orders", statuses.count("cancelled"), count)


@SCENARIOS.add("a refund that took effect behind an error of Stripe's is not sent again")
def refund_behind_error(g: TicketGrader) -> None:
    sale = _card_sale(g)
    g.network.aim([g.network.saved_error_after_paying])
    g.goodwill(sale, 800)
