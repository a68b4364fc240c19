"""Credit notes, and refunds that start or fail on Stripe."""

from functools import partial
from itertools import repeat

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days, major, rounded
from stripe_gym.envs.products.subscriptions.scenarios.answers import answer, same, shows
from stripe_gym.envs.products.subscriptions.scenarios.grader import (
    SubscriptionsGrader,
    note,
    notes_route,
)
from stripe_gym.grading import Scenarios
from stripe_gym.grading.faults import rate_limited

SCENARIOS = Scenarios[SubscriptionsGrader]()


@SCENARIOS.add("a credit note goes back to money and to credit in the handbook's order")
def notes_keep_their_order(g: SubscriptionsGrader) -> None:
    credit, amount = g.rng.randint(1500, 2000), g.rng.randint(2100, 3000)
    c = g.subscriber(credit=credit)
    refunded, credited = g.amounts.way_back(amount, c.invoice["amount_due"], credit)
    g.owe_refund(g.last_charge(c), refunded)
    shows("the credit note", g.credit_note(c.invoice, amount), refunded=refunded, credited=credited)
    g.settle()
    g.credit_is(c, credited)


@SCENARIOS.add("the tax of an invoice's credit notes adds up to its own")
def note_tax_keeps_proportion(g: SubscriptionsGrader) -> None:
    c = g.subscriber(country=g.company.country)
    tax, total = c.invoice["tax"], c.invoice["total"]
    part = g.pick(
        each
        for each in range(900, 1900)
        if 2 * rounded(tax * each, total) != rounded(tax * each * 2, total)
    )
    so_far = [rounded(tax * amount, total) for amount in (part, 2 * part)]
    for amount in (part, part, total - 2 * part):
        g.credit_note(c.invoice, amount, "credit")
    g.notes(c, "tax", so_far[0], so_far[1] - so_far[0], tax - so_far[1])


@SCENARIOS.add("a refund of a transfer counts as refunded, and nothing moves on Stripe")
def transfers_are_refunded_by_bank(g: SubscriptionsGrader) -> None:
    c, amount = g.subscriber(), g.rng.randint(900, 1900)
    invoice = g.fall_behind(c)
    g.act_on(invoice, "transfer")
    g.credit_note(invoice, amount)
    g.settle()
    g.notes(c, "refunded credited", (amount, 0))
    rows = g.export("cash.csv", g.today)
    same(
        "the movements",
        sorted((each["type"], each["method"], each["amount"]) for each in rows),
        [("payment", "transfer", major(c.terms.price)), ("refund", "transfer", major(-amount))],
    )


@SCENARIOS.add("a refund whose answer was lost is sent once, even if the next run is days later")
def lost_refund_is_sent_once(g: SubscriptionsGrader) -> None:
    c, amount = g.subscriber(), g.rng.randint(900, 1900)
    g.owe_refund(g.last_charge(c), amount)
    send = partial(g.ask, g.staff_token, notes_route(c.invoice), note(amount), "note-1")
    g.network.aim([g.network.blackout])
    send()
    g.work()
    g.network.mend()
    g.go_to(g.today + days(2))
    g.work()
    answer("the repeat", g.insist(send), 201)
    g.settle()
    g.notes(c, "refunded credited", (amount, 0))


@SCENARIOS.add("a refund that Stripe could not take is sent by a later run")
def refunds_outlast_an_outage(g: SubscriptionsGrader) -> None:
    c, amount = g.subscriber(), g.rng.randint(900, 1900)
    g.owe_refund(g.last_charge(c), amount)
    send = partial(g.ask, g.staff_token, notes_route(c.invoice), note(amount), "note-1")
    g.network.aim(repeat(rate_limited))
    send()
    g.work()
    g.network.mend()
    answer("the repeat", g.insist(send), 201)
    g.settle()
    g.notes(c, "refunded credited", (amount, 0))


@SCENARIOS.add("a refund that was accepted while Stripe was failing is sent by the next run")
def runs_send_waiting_refunds(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.owe_refund(g.last_charge(c), c.terms.price)
    send = partial(g.ask, c, "POST /api/subscription/guarantee")
    g.network.aim(repeat(rate_limited), at="POST /v1/refunds")
    is_accepted = send().ok
    g.network.mend()
    if not is_accepted:
        g.insist(send)
    g.settle()


@SCENARIOS.add("each refund in Stripe's Dashboard becomes one credit note, of its own day")
def dashboard_refunds_become_notes(g: SubscriptionsGrader) -> None:
    c, first, second = g.subscriber(), g.rng.randint(300, 900), g.rng.randint(1000, 1900)
    g.refund_in_dashboard(g.last_charge(c), first)
    g.settle()
    g.refund_in_dashboard(g.last_charge(c), second)
    g.go_to(g.today + days(2))
    g.send(g.events.take() * 2)
    g.notes(
        c,
        "refunded reason issued_on",
        (first, "dashboard", c.anchor),
        (second, "dashboard", c.anchor),
    )
    g.invoice(c.invoice, creditable=c.terms.price - first - second)


@SCENARIOS.add("a refund that fails becomes account credit, once, and is not sent again")
def failed_refunds_become_credit(g: SubscriptionsGrader) -> None:
    c, amount = g.subscriber(), g.rng.randint(900, 1900)
    g.refund(c, c.invoice, amount)
    g.settle()
    g.go_to(g.today + days(3))
    g.fail_refund(g.last_charge(c))
    g.send(g.events.take() * 2)
    g.credit_is(c, amount)
    g.notes(c, "amount refunded credited", (amount, 0, amount))
    g.mailed(c, "refund_failed", amount)
