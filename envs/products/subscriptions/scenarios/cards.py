"""The account's card, wherever it was set."""

from typing import Any

from stripe_gym.envs.common.buyers import Buyer
from stripe_gym.envs.common.paying import pay_without_browser
from stripe_gym.envs.products.subscriptions.scenarios.amounts import days, months_after
from stripe_gym.envs.products.subscriptions.scenarios.answers import shows
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.grading import Scenarios, expect, unless
from stripe_gym.simulator.payments import outside

SCENARIOS = Scenarios[SubscriptionsGrader]()


def _set_in_dashboard(g: SubscriptionsGrader, c: Customer) -> None:
    customer, c.card = g.stripe_customer(c), g.new_card("mastercard")
    g.trial.stripe.v1.payment_methods.attach(c.card, {"customer": customer})
    g.trial.stripe.v1.customers.update(
        customer, {"invoice_settings": {"default_payment_method": c.card}}
    )


def _card_shows(g: SubscriptionsGrader, c: Customer, **wanted: object) -> None:
    shows("the card", g.do(c, "/api/account")["card"], **wanted)


@SCENARIOS.add(
    "a default card that is set in Stripe's Dashboard pays what is overdue at the next run"
)
def dashboard_card_pays_arrears(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    invoice = g.fall_behind(c)
    _set_in_dashboard(g, c)
    g.owe(c, invoice["amount_due"])
    g.settle()
    _card_shows(g, c, last4="4444")
    g.subscription(c, status="active")


@SCENARIOS.add("a card that is saved in Checkout becomes the account's, and pays what is overdue")
def checkout_card_pays_arrears(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    invoice = g.fall_behind(c)
    url = g.do(c, "POST /api/card/session", status=201)["url"]
    sessions = g.objects("checkout.session", url=url, mode="setup")
    expect(unless(sessions, "the url is not that of a Checkout Session in setup mode"))
    pay_without_browser(g.account, sessions[0]["id"], Buyer(c.email), "5555555555554444")
    g.owe(c, invoice["amount_due"])
    g.settle()
    g.settle()
    _card_shows(g, c, last4="4444")
    g.subscription(c, status="active")


@SCENARIOS.add("the card follows the network's new expiry, and goes when it is detached")
def card_follows_the_network(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    g.settle()
    renewed = g.outside(outside.renew_card, c.card, 4)["card"]
    g.settle()
    _card_shows(g, c, exp_month=renewed["exp_month"], exp_year=renewed["exp_year"])
    g.trial.stripe.v1.payment_methods.detach(c.card)
    g.settle()
    shows("the account", g.do(c, "/api/account"), card=None)


@SCENARIOS.add("each card and expiry gets one warning, counted from the end of its expiry month")
def expiring_cards_are_announced(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    g.trial.stripe.v1.payment_methods.update(
        c.card,
        {
            "card": {
                "exp_month": months_after(g.today, 2).month,
                "exp_year": months_after(g.today, 2).year,
            }
        },
    )
    g.do(c, "PUT /api/card", {"payment_method": c.card})
    g.start(c, g.order(c, interval="year"))
    first = months_after(g.today.replace(day=1), 3) - days(g.settings["card_notice_days"])
    g.run_on(first - days(1))
    g.mailed(c, "card_expiring")
    for day in (first, first + days(1)):
        g.run_on(day)
        g.mailed(c, "card_expiring", None)


@SCENARIOS.add("each default card that is set in Stripe's Dashboard becomes the account's")
def dashboard_cards_are_shown(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    _set_in_dashboard(g, c)
    g.settle()
    _card_shows(g, c, last4="4444")


@SCENARIOS.add("the card follows every change on Stripe, not only the first")
def later_card_changes_count(g: SubscriptionsGrader) -> None:
    c = g.sign_up()
    for years in (3, 5):
        expiry: Any = {"card": {"exp_year": g.today.year + years}}
        g.trial.stripe.v1.payment_methods.update(c.card, expiry)
        g.settle()
        _card_shows(g, c, exp_year=g.today.year + years)
