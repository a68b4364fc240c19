"""An invoice's sum: tax, account credit and the smallest charge."""

from stripe_gym.envs.products.subscriptions.scenarios.answers import lists, shows
from stripe_gym.envs.products.subscriptions.scenarios.grader import (
    SubscriptionsGrader,
    note,
    notes_route,
)
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[SubscriptionsGrader]()


def _taxed_cases(g: SubscriptionsGrader) -> list[tuple[str, int, int, int]]:
    """A country and seats, and the tax on the base and on further seats in ten-thousandths."""
    plan = g.amounts.terms("business")
    return [
        (country, plan.seats + count, plan.base * rate, count * plan.seat * rate)
        for country, rate in g.settings["tax_rates"].items()
        for count in range(1, 30)
    ]


@SCENARIOS.add("tax is rounded as the handbook says")
def tax_is_rounded(g: SubscriptionsGrader) -> None:
    cases = _taxed_cases(g)
    country, seats = g.pick(c[:2] for c in cases if (c[2] + c[3]) % 10_000 >= 5000)
    g.subscriber("business", seats, country=country)


@SCENARIOS.add("tax is rounded once for the whole invoice")
def tax_is_rounded_once(g: SubscriptionsGrader) -> None:
    country, seats = g.pick(
        (country, seats)
        for country, seats, base, further in _taxed_cases(g)
        if min(base % 10_000, further % 10_000) >= 5000 > (base + further) % 10_000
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


@SCENARIOS.add("changes and renewals are taxed by the account's details on their own day")
def tax_follows_the_account(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.do(c, "PATCH /api/account", {"country": g.company.country})
    c.rate = g.amounts.rate(g.company.country)
    shows("the change", g.add_seats(c, 4), tax_rate=c.rate)
    shows("the renewal", g.renew(c), tax_rate=c.rate)
    g.invoice(c.invoice, tax=0, tax_rate=0)


@SCENARIOS.add("credit comes off after tax, and what is left of it pays the next invoice")
def credit_comes_after_tax(g: SubscriptionsGrader) -> None:
    bill = g.amounts.bill(g.amounts.terms("team").price, g.amounts.rate(g.company.country))
    left = g.rng.randint(300, 900)
    c = g.subscriber(country=g.company.country, credit=bill.total + left)
    shows("the invoice", c.invoice, paid_by="credit", stripe_invoice=None)
    g.renew(c, credit=left)
    lists(
        "the entries",
        g.do(c, "/api/credit")["entries"],
        "amount",
        bill.total + left,
        -bill.total,
        -left,
    )
    g.mailed(c, "receipt", bill.total - left)


@SCENARIOS.add("less than the smallest charge is waived, and what was waived is not creditable")
def small_rests_are_waived(g: SubscriptionsGrader) -> None:
    price, least = g.amounts.terms("team").price, g.settings["minimum_charge"]
    g.subscriber(credit=price - least)
    c = g.sign_up(card=False)
    g.give_credit(c, credit := price - least + 1)
    g.start(c, g.order(c), credit=credit)
    g.invoice(c.invoice, creditable=credit)
    g.refuse(g.staff_token, notes_route(c.invoice), note(credit + 1, "credit"), "too_much")


@SCENARIOS.add("credit pays only invoices that are issued later")
def credit_does_not_pay_old_invoices(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    invoice = g.fall_behind(c)
    g.give_credit(c, credit := g.rng.randint(300, 900))
    g.pay(c, invoice)
    g.credit_is(c, credit)
