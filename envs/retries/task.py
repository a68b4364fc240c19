"""One instance: a business whose payment code works only while nothing goes wrong."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, ClassVar

from stripe_gym.envs.common.accounts import day_of, dotenv, finish_set_up, open_account
from stripe_gym.envs.common.milestones import usual_milestones
from stripe_gym.envs.common.people import people
from stripe_gym.envs.common.templates import render, render_folder
from stripe_gym.envs.retries import grader
from stripe_gym.envs.retries.business import Business
from stripe_gym.envs.retries.grader.office import RESET, START
from stripe_gym.envs.retries.members import DECLINING, GOOD, enrol, insert, save_card
from stripe_gym.grading import Check
from stripe_gym.instance import Instance
from stripe_gym.simulator import Account, sdk_client
from stripe_gym.simulator.faults import FaultPlan
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress, Site

PACKAGE = "stripe_gym.envs.retries"

_MAX_STEPS = {"easy": 50, "medium": 70, "hard": 90}


class RetriesTask:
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

    The agent's database and Stripe objects are dropped. The grader stands between the submission
    and Stripe, and gives each kind of trouble to a customer of its own: 429s, 500s, lost answers,
    outages, a second click while the first is on its way, and a kill just before and just after a
    charge. Trouble strikes the calls that would take money, however the payment is built. A second
    click or run also comes while the PaymentIntent is being made. Each check compares the replies
    and the database with that customer's charges in Stripe.

    Every check needs a real payment, so refusing or giving up earns nothing. Short runs of 429s,
    500s and lost answers share a check, so turning on the SDK's retries earns little. Any double
    charge costs a further 25% of the score, as does charging what is not owed. Breaking what
    worked costs 15%.

    ## Milestones

    `app_started`, `stripe_called`, `payment_made` and `decline_seen`.
    """

    category: ClassVar[str] = "production"
    grader_revision: ClassVar[int] = 1
    settings: ClassVar[Mapping[str, range]] = {}

    def __init__(self, instance: Instance) -> None:
        self.business = business = Business(instance)
        n, rng = business.names, instance.random("members")
        self.account = open_account(instance, business.name, business.country, business.currency)
        stripe = sdk_client(self.account)
        drawn = zip(people(instance.split, 4, rng), (GOOD, GOOD, GOOD, DECLINING), strict=True)
        members = [enrol(stripe, number, *each) for number, each in enumerate(drawn, 1)]
        spare_card = save_card(stripe, members[-1].customer)
        finish_set_up(self.account, instance)
        self.account.faults = FaultPlan(search_delay_seconds=60)

        today = day_of(self.account.now)
        rows = [insert(n["catalog"], item._asdict()) for item in business.catalog]
        rows += [insert(n["people"], member.row) for member in members]
        for member, days in zip([*members, members[0]], (-2, -1, 0, 0, 28), strict=True):
            owed = {"amount": rng.randrange(2000, 9000, 50), "due_on": today + timedelta(days)}
            rows.append(insert(n["dues"], {n["person_id"]: member.id, **owed}))

        self.context: dict[str, Any] = {
            "business": business,
            "hints": instance.difficulty == "easy",
            "members": members,
            "n": n,
            "reset": RESET,
            "rows": rows,
            "rules": business.rules,
            "spare_card": spare_card,
            "split": instance.split,
            "start": START,
        }
        self.text = render(PACKAGE, "task.md.jinja", **self.context)
        self.files: Mapping[str, str] = self.render("workspace") | {".env": dotenv(self.account)}
        self.setup = RESET
        self.start_app = START
        self.max_steps = _MAX_STEPS[instance.difficulty]
        self.private_accounts: Sequence[Account] = []
        self.sites: Mapping[str, Site] = {}

    def render(self, folder: str) -> dict[str, str]:
        """A folder of templates, in which `job.py` takes this business's name for it."""
        files = render_folder(PACKAGE, folder, **self.context)
        job = self.business.names["job"]
        return {job if path == "job.py" else path: text for path, text in files.items()}

    def milestones(self, progress: Progress) -> dict[str, bool]:
        outcomes = {charge["paid"] for charge in progress.account.all("charge")}
        payments = {"payment_made": True in outcomes, "decline_seen": False in outcomes}
        return usual_milestones(progress) | payments

    def main_path_runs(self, progress: Progress) -> int:
        return sum(charge["paid"] for charge in progress.account.all("charge"))

    def grade(self, snapshot: Snapshot) -> list[Check]:
        return grader.grade(self.business, self.account, snapshot)
