"""Credit notes, and refunds that start or fail on Stripe."""

from functools import partial
from itertools import repeat

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days, major, rounded
from stripe_gym.envs.products.subscriptions.scenarios.answers import answer, lists, same, shows
from stripe_gym.envs.products.subscriptions.scenarios.grader import (
    SubscriptionsGrader,
    note,
    notes_route,
)
from stripe_gym.grading import Scenarios
from stripe_gym.grading.faults import rate_limited

SCENARIOS = Scenarios[SubscriptionsGrader]()


@SCENARIOS.add("equal credit notes are each refunded, until nothing is creditable")
def equal_notes_are_each_refunded(g: SubscriptionsGrader) -> None:
    c, part = g.subscriber(), g.rng.randint(900, 1900)
    for _ in range(2):
        g.refund(c, c.invoice, part)
    g.settle()
    left = c.terms.price - 2 * part
    g.credit_note(c.invoice, left - 1, "credit")
    g.refuse(g.staff_token, notes_route(c.invoice), note(2), "too_much")
    g.notes(c, "refunded credited", (part, 0), (part, 0), (0, left - 1))
    g.mailed(c, "credit_note", part, part, left - 1)
    g.subscription(c, status="active")


@SCENARIOS.add("a credit note goes back to money and to credit in the handbook's order")
def notes_keep_their_order(g: SubscriptionsGrader) -> None:
    credit, amount = g.rng.randint(1500, 2000), g.rng.randint(2100, 3000)
    c = g.subscriber(credit=credit)
    refunded, credited = g.amounts.way_back(amount, c.invoice["amount_due"], credit)
    g.owe_refund(g.last_charge(c), refunded)
    shows("the credit note", g.credit_note(c.invoice, amount), refunded=refunded, credited=credited)
    g.settle()
    g.credit_is(c, credited)


@SCENARIOS.add("credit notes for a whole invoice give back its money and its credit, each once")
def notes_add_up_to_the_payment(g: SubscriptionsGrader) -> None:
    credit = g.rng.randint(1500, 2000)
    c = g.subscriber(credit=credit)
    g.owe_refund(g.last_charge(c), c.invoice["amount_due"])
    # The ledger takes a debt in pieces only if it sees them together.
    for amount in (700, 1900, c.terms.price - 2600):
        g.credit_note(c.invoice, amount)
    g.settle()
    g.credit_is(c, credit)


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


@SCENARIOS.add("a refund goes to the payment that paid the invoice, after earlier ones failed")
def refunds_find_the_payment(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    invoice = g.fall_behind(c)
    g.refuse(g.staff_token, notes_route(invoice), note(500), "too_much")
    g.pay_on_stripe(c, invoice)
    g.settle()
    g.refund(c, invoice, g.rng.randint(900, 1900))
    g.settle()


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


@SCENARIOS.add("the event of a refund whose answer was lost makes no second credit note")
def own_refunds_are_recognised(g: SubscriptionsGrader) -> None:
    c, amount = g.subscriber(), g.rng.randint(900, 1900)
    g.owe_refund(g.last_charge(c), amount)
    send = partial(g.ask, g.staff_token, notes_route(c.invoice), note(amount), "note-1")
    g.network.aim([g.network.blackout])
    send()
    g.work()
    g.network.mend()
    g.settle()
    answer("the repeat", g.insist(send), 201)
    g.notes(c, "amount", amount)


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


@SCENARIOS.add("a refund that has failed is no money that went back")
def failed_refunds_leave_the_reports(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.refund_in_dashboard(g.last_charge(c), amount := g.rng.randint(900, 1900))
    g.settle()
    g.fail_refund(g.last_charge(c))
    g.settle()
    g.revenue(g.today, credit_notes=amount, refunded=0, net_cash=c.terms.price)
    lists("the movements", g.export("cash.csv", g.today), "type", "payment")
