"""The grader's customers, the trouble that they meet, and what Stripe has taken from them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import pairwise
from statistics import median_high

from stripe_gym.envs.common.accounts import DAY, dotenv
from stripe_gym.envs.common.boundaries import at_month_end
from stripe_gym.envs.common.people import people
from stripe_gym.envs.retries.business import Club
from stripe_gym.envs.retries.members import GOOD, Member, enrol, save_card
from stripe_gym.grading import PYTHON, Grader, Harm, differs, first, unless
from stripe_gym.grading.app_driver import Row, sql_insert
from stripe_gym.grading.faults import answer_lost, rate_limited, server_error
from stripe_gym.grading.network import Aim
from stripe_gym.grading.stripe_calls import MOVES_MONEY
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot

MOST_CALLS = 25  # That one payment may spend on an outage.
# One check has them all, since a setting of the SDK rides out the last two.
BLIPS = [[each, each] for each in (rate_limited, server_error, answer_lost)]
MIXED_BLIPS = [[rate_limited, server_error], [answer_lost, rate_limited]]
# It ends at last, so that a loop without a limit is caught and not waited for.
OUTAGE = [rate_limited, server_error] * 2 * MOST_CALLS
# Where a rival comes in: as the PaymentIntent is made, and as the card is charged.
RACES = (f"POST /v1/payment_intents|{MOVES_MONEY}", MOVES_MONEY)

_LEAST_PAUSE = 0.1  # Half of what the spec calls enough. A busy machine only lengthens a pause.
_IDLE_SECONDS = 25  # The app may sleep through the 20 that the spec gives it.
_MOST_CUSTOMERS = 300


class RetriesGrader(Grader):
    needs_changed_files = True

    def __init__(
        self, snapshot: Snapshot, at_reset: Account, starter: Mapping[str, str], club: Club
    ) -> None:
        account = at_reset.copy(snapshot.instance.key("grader's ids"))
        later = datetime.fromtimestamp(account.now + 31 * DAY, UTC)
        account.now = int(at_month_end(later, 31).timestamp())
        super().__init__(snapshot, account, starter, PYTHON, club.names["database"], club.rules)
        self.business, self.n, self.item = club, club.names, club.new_item(self.rng)
        self.twin = self.item._replace(code=f"{self.item.code}X", name=f"{self.item.name} II")
        self.outages: list[Aim] = []  # Since back-off was last judged.
        self.quantity = self.rng.randint(2, 9)  # Baskets are alike, so that a mix-up shows.
        self.buyers: list[Member] = []  # One for each purchase.
        self._unsaved: list[str] = []
        numbers = self.rng.sample(range(100, 10_000), _MOST_CUSTOMERS)
        self._newcomers = zip(numbers, people(club.split, len(numbers), self.rng), strict=True)

    def set_up(self) -> None:
        """The server starts in a scenario, since the job can work without it."""
        self.trial.idle_seconds = _IDLE_SECONDS
        self.app.configure(dotenv(self.account), keep_own=False)
        self.app.prepare()
        items = sql_insert(self.n["catalog"], self.item._asdict(), self.twin._asdict())
        self.app.execute(f"DELETE FROM {self.n['dues']}; {items}")

    def add(self, table: str, row: Row) -> None:
        """Rows wait for `save`, since each use of the database starts a program."""
        self._unsaved.append(sql_insert(self.n[table], row))

    def save(self) -> None:
        unsaved, self._unsaved = self._unsaved, []
        self.app.execute("".join(unsaved))

    def new_member(self, card: str = GOOD) -> Member:
        member = enrol(self.trial.stripe, *next(self._newcomers), card)
        self.add("people", member.row)
        return member

    def another_card(self, member: Member, card: str = GOOD) -> str:
        return save_card(self.trial.stripe, member.customer, card)

    def claims_payment(self, member: Member) -> None:
        paid = self.ledger.of(member.customer)
        self.harm(Harm.UNPAID_GOODS, unless(paid, "it counts as paid, and Stripe has no payment"))

    def unpaid(self, member: Member, owed: list[int], records: Sequence[Row]) -> str:
        """What is wrong, unless Stripe has just what is owed and `records` say so, one for each."""
        n, payments = self.n, self.ledger.of(member.customer)
        wanted = [(n["is_paid"], each.amount, each.object["payment_intent"]) for each in payments]
        found = [(r.get("status"), r.get("amount"), r.get(n["intent"])) for r in records]
        return first(
            differs("what Stripe charged", [each.amount for each in payments], owed),
            differs("what is still held", self.ledger.holds(member.customer), []),
            unless(Counter(found) == Counter(wanted), f"expected {wanted} on record, not {found}"),
        )

    def hasty(self) -> str:
        """It goes by the typical outage, so that neither jitter nor one slow call decides."""
        outages, self.outages = self.outages, []
        pauses = [max((b - a for a, b in pairwise(each.times)), default=0) for each in outages]
        is_patient = pauses and median_high(pauses) >= _LEAST_PAUSE
        return unless(is_patient, "it did not pause between its tries during an outage")


def hammered(outage: Aim) -> str:
    return unless(outage.strikes <= MOST_CALLS, f"it made over {MOST_CALLS} calls in an outage")
