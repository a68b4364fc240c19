"""An invoice's sum: tax, account credit and the smallest charge."""

from itertools import product

from stripe_gym.envs.products.subscriptions.scenarios.grader import (
    UNTAXED,
    SubscriptionsGrader,
    note,
    notes_route,
)
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[SubscriptionsGrader]()


@SCENARIOS.add("tax is rounded as the handbook says")
def tax_is_rounded(g: SubscriptionsGrader) -> None:
    country, seats = g.pick(
        (country, seats)
        for country, seats in product(g.settings["tax_rates"], range(7, 30))
        if g.amounts.terms("business", seats).price * g.amounts.rate(country) % 10_000 >= 5000
    )
    g.subscriber("business", seats, country=country)


@SCENARIOS.add("a tax ID removes tax only abroad, and an exemption removes it anywhere")
def tax_ids_and_exemptions(g: SubscriptionsGrader) -> None:
    home = g.sign_up(g.company.country, tax_id="XX12345678")
    g.start(home, g.order(home))
    abroad = g.sign_up("FI", tax_id="FI12345678")
    abroad.rate = 0
    g.start(abroad, g.order(abroad))
    g.staff(f"POST {home.path}/tax-exempt", {"exempt": True})
    g.upcoming(home, tax=0)


@SCENARIOS.add("less than the smallest charge is waived, and what was waived is not creditable")
def small_rests_are_waived(g: SubscriptionsGrader) -> None:
    price, least = g.amounts.terms("team").price, g.settings["minimum_charge"]
    g.subscriber(credit=price - least)
    c = g.sign_up(card=False)
    g.give_credit(c, credit := price - least + 1)
    g.start(c, g.order(c), credit=credit)
    g.invoice(c.invoice, creditable=credit)
    g.refuse(g.staff_token, notes_route(c.invoice), note(credit + 1, "credit"), "too_much")


@SCENARIOS.add("each invoice of a subscription is taxed by the details of its own day")
def tax_follows_a_move(g: SubscriptionsGrader) -> None:
    c = g.subscriber(country=g.company.country)
    g.do(c, "PATCH /api/account", {"country": UNTAXED})
    c.rate = 0
    g.renew(c)
