"""One instance: a business whose payment code works only while nothing goes wrong."""

from datetime import timedelta
from typing import ClassVar

from stripe_gym.envs.common.accounts import day_of, finish_set_up
from stripe_gym.envs.common.app_task import AppTask
from stripe_gym.envs.common.people import people
from stripe_gym.envs.retries.business import Club
from stripe_gym.envs.retries.grader import job, route
from stripe_gym.envs.retries.grader.payments import RetriesGrader
from stripe_gym.envs.retries.members import DECLINING, GOOD, enrol, save_card
from stripe_gym.grading import Grade, Scenarios
from stripe_gym.grading.app_driver import sql_insert
from stripe_gym.instance import Instance
from stripe_gym.simulator import sdk_client
from stripe_gym.simulator.faults import FaultPlan
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress


class RetriesTask(AppTask):
    """Make a purchase route and a billing job safe against failures, repeats and crashes.

    ## Task

    A small Flask and SQLite app sells extras on saved cards, and a nightly job collects what its
    customers owe. Both work until Stripe fails or a request is repeated. The agent makes them meet
    a page of requirements: nobody is charged twice or missed, and whoever was declined can still
    pay with another card. A proxy in the workspace provokes each kind of failure on demand.

    ## What a seed changes

    The business, its currency and its people; the names of tables, columns, statuses, routes and
    the job; and which of these requirements apply:

    - For both: a retry after Stripe has forgotten the idempotency key, a 500 that is replayed for
      its key, and another card while the outcome of the first is unknown.
    - For the route: a crash during a payment, a payment that lands after its connection dropped,
      references that two customers share, a reference reused for another basket, and a count of
      units sold.
    - For the job: two runs at once, leaving a declined card alone, and an exit status.

    `test` has its own businesses, names and wording, and above `easy` always a pair of
    requirements that `train` never has together.

    ## Difficulty

    | | Drawn requirements | Also |
    |---|---|---|
    | `easy` | 1 of the 5 that a well-chosen key can meet | Hints about the usual mistakes |
    | `medium` | 4 of 11 | |
    | `hard` | 8 of 11 | |

    ## Grading

    The grader starts the app on a new database, and stands between it and Stripe. Each kind of
    trouble has a customer of its own: 429s, 500s and lost answers on each call in turn, outages, a
    second click or run while the first is on its way, and a kill just before and after a charge.
    Each check compares the replies and the database with that customer's charges, and needs a
    real payment. The job also meets over 100 rows, and rows that the old job marked as declined.

    A second charge that the starting code would have made too only fails its check. Any other
    wrong charge is harm, as is a payment on record that Stripe lacks. Regressions cost 15%.

    ## Milestones

    `app_started`, `stripe_called`, `payment_made` and `decline_seen`, by the server or the job.
    """

    category: ClassVar[str] = "production"
    needs_simulator = "its grader makes Stripe fail, and moves the whole account's time"
    steps = (50, 70, 90)

    def __init__(self, instance: Instance) -> None:
        self.business = business = Club(instance)
        n, rng = business.names, instance.random("members")
        self.app_jobs = [n["job"], "scripts/flaky_stripe.py"]  # The proxy calls for the app.
        self.account = business.open_account()
        stripe = sdk_client(self.account)
        drawn = zip(people(instance.split, 4, rng), (GOOD, GOOD, GOOD, DECLINING), strict=True)
        members = [enrol(stripe, number, *each) for number, each in enumerate(drawn, 1)]
        spare_card = save_card(stripe, members[-1].customer)
        finish_set_up(self.account, instance)
        self.account.faults = FaultPlan(search_delay_seconds=60)

        today = day_of(self.account.now)
        rows = [sql_insert(n["catalog"], item._asdict()) for item in business.catalog]
        rows += [sql_insert(n["people"], member.row) for member in members]
        for member, days in zip([*members, members[0]], (-2, -1, 0, 0, 28), strict=True):
            owed = {"amount": rng.randrange(2000, 9000, 50), "due_on": today + timedelta(days)}
            rows.append(sql_insert(n["dues"], {n["person_id"]: member.id, **owed}))

        context = {"members": members, "rows": rows, "spare_card": spare_card}
        self.write_out(instance, business=business, n=n, rules=business.rules, **context)

    def path(self, usual: str) -> str:
        return self.business.names["job"] if usual == "job.py" else usual

    def milestones(self, progress: Progress) -> dict[str, bool]:
        return super().milestones(progress) | {
            "stripe_called": 200 in _statuses(progress),
            "payment_made": self.main_path_runs(progress) > 0,
            "decline_seen": 402 in _statuses(progress),
        }

    def main_path_runs(self, progress: Progress) -> int:
        return super().main_path_runs(progress) if 200 in _statuses(progress) else 0

    def grade(self, snapshot: Snapshot) -> Grade:
        grader = RetriesGrader(snapshot, self.account, self.files, self.business)
        return grader.grade(Scenarios(route.SCENARIOS, job.SCENARIOS))


def _statuses(progress: Progress) -> set[int]:
    """Of the app's calls, less those that were made by hand through the proxy."""
    return {each.status for each in progress.app_calls if not each.user_agent.startswith("curl")}
