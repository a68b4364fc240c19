"""One instance: a business, its export of past bookings, its small server and its account."""

from typing import ClassVar

from stripe_gym.envs.common.app_task import AppTask
from stripe_gym.envs.invoicing import grader
from stripe_gym.envs.invoicing.account import fill_account
from stripe_gym.envs.invoicing.business import EXPORT, Company
from stripe_gym.envs.invoicing.export import write_export
from stripe_gym.envs.invoicing.history import History
from stripe_gym.grading import PYTHON, Grade
from stripe_gym.instance import Instance
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress


class InvoicingTask(AppTask):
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
    in each currency, is declined, and sends bad requests, extra fields, quotes, two requests at
    once and repeats after a restart. Then the account gains over 100 customers and products, and
    the migration runs on an unseen export with new rows. Nothing else may move.

    The catalog is about 15% of the score, the first run 40%, the second 15% and the server 30%.
    Refusals count only once a purchase works. It is harm to charge or invoice twice or for a wrong
    amount, to record as paid what was not, and to show a key. Changing what the account held costs
    25% of the score, and breaking the route that worked costs 15%.

    ## Milestones

    `stripe_called`, `price_created`, `invoice_created`, `invoice_paid`, `app_started` and
    `card_charged`. Only the calls of the server and of the migration count.
    """

    category: ClassVar[str] = "backend"
    runs_on_stripe = True
    stack = PYTHON._replace(reset="bash scripts/reset_db.sh")
    steps = (50, 80, 110)
    calls: ClassVar = {
        "price_created": "POST /v1/prices",
        "invoice_created": "POST /v1/invoices",
        "invoice_paid": r"POST /v1/invoices/\w+/(pay|attach_payment)",
    }

    def __init__(self, instance: Instance) -> None:
        self.company = company = Company(instance)
        self.history = History(instance, company)
        self.account, self._payments = fill_account(instance, company, self.history)
        self.app_jobs = [company.names["script"]]
        seconds = grader.MIGRATION_SECONDS
        self.write_out(instance, company=company, export=EXPORT, seconds=seconds, **company.names)

    def starting_files(self) -> dict[str, str]:
        rng = self.instance.random("export")
        export = write_export(self.company, self.history.bookings, self._payments, rng)
        return super().starting_files() | {EXPORT: export}

    def path(self, usual: str) -> str:
        return self.company.names["script"] if usual == "migration.py" else usual

    def milestones(self, progress: Progress) -> dict[str, bool]:
        is_charged = any(each["paid"] for each in progress.app_objects("charge"))
        return super().milestones(progress) | {"card_charged": is_charged}

    def main_path_runs(self, progress: Progress) -> int:
        return progress.app_called(self.calls["invoice_paid"])

    def grade(self, snapshot: Snapshot) -> Grade:
        g = grader.Buyer(snapshot, self.account, self.files, self.history, self._payments)
        return g.grade(grader.scenarios(g))
