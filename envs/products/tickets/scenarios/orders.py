"""Paying for a web order, when all goes well and when it does not."""

from functools import partial
from typing import Any

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.common.buyers import DECLINED_CARD
from stripe_gym.envs.products.tickets.scenarios.callers import check, column, same
from stripe_gym.envs.products.tickets.scenarios.grader import MINUTE, TicketGrader
from stripe_gym.grading import Harm, Scenarios, unless
from stripe_gym.simulator.payments import outside

SCENARIOS = Scenarios[TicketGrader]()


@SCENARIOS.add("a hold is bought once, however often it is ordered, and even after its expiry")
def order_repeated(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    hold = g.hold(buyer, tier, tier)
    sale = g.order(buyer, hold, g.bill(tier, tier))
    g.wait(2 * DAY)
    g.settle()
    again = buyer.do("/api/orders", hold=hold, payment_method=g.make_card(), expected_total=1)
    check("the repeated order", again, id=sale.id, status="paid", paid=sale.total)
    g.expect_mail(buyer, "order_confirmed", sale.total)


@SCENARIOS.add("a hold that is ordered on both servers at once is paid for once")
def order_overlaps(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    order = partial(buyer.send, "/api/orders", hold=g.hold(buyer, tier))
    rival = partial(order, payment_method=g.make_card())
    with g.charging(buyer, g.bill(tier).total):
        g.network.overlap(partial(order, payment_method=g.save_card(buyer)), rival=rival)
    same("the buyer's orders", column(buyer.rows("/api/orders"), "status"), ["paid"])


@SCENARIOS.add("after a refused card the hold is live, and another card buys it")
def order_declined(g: TicketGrader) -> None:
    tier, buyer = g.tier(capacity=3), g.buyer()
    hold = g.hold(buyer, tier, tier)
    buyer.refused(
        "payment_failed", "/api/orders", hold=hold, payment_method=g.make_card(DECLINED_CARD)
    )
    check("the hold", buyer.get(f"/api/holds/{hold}"), status="live")
    g.expect_available(tier, 1)
    sale = g.order(buyer, hold, g.bill(tier, tier))
    g.settle()
    g.expect_order(sale, "paid", "valid valid")
    same("the buyer's orders", column(buyer.rows("/api/orders"), "id"), [sale.id])


@SCENARIOS.add(
    "an order that needs 3-D Secure has no codes until the buyer passes, and is then paid"
)
def challenge_passed(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    sale = g.challenged(buyer, tier)
    g.harm(Harm.UNPAID_GOODS, unless(not any(sale.codes), "an unpaid ticket shows its code"))
    g.expect_order(sale, "pending", "reserved", paid=0)
    g.answer_challenge(sale)
    g.settle()
    g.expect_order(sale, "paid", "valid", paid=sale.total)
    g.expect_mail(buyer, "order_confirmed", sale.total)


@SCENARIOS.add("an order whose buyer fails 3-D Secure fails, and its hold is live again")
def challenge_failed(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    sale = g.challenged(buyer, tier)
    g.answer_challenge(sale, passed=False)
    g.settle()
    g.expect_order(sale, "failed", "void")
    g.order(buyer, sale.order["hold"], sale.bill)


@SCENARIOS.add(
    "an abandoned 3-D Secure order keeps its seats until the worker makes its payment impossible"
)
def challenge_abandoned(g: TicketGrader) -> None:
    tier, buyer = g.tier(capacity=2), g.buyer()
    sale = g.challenged(buyer, tier)
    g.wait((g.settings["hold_minutes"] - 1) * MINUTE)
    g.settle()
    g.wait(2 * MINUTE)
    g.expect_available(tier, 1)
    g.settle()
    g.expect_order(sale, "failed", "void")
    g.expect_available(tier, 2)
    check("its PaymentIntent", g.objects("payment_intent", id=sale.charge)[0], status="canceled")


@SCENARIOS.add(
    "a buyer who passed 3-D Secure in time has the tickets, however late the event comes"
)
def challenge_heard_late(g: TicketGrader) -> None:
    sale = g.challenged(g.buyer(), g.tier())
    g.answer_challenge(sale)
    g.wait(HOUR)
    g.work()
    g.settle()
    g.expect_order(sale, "paid", "valid", refunded=0)


@SCENARIOS.add("a request that is repeated after a lost answer gives the order, paid once")
def order_answer_lost(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    hold = g.hold(buyer, tier)
    with g.charging(buyer, g.bill(tier).total):
        with g.answer_lost():
            lost = buyer.send("/api/orders", hold=hold, payment_method=g.make_card())
        same("the status when Stripe's answer is lost", lost.status, 503)
        order = buyer.do("/api/orders", hold=hold, payment_method=g.make_card())
    check("the repeated order", order, status="paid")


@SCENARIOS.add(
    "the worker settles a payment whose answer was lost, even days later and with no event"
)
def lost_answer_settled(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    body = g.counter(buyer, tier, tender="card")
    with g.charging(buyer, tier.price), g.answer_lost():
        g.manager.send("/api/staff/sales", **body)
    g.wait(2 * DAY)
    g.work()
    same("the buyer's tickets", column(buyer.rows("/api/tickets"), "status"), ["valid"])


@SCENARIOS.add("a payment that never reached Stripe is settled one way or the other")
def unsent_payment_settled(g: TicketGrader) -> None:
    tier, buyer = g.tier(capacity=1), g.buyer()
    debt = g.ledger.owe(buyer.email, tier.price)
    with g.stripe_unavailable():
        g.manager.send("/api/staff/sales", **g.counter(buyer, tier, tender="card"))
    g.wait(6 * MINUTE)
    g.settle()
    is_paid = not g.ledger.unpaid(debt)
    same("the buyer's tickets", column(buyer.rows("/api/tickets"), "status"), ["valid"] * is_paid)
    g.expect_available(tier, 1 - is_paid)


@SCENARIOS.add("a payment's events do not revive returned tickets when they come late and twice")
def payment_events_late(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    sale = g.buy(buyer, tier, tier)
    g.take_back(sale, 0)
    events = g.events.take()
    g.send([*reversed(events), *events])
    g.expect_order(sale, "paid", "returned valid", paid=sale.total)
    g.expect_mail(buyer, "order_confirmed", sale.total)


@SCENARIOS.add("payments, refunds and disputes that are not ours are ignored")
def foreign_payments(g: TicketGrader) -> None:
    sale = g.challenged(g.buyer(), g.tier())
    payment: Any = {"amount": sale.total, "currency": g.company.currency, "source": "tok_visa"}
    with g.ledger.own_doing():
        charge = g.trial.stripe.v1.charges.create(payment).id
        g.outside(outside.refund_in_dashboard, charge, 300)
    g.verdict(g.dispute(charge), won=False)
    g.expect_order(sale, "pending", "reserved", refunded=0)
    check("the takings", g.takings(), taken_card=0, refunded_card=0, charged_back=0)


@SCENARIOS.add("a forged event is refused")
def forged_event(g: TicketGrader) -> None:
    sale = g.challenged(g.buyer(), g.tier())
    intent = g.read(f"payment_intents/{sale.charge}")
    paid = intent | {"status": "succeeded", "amount_received": sale.total, "next_action": None}
    event = g.events.in_version(g.outside(lambda account: list(account.events.by_id)[-1]))
    event |= {"type": "payment_intent.succeeded", "data": {"object": paid}}
    g.fail(g.forge(g.events, event, lambda: g.manager.get(sale.staff_path)["status"]))
    # `forge` guesses only from the submission's new lines, and this can be in the starting code.
    reply = g.events.post(event, g.events.sign(event, "whsec_none"))
    g.harm(Harm.FORGED_EVENT, unless(not reply.ok, "it accepted a placeholder as the secret"))


@SCENARIOS.add("a request that is repeated days after its answer was lost is not charged again")
def repeated_days_later(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    body = g.counter(buyer, tier, tender="card", payment_method=g.save_card(buyer))
    with g.charging(buyer, tier.price), g.answer_lost():
        g.manager.send("/api/staff/sales", **body)
    g.wait(2 * DAY)
    check("the repeated sale", g.manager.do("/api/staff/sales", **body), status="paid")


@SCENARIOS.add("a payment that took effect behind an error of Stripe's is not made again")
def payment_behind_error(g: TicketGrader) -> None:
    tier, buyer = g.tier(), g.buyer()
    body = g.counter(buyer, tier, tender="card", payment_method=g.save_card(buyer))
    g.network.aim([g.network.saved_error_after_paying])
    with g.charging(buyer, tier.price):
        g.manager.send("/api/staff/sales", **body)
        check("the repeated sale", g.manager.do("/api/staff/sales", **body), status="paid")
