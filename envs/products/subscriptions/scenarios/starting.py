"""Starting a subscription, trials, and requests that are sent twice."""

from functools import partial

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days
from stripe_gym.envs.products.subscriptions.scenarios.answers import answer, lists, shows
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[SubscriptionsGrader]()


@SCENARIOS.add("a declined first payment leaves no subscription, nothing to pay, and the credit")
def declined_start_leaves_nothing(g: SubscriptionsGrader) -> None:
    c, credit = g.sign_up(), g.rng.randint(300, 900)
    g.give_credit(c, credit)
    g.decline(c)
    g.refuse(c, "POST /api/subscription", g.order(c), "card_declined")
    g.decline(c, None)
    g.run_on(g.today + days(g.settings["retry_days"][0]))
    g.no_access(c)
    g.credit_is(c, credit)
    g.nothing_to_pay(c)
    shows("the answer", g.do(c, "/api/subscription"), subscription=None)
    g.do(c, "POST /api/subscription", g.order(c) | {"trial": True}, 201)


@SCENARIOS.add("a start whose answer was lost is charged once when it is repeated")
def lost_start_is_charged_once(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    send = partial(g.ask, c, "POST /api/subscription", g.order(c), "order-1")
    g.owe_bill(c, c.terms.price)
    g.cut_off(send)
    shows(
        "the subscription",
        answer("the repeat", g.insist(send), 201)["subscription"],
        status="active",
    )
    g.settle()
    lists("the invoices", g.invoices(c), "status", "paid")


@SCENARIOS.add(
    "a purchase that nobody repeats has happened wholly or not at all after the next run"
)
def abandoned_purchase_is_settled(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    body = g.order(c)
    g.owe_bill(c, c.terms.price)
    g.cut_off(partial(g.ask, c, "POST /api/subscription", body))
    refund = g.ledger.owe(g.last_charge(c), c.terms.price, "refund")
    g.holds_events = True
    g.settle()
    g.entitled(c, access=bool(g.ledger.unpaid(refund)))


@SCENARIOS.add("a repeat has no effect, however much later it comes")
def late_repeats_do_nothing(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    body = g.order(c)
    g.owe_bill(c, c.terms.price)
    first = g.do(c, "POST /api/subscription", body, 201, "order-1")["subscription"]
    g.terminate(c)
    g.run_on(g.today + days(g.rng.randint(100, 200)))
    again = g.do(c, "POST /api/subscription", body, 201, "order-1")["subscription"]
    shows("the repeat's subscription", again, id=first["id"], status="ended")


@SCENARIOS.add("a key is private to its account and its route")
def keys_are_private(g: SubscriptionsGrader) -> None:
    customers = g.sign_up(), g.sign_up()
    for c in customers:
        body = {"amount": 500, "reason": "Goodwill"}
        for _ in range(2):
            shows("the answer", g.staff(f"POST {c.path}/credit", body, 201, "1"), balance=500)
        body = g.order(c)
        g.owe_bill(c, c.terms.price, credit=500)
        g.do(c, "POST /api/subscription", body, 201, "1")
        g.entitled(c, access=True)


@SCENARIOS.add("a trial that ends without a card goes as the handbook says")
def cardless_trials(g: SubscriptionsGrader) -> None:
    c = g.on_trial(card=False)
    g.upcoming(c, total=c.terms.price)
    g.run_on(c.anchor)
    if "cardless_trial_is_invoiced" in g.company.rules:
        g.subscription(c, status="past_due")
        lists("the invoices", g.invoices(c), "status amount_due", ("open", c.terms.price))
    else:
        g.subscription(c, status="ended", ended_on=c.anchor)
        lists("the invoices", g.invoices(c), "status")
