"""Where optional features meet each other, and the core's reports."""

from stripe_gym.envs.products.subscriptions.scenarios.addons import addon_route, with_addons
from stripe_gym.envs.products.subscriptions.scenarios.amounts import days, percent, rounded
from stripe_gym.envs.products.subscriptions.scenarios.answers import lists, shows
from stripe_gym.envs.products.subscriptions.scenarios.contracts import sign_contract
from stripe_gym.envs.products.subscriptions.scenarios.coupons import make_coupon, with_coupon
from stripe_gym.envs.products.subscriptions.scenarios.disputes import decide, dispute
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.envs.products.subscriptions.scenarios.outages import declare_outage, outage_credits
from stripe_gym.envs.products.subscriptions.scenarios.partners import partner_entries, with_partner
from stripe_gym.envs.products.subscriptions.scenarios.pauses import pause
from stripe_gym.envs.products.subscriptions.scenarios.referrals import (
    referrals_are,
    reward_for,
    wait_out,
)
from stripe_gym.envs.products.subscriptions.scenarios.routes import CONTRACT, PAUSE, REDEEM
from stripe_gym.envs.products.subscriptions.scenarios.services import cancel_route, order_service
from stripe_gym.envs.products.subscriptions.scenarios.topups import top_up
from stripe_gym.envs.products.subscriptions.scenarios.usage import use_beyond
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.payments import outside

SCENARIOS = Scenarios[SubscriptionsGrader]()


@SCENARIOS.add(
    "a lasting coupon comes off add-ons that are bought later, and off their monthly value",
    when="coupons addons",
)
def coupons_on_new_addons(g: SubscriptionsGrader) -> None:
    c = with_coupon(g, 30)
    new = g.amounts.with_addons(c.terms, storage=5)
    g.owe_rise(c, new.price - c.terms.price, share=70)
    invoice = g.do(c, addon_route("storage"), {"quantity": 5})["invoice"]
    shows("the change", invoice, discount=percent(invoice["subtotal"], 30))
    g.mrr(mrr=new.price - percent(new.price, 30))


@SCENARIOS.add("a coupon never comes off a service, now or on the renewal", when="coupons services")
def coupons_leave_services(g: SubscriptionsGrader) -> None:
    code, c = make_coupon(g, amount=500_000), g.sign_up()
    body = g.order(c) | {"coupon": code}
    g.start(c, body, discount=c.terms.price)
    order_service(g, c, "now")
    extra = order_service(g, c, "next_invoice", 1)["amount"]
    g.upcoming(c, total=extra)
    g.renew(c, extra=extra, discount=c.terms.price)
    g.mrr(mrr=0, subscriptions=1, deferred=0)


@SCENARIOS.add(
    "an outage's credit leaves out a lasting discount, rounded once for a year",
    when="outages coupons",
)
def outages_and_coupons(g: SubscriptionsGrader) -> None:
    amount = g.rng.randint(3000, 9000)
    code, c = make_coupon(g, amount=amount), g.sign_up()
    g.start(c, g.order(c, "business", interval="year") | {"coupon": code}, discount=amount)
    made, value = declare_outage(g, 1), rounded(c.terms.price - amount, 12)
    outage_credits(made, (c, percent(value, made["percent"])))
    g.mrr(mrr=value, credit_outstanding=made["total"])
    g.revenue(g.today, discounts=amount, credit_notes=0, net_cash=c.terms.price - amount)


@SCENARIOS.add("a frozen account gets no outage credit", when="outages disputes")
def outages_skip_the_frozen(g: SubscriptionsGrader) -> None:
    dispute(g, g.subscriber("business"))
    outage_credits(declare_outage(g))


