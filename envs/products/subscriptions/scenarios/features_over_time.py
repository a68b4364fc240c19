"""Optional features at month ends, in arrears, and when the billing run comes late."""

from dataclasses import replace

from stripe_gym.envs.products.subscriptions.scenarios.amounts import (
    days,
    major,
    months_after,
    percent,
)
from stripe_gym.envs.products.subscriptions.scenarios.answers import lists, shows
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.envs.products.subscriptions.scenarios.contracts import sign_contract
from stripe_gym.envs.products.subscriptions.scenarios.coupons import make_coupon, with_coupon
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.envs.products.subscriptions.scenarios.partners import partner_entries, with_partner
from stripe_gym.envs.products.subscriptions.scenarios.referrals import (
    referrals_are,
    referred_by,
    reward_for,
    wait_out,
)
from stripe_gym.envs.products.subscriptions.scenarios.routes import (
    CONTRACT,
    PAUSE,
    REDEEM,
    SUBSCRIBE,
    UNPAUSE,
)
from stripe_gym.envs.products.subscriptions.scenarios.services import cancel_route, order_service
from stripe_gym.envs.products.subscriptions.scenarios.usage import report_usage, use_beyond
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[SubscriptionsGrader]()


def _run_late(g: SubscriptionsGrader, c: Customer, number: int, *totals: int) -> None:
    """The first run since it subscribed comes after that renewal, and bills these."""
    for total in totals:
        g.owe(c, total)
    g.run_on(c.renewal(number) + days(2))
    lists("the invoices", g.invoices(c)[1:], "total status", *((each, "paid") for each in totals))


