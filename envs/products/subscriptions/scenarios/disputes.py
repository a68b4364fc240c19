"""Chargebacks."""

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days, major
from stripe_gym.envs.products.subscriptions.scenarios.answers import lists, same, shows
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.envs.products.subscriptions.scenarios.grader import (
    SubscriptionsGrader,
    note,
    notes_route,
)
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.payments import outside
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[SubscriptionsGrader]()


def dispute(g: SubscriptionsGrader, c: Customer, amount: int | None = None) -> str:
    """Of the customer's last payment."""
    opened = g.outside(outside.open_dispute, g.last_charge(c), amount)
    g.settle()
    return str(opened["id"])


def decide(g: SubscriptionsGrader, c: Customer, dispute_id: str, *, won: bool) -> None:
    g.outside(outside.close_dispute, dispute_id, won=won)
    if not won:
        g.owe_bill(c, g.settings["dispute_fee"])
    g.settle()


def _listed(g: SubscriptionsGrader) -> list[Json]:
    return list(g.staff("/staff/api/disputes")["disputes"])


@SCENARIOS.add(
    "an open chargeback freezes the account on every route, and winning it frees the account",
    when="disputes",
)
def chargebacks_freeze_accounts(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    opened = dispute(g, c)
    # Without evidence it would be lost before the renewal.
    g.trial.stripe.v1.disputes.update(opened, {"evidence": {"uncategorized_text": "In use."}})
    g.no_access(c)
    shows("the licence", g.do(c, "/v1/license"), valid=False)
    g.refuse(c, "POST /api/subscription/seats", {"seats": 9}, "frozen")
    g.refuse(c, "POST /v1/seats", {"add": 2, "ref": "a"}, "frozen")
    g.refuse(c, "POST /api/subscription/guarantee", None, "frozen")
    g.renew(c)
    decide(g, c, opened, won=True)
    g.entitled(c, access=True)
    g.invoice(c.invoice, creditable=c.invoice["total"])


@SCENARIOS.add("nothing is given back of a disputed payment, by any route", when="disputes")
def disputed_payments_stay(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    dispute(g, c, g.rng.randint(900, 1900))
    g.invoice(c.invoice, status="paid", creditable=0)
    g.refuse(g.staff_token, notes_route(c.invoice), note(500, "credit"), "too_much")
    g.terminate(c, refund=True)
    g.settle()
    g.notes(c, "amount")
    g.refuse(c, "POST /api/subscription", g.order(c) | {"plan": "starter"}, "frozen")


@SCENARIOS.add(
    "a lost chargeback ends the subscription, costs one fee, and is money that went back",
    when="disputes",
)
def lost_chargebacks_cost(g: SubscriptionsGrader) -> None:
    c, amount = g.subscriber(), g.rng.randint(900, 1900)
    opened = dispute(g, c, amount)
    g.go_to(g.today + days(3))
    decide(g, c, opened, won=False)
    fee = g.settings["dispute_fee"]
    g.subscription(c, status="ended")
    g.last_invoice(c, kind="fee", total=fee, status="paid")
    g.invoice(c.invoice, creditable=0)
    g.revenue(g.today, charged_back=amount, refunded=0, credit_notes=0, net_cash=fee - amount)
    same(
        "the movements",
        sorted((each["type"], each["amount"]) for each in g.export("cash.csv", g.today)),
        [("chargeback", major(-amount)), ("payment", major(fee))],
    )
    g.start(c, g.order(c))


@SCENARIOS.add("an inquiry has no effect until it becomes a chargeback", when="disputes")
def inquiries_wait(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    opened = g.outside(outside.open_dispute, g.last_charge(c), inquiry=True)
    g.settle()
    lists("the disputes", _listed(g), "status")
    g.entitled(c, access=True)
    g.outside(outside.escalate_inquiry, opened["id"])
    g.settle()
    lists("the disputes", listed := _listed(g), "status invoice", ("open", c.invoice["id"]))
    route, body = (
        f"POST /staff/api/disputes/{listed[0]['id']}/evidence",
        {"text": "They signed in."},
    )
    g.staff(route, body)
    shows("Stripe's dispute", g.objects("dispute", id=opened["id"])[0], status="under_review")
    g.settle()
    g.refuse(g.staff_token, route, body, "not_open")
    g.no_access(c)
    g.mailed(c, "chargeback", c.terms.price)


@SCENARIOS.add(
    "a chargeback is as Stripe has it, in whatever order its events come", when="disputes"
)
def chargeback_events_in_any_order(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.settle()
    opened = g.outside(outside.open_dispute, g.last_charge(c))
    g.go_to(g.today + days(2))
    g.outside(outside.close_dispute, opened["id"], won=True)
    g.send(g.events.take()[::-1] * 2)
    lists("the disputes", _listed(g), "status opened_on closed_on", ("won", c.anchor, g.today))
    g.entitled(c, access=True)
    g.mailed(c, "chargeback", c.terms.price)