@SCENARIOS.add(
    "a frozen account reports no usage, and losing invoices its overage before the fee",
    when="usage disputes",
)
def chargebacks_close_usage(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    overage = use_beyond(g, c)
    opened = dispute(g, c)
    g.refuse(c, "POST /v1/usage", {"ref": "a", "thousands": 1}, "no_access")
    g.owe_bill(c, overage)
    decide(g, c, opened, won=False)
    g.work()
    wanted = (("closing", overage), ("fee", g.settings["dispute_fee"]))
    lists("the invoices", g.invoices(c)[1:], "kind total", *wanted)


@SCENARIOS.add(
    "a lost chargeback ends a contract, its fee is charged, and no contract starts while frozen",
    when="contracts disputes",
)
def chargebacks_end_contracts(g: SubscriptionsGrader) -> None:
    c, other = sign_contract(g, 600_000, 12), g.subscriber()
    g.pay(c, c.invoice)
    g.terminate(other)
    dispute(g, other)
    g.refuse(g.staff_token, f"POST {other.path}/contract", CONTRACT, "frozen")
    decide(g, c, dispute(g, c), won=False)
    shows("the answer", g.do(c, "/api/contract"), contract=None)
    g.last_invoice(c, kind="fee", status="paid", due_on=g.today)


@SCENARIOS.add(
    "cancelling an order gives back nothing of a disputed payment", when="services disputes"
)
def disputed_orders_stay_paid(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    made = order_service(g, c, "now")
    opened = dispute(g, c, 900)
    shows("the order", g.do(c, cancel_route(made)), status="cancelled")
    decide(g, c, opened, won=True)
    g.notes(c, "amount")
    g.credit_is(c, 0)


@SCENARIOS.add(
    "overage and orders are invoiced apart and in that order, before a termination's refund",
    when="usage services",
)
def closing_invoices_come_in_order(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    ordered, overage = order_service(g, c, "next_invoice")["amount"], use_beyond(g, c)
    g.owe_refund(g.last_charge(c), c.terms.price)
    g.give_credit(c, 200)
    g.owe_bill(c, overage, credit=200)
    g.owe_bill(c, ordered)
    g.terminate(c, refund=True)
    g.settle()
    lists("the invoices", g.invoices(c)[1:], "total credit_applied", (overage, 200), (ordered, 0))


@SCENARIOS.add(
    "a contract's closing invoice is charged to the card like any other", when="contracts services"
)
def contracts_close_with_orders(g: SubscriptionsGrader) -> None:
    c = sign_contract(g, 600_000, 1)
    g.act_on(c.invoice, "transfer")
    g.staff(f"POST {c.path}/contract/notice")
    due = g.owe_bill(c, order_service(g, c, "next_invoice")["amount"]).total
    g.run_on(c.renewal())
    g.work()
    g.last_invoice(c, kind="closing", total=due, due_on=g.today, status="paid")


@SCENARIOS.add(
    "overage is billed once around a pause, and what is reported in paused time is free",
    when="pauses usage",
)
def paused_usage_is_free(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.do(c, PAUSE, {"months": 1})
    g.owe_bill(c, use_beyond(g, c))
    g.go_to(c.renewal())
    use_beyond(g, c)
    g.settle()
    g.work()
    g.renew(c, 2)
    shows("the usage", g.do(c, "/api/usage"), units=0)


@SCENARIOS.add(
    "add-ons wait through a pause, and their scheduled quantity comes on resuming",
    when="pauses addons",
)
def addons_wait_through_a_pause(g: SubscriptionsGrader) -> None:
    c = with_addons(g, storage=5)
    g.do(c, addon_route("storage"), {"quantity": 2})
    pause(g, c, 1)
    g.subscription(c, price=c.terms.price)
    g.refuse(c, addon_route("storage"), {"quantity": 6}, "not_active")
    c.terms = g.amounts.with_addons(c.terms, storage=2)
    g.renew(c, 2)


@SCENARIOS.add(
    "a contract's invoices earn commission when they are paid, and terminating reverses it",
    when="partners contracts",
)
def contracts_earn_commission(g: SubscriptionsGrader) -> None:
    partner, c = with_partner(g, sign_contract(g, 600_000, 4, card=False))
    change = g.staff(f"POST {c.path}/contract/seats", {"seats": 66})["invoice"]
    for invoice in (c.invoice, change):
        g.act_on(invoice, "transfer")
    earned = percent(change["total"], 20)
    partner_entries(g, partner, 30_000, earned)
    g.mrr(mrr=55_000, deferred=150_000 + change["total"])
    g.terminate(c, refund=True)
    g.settle()
    shows("the partner", g.staff(f"/staff/api/partners/{partner['id']}")["partner"], balance=0)
    g.revenue(g.today, refunded=150_000 + change["total"], net_cash=0)


@SCENARIOS.add(
    "a service earns no commission, but its refund reverses a share of its invoice's",
    when="partners services",
)
def services_and_commission(g: SubscriptionsGrader) -> None:
    partner, c = with_partner(g, g.subscriber())
    order_service(g, c, "now")
    made = order_service(g, c, "next_invoice")
    total = g.renew(c, extra=made["amount"])["total"]
    back = made["amount"] - percent(made["amount"], g.settings["service_cancel_percent"])
    g.owe_refund(g.last_charge(c), back)
    g.do(c, cancel_route(made))
    g.settle()
    g.fail_refund(g.last_charge(c))
    earned = percent(c.terms.price, 20)
    partner_entries(g, partner, earned, -rounded(earned * back, total))


@SCENARIOS.add(
    "a contract's instalment qualifies a referral, whose reward a credit note takes back",
    when="referrals contracts",
)
def contracts_qualify_referrals(g: SubscriptionsGrader) -> None:
    referrer = g.sign_up(card=False)
    c = g.sign_up(card=False, referral_code=g.do(referrer, "/api/referrals")["code"])
    invoice = g.staff(f"POST {c.path}/contract", CONTRACT | {"amount": 12_000}, 201)["invoice"]
    g.act_on(invoice, "transfer")
    wait_out(g)
    g.credit_is(referrer, reward := reward_for(g, 12_000))
    g.credit_note(invoice, 12_000)
    referrals_are(g, referrer, ("reversed", reward))
    g.credit_is(referrer, 0)


@SCENARIOS.add(
    "a referral's reward counts add-ons and leaves out the discount",
    when="referrals coupons addons",
)
def referrals_count_what_recurs(g: SubscriptionsGrader) -> None:
    referrer, code = g.sign_up(card=False), make_coupon(g, amount=700, periods=1)
    c = g.sign_up(referral_code=g.do(referrer, "/api/referrals")["code"])
    body = g.order(c, "starter") | {"coupon": code, "addons": {"storage": 3}}
    c.terms = g.amounts.with_addons(c.terms, storage=3)
    g.start(c, body, discount=700, credit=g.settings["referral_welcome"])
    wait_out(g)
    referrals_are(g, referrer, ("rewarded", reward_for(g, c.terms.price - 700)))


@SCENARIOS.add(
    "a top-up's refund and its lost chargeback take the bonus once, and are cash on their days",
    when="topups disputes",
)
def topups_go_back_in_parts(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    amount, charge, bought = top_up(g, c)["amount"], g.last_charge(c), g.today
    g.go_to(g.today + days(1))
    g.refund_in_dashboard(charge, 3000)
    g.go_to(g.today + days(1))
    g.outside(outside.close_dispute, dispute(g, c, 5000), won=False)
    g.settle()
    g.credit_is(c, amount - 8000 - g.settings["dispute_fee"])
    g.revenue(bought, refunded=3000, charged_back=5000, net_cash=amount - 8000)
    wanted = ((bought, "payment"), (bought + days(1), "refund"), (g.today, "chargeback"))
    lists("the movements", g.export("cash.csv", bought), "date type", *wanted)


@SCENARIOS.add(
    "a yearly renewal's reminder counts the discount and the overage, and no contract gets one",
    when="renewal_reminders coupons usage contracts",
)
def reminders_count_everything(g: SubscriptionsGrader) -> None:
    managed, c = sign_contract(g, 600_000, 1, card=False), g.subscriber(interval="year")
    g.act_on(managed.invoice, "transfer")
    g.do(c, REDEEM, {"code": make_coupon(g, amount=900, periods=1)})
    overage = use_beyond(g, c)
    g.run_on(c.renewal() - days(1))
    g.mailed(c, "renewal_reminder", c.terms.price - 900 + overage)
    g.mailed(managed, "renewal_reminder")
    g.upcoming(c, discount=900)
