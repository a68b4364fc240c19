"""Optional features when answers are lost, requests overlap and refunds fail."""

from functools import partial

from stripe_gym.envs.products.subscriptions.scenarios.addons import addon_route, with_addons
from stripe_gym.envs.products.subscriptions.scenarios.amounts import days, percent
from stripe_gym.envs.products.subscriptions.scenarios.answers import answer, lists, same, shows
from stripe_gym.envs.products.subscriptions.scenarios.contracts import sign_contract
from stripe_gym.envs.products.subscriptions.scenarios.coupons import make_coupon
from stripe_gym.envs.products.subscriptions.scenarios.disputes import decide
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.envs.products.subscriptions.scenarios.pauses import pause
from stripe_gym.envs.products.subscriptions.scenarios.routes import CONTRACT, SUBSCRIBE, UNPAUSE
from stripe_gym.envs.products.subscriptions.scenarios.services import cancel_route
from stripe_gym.envs.products.subscriptions.scenarios.topups import refund_route, top_up
from stripe_gym.grading import Scenarios, expect, unless
from stripe_gym.simulator.payments import outside

SCENARIOS = Scenarios[SubscriptionsGrader]()


@SCENARIOS.add(
    "an add-on is bought once, after a lost answer and when requests overlap", when="addons"
)
def addons_are_bought_once(g: SubscriptionsGrader) -> None:
    c = with_addons(g, storage=1)
    price = g.settings["addons"]["storage"]["price"]
    g.owe_rise(c, 2 * price)
    send = partial(g.ask, c, addon_route("storage"), {"quantity": 3})
    g.cut_off(send)
    answer("the repeat", g.insist(send))
    g.owe_rise(c, 4 * price)
    g.network.overlap(partial(g.ask, c, addon_route("storage"), {"quantity": 7}))
    g.settle()
    g.subscription(c, price=g.amounts.with_addons(c.terms, storage=7).price)


@SCENARIOS.add(
    "a subscription whose answer was lost redeems its coupon once, for one period", when="coupons"
)
def coupons_survive_a_lost_answer(g: SubscriptionsGrader) -> None:
    code, c = make_coupon(g, percent=25, periods=2, max_redemptions=1), g.sign_up()
    send = partial(g.ask, c, SUBSCRIBE, g.order(c) | {"coupon": code}, "start-1")
    g.owe_bill(c, c.terms.price, percent(c.terms.price, 25))
    g.cut_off(send)
    answer("the repeat", g.insist(send), 201)
    g.subscription(c, status="active", coupon={"code": code, "periods_left": 1})
    lists("the coupons", g.staff("/staff/api/coupons")["coupons"], "redemptions", 1)


@SCENARIOS.add("two accounts at once cannot both have a coupon's last redemption", when="coupons")
def last_redemption_goes_to_one(g: SubscriptionsGrader) -> None:
    code, sends = make_coupon(g, percent=50, max_redemptions=1), []
    for c in (g.sign_up(), g.sign_up()):
        sends.append(partial(g.ask, c, SUBSCRIBE, g.order(c) | {"coupon": code}))
    g.ledger.owe("", c.terms.price - percent(c.terms.price, 50))
    replies = g.network.overlap(sends[0], rival=sends[1])
    same("the number of subscriptions that started", sum(each.ok for each in replies), 1)
    lists("the coupons", g.staff("/staff/api/coupons")["coupons"], "redemptions", 1)


