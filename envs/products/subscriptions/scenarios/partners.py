"""Partner commission."""

from stripe_gym.envs.products.subscriptions.scenarios.amounts import (
    days,
    months_after,
    percent,
    rounded,
)
from stripe_gym.envs.products.subscriptions.scenarios.answers import lists, shows
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.envs.products.subscriptions.scenarios.coupons import with_coupon
from stripe_gym.envs.products.subscriptions.scenarios.disputes import decide, dispute
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.envs.products.subscriptions.scenarios.usage import use_beyond
from stripe_gym.grading import Scenarios
from stripe_gym.simulator.store import Json

SCENARIOS = Scenarios[SubscriptionsGrader]()


def with_partner(
    g: SubscriptionsGrader, c: Customer | None = None, share: int = 20
) -> tuple[Json, Customer]:
    """A partner, and an account that is assigned to it."""
    partner = g.staff("POST /staff/api/partners", {"name": "Fenwick & Co", "percent": share}, 201)
    c = c or g.sign_up()
    g.staff(f"POST {c.path}/partner", {"partner": partner["id"]})
    return partner, c


def partner_entries(g: SubscriptionsGrader, partner: Json, *amounts: int) -> None:
    g.settle()
    statement = g.do(partner["token"], "/partner/api/statement")
    lists("the partner's entries", statement["entries"], "amount", *amounts)
    shows("the partner", statement["partner"], balance=sum(amounts))


@SCENARIOS.add(
    "commission is a share of the recurring lines before tax, however they are paid",
    when="partners",
)
def commission_is_earned(g: SubscriptionsGrader) -> None:
    partner, c = with_partner(g, g.sign_up(g.company.country))
    g.give_credit(c, credit := g.amounts.bill(g.amounts.terms("team").price, c.rate).total)
    g.start(c, g.order(c), credit=credit)
    g.settle()
    first = percent(c.terms.price, 20)
    g.staff(f"PATCH /staff/api/partners/{partner['id']}", {"percent": 35})
    change = g.add_seats(c, 4)
    g.act_on(g.fall_behind(c), "transfer")
    partner_entries(g, partner, first, percent(change["subtotal"], 35), percent(c.terms.price, 35))
    g.refuse(partner["token"], "/api/account", None, "unauthorized")


@SCENARIOS.add(
    "commission goes by the day of payment, which must be before the assignment's end",
    when="partners",
)
def commission_has_an_end(g: SubscriptionsGrader) -> None:
    partner, c = with_partner(g, g.subscriber(interval="year"))
    until = months_after(g.today, g.settings["partner_months"])
    g.run_on(until - days(1))
    earning = g.add_seats(c, 2)
    g.go_to(until)
    g.add_seats(c, 2)
    g.refuse(
        g.staff_token, f"POST {c.path}/partner", {"partner": partner["id"]}, "already_assigned"
    )
    g.credit_note(earning, earning["total"], "credit")
    partner_entries(g, partner, commission := percent(earning["total"], 20), -commission)


@SCENARIOS.add(
    "whatever goes back to the customer reverses its share of the commission that was earned",
    when="partners",
)
def commission_is_reversed(g: SubscriptionsGrader) -> None:
    partner, c = with_partner(g, g.sign_up(g.company.country))
    g.start(c, g.order(c))
    g.settle()
    g.staff(f"PATCH /staff/api/partners/{partner['id']}", {"percent": 45})
    earned, total = percent(c.terms.price, 20), c.invoice["total"]
    part = g.pick(
        each
        for each in range(900, 1900)
        if 2 * rounded(earned * each, total) != rounded(earned * each * 2, total)
    )
    g.credit_note(c.invoice, part, "credit")
    g.refund_in_dashboard(g.last_charge(c), part)
    g.settle()
    g.owe_refund(g.last_charge(c), total - 2 * part)
    g.do(c, "POST /api/subscription/guarantee")
    first, second = (rounded(earned * amount, total) for amount in (part, 2 * part))
    partner_entries(g, partner, earned, -first, first - second, second - earned)


@SCENARIOS.add(
    "a payout is the whole balance, once for its key, and later reversals go below 0",
    when="partners",
)
def partners_are_paid_out(g: SubscriptionsGrader) -> None:
    partner, c = with_partner(g, share=50)
    route = f"POST /staff/api/partners/{partner['id']}/payouts"
    g.refuse(g.staff_token, route, None, "below_minimum", key="june")
    g.start(c, g.order(c, "business"))
    g.settle()
    earned = percent(c.terms.price, 50)
    for _ in range(2):
        shows("the payout", g.staff(route, None, 201, "june"), amount=earned)
    g.credit_note(c.invoice, c.terms.price, "credit")
    partner_entries(g, partner, earned, -earned, -earned)
    other, _ = with_partner(g)
    g.refuse(
        g.staff_token,
        f"POST /staff/api/partners/{other['id']}/payouts",
        None,
        "below_minimum",
        key="june",
    )


@SCENARIOS.add(
    "a lost chargeback reverses commission, and its fee earns none", when="partners disputes"
)
def commission_and_chargebacks(g: SubscriptionsGrader) -> None:
    partner, c = with_partner(g)
    g.start(c, g.order(c))
    decide(g, c, dispute(g, c, c.terms.price // 2), won=False)
    earned = percent(c.terms.price, 20)
    partner_entries(g, partner, earned, -rounded(earned, 2))


@SCENARIOS.add("commission leaves out a discount and overage", when="partners coupons usage")
def commission_leaves_out_extras(g: SubscriptionsGrader) -> None:
    partner, c = with_partner(g, with_coupon(g, 50))
    g.renew(c, extra=use_beyond(g, c), discount=c.terms.price // 2)
    partner_entries(g, partner, percent(c.terms.price // 2, 20))
