"""Referrals."""

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days, percent
from stripe_gym.envs.products.subscriptions.scenarios.answers import lists
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.envs.products.subscriptions.scenarios.disputes import decide, dispute
from stripe_gym.envs.products.subscriptions.scenarios.grader import UNTAXED, SubscriptionsGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[SubscriptionsGrader]()


def referred_by(
    g: SubscriptionsGrader, referrer: Customer, country: str = UNTAXED, plan: str = "team"
) -> Customer:
    c = g.sign_up(country, referral_code=g.do(referrer, "/api/referrals")["code"].swapcase())
    return g.start(c, g.order(c, plan), credit=g.settings["referral_welcome"])


def reward_for(g: SubscriptionsGrader, amount: int) -> int:
    return int(min(percent(amount, g.settings["referral_percent"]), g.settings["referral_cap"]))


def referrals_are(g: SubscriptionsGrader, referrer: Customer, *wanted: tuple[str, int]) -> None:
    lists("the referrals", g.do(referrer, "/api/referrals")["referrals"], "status reward", *wanted)


def wait_out(g: SubscriptionsGrader) -> None:
    g.run_on(g.today + days(g.settings["referral_wait_days"]))


@SCENARIOS.add(
    "a referrer gets a share of the first period, before tax and credit, once the wait is over",
    when="referrals",
)
def referrals_are_rewarded(g: SubscriptionsGrader) -> None:
    referrer = g.sign_up(card=False)
    c = referred_by(g, referrer, g.company.country)
    g.credit_note(c.invoice, 300, "credit")
    g.run_on(g.today + days(g.settings["referral_wait_days"] - 1))
    referrals_are(g, referrer, ("waiting", 0))
    g.run_on(g.today + days(1))
    g.work()
    referrals_are(g, referrer, ("rewarded", reward := reward_for(g, c.terms.price)))
    g.credit_is(referrer, reward)
    g.mailed(referrer, "referral_reward", reward)


@SCENARIOS.add(
    "a referral is forfeited if its subscription has ended or its invoice is undone",
    when="referrals",
)
def referrals_are_forfeited(g: SubscriptionsGrader) -> None:
    referrer = g.sign_up(card=False)
    body = {"name": "Wrenfield", "email": g.new_email(), "country": UNTAXED}
    g.refuse("", "POST /api/signup", body | {"referral_code": "NOBODY-0"}, "invalid")
    g.do("", "POST /api/signup", body, 201)
    ended, undone = referred_by(g, referrer), referred_by(g, referrer)
    g.terminate(ended)
    g.start(ended, g.order(ended))
    g.credit_note(undone.invoice, undone.invoice["total"], "credit")
    wait_out(g)
    referrals_are(g, referrer, ("forfeited", 0), ("forfeited", 0))


@SCENARIOS.add(
    "a reward is taken back when the invoice is undone, also by a refund in the Dashboard",
    when="referrals",
)
def referrals_are_reversed(g: SubscriptionsGrader) -> None:
    referrer = g.sign_up(card=False)
    c = referred_by(g, referrer)
    wait_out(g)
    g.credit_note(c.invoice, c.invoice["credit_applied"], "credit")
    g.credit_is(referrer, reward := reward_for(g, c.terms.price))
    g.refund_in_dashboard(g.last_charge(c), c.invoice["amount_due"])
    g.settle()
    referrals_are(g, referrer, ("reversed", reward))
    g.credit_is(referrer, 0)


@SCENARIOS.add(
    "a period that is paid late and by transfer qualifies, up to the cap", when="referrals"
)
def referrals_qualify_in_any_way(g: SubscriptionsGrader) -> None:
    referrer = g.sign_up(card=False)
    c = g.sign_up(referral_code=g.do(referrer, "/api/referrals")["code"])
    g.do(c, "POST /api/subscription", g.order(c, "business", 9, "year") | {"trial": True}, 201)
    g.decline(c)
    g.run_on(g.today + days(g.settings["trial_days"]))
    g.go_to(g.today + days(3))
    g.act_on(g.last_invoice(c, status="open"), "transfer")
    g.run_on(g.today + days(g.settings["referral_wait_days"] - 1))
    referrals_are(g, referrer, ("waiting", 0))
    g.run_on(g.today + days(1))
    referrals_are(g, referrer, ("rewarded", g.settings["referral_cap"]))


@SCENARIOS.add(
    "a referral waits for an open chargeback, and is rewarded once that is won",
    when="referrals disputes",
)
def referrals_wait_for_chargebacks(g: SubscriptionsGrader) -> None:
    referrer = g.sign_up(card=False)
    c = referred_by(g, referrer)
    g.go_to(g.today + days(g.settings["referral_wait_days"] - 1))
    opened = dispute(g, c, 900)
    g.run_on(g.today + days(1))
    referrals_are(g, referrer, ("waiting", 0))
    decide(g, c, opened, won=True)
    referrals_are(g, referrer, ("rewarded", reward := reward_for(g, c.terms.price)))
    decide(g, c, dispute(g, c, 900), won=False)
    referrals_are(g, referrer, ("reversed", reward))


@SCENARIOS.add("a referral is decided after the referred account's other work", when="referrals")
def referrals_are_decided_last(g: SubscriptionsGrader) -> None:
    referrer = g.sign_up(card=False)
    c = referred_by(g, referrer)
    g.do(c, "POST /api/subscription/cancel")
    g.run_on(c.renewal())
    referrals_are(g, referrer, ("forfeited", 0))