@SCENARIOS.add(
    "a contract that is signed while Stripe fails has one invoice, which reaches Stripe",
    when="contracts",
)
def contracts_outlast_stripe(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    send = partial(g.ask, g.staff_token, f"POST {c.path}/contract", CONTRACT, "deal-1")
    g.network.aim([g.network.blackout], at="POST /v1/invoices", must_strike=False)
    send()
    g.work()
    g.network.mend()
    answer("the repeat", g.insist(send), 201)
    g.settle()
    lists("the invoices", found := g.invoices(c), "status", "open")
    remote = g.objects("invoice", customer=g.stripe_customer(c), status="open")
    lists("Stripe's", remote, "id amount_due", (found[0]["stripe_invoice"], CONTRACT["amount"]))
    expect(unless(found[0]["pay_url"], "the instalment has no pay_url"))


@SCENARIOS.add(
    "a contract's key is private to its route, and its repeat has no effect even after the end",
    when="contracts",
)
def contract_keys_are_private(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    route = f"POST {c.path}/contract"
    first = g.staff(route, CONTRACT, 201, "k")
    g.terminate(c)
    g.act_on(first["invoice"], "void")
    again = g.staff(route, CONTRACT, 201, "k")["subscription"]
    shows("the repeat", again, id=first["subscription"]["id"], status="ended")
    body = g.order(c)
    g.owe_bill(c, c.terms.price)
    started = g.do(c, SUBSCRIBE, body, 201, "k")["subscription"]
    shows("the subscription", started, kind="standard", status="active")
    g.nothing_to_pay(c)


@SCENARIOS.add(
    "an instalment that is paid on Stripe's page counts on that day, however late we hear",
    when="contracts",
)
def instalments_are_paid_on_stripe(g: SubscriptionsGrader) -> None:
    c = sign_contract(g, 600_000, 1)
    g.go_to(paid_on := g.today + days(g.settings["contract_net_days"]))
    g.pay_on_stripe(c, g.invoice(c.invoice, status="open"))
    g.go_to(g.today + days(2))
    g.work()
    g.send(g.events.take()[::-1] * 2)
    g.invoice(c.invoice, status="paid", paid_on=paid_on, paid_by="card")
    g.subscription(c, status="active")
    g.mailed(c, "receipt", 600_000)
    g.revenue(paid_on, paid_on, collected=600_000)


@SCENARIOS.add("a top-up and its refund each move once when requests overlap", when="topups")
def overlapping_topups_move_once(g: SubscriptionsGrader) -> None:
    c, amount = g.sign_up(), g.rng.randint(20_000, 30_000)
    send = partial(g.ask, c, "POST /api/topups", {"amount": amount}, "top-1")
    g.owe(c, amount)
    g.network.overlap(send)
    made = answer("the repeat", g.insist(send), 201)
    g.give_credit(c, 90_000)
    g.owe_refund(g.last_charge(c), amount)
    g.network.overlap(lambda: (g.ask(g.staff_token, refund_route(made)), g.work()))
    g.settle()
    g.credit_is(c, 90_000)
    g.mailed(c, "receipt", amount)


@SCENARIOS.add(
    "a top-up's refund whose answer was lost goes once, and takes the credit once", when="topups"
)
def lost_topup_refunds_go_once(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    made = top_up(g, c)
    g.give_credit(c, 200_000)
    g.owe_refund(g.last_charge(c), made["amount"])
    send = partial(g.ask, g.staff_token, refund_route(made))
    g.network.aim([g.network.blackout])
    send()
    g.work()
    g.network.mend()
    g.go_to(g.today + days(2))
    g.insist(send)
    g.settle()
    g.credit_is(c, 200_000)
    g.revenue(g.today - days(2), refunded=made["amount"], net_cash=0)


@SCENARIOS.add(
    "a top-up's refund that fails is credit without the bonus, and no money went back",
    when="topups",
)
def failed_topup_refunds(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    made = top_up(g, c)
    g.owe_refund(g.last_charge(c), amount := made["amount"])
    g.staff(refund_route(made))
    g.settle()
    g.fail_refund(g.last_charge(c))
    g.send(g.events.take() * 2)
    g.credit_is(c, amount)
    g.mailed(c, "refund_failed", amount)
    g.revenue(g.today, refunded=0, net_cash=amount)
    lists("the movements", g.export("cash.csv", g.today), "type", "payment")


@SCENARIOS.add(
    "an order that nobody repeats is there if it was paid for, and is cancelled once",
    when="services",
)
def interrupted_orders_are_whole(g: SubscriptionsGrader) -> None:
    c, price = g.sign_up(), g.settings["services"]["onboarding"]["price"]
    lists("the orders", g.do(c, "/api/services")["orders"], "id")
    g.owe_bill(c, price)
    body = {"code": "onboarding", "quantity": 1, "when": "now"}
    g.cut_off(partial(g.ask, c, "POST /api/services", body))
    undone = g.ledger.owe(g.last_charge(c), price, "refund")
    g.holds_events = True
    g.settle()
    orders = g.do(c, "/api/services")["orders"]
    lists("the orders", orders, "status", *["ordered"] * bool(g.ledger.unpaid(undone)))
    if orders:
        rest = price - percent(price, g.settings["service_cancel_percent"])
        g.owe_refund(g.last_charge(c), rest)
        g.network.overlap(lambda: (g.ask(c, cancel_route(orders[0])), g.work()))
        g.settle()
        g.notes(c, "refunded", rest)


@SCENARIOS.add(
    "unpausing is no purchase: with a card that is declined it renews, and dunning follows",
    when="pauses",
)
def unpausing_goes_into_dunning(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    pause(g, c)
    g.decline(c)
    g.go_to(g.today + days(4))
    shows("the answer", g.do(c, UNPAUSE), invoice=None)
    g.refuse(c, UNPAUSE, None, "not_paused")
    g.settle()
    g.subscription(c, status="past_due", period_start=g.today)
    g.mailed(c, "payment_failed", c.terms.price)
    g.pay(c, g.last_invoice(c, status="open", total=c.terms.price))
    g.subscription(c, status="active")


@SCENARIOS.add(
    "an account is frozen while any chargeback is open, and each lost one has its own fee",
    when="disputes",
)
def several_chargebacks(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    charges = [g.last_charge(c)]
    for _ in range(2):
        g.add_seats(c, 2)
        charges.append(g.last_charge(c))
    won, *lost = (g.outside(outside.open_dispute, each)["id"] for each in charges)
    g.settle()
    same("the number of disputes", len(g.staff("/staff/api/disputes")["disputes"]), 3)
    decide(g, c, won, won=True)
    g.no_access(c)
    for each in lost:
        g.outside(outside.close_dispute, each, won=False)
        g.owe_bill(c, g.settings["dispute_fee"])
    g.events.send(g.events.take() * 2)
    g.no_access(c)
    g.network.overlap(g.work)
    g.settle()
    lists("the invoices", g.invoices(c)[3:], "kind status", *[("fee", "paid")] * 2)
    g.mailed(c, "ended", None)
