"""The billing run's renewals."""

from itertools import repeat

from stripe_gym.envs.products.subscriptions.scenarios.amounts import days
from stripe_gym.envs.products.subscriptions.scenarios.answers import lists, same
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.grading import Scenarios
from stripe_gym.grading.faults import rate_limited

SCENARIOS = Scenarios[SubscriptionsGrader]()


@SCENARIOS.add("periods end on the billing day, or on the last day of a shorter month")
def month_ends_keep_the_billing_day(g: SubscriptionsGrader) -> None:
    g.go_to(g.next_date(1, g.rng.choice((30, 31))))
    c = g.subscriber()
    g.renew(c, 1)
    g.renew(c, 2)


@SCENARIOS.add("a late run bills each missed period on an invoice of its own, and shifts none")
def late_runs_catch_up(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    for _ in range(2):
        g.owe_bill(c, c.terms.price)
    g.go_to(c.renewal(2) + days(g.rng.randint(2, 9)))
    g.work()
    wanted = [(c.renewal(n), c.renewal(n + 1), "paid") for n in range(3)]
    lists("the invoices", g.invoices(c), "period_start period_end status", *wanted)


@SCENARIOS.add("two runs at once bill a renewal once")
def overlapping_runs_bill_once(g: SubscriptionsGrader) -> None:
    c = g.subscriber()
    g.owe_bill(c, c.terms.price)
    g.go_to(c.renewal())
    same("the runs' statuses", [each.status for each in g.network.overlap(g.work)], [200, 200])
    g.settle()
    lists("the invoices", g.invoices(c), "status", "paid", "paid")
    g.mailed(c, "receipt", c.terms.price, c.terms.price)


@SCENARIOS.add("a failure of Stripe is no failed charge, and keeps a run from nobody else")
def stripe_trouble_is_no_decline(g: SubscriptionsGrader) -> None:
    unlucky, other = g.subscriber(), g.subscriber("starter")
    g.owe_bill(other, other.terms.price)
    g.go_to(other.renewal())
    g.network.aim(repeat(rate_limited), g.stripe_customer(unlucky))
    same("the run's status", g.work().status, 200)
    g.network.mend()
    g.all_paid()
    g.subscription(unlucky, status="active")
    g.renew(unlucky)
    g.mailed(unlucky, "payment_failed")
