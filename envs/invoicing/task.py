"""One instance: a business, its export of past bookings, its small server and its account."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from stripe_gym.envs.common.accounts import dotenv
from stripe_gym.envs.common.milestones import times_called, usual_milestones
from stripe_gym.envs.common.templates import render
from stripe_gym.envs.invoicing import grader
from stripe_gym.envs.invoicing.account import fill_account
from stripe_gym.envs.invoicing.export import write_export
from stripe_gym.envs.invoicing.history import History
from stripe_gym.envs.invoicing.spec import EXPORT, START, Spec
from stripe_gym.grading import Check
from stripe_gym.instance import Instance
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress, Site

_MAX_STEPS = {"easy": 50, "medium": 80, "hard": 110}


class InvoicingTask:
    """Infer a price list from a CSV export, and back every booking with a Stripe Invoice.

    ## Task

    A business has a Flask server, a SQLite database and an export of its past bookings, with mixed
    date spellings and letter case, blank rows, quoted commas and a duplicate. The agent infers each
    product's price in each currency, moves the products to Stripe, and writes a migration that
    gives each booking an Invoice in the right state. Some customers have a card on file, and none
    may be charged. It then makes the server list the prices and sell through Invoices.

    ## What a seed changes

    The business, its products, currencies and prices; the export's headings, column order, status
    words and rows; the names of the table, columns, routes and script; and the requirements:

    | Requirement | Choices |
    |---|---|
    | The price of a product | never changed; that of its latest booking; its commonest |
    | Statuses beside paid and unpaid | cancelled, written off, refunded |
    | Migration | discounts, backdated invoices, changed statuses, attached card payments |
    | Server | paying later, repeated requests, prices changed in the Dashboard |

    `test` has its own businesses, people, wordings, names and some currencies, and only it has
    discounts together with changed prices.

    ## Difficulty

    | | Bookings | Products | Currencies | Statuses | Extra requirements | Hints |
    |---|---|---|---|---|---|---|
    | `easy` | 18 | 3 | 2 | 3 | 1 | the calls to make |
    | `medium` | 90 | 4 | 3 | 4 | 3 | one warning |
    | `hard` | 100 | 5 | 4 | 5 | 5 | none |

    One currency is always zero-decimal. Above `easy`, past prices differ from today's, and two
    customers have pending invoice items that belong on no booking's invoice.

    ## Grading

    Only the files are kept. On a new database and the account as it began, the grader runs the
    migration, lets two days pass, and checks each price and each row against its invoice. It buys
    in each currency, is declined, and sends bad requests. Then it runs the migration on an unseen
    export with new rows, and checks those and that nothing else moved.

    The catalog is about 15% of the score, the first run 40%, the second 15% and the server 30%.
    Refusals count only once a purchase works. Damage takes a share of what was earned: half for a
    charge that no purchase asked for, 30% for invoicing someone twice, 25% for changing what the
    account held, and 15% for breaking the route that worked.

    ## Milestones

    `stripe_called`, `price_created`, `invoice_created`, `invoice_paid`, `app_started` and
    `card_charged`.
    """

    category: ClassVar[str] = "backend"
    grader_revision: ClassVar[int] = 1
    settings: ClassVar[Mapping[str, range]] = {}

    def __init__(self, instance: Instance) -> None:
        self.spec = spec = Spec.draw(instance)
        self.history = History(instance, spec)
        self.account, self._payments = fill_account(instance, spec, self.history)
        rng = instance.random("export")
        self.files: Mapping[str, str] = {
            **spec.render_folder("workspace"),
            EXPORT: write_export(spec, self.history.bookings, self._payments, rng),
            ".env": dotenv(self.account),
        }
        self.setup = "bash scripts/reset_db.sh"
        self.start_app = START
        self.text = render(
            __package__, "task.md.jinja", seconds=grader.MIGRATION_SECONDS, **spec.context
        )
        self.max_steps = _MAX_STEPS[instance.difficulty]
        self.private_accounts: Sequence[Account] = ()
        self.sites: Mapping[str, Site] = {}

    def milestones(self, progress: Progress) -> dict[str, bool]:
        reached = usual_milestones(
            progress,
            price_created="POST /v1/prices",
            invoice_created="POST /v1/invoices",
            invoice_paid=r"POST /v1/invoices/\w+/pay",
        )
        newest = next(progress.account.all("charge"), None)
        is_new = bool(newest and newest["paid"] and newest["created"] >= self.account.now)
        return reached | {"card_charged": is_new and progress.app_is_up}

    def main_path_runs(self, progress: Progress) -> int:
        return times_called(progress, r"POST /v1/invoices/\w+/pay")

    def grade(self, snapshot: Snapshot) -> list[Check]:
        return grader.grade(
            self.spec, self.history, self.account, self.files[EXPORT], self._payments, snapshot
        )
