"""Starting a subscription, trials, and requests that are sent twice."""

from functools import partial

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days
from stripe_gym.envs.products.subscriptions.scenarios.answers import answer, lists, same, shows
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


@SCENARIOS.add("a card that asks for authentication counts as declined")
def authentication_is_a_decline(g: SubscriptionsGrader) -> None:
    c = g.sign_up(card=False)
    g.refuse(c, "POST /api/subscription", g.order(c), "no_card")
    g.save_card(c, "authenticationRequired")
    g.refuse(c, "POST /api/subscription", g.order(c), "card_declined")
    g.no_access(c)
    g.nothing_to_pay(c)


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


@SCENARIOS.add("two starts at once make one subscription")
def overlapping_starts_make_one(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    body = g.order(c)
    g.owe_bill(c, c.terms.price)
    replies = g.network.overlap(partial(g.ask, c, "POST /api/subscription", body))
    same("the statuses", sorted(each.status for each in replies), [201, 409])
    lists("the invoices", g.invoices(c), "status", "paid")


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


@SCENARIOS.add("the key of a refused request can be used again")
def refused_keys_are_free(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    body = g.order(c)
    g.decline(c)
    g.refuse(c, "POST /api/subscription", body, "card_declined", key="order-1")
    g.decline(c, None)
    g.owe_bill(c, c.terms.price)
    shows(
        "the invoice",
        g.do(c, "POST /api/subscription", body, 201, "order-1")["invoice"],
        status="paid",
    )


@SCENARIOS.add("only an account that has never had a subscription gets a trial")
def one_trial_an_account(g: SubscriptionsGrader) -> None:
    for c in (g.subscriber(), g.on_trial(card=False)):
        g.terminate(c)
        g.refuse(c, "POST /api/subscription", g.order(c) | {"trial": True}, "trial_used")


@SCENARIOS.add("a trial is announced once, and turns into a paid period that sets the billing day")
def trials_convert(g: SubscriptionsGrader) -> None:
    c = g.on_trial()
    first = c.anchor - days(g.settings["trial_notice_days"])
    g.run_on(first - days(1))
    g.mailed(c, "trial_ending")
    g.run_on(first)
    g.mailed(c, "trial_ending", None)
    g.run_on(first + days(1))
    g.renew(c, 0)
    g.subscription(c, status="active")
    g.mailed(c, "trial_ending", None)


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


@SCENARIOS.add("every change in a trial is free and takes effect at once")
def trial_changes_are_at_once(g: SubscriptionsGrader) -> None:
    c = g.on_trial("business")
    g.do(c, "POST /api/subscription/seats", {"seats": 7})
    g.do(c, "POST /api/subscription/plan", {"plan": "starter"})
    g.do(c, "POST /api/subscription/seats", {"seats": 4})
    g.do(c, "POST /api/subscription/interval", {"interval": "year"})
    c.terms = g.amounts.terms("starter", 4, "year")
    g.subscription(c, plan="starter", seats=4, interval="year", period_end=c.anchor)
    g.renew(c, 0)
