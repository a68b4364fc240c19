"""The portal, longer trials, reminders of yearly renewals and aged receivables."""

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days
from stripe_gym.envs.products.subscriptions.scenarios.answers import same, shows
from stripe_gym.envs.products.subscriptions.scenarios.contracts import sign_contract
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.grading import Scenarios, expect, unless

SCENARIOS = Scenarios[SubscriptionsGrader]()


@SCENARIOS.add(
    "the portal opens for the account's one Stripe customer, which is made if need be",
    when="portal",
)
def portal_has_the_accounts_customer(g: SubscriptionsGrader) -> None:
    c = g.sign_up(card=False)
    urls = [g.do(c, "POST /api/portal", status=201)["url"]]
    g.save_card(c)
    urls.append(g.do(c, "POST /api/portal", status=201)["url"])
    expect(unless(urls[0] != urls[1], "the same session was given twice"))
    sessions = g.outside(lambda account: list(account.all("billing_portal.session", unlisted=True)))
    for url in urls:
        found = [each for each in sessions if each["url"] == url]
        shows(
            "the portal's session",
            found[0] if found else None,
            customer=g.stripe_customer(c),
            return_url="http://localhost:4242/billing/",
        )


@SCENARIOS.add(
    "a trial can be made longer within a limit, and its new end is the billing day",
    when="trial_extensions",
)
def trials_are_extended(g: SubscriptionsGrader) -> None:
    c, most = g.on_trial(), g.settings["trial_extension_days"]
    route = f"POST {c.path}/extend-trial"
    g.staff(route, {"days": 3})
    g.refuse(g.staff_token, route, {"days": most - 2}, "too_long")
    c.anchor += days(most)
    shows(
        "the subscription", g.staff(route, {"days": most - 3})["subscription"], period_end=c.anchor
    )
    g.renew(c, 0)
    g.refuse(g.staff_token, route, {"days": 1}, "not_trialing", "too_long")


@SCENARIOS.add("a longer trial's new end is announced again", when="trial_extensions")
def extended_trials_are_announced_again(g: SubscriptionsGrader) -> None:
    c = g.on_trial(card=False)
    g.run_on(c.anchor - days(1))
    g.staff(f"POST {c.path}/extend-trial", {"days": 6})
    g.run_on(c.anchor + days(5))
    g.mailed(c, "trial_ending", None, None)


@SCENARIOS.add(
    "a yearly renewal is announced once a period, with the upcoming total", when="renewal_reminders"
)
def yearly_renewals_are_announced(g: SubscriptionsGrader) -> None:
    c, leaving = g.subscriber("team", 8, "year", "GB"), g.subscriber(interval="year")
    g.do(leaving, "POST /api/subscription/cancel")
    g.do(c, "POST /api/subscription/seats", {"seats": 6})
    g.give_credit(c, 500)
    c.terms = c.terms.plus_seats(-2)
    first, total = (
        c.renewal() - days(g.settings["renewal_notice_days"]),
        g.amounts.bill(c.terms.price, c.rate).total,
    )
    g.run_on(first - days(1))
    g.mailed(c, "renewal_reminder")
    g.run_on(first)
    g.mailed(c, "renewal_reminder", total)
    g.run_on(first + days(1))
    g.renew(c, credit=500)
    g.run_on(c.renewal(2) - days(1))
    g.mailed(c, "renewal_reminder", total, total)
    g.mailed(leaving, "renewal_reminder")


@SCENARIOS.add("what is due on open invoices is reported by its age", when="aging")
def open_invoices_are_aged(g: SubscriptionsGrader) -> None:
    empty = dict.fromkeys(("current", "recent", "late", "old", "total"), 0)
    same("the aging report", g.staff("/staff/api/reports/aging"), empty)
    c = g.subscriber()
    g.give_credit(c, g.rng.randint(300, 900))
    invoice = g.fall_behind(c)
    (recent, late), due = g.settings["aging_days"], invoice["amount_due"]
    for age, field in (
        (0, "current"),
        (recent, "recent"),
        (recent + 1, "late"),
        (late, "late"),
        (late + 1, "old"),
    ):
        g.go_to(c.renewal() + days(age))
        same(
            f"the aging report after {age} days",
            g.staff("/staff/api/reports/aging"),
            empty | {field: due, "total": due},
        )
    g.act_on(invoice, "write-off")
    same("the aging report", g.staff("/staff/api/reports/aging"), empty)


@SCENARIOS.add(
    "a contract's invoice is aged from the day on which it is due", when="aging contracts"
)
def contract_invoices_are_aged(g: SubscriptionsGrader) -> None:
    c = sign_contract(g, 600_000, 1, card=False)
    for later, field in ((0, "current"), (1, "recent")):
        g.go_to(c.anchor + days(g.settings["contract_net_days"] + later))
        shows(
            "the aging report",
            g.staff("/staff/api/reports/aging"),
            **{field: 600_000},
            total=600_000,
        )
