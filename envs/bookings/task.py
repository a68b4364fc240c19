"""One instance: a business, its terms, its half-built server and its old system's export."""

from typing import ClassVar

from stripe_gym.envs.bookings import grader
from stripe_gym.envs.bookings.business import Venue
from stripe_gym.envs.bookings.history import OldSystem
from stripe_gym.envs.bookings.terms import Terms
from stripe_gym.envs.common.accounts import DAY, day_of, finish_set_up, start_time
from stripe_gym.envs.common.app_task import AppTask
from stripe_gym.envs.common.exports import ExportStyle
from stripe_gym.envs.common.people import people
from stripe_gym.grading import Grade
from stripe_gym.instance import Instance
from stripe_gym.snapshot import Snapshot


class BookingsTask(AppTask):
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
    database, adds unseen items, imports a longer export in which one customer has over 100
    bookings, and checks every row. Then it buys, is declined, pays balances and refunds, with cards
    whose ids tell nothing, and reads the database and Stripe after each request. It reconciles the
    two, and imports a still newer export.

    Each route also gets extra fields, quotes in its texts and a lost answer from Stripe. Balances,
    cancellations and requests with one `Idempotency-Key` are sent twice at once, and again after a
    restart. Two customers ask for the last places at once, and a balance crosses a cancellation.

    A refusal earns its check only if the same route also does its work. It is harm to move or
    agree a wrong amount, to record a payment that Stripe did not take, to show another customer's
    booking, and to show a key. Changing another booking costs 30% of the score, and breaking the
    catalog's route costs 15%.

    ## Milestones

    `app_started`, `stripe_called`, `payment_made` and `refund_made`. Only the server's calls count.
    """

    category: ClassVar[str] = "backend"
    runs_on_stripe = True
    steps = (50, 80, 100)
    calls: ClassVar = {
        "payment_made": "POST /v1/payment_intents.*",
        "refund_made": "POST /v1/refunds",
    }

    def __init__(self, instance: Instance) -> None:
        business, terms = Venue(instance), Terms(instance)
        style = ExportStyle.draw(instance, day_first=business.country not in ("US", "JP"))
        self.old_system = old = OldSystem(business, terms, style)
        self.account = business.open_account()
        self.account.now = start_time(instance) - DAY
        rng = instance.random("history")
        customers = people(instance.split, terms.rows // 2, rng)
        self.past = old.take_bookings(
            self.account, customers, business.catalog, range(1000, 5000), rng
        )
        finish_set_up(self.account, instance)
        self._export = old.export(self.past, rng)
        self.write_out(
            instance,
            business=business,
            catalog=business.catalog,
            domain=business.domain,
            h=business.headers,
            import_command=grader.IMPORT,
            money=business.money,
            n=business.names,
            rules=terms.rules,
            style=style,
            terms=terms,
            today=day_of(self.account.now),
        )

    def starting_files(self) -> dict[str, str]:
        return super().starting_files() | {grader.EXPORT: self._export}

    def grade(self, snapshot: Snapshot) -> Grade:
        shopper = grader.Shopper(snapshot, self.account, self.files, self.old_system, self.past)
        return shopper.grade(grader.scenarios(self.old_system.terms))
