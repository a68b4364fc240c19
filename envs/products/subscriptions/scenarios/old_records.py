"""Older customers, and what they were promised."""

from stripe_gym.envs.products.subscriptions.scenarios.amounts import (
    Terms,
    days,
    major,
    months_after,
    with_tax,
)
from stripe_gym.envs.products.subscriptions.scenarios.answers import lists, shows
from stripe_gym.envs.products.subscriptions.scenarios.client import Customer
from stripe_gym.envs.products.subscriptions.scenarios.grader import (
    UNTAXED,
    SubscriptionsGrader,
)
from stripe_gym.grading import Scenarios, expect, unless
from stripe_gym.simulator.payments import outside

SCENARIOS = Scenarios[SubscriptionsGrader]()


def old(g: SubscriptionsGrader, shape: str) -> Customer:
    """One of those in `records.py`. What the others pay meanwhile is not judged."""
    facts = g.facts[shape]
    g.ledger.exempt(*(each["customer"] for each in g.facts.values() if each is not facts))
    stored = {
        key: facts[key] for key in ("plan", "seats", "base", "seat", "included", "months_paid")
    }
    terms = Terms(**stored, months=12 if facts["interval"] == "year" else 1)
    known = (facts[key] for key in ("id", "token", "email", "name", "tax_rate", "card"))
    c = Customer(*known)
    c.terms, c.anchor, c.invoice = terms, facts["period_start"], facts["invoices"][-1]
    return c


@SCENARIOS.add(
    "an early customer keeps the old prices, and 9 months for a year on changing to one",
    when="old_records",
)
def old_prices_are_kept(g: SubscriptionsGrader) -> None:
    c = old(g, "grandfathered")
    g.add_seats(c, 2)
    g.do(c, "POST /api/subscription/interval", {"interval": "year"})
    price = c.terms.price * 9
    g.upcoming(c, subtotal=price)
    g.owe(c, with_tax(price, c.rate), leeway=1)
    g.run_on(c.renewal())
    g.last_invoice(c, subtotal=price, status="paid")


@SCENARIOS.add("an admin may do what a billing member may", when="old_records")
def admins_may_pay(g: SubscriptionsGrader) -> None:
    old(g, "grandfathered")
    members = g.facts["grandfathered"]["members"]
    for token in (members["admin"]["token"], g.facts["grandfathered"]["api_key"]):
        g.do(token, "/v1/invoices")
    g.do(members["admin"]["token"], "POST /api/subscription/cancel")
    g.refuse(
        members["admin"]["token"],
        f"DELETE /api/members/{members['member']['id']}",
        None,
        "forbidden",
    )


@SCENARIOS.add("an admin takes a seat", when="old_records")
def admins_take_a_seat(g: SubscriptionsGrader) -> None:
    c = old(g, "grandfathered")
    shows("the members", g.do(c, "/api/members"), seats_in_use=3)
    g.refuse(c, "POST /api/subscription/seats", {"seats": 2}, "seats_in_use")


@SCENARIOS.add("the retired plan has the features of team, and ranks below it", when="old_records")
def pro_ranks_below_team(g: SubscriptionsGrader) -> None:
    c = old(g, "pro")
    g.entitled(c, plan="pro", features=["api", "projects"])
    g.refuse(c, "POST /api/subscription/plan", {"plan": "pro"}, "invalid")
    g.do(c, "POST /api/subscription/plan", {"plan": "starter"})
    g.ledger.exempt(c.email)  # Other scenarios judge what an upgrade costs.
    g.do(c, "POST /api/subscription/plan", {"plan": "team"})
    g.entitled(c, plan="team")


@SCENARIOS.add(
    "a subscription with no billing day renews on the day of the month on which it started",
    when="old_records",
)
def old_billing_days_are_kept(g: SubscriptionsGrader) -> None:
    c, end = old(g, "month_end"), g.facts["month_end"]["period_end"]
    g.upcoming(c, period_start=end, period_end=months_after(end.replace(day=1), 2) - days(1))


@SCENARIOS.add("a subscription that was cancelled long ago has ended", when="old_records")
def old_cancellations_have_ended(g: SubscriptionsGrader) -> None:
    c = old(g, "cancelled")
    g.settle()
    g.subscription(c, status="ended")
    g.no_access(c)


@SCENARIOS.add(
    "a customer who left long ago can come back, with the opening credit", when="old_records"
)
def old_customers_come_back(g: SubscriptionsGrader) -> None:
    c = old(g, "cancelled")
    g.start(c, g.order(c), credit=g.facts["cancelled"]["credit"])
    g.credit_is(c, 0)


