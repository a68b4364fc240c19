"""One-off services."""

from functools import partial

from stripe_gym.envs.products.subscriptions.scenarios.amounts import percent, with_tax
from stripe_gym.envs.products.subscriptions.scenarios.answers import answer, lists, shows
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.envs.products.subscriptions.scenarios.contracts import sign_contract
from stripe_gym.envs.products.subscriptions.scenarios.disputes import dispute
from stripe_gym.envs.products.subscriptions.scenarios.grader import UNTAXED, SubscriptionsGrader
from stripe_gym.envs.products.subscriptions.scenarios.pauses import pause
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[SubscriptionsGrader]()


def order_service(g: SubscriptionsGrader, c: Customer, when: str, quantity: int = 2) -> Json:
    amount = g.settings["services"]["training"]["price"] * quantity
    if when == "now":
        g.owe_bill(c, amount)
    made = g.do(
        c, "POST /api/services", {"code": "training", "quantity": quantity, "when": when}, 201
    )
    shows("the order", made, amount=amount, status="ordered")
    return made


def cancel_route(order: Json) -> str:
    return f"POST /api/services/{order['id']}/cancel"


@SCENARIOS.add(
    "a service that is bought now is charged once, and a refused one leaves no order",
    when="services",
)
def services_are_purchases(g: SubscriptionsGrader) -> None:
    c, price = g.sign_up(g.company.country), g.settings["services"]["onboarding"]["price"]
    body = {"code": "onboarding", "quantity": 1, "when": "now"}
    send = partial(g.ask, c, "POST /api/services", body, "order-1")
    g.owe_bill(c, price)
    g.cut_off(send)
    made = answer("the repeat", g.insist(send), 201)
    g.decline(c)
    g.refuse(c, "POST /api/services", body, "card_declined")
    g.settle()
    lists(
        "the orders",
        g.do(c, "/api/services")["orders"],
        "id invoice",
        (made["id"], g.last_invoice(c, kind="service")["id"]),
    )
    g.keep_out(g.sign_up(card=False), cancel_route(made))


@SCENARIOS.add(
    "orders go on the next renewal once, delivered or not, unless they are cancelled",
    when="services",
)
def services_wait_for_the_renewal(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    kept, delivered, cancelled = (order_service(g, c, "next_invoice", count) for count in (1, 2, 4))
    g.staff(f"POST /staff/api/services/{delivered['id']}/deliver")
    g.do(c, cancel_route(cancelled))
    extra = kept["amount"] + delivered["amount"]
    g.upcoming(c, total=c.terms.price + extra)
    g.renew(c, extra=extra)
    g.mrr(mrr=c.terms.price, deferred=c.terms.price)
    g.upcoming(c, total=c.terms.price)


@SCENARIOS.add(
    "cancelling a paid order gives back all but our share, with tax at the invoice's rate",
    when="services",
)
def cancelled_services_are_refunded(g: SubscriptionsGrader) -> None:
    c = g.sign_up("GB")
    made = order_service(g, c, "now")
    g.do(c, "PATCH /api/account", {"country": UNTAXED})
    rest = made["amount"] - percent(made["amount"], g.settings["service_cancel_percent"])
    g.owe_refund(g.last_charge(c), with_tax(rest, c.rate))
    g.do(c, cancel_route(made))
    g.refuse(c, cancel_route(made), None, "not_open")
    g.settle()
    g.notes(c, "refunded", with_tax(rest, c.rate))


@SCENARIOS.add(
    "unbilled orders go on one closing invoice, and the guarantee cancels them all", when="services"
)
def services_at_the_end(g: SubscriptionsGrader) -> None:
    c, refunded = g.subscriber(), g.subscriber()
    due = sum(order_service(g, c, "next_invoice", count)["amount"] for count in (1, 2))
    g.owe_bill(c, due)
    g.terminate(c)
    g.owe_refund(g.last_charge(refunded), refunded.terms.price)
    order_service(g, refunded, "next_invoice")
    paid = order_service(g, refunded, "now")
    g.owe_refund(g.last_charge(refunded), paid["amount"])
    g.do(refunded, "POST /api/subscription/guarantee")
    g.settle()
    g.last_invoice(c, kind="closing", total=due, status="paid")
    lists(
        "the orders", g.do(refunded, "/api/services")["orders"], "status", "cancelled", "cancelled"
    )


@SCENARIOS.add("an order goes on a contract's next instalment", when="services contracts")
def services_on_contracts(g: SubscriptionsGrader) -> None:
    c = sign_contract(g, 600_000, 12)
    g.act_on(c.invoice, "transfer")
    made = order_service(g, c, "next_invoice")
    g.run_on(c.renewal())
    g.last_invoice(c, total=c.terms.price + made["amount"], status="open")


@SCENARIOS.add("an unbilled order is invoiced when a pause starts", when="services pauses")
def services_before_a_pause(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    due = g.owe_bill(c, order_service(g, c, "next_invoice")["amount"]).total
    pause(g, c)
    g.work()
    g.last_invoice(c, kind="closing", total=due, status="paid")


@SCENARIOS.add("a frozen account cannot buy a service", when="services disputes")
def frozen_accounts_buy_no_service(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    order_service(g, c, "now")
    dispute(g, c)
    g.refuse(c, "POST /api/services", {"code": "training", "quantity": 1, "when": "now"}, "frozen")


@SCENARIOS.add(
    "a cancelled order goes back the way it was paid, and no further than is creditable",
    when="services",
)
def orders_go_back_their_way(g: SubscriptionsGrader) -> None:
    c, price = g.sign_up(), g.settings["services"]["onboarding"]["price"]
    g.give_credit(c, 4000)
    g.owe_bill(c, price, credit=4000)
    body = {"code": "onboarding", "quantity": 1, "when": "now"}
    made = g.do(c, "POST /api/services", body, 201)
    g.refund_in_dashboard(g.last_charge(c), price // 2)
    g.settle()
    g.owe_refund(g.last_charge(c), rest := price - price // 2 - 4000)
    g.do(c, cancel_route(made))
    g.settle()
    g.notes(c, "refunded credited", (price // 2, 0), (rest, 4000))
    g.revenue(g.today, by_kind={"service": price}, net_revenue=0, net_cash=0)
