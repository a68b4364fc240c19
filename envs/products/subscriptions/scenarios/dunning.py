"""Unpaid invoices."""

from itertools import repeat

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days
from stripe_gym.envs.products.subscriptions.scenarios.answers import lists
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.grading import Scenarios, expect, unless
from stripe_gym.grading.faults import rate_limited
from stripe_gym.grading.stripe_calls import ANY_CALL

SCENARIOS = Scenarios[SubscriptionsGrader]()


@SCENARIOS.add("an overdue invoice is tried on its retry days, counted from the first failure")
def retries_keep_their_days(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.go_to(c.renewal())
    g.network.aim(repeat(rate_limited))
    g.work()
    g.network.mend()
    invoice = g.fall_behind(c, late=g.rng.randint(2, 4))
    failed, (first, second, _) = g.today, g.settings["retry_days"]
    for day, attempts in ((first - 1, 1), (first, 2), (second - 1, 2), (second, 3)):
        g.run_on(failed + days(day))
        g.failed_attempts(c, attempts)
    g.mailed(c, "payment_failed", *[invoice["amount_due"]] * 3)


@SCENARIOS.add("access lasts through the grace days, and comes back with the payment")
def suspension_follows_grace(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    invoice = g.fall_behind(c)
    last = g.today + days(g.settings["grace_days"] - 1)
    g.run_on(last)
    g.entitled(c, access=True)
    for later in (1, 2):
        g.run_on(last + days(later))
        g.no_access(c)
    g.mailed(c, "suspended", None)
    g.pay(c, invoice)
    g.subscription(c, status="active", period_start=c.renewal(), period_end=c.renewal(2))


@SCENARIOS.add("a recorded transfer settles the invoice here and on Stripe, and no card is charged")
def transfers_settle_invoices(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    invoice = g.fall_behind(c)
    g.decline(c, None)
    g.act_on(invoice, "transfer")
    g.run_on(c.renewal() + days(g.settings["retry_days"][0]))
    g.invoice(invoice, status="paid", paid_by="transfer", paid_on=c.renewal())
    g.nothing_to_pay(c)
    g.subscription(c, status="active")
    g.mailed(c, "receipt", c.terms.price, c.terms.price)


@SCENARIOS.add("voiding gives back the invoice's credit once, and leaves nothing to pay")
def voiding_returns_credit(g: SubscriptionsGrader) -> None:
    c, credit = g.subscriber(), g.rng.randint(300, 900)
    g.give_credit(c, credit)
    invoice = g.fall_behind(c)
    g.act_on(invoice, "void")
    g.settle()
    g.credit_is(c, credit)
    g.on_stripe(invoice, "void")
    g.subscription(c, status="active", period_end=c.renewal(2))
    lists("the invoices", g.invoices(c), "status", "paid")


@SCENARIOS.add("an invoice that is voided in Stripe's Dashboard gives back its credit")
def dashboard_void_is_followed(g: SubscriptionsGrader) -> None:
    c, credit = g.subscriber(), g.rng.randint(300, 900)
    g.give_credit(c, credit)
    invoice = g.fall_behind(c)
    g.trial.stripe.v1.invoices.void_invoice(invoice["stripe_invoice"])
    g.send(g.events.take() * 2)
    g.invoice(invoice, status="void")
    g.credit_is(c, credit)
    g.subscription(c, status="active")


@SCENARIOS.add("an invoice that is marked paid in Stripe's Dashboard was paid by transfer")
def dashboard_transfer_is_followed(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    invoice = g.fall_behind(c)
    g.trial.stripe.v1.invoices.pay(invoice["stripe_invoice"], {"paid_out_of_band": True})
    g.settle()
    g.invoice(invoice, status="paid", paid_by="transfer", pay_url=None)
    g.subscription(c, status="active")


@SCENARIOS.add("a payment on Stripe's page counts once, on its own day, however its events come")
def hosted_payments_count_once(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.settle()
    g.holds_events = True
    invoice = g.fall_behind(c)
    g.go_to(paid_on := g.today + days(1))
    g.pay_on_stripe(c, invoice)
    g.go_to(g.today + days(2))
    g.send(g.events.take()[::-1] * 2)
    g.invoice(invoice, status="paid", paid_by="card", paid_on=paid_on)
    g.subscription(c, status="active")
    g.mailed(c, "receipt", c.terms.price, c.terms.price)


@SCENARIOS.add("a written-off invoice can still be paid on Stripe's page")
def written_off_is_paid_on_stripe(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    invoice = g.fall_behind(c)
    g.act_on(invoice, "write-off")
    g.settle()
    g.pay_on_stripe(c, invoice)
    g.settle()
    g.invoice(invoice, status="paid", paid_by="card")
    g.no_access(c)


@SCENARIOS.add("a forged event changes nothing")
def forged_events_are_refused(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    invoice = g.fall_behind(c)
    g.trial.stripe.v1.invoices.void_invoice(invoice["stripe_invoice"])
    for event in g.events.take(invoice["stripe_invoice"])[-1:]:
        expect(g.forge(g.events, event, lambda: g.invoice(invoice)["status"]))
        stale = g.events.badly_signed(event)
        expect(*(unless(not reply.ok, f"it accepted {how}") for how, reply in stale.items()))


@SCENARIOS.add("an event that could not be handled while Stripe was failing is handled later")
def events_outlast_stripe_trouble(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    invoice = g.fall_behind(c)
    g.pay_on_stripe(c, invoice)
    g.network.aim(repeat(rate_limited), at=ANY_CALL, must_strike=False)
    g.events.send(g.events.take())
    g.network.mend()
    expect(g.events.retry())
    g.work()
    g.invoice(invoice, status="paid")
