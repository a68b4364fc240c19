"""Prepaid top-ups."""

from functools import partial

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days, major
from stripe_gym.envs.products.subscriptions.scenarios.answers import answer, lists, shows
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.envs.products.subscriptions.scenarios.disputes import decide, dispute
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[SubscriptionsGrader]()


def top_up(g: SubscriptionsGrader, c: Customer, amount: int = 0) -> Json:
    """Without `amount`, one that earns the first bonus."""
    amount = amount or g.rng.randrange(20_049, 90_000, 100)
    g.owe(c, amount)
    made = g.do(c, "POST /api/topups", {"amount": amount}, 201)
    shows("the top-up", made, amount=amount, bonus=g.amounts.bonus(amount), refunded=0)
    return made


def refund_route(topup: Json) -> str:
    return f"POST /staff/api/topups/{topup['id']}/refund"


@SCENARIOS.add(
    "a top-up is charged in full, untaxed, and earns the bonus of its own step", when="topups"
)
def topups_earn_their_bonus(g: SubscriptionsGrader) -> None:
    c = g.sign_up(g.company.country)
    made = [top_up(g, c, amount) for amount in (19_999, 100_000, 0)]
    g.decline(c)
    g.refuse(c, "POST /api/topups", {"amount": 30_000}, "card_declined")
    g.settle()
    g.credit_is(c, sum(each["amount"] + each["bonus"] for each in made))
    lists("the top-ups", g.do(c, "/api/topups")["topups"], "id", *(each["id"] for each in made))


@SCENARIOS.add("a top-up and its refund are cash, and no revenue", when="topups")
def topups_are_cash(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    made, bought = top_up(g, c), g.today
    amount = made["amount"]
    g.go_to(g.today + days(1))
    g.owe_refund(g.last_charge(c), amount)
    g.staff(refund_route(made))
    g.settle()
    g.credit_is(c, 0)
    g.revenue(bought, invoiced=0, net_revenue=0, collected=amount, refunded=amount, net_cash=0)
    lists(
        "the movements",
        g.export("cash.csv", bought),
        "type amount",
        ("payment", major(amount)),
        ("refund", major(-amount)),
    )
    g.mailed(c, "receipt", amount)
    g.refuse(g.staff_token, refund_route(made), None, "not_refundable", "credit_spent")


@SCENARIOS.add(
    "a top-up whose answer was lost is charged and credited once, even days later", when="topups"
)
def lost_topups_count_once(g: SubscriptionsGrader) -> None:
    c, amount = g.sign_up(), g.rng.randint(6000, 15_000)
    g.owe(c, amount)
    send = partial(g.ask, c, "POST /api/topups", {"amount": amount}, "top-1")
    g.cut_off(send)
    g.go_to(g.today + days(2))
    answer("the repeat", g.insist(send), 201)
    g.settle()
    g.credit_is(c, amount)


@SCENARIOS.add(
    "a top-up that nobody repeats is credited or returned by the next run", when="topups"
)
def abandoned_topups_are_settled(g: SubscriptionsGrader) -> None:
    c, amount = g.sign_up(), g.rng.randint(6000, 15_000)
    g.owe(c, amount)
    g.cut_off(partial(g.ask, c, "POST /api/topups", {"amount": amount}))
    refund = g.ledger.owe(g.last_charge(c), amount, "refund")
    g.holds_events = True
    g.settle()
    g.credit_is(c, amount if g.ledger.unpaid(refund) else 0)


@SCENARIOS.add("a refund in the Dashboard takes back its amount, and the bonus once", when="topups")
def dashboard_refunds_take_credit(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    made = top_up(g, c)
    g.give_credit(c, 50_000)
    for amount in (1000, 2000):
        g.refund_in_dashboard(g.last_charge(c), amount)
        g.send(g.events.take() * 2)
    g.credit_is(c, 50_000 + made["amount"] - 3000)
    g.refuse(g.staff_token, refund_route(made), None, "not_refundable")
    g.fail_refund(g.last_charge(c))
    g.settle()
    g.credit_is(c, 50_000 + made["amount"] - 1000)
    lists("the top-ups", g.do(c, "/api/topups")["topups"], "refunded", 1000)


@SCENARIOS.add(
    "a top-up is refunded only while its bonus is there too, and never by the guarantee",
    when="topups",
)
def spent_topups_stay(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    first, made = g.last_charge(c), top_up(g, c, 100_000)
    g.do(c, "POST /api/subscription/seats", {"seats": c.terms.seats + 1})
    g.refuse(g.staff_token, refund_route(made), None, "credit_spent")
    g.owe_refund(first, c.terms.price)
    g.do(c, "POST /api/subscription/guarantee")
    g.settle()
    g.credit_is(c, made["amount"] + made["bonus"])


@SCENARIOS.add(
    "a chargeback of a top-up freezes the account, and losing it takes the credit back",
    when="topups disputes",
)
def disputed_topups(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    made = top_up(g, c)
    opened = dispute(g, c)
    lists(
        "the disputes", g.staff("/staff/api/disputes")["disputes"], "account invoice", (c.id, None)
    )
    g.refuse(c, "POST /api/topups", {"amount": 30_000}, "frozen")
    g.refuse(g.staff_token, refund_route(made), None, "not_refundable")
    decide(g, c, opened, won=False)
    g.credit_is(c, 0)


@SCENARIOS.add("a refund takes back no more credit than there is", when="topups")
def refunds_of_spent_topups(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    made = top_up(g, c, 5000)
    g.start(c, g.order(c), credit=5000)
    g.refund_in_dashboard(
        g.objects("charge", customer=g.stripe_customer(c))[-1]["id"], made["amount"]
    )
    g.settle()
    g.credit_is(c, 0)
