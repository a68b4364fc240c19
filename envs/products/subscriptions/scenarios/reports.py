"""Reports and exports."""

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days, major, rounded, unused
from stripe_gym.envs.products.subscriptions.scenarios.answers import lists, shows
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[SubscriptionsGrader]()


@SCENARIOS.add("the revenue report sums invoices, credit notes and cash, both of its days included")
def revenue_adds_up(g: SubscriptionsGrader) -> None:
    c = g.subscriber(country=g.company.country, credit=(credit := g.rng.randint(300, 900)))
    total, tax = c.invoice["total"], c.invoice["tax"]
    g.go_to(g.today + days(2))
    made = g.credit_note(c.invoice, amount := g.rng.randint(900, 1900), "credit")
    net = total - tax - amount + made["tax"]
    g.revenue(
        c.anchor,
        invoiced=total,
        tax=tax,
        by_kind={"plan": c.terms.price},
        credit_notes=amount,
        tax_credited=made["tax"],
        net_revenue=net,
        collected=total - credit,
        refunded=0,
        net_cash=total - credit,
    )
    g.revenue(c.anchor, c.anchor, invoiced=total, credit_notes=0)
    g.revenue(g.today, invoiced=0, collected=0, credit_notes=amount)


@SCENARIOS.add("a void invoice counts nowhere")
def void_invoices_count_nowhere(g: SubscriptionsGrader) -> None:
    c = g.subscriber(country=g.company.country)
    g.act_on(g.fall_behind(c), "void")
    g.revenue(g.today, invoiced=0, tax=0, by_kind={})
    shows("the tax report", g.staff(f"/staff/api/reports/tax{g.span(g.today)}"), countries=[])
    lists("the exported invoices", g.export("invoices.csv", c.anchor), "status", "paid")
    lists("the first API's invoices", g.do(c, "/v1/invoices")["invoices"], "paid", True)


@SCENARIOS.add("money counts on the day it came, and a write-off only while it stands")
def write_offs_in_the_report(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.give_credit(c, g.rng.randint(300, 900))
    invoice = g.fall_behind(c)
    g.go_to(written := g.today + days(2))
    g.act_on(invoice, "write-off")
    g.revenue(written, written_off=invoice["amount_due"], invoiced=0)
    g.revenue(c.renewal(), c.renewal(), written_off=0, invoiced=invoice["total"])
    g.go_to(g.today + days(2))
    g.act_on(invoice, "transfer")
    g.revenue(c.renewal(), written, written_off=0, collected=0)
    g.revenue(g.today, collected=invoice["amount_due"])


@SCENARIOS.add("MRR has a twelfth of each year and those set to cancel, and no trial")
def mrr_counts_what_recurs(g: SubscriptionsGrader) -> None:
    monthly, yearly = g.subscriber("starter", 4), g.subscriber("team", 7, "year")
    g.on_trial("business", card=False)
    g.do(monthly, "POST /api/subscription/cancel")
    g.do(yearly, "POST /api/subscription/seats", {"seats": 5})
    values = {"starter": monthly.terms.price, "team": rounded(yearly.terms.price, 12)}
    g.mrr(mrr=sum(values.values()), subscriptions=2, by_plan=values)
    rows = g.export("accounts.csv")
    lists(
        "the exported accounts",
        rows,
        "status monthly_value",
        *(("active", major(each)) for each in values.values()),
        ("trialing", "0.00"),
    )


@SCENARIOS.add("overdue subscriptions count in MRR as the handbook says")
def mrr_and_overdue_accounts(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.fall_behind(c)
    counted = int("mrr_leaves_out_overdue" not in g.company.rules)
    g.mrr(mrr=c.terms.price * counted, subscriptions=counted)
    lists(
        "the exported accounts",
        g.export("accounts.csv"),
        "monthly_value",
        major(c.terms.price * counted),
    )


@SCENARIOS.add(
    "deferred revenue is the unused value of paid invoices, without tax, whatever was credited"
)
def deferred_is_unused_value(g: SubscriptionsGrader) -> None:
    c, gone = g.subscriber(country=g.company.country), g.subscriber("starter")
    g.terminate(gone)
    g.go_to(changed := g.today + days(g.rng.randint(2, 8)))
    change = g.add_seats(c, 3)
    g.credit_note(c.invoice, credit := g.rng.randint(300, 900), "credit")
    g.go_to(g.today + days(g.rng.randint(2, 8)))
    values = ((c.invoice["subtotal"], c.anchor), (change["subtotal"], changed))
    g.mrr(
        deferred=sum(unused(amount, start, c.renewal(), g.today) for amount, start in values),
        credit_outstanding=credit,
    )


@SCENARIOS.add("tax is reported under the country that the account had when it was invoiced")
def tax_report_keeps_the_country(g: SubscriptionsGrader) -> None:
    c = g.subscriber(country=g.company.country)
    g.do(c, "PATCH /api/account", {"country": "FI"})
    g.go_to(g.today + days(2))
    made = g.credit_note(c.invoice, g.rng.randint(900, 1900), "credit")
    net, tax = made["amount"] - made["tax"], made["tax"]
    for first, wanted in (
        (c.anchor, (c.terms.price - net, c.invoice["tax"] - tax)),
        (g.today, (-net, -tax)),
    ):
        found = g.staff(f"/staff/api/reports/tax{g.span(first)}")["countries"]
        lists("the tax report", found, "country net tax", (g.company.country, *wanted))
    lists("the exported invoices", g.export("invoices.csv", c.anchor), "country", g.company.country)


@SCENARIOS.add("exports keep a name as text, and write money that went out as a negative number")
def exports_are_safe(g: SubscriptionsGrader) -> None:
    c = g.sign_up(name=f'{g.rng.choice("=+-@")}SUM(1,2) "Ltd"')
    g.start(c, g.order(c))
    g.go_to(g.today + days(1))
    g.refund(c, c.invoice, amount := g.rng.randrange(905, 1900, 100))
    g.settle()
    name, price = f"'{c.name}", major(c.terms.price)
    lists(
        "the exported invoices", g.export("invoices.csv", c.anchor), "account total", (name, price)
    )
    lists("the exported accounts", g.export("accounts.csv"), "account", name)
    lists(
        "the movements",
        g.export("cash.csv", c.anchor),
        "date account type amount",
        (c.anchor, name, "payment", price),
        (g.today, name, "refund", major(-amount)),
    )