@SCENARIOS.add("a late run bills each missed period's overage on its own renewal", when="usage")
def late_runs_keep_usage_apart(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    first = use_beyond(g, c)
    g.do(c, "PUT /api/usage/cap", {"amount": first})
    g.do(c, "POST /api/subscription/plan", {"plan": "starter"})
    c.terms = g.amounts.downgraded(c.terms, "starter")
    g.go_to(c.renewal() + days(3))
    second = use_beyond(g, c)
    g.go_to(c.renewal(2))
    report_usage(g, c, 40)
    _run_late(g, c, 2, c.terms.price + first, c.terms.price + second)
    shows("the usage", g.do(c, "/api/usage"), units=40, overage=0, cap=first)


@SCENARIOS.add(
    "an upgrade raises the whole period's allowance, and each period has one alert", when="usage"
)
def upgrades_raise_the_allowance(g: SubscriptionsGrader) -> None:
    c = g.subscriber("starter")
    report_usage(g, c, used := g.amounts.allowance("starter") + 1)
    new = g.amounts.upgraded(c.terms, "team")
    g.change(c, "POST /api/subscription/plan", {"plan": "team"}, new)
    report_usage(g, c, g.amounts.allowance("team") - used)
    g.mailed(c, "usage_alert", None)
    g.go_to(c.renewal())
    report_usage(g, c, g.amounts.allowance("team") - 1)
    g.renew(c)
    g.mailed(c, "usage_alert", None)
    report_usage(g, c, 1)
    g.mailed(c, "usage_alert", None, None)


@SCENARIOS.add("a late run uses up a coupon's periods one by one", when="coupons")
def late_runs_count_coupon_periods(g: SubscriptionsGrader) -> None:
    c = with_coupon(g, 40, periods=3)
    less = c.terms.price - percent(c.terms.price, 40)
    _run_late(g, c, 3, less, less, c.terms.price)
    g.owe_rise(c, c.terms.seat, period=3)
    done = g.do(c, "POST /api/subscription/seats", {"seats": c.terms.seats + 1})
    shows("the change", done["invoice"], discount=0)


@SCENARIOS.add(
    "a change is discounted by the coupon of its period, even once the next is redeemed",
    when="coupons",
)
def coupons_follow_one_another(g: SubscriptionsGrader) -> None:
    c = with_coupon(g, 20, periods=1)
    g.do(c, REDEEM, {"code": make_coupon(g, percent=50, periods=1)})
    g.owe_rise(c, 2 * c.terms.seat, share=80)
    c.terms = c.terms.plus_seats(2)
    change = g.do(c, "POST /v1/seats", {"add": 2, "ref": "a"})
    invoice = g.last_invoice(c, kind="change")
    shows("the change", invoice, discount=percent(invoice["subtotal"], 20))
    shows("the answer", change, charged=major(invoice["amount_due"]))
    renewal = g.fall_behind(c)
    shows("the renewal", renewal, discount=percent(c.terms.price, 50))
    g.act_on(renewal, "void")
    g.upcoming(c, discount=0)


@SCENARIOS.add("a late run bills an order on the first missed renewal alone", when="services")
def late_runs_bill_orders_once(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    made = order_service(g, c, "next_invoice")
    _run_late(g, c, 2, c.terms.price + made["amount"], c.terms.price)
    lists("the orders", g.do(c, "/api/services")["orders"], "invoice", g.invoices(c)[1]["id"])


@SCENARIOS.add(
    "an order on an unpaid invoice cannot be cancelled, and on a void one is not billed again",
    when="services",
)
def orders_follow_their_invoice(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    made, _ = (order_service(g, c, "next_invoice", count) for count in (1, 2))
    invoice = g.fall_behind(c)
    g.refuse(c, cancel_route(made), None, "unpaid_invoices")
    g.act_on(invoice, "void")
    g.upcoming(c, total=c.terms.price)
    shows("the order", g.do(c, cancel_route(made)), status="cancelled")
    g.notes(c, "amount")
    g.credit_is(c, 0)


@SCENARIOS.add("a run that missed a whole pause bills only what came after it", when="pauses")
def late_runs_skip_the_pause(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.do(c, PAUSE, {"months": 2})
    _run_late(g, c, 4, c.terms.price, c.terms.price)
    g.subscription(c, status="active", period_start=c.renewal(4), pause=None)
    g.mailed(c, "paused", None)


@SCENARIOS.add(
    "a repricing and a yearly interval that wait take effect on unpausing", when="pauses"
)
def unpausing_applies_the_schedule(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.staff(f"POST {c.path}/price", {"base": c.terms.base - 900, "seat": c.terms.seat})
    g.do(c, PAUSE, {"months": 2})
    g.do(c, "POST /api/subscription/interval", {"interval": "year"})
    g.run_on(c.renewal())
    g.subscription(c, status="paused", price=c.terms.price, period_end=c.renewal(3))
    g.go_to(g.today + days(9))
    c.terms, c.anchor = g.amounts.yearly(replace(c.terms, base=c.terms.base - 900)), g.today
    g.owe_bill(c, c.terms.price)
    g.do(c, UNPAUSE)
    g.settle()
    g.last_invoice(c, total=c.terms.price, period_start=g.today, period_end=c.renewal())


@SCENARIOS.add(
    "a late run invoices each missed instalment of a suspended contract, on its billing day",
    when="contracts",
)
def late_runs_bill_instalments(g: SubscriptionsGrader) -> None:
    g.go_to(g.next_date(1, 31))
    c = sign_contract(g, 600_007, 12, card=False)
    g.run_on(c.renewal(2) - days(1))
    g.subscription(c, status="suspended")
    g.mailed(c, "suspended", None)
    g.run_on(c.renewal(3))
    wanted = [(50_000 + 7 * (n == 0), c.renewal(n), "open") for n in range(4)]
    lists("the invoices", g.invoices(c), "total period_start status", *wanted)
    g.last_invoice(c, due_on=g.today + days(g.settings["contract_net_days"]))
    g.subscription(c, status="suspended")
    g.mailed(c, "payment_failed")
    shows(
        "the subscription",
        g.staff(f"POST {c.path}/contract/seats", {"seats": 61})["subscription"],
        seats=61,
    )


@SCENARIOS.add(
    "writing an instalment off ends its contract, and bars the next until it is paid",
    when="contracts",
)
def written_off_contracts_end(g: SubscriptionsGrader) -> None:
    c = sign_contract(g, 600_000, 12)
    g.act_on(c.invoice, "write-off")
    g.run_on(c.renewal())
    g.subscription(c, status="ended")
    g.on_stripe(g.last_invoice(c, id=c.invoice["id"]), "uncollectible")
    g.refuse(g.staff_token, f"POST {c.path}/contract", CONTRACT, "unpaid_invoices")
    g.pay(c, c.invoice)
    new = g.staff(f"POST {c.path}/contract", CONTRACT, 201)["contract"]
    shows("the answer", g.do(c, "/api/contract"), contract=new)


@SCENARIOS.add(
    "an instalment that credit covers is paid at once, and one that is past due bars a new start",
    when="contracts",
)
def instalments_use_credit(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    g.give_credit(c, 60_000)
    done = g.staff(f"POST {c.path}/contract", CONTRACT | {"instalments": 12}, 201)
    shows("the instalment", done["invoice"], status="paid", paid_by="credit", stripe_invoice=None)
    g.run_on(months_after(g.today, 1))
    g.last_invoice(c, status="open", credit_applied=10_000, amount_due=40_000)
    g.terminate(c)
    g.go_to(g.today + days(g.settings["contract_net_days"] + 1))
    g.refuse(c, SUBSCRIBE, g.order(c), "unpaid_invoices")
    g.settle()
    g.mailed(c, "payment_overdue", 40_000)


@SCENARIOS.add(
    "a referrer's limit counts the rewards that stand in one calendar year", when="referrals"
)
def referrals_have_a_yearly_limit(g: SubscriptionsGrader) -> None:
    g.go_to(g.next_date(12, 5))
    referrer, limit = g.sign_up(card=False), g.settings["referral_limit"]
    for _ in range(limit + 1):
        c = referred_by(g, referrer, plan="starter")
        g.ledger.owe(c.email, c.terms.price)  # Its renewal may fall within the second wait.
    g.go_to(g.today + days(g.settings["referral_wait_days"]))
    referred_by(g, referrer, plan="starter")
    g.holds_events = True
    g.settle()
    wait_out(g)
    rewarded = ("rewarded", reward_for(g, c.terms.price))
    referrals_are(g, referrer, *[rewarded] * limit, ("forfeited", 0), rewarded)


@SCENARIOS.add(
    "commission goes by the day of a payment on Stripe's page, and by nothing paid before",
    when="partners",
)
def commission_for_late_news(g: SubscriptionsGrader) -> None:
    partner, c = with_partner(g, g.subscriber())
    until = months_after(g.today, g.settings["partner_months"])
    g.credit_note(c.invoice, 900, "credit")
    invoice = g.fall_behind(c)
    g.act_on(invoice, "write-off")
    g.go_to(until - days(1))
    g.pay_on_stripe(c, invoice)
    g.go_to(until + days(1))
    g.send(g.events.take() * 2)
    partner_entries(g, partner, percent(c.terms.price, 20))
