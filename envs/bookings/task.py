"""One instance: a business, its terms, its half-built server and its old system's export."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from stripe_gym.envs.bookings import grader
from stripe_gym.envs.bookings.business import Business
from stripe_gym.envs.bookings.history import OldSystem
from stripe_gym.envs.bookings.terms import Terms
from stripe_gym.envs.common.accounts import (
    DAY,
    day_of,
    dotenv,
    finish_set_up,
    open_account,
    slug,
    start_time,
)
from stripe_gym.envs.common.exports import ExportStyle
from stripe_gym.envs.common.milestones import usual_milestones
from stripe_gym.envs.common.people import people
from stripe_gym.envs.common.templates import render, render_folder
from stripe_gym.grading import Check
from stripe_gym.instance import Instance
from stripe_gym.simulator import Account
from stripe_gym.simulator.currency import major_units
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress, Site

PACKAGE = "stripe_gym.envs.bookings"

_MAX_STEPS = {"easy": 50, "medium": 80, "hard": 100}


class BookingsTask:
    """Import past bookings from a messy CSV, and build routes that sell, list and refund.

    ## Task

    A small Flask and SQLite app lists what a business sells, and nothing more. The agent writes
    the import of the old system's export, and routes to purchase, pay a deposit, pay later, pay a
    balance, list a customer's bookings and refund. Two pages in the workspace specify them. The
    export has mixed date spellings and letter case, blank rows, quoted commas and a duplicate,
    and its payments are in the Stripe account, so that imported bookings can be refunded.

    ## What a seed changes

    The business, its currency (yen too) and its catalog; the names of tables, columns, statuses,
    routes and the export's headers; the rows; how a deposit is worked out; and what a cancellation
    keeps. It also draws the rules that apply:

    - For the routes: a group discount, a booking fee, a daily capacity, idempotency keys, metadata,
      receipts, a saved card for the balance, goodwill refunds, a status filter, and bookings that
      were paid outside Stripe.
    - For the import: surnames first, items by name, amended bookings, the staff's own rows, a row
      of sums, and blank party sizes.

    `test` has its own businesses, names, people and date spellings, one more cancellation policy,
    and above `easy` always a pair of rules that `train` never has together.

    ## Difficulty

    | | Rows seen | Ways to book | Route rules | Import rules | Also |
    |---|---|---|---|---|---|
    | `easy` | 12 | 2 | 1 | 1 | Hints about the usual mistakes |
    | `medium` | 24 | 3 | 3 | 3 | Padded cells, commas in amounts |
    | `hard` | 40 | 3 | 6 | 5 | A byte order mark, CRLF, line breaks in cells |

    ## Grading

    The agent's database and Stripe objects are dropped. Some days later the grader makes a new
    database, adds unseen items, imports an export that is twice as long, and checks every row.
    Then it buys, is declined, pays balances, refunds and refunds again, with cards whose ids tell
    nothing. After each request it reads the database and Stripe's charges and refunds. Last, it
    reconciles the two, and runs the import again.

    A refusal earns its check only if the same route also does its work, so always declining earns
    nothing. Moving money twice and changing another booking each cost 30% of the score, and
    breaking the catalog's route costs 15%.

    ## Milestones

    `app_started`, `stripe_called`, `payment_made` and `refund_made`.
    """

    category: ClassVar[str] = "backend"
    grader_revision: ClassVar[int] = 1
    settings: ClassVar[Mapping[str, range]] = {}

    def __init__(self, instance: Instance) -> None:
        business, terms = Business(instance), Terms(instance)
        style = ExportStyle.draw(instance, day_first=business.country not in ("US", "JP"))
        self.old_system = old = OldSystem(business, terms, style)
        self.account = open_account(instance, business.name, business.country, business.currency)
        self.account.now = start_time(instance) - DAY
        rng = instance.random("history")
        customers = people(instance.split, terms.rows // 2, rng)
        self.past = old.take_bookings(
            self.account, customers, business.catalog, range(1000, 5000), rng
        )
        finish_set_up(self.account, instance)

        currency = business.currency
        self.context: dict[str, Any] = {
            "business": business,
            "catalog": business.catalog,
            "commands": grader.COMMANDS,
            "domain": f"{slug(business.name)}.example.com",
            "h": business.headers,
            "hints": instance.difficulty == "easy",
            "money": lambda amount: f"{major_units(amount, currency)} {currency.upper()}",
            "n": business.names,
            "rules": terms.rules,
            "split": instance.split,
            "style": style,
            "terms": terms,
            "today": day_of(self.account.now),
        }
        self.text = render(PACKAGE, "task.md.jinja", **self.context)
        self.files: Mapping[str, str] = render_folder(PACKAGE, "workspace", **self.context) | {
            ".env": dotenv(self.account),
            "data/export.csv": old.export(self.past, rng),
        }
        self.setup = grader.COMMANDS["reset"]
        self.start_app = grader.COMMANDS["start"]
        self.max_steps = _MAX_STEPS[instance.difficulty]
        self.private_accounts: Sequence[Account] = []
        self.sites: Mapping[str, Site] = {}

    def milestones(self, progress: Progress) -> dict[str, bool]:
        return usual_milestones(
            progress, payment_made="POST /v1/payment_intents.*", refund_made="POST /v1/refunds"
        )

    def main_path_runs(self, progress: Progress) -> int:
        return sum(charge["paid"] for charge in progress.account.all("charge"))

    def grade(self, snapshot: Snapshot) -> list[Check]:
        return grader.grade(self.old_system, self.account, self.past, snapshot)