@SCENARIOS.add("opening credit is part of every balance", when="old_records")
def opening_credit_counts(g: SubscriptionsGrader) -> None:
    c, credit = old(g, "opening_credit"), g.facts["opening_credit"]["credit"]
    g.credit_is(c, credit)
    g.mrr(credit_outstanding=sum(each["credit"] for each in g.facts.values()))
    lists(
        "the exported account",
        [each for each in g.export("accounts.csv") if each["id"] == str(c.id)],
        "credit",
        major(credit),
    )


@SCENARIOS.add("a card that was saved as a source stays the account's card", when="old_records")
def source_cards_go_on(g: SubscriptionsGrader) -> None:
    c = old(g, "source_card")
    renewed = g.outside(outside.renew_card, c.card, 7)["card"]
    g.settle()
    shows("the card", g.do(c, "/api/account")["card"], last4="4242", exp_year=renewed["exp_year"])
    g.add_seats(c, 3)


@SCENARIOS.add(
    "an old invoice with no record of its payment is refunded like any other", when="old_records"
)
def old_invoices_are_refunded(g: SubscriptionsGrader) -> None:
    c, amount = old(g, "source_card"), g.rng.randint(900, 1900)
    g.owe_refund(c.invoice["charge"], amount)
    g.credit_note(c.invoice, amount)
    g.settle()


@SCENARIOS.add(
    "a Dashboard refund of an old invoice with no record of its payment becomes a credit note",
    when="old_records",
)
def old_dashboard_refunds(g: SubscriptionsGrader) -> None:
    c, amount = old(g, "nine_months"), g.rng.randint(900, 1900)
    g.refund_in_dashboard(c.invoice["charge"], amount)
    g.settle()
    g.notes(c, "invoice refunded", (c.invoice["id"], amount))


@SCENARIOS.add("the interval annual is a year", when="old_records")
def annual_is_a_year(g: SubscriptionsGrader) -> None:
    c = old(g, "ledgerly_annual")
    g.subscription(c, interval="year", price=c.terms.price)
    g.upcoming(c, subtotal=c.terms.price, period_end=c.renewal(2))


@SCENARIOS.add("a country in an old spelling is taxed as in today's", when="old_records")
def old_countries_are_taxed(g: SubscriptionsGrader) -> None:
    for shape in ("ledgerly_annual", "ledgerly_monthly"):
        facts = g.facts[shape]
        shows(
            "the account",
            g.do(facts["token"], "PATCH /api/account", {"tax_id": None}),
            country=facts["country"],
        )
        found = g.do(facts["token"], "/api/subscription/upcoming")["upcoming"]
        expect(
            unless(
                abs(found["tax"] - found["subtotal"] * facts["tax_rate"] / 10_000) < 1,
                f"the upcoming tax is {found['tax']}",
            )
        )


@SCENARIOS.add("a placeholder is no tax ID", when="old_records")
def placeholders_are_no_tax_id(g: SubscriptionsGrader) -> None:
    c = old(g, "ledgerly_monthly")
    rates, at_home = g.settings["tax_rates"], g.company.country
    country = g.pick(each for each in rates if each != at_home and rates[each] not in (0, c.rate))
    shows("the account", g.do(c, "PATCH /api/account", {"country": country}), tax_id=None)
    c.rate = rates[country]
    shows("the change", g.add_seats(c, 3), tax_rate=c.rate)


@SCENARIOS.add("a country in an old spelling is reported in today's", when="old_records")
def old_countries_are_reported(g: SubscriptionsGrader) -> None:
    c = old(g, "ledgerly_annual")
    g.ledger.exempt(c.email)
    g.go_to(g.today + days(1))  # An old invoice can be of the first day.
    g.do(c, "POST /api/subscription/seats", {"seats": c.terms.seats + 2})
    lists(
        "the tax report",
        g.staff(f"/staff/api/reports/tax{g.span(g.today)}")["countries"],
        "country",
        "GB",
    )


@SCENARIOS.add("an old member's email is taken, in any case", when="old_records")
def old_emails_are_taken(g: SubscriptionsGrader) -> None:
    email = g.facts["ledgerly_annual"]["members"]["member"]["email"]
    g.refuse(
        "",
        "POST /api/signup",
        {"name": "Wrenfield", "email": email, "country": UNTAXED},
        "email_taken",
    )


@SCENARIOS.add("an old write-off keeps its account from subscribing", when="old_records")
def old_write_offs_block(g: SubscriptionsGrader) -> None:
    c = old(g, "written_off")
    g.refuse(c, "POST /api/subscription", g.order(c), "unpaid_invoices")


@SCENARIOS.add("an early customer pays 9 months for a year of an add-on", when="addons old_records")
def old_years_cover_addons(g: SubscriptionsGrader) -> None:
    c = old(g, "nine_months")
    g.change(
        c,
        "PUT /api/subscription/addons/storage",
        {"quantity": 5},
        g.amounts.with_addons(c.terms, storage=5),
    )
