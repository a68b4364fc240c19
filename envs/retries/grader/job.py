"""The billing job's checks. Customers share its runs, and each meets one kind of trouble."""

import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from stripe_gym.envs.common.accounts import DAY, HOUR, day_of
from stripe_gym.envs.retries.grader.network import (
    BLIPS,
    Fault,
    answer_lost,
    lasting,
    rate_limited,
    server_error,
)
from stripe_gym.envs.retries.grader.office import Office, first, first_named, unless
from stripe_gym.envs.retries.members import DECLINING, GOOD, Member

_RUN_SECONDS = 180  # Several outages, each of which may take 20.
_RUN_PATIENCE = 8  # Under the ten seconds that Stripe may take to answer.
_MOST_HELD_ROWS = 6
_EXIT_FILE = "/tmp/job.exit"


class Job:
    def __init__(self, office: Office) -> None:
        self.office, self.network, self.n = office, office.network, office.n
        self._command = f"python {self.n['job']}"
        self._ids = iter(office.rng.sample(range(100, 10_000), 50))
        self._table: list[dict[str, Any]] = []  # As the last run left it.
        self._has_hung = False
        self._last_run_seconds = 0.0
        # What is judged after the last run, by the check's name and weight.
        self._later: dict[tuple[str, int], Callable[[], str]] = {}

    def check(self) -> None:
        office = self.office
        untroubled = self._owing(days_ago=0)
        early = office.new_member()
        self._add_row(early, office.rng.randrange(2000, 9000), days_ago=-20)
        outage_exit = self._first_run()
        problem = self._unpaid(untroubled)
        office.broken += [f"the job missed an untroubled row: {problem}"] if problem else []

        batch, late = self._killed_runs()
        office.wait(2 * DAY if "expiry" in office.rules else HOUR)
        last_exit = self._run()
        needs = {name: office.check(name, w, judge()) for (name, w), judge in self._later.items()}
        not_resumed = needs["job: killed just after a charge"]
        # The starting job survives this kill, so it counts only if an outage misses nobody either.
        office.check(
            "job: killed just before a charge, it misses nobody",
            3,
            *map(self._unpaid, batch),
            needs["job: a row that met an outage is charged later"],
        )
        if late:
            office.check("job: the next run is days later", 3, self._unpaid(late), not_resumed)
        if "exit_status" in office.rules:
            found, wanted = [outage_exit, last_exit], [str(office.business.unsettled_exit), "0"]
            problem = unless(found == wanted, f"expected the statuses {wanted}, not {found}")
            office.check("job: its exit status", 2, not_resumed, problem)
        if "overlap" in office.rules:
            office.check("job: two runs at once", 3, not_resumed or self._overlap())
        if self._statuses(early) != [self.n["is_due"]]:
            office.broken.append("the job changed a row that is not due")

    def _first_run(self) -> str:
        """Judges what one run must settle, and notes what the next must. Returns its exit."""
        office, network = self.office, self.network
        blips = {name: self._owing(fault, fault) for name, fault in BLIPS.items()}
        twins = self._owing(answer_lost, rows=2)
        cut_off = self._owing(*lasting(server_error, rate_limited))
        declined = self._owing(card=DECLINING)
        stubborn = self._owing(card=DECLINING) if "decline_once" in office.rules else None
        switcher = self._owing(*lasting(answer_lost)) if "card_switch" in office.rules else None
        if "saved_errors" in office.rules:
            saved = [
                self._owing(network.saved_error),
                self._owing(network.saved_error_after_paying),
            ]
            self._judge_later("a 500 that is replayed for its key", 3, *saved)

        status = self._run()
        problem = first_named({name: self._unpaid(member) for name, member in blips.items()})
        rides_out = office.check("job: rides out blips", 4, problem)
        office.check("job: two equal rows are both charged", 2, self._unpaid(twins), rides_out)
        left = first(self._not_marked(cut_off, "is_due"), office.hammered(cut_off))
        self._judge_later("a row that met an outage is charged later", 3, cut_off, problem=left)
        marked = self._not_marked(declined, "is_declined")
        self._change_card(declined)
        self._judge_later("declined, and then paid with another card", 4, declined, problem=marked)
        if switcher:
            self._change_card(switcher)
            self._judge_later("another card while the outcome is unknown", 3, switcher)
        if stubborn:
            self._later["job: a declined card is left alone", 2] = lambda: first(
                unless(not self._unpaid(declined), "a new card must be charged first"),
                self._not_marked(stubborn, "is_declined"),
                unless(len(office.charges(stubborn)) == 1, "it was not tried exactly once"),
            )
        return status

    def _killed_runs(self) -> tuple[list[Member], Member | None]:
        """Two runs that die halfway. Returns their customers, and one whose answers are lost."""
        office, network = self.office, self.network
        batch = [self._owing() for _ in range(5)]
        # Its row comes first, so that it is reached before the kill.
        late = self._owing(row_id=50) if "expiry" in office.rules else None
        killed = []
        for kill in (network.kill_after, network.kill_before):
            office.wait(HOUR)
            unpaid = [each.customer for each in batch if not office.payments(each)]
            network.plan_for_any(unpaid, [None, kill])
            if late:
                network.plan(late.customer, lasting(answer_lost))
            killed.append(self._run() == "killed")
        # Whichever customers the kills met, a repeat is the first's harm and a gap the second's.
        self._later["job: killed just after a charge", 4] = lambda: first(
            unless(killed[0], "it never got halfway"),
            unless(all(len(office.payments(each)) < 2 for each in batch), "a row was paid twice"),
            *(self._unpaid(each) for each in batch if office.payments(each)),
        )
        return batch, late

    def _overlap(self) -> str:
        self.office.wait(HOUR)
        rival = self.network.overtaken_by(
            lambda: self.office.trial.run(self._command, _RUN_SECONDS), _RUN_PATIENCE
        )
        # On a busy machine the rival may still be starting when one call has been held its longest.
        rows = min(2 + int(2 * self._last_run_seconds / _RUN_PATIENCE), _MOST_HELD_ROWS)
        members = [self._owing(rival) for _ in range(rows)]
        for member in members[::2]:
            self.network.strike_early(member.customer)
        self._run()
        return first(*map(self._unpaid, members))

    def _run(self) -> str:
        """Runs the job through the planned trouble, and returns its exit status."""
        if self._has_hung:
            return "hung"
        trial = self.office.trial
        self.office.save()
        command = f"rm -f {_EXIT_FILE}; {self._command}; echo $? >{_EXIT_FILE}"
        began = time.monotonic()
        trial.run(command, _RUN_SECONDS)
        self._last_run_seconds = time.monotonic() - began
        was_killed = self.network.crash is not None
        self.network.mend()
        self._table = self.office.sql(f"SELECT * FROM {self.n['dues']}")
        status = (trial.read(_EXIT_FILE) or b"")[:8].decode(errors="replace").strip()
        self._has_hung = not (was_killed or status)
        return "killed" if was_killed else status or "hung"

    def _owing(
        self, *faults: Fault, card: str = GOOD, rows: int = 1, days_ago: int = 3, row_id: int = 0
    ) -> Member:
        member, amount = self.office.new_member(card), self.office.rng.randrange(2000, 9000)
        for _ in range(rows):
            self._add_row(member, amount, days_ago, row_id)
        self.office.owed[member.customer] += [amount] * rows
        self.network.plan(member.customer, faults)
        return member

    def _add_row(self, member: Member, amount: int, days_ago: int, row_id: int = 0) -> None:
        row: dict[str, object] = {"id": row_id or next(self._ids), self.n["person_id"]: member.id}
        due_on = day_of(self.office.trial.account.now) - timedelta(days_ago)
        self.office.add("dues", row | {"amount": amount, "due_on": due_on})

    def _change_card(self, member: Member) -> None:
        card, table = self.office.new_card(member), self.n["people"]
        self.office.sql(f"UPDATE {table} SET card_on_file = '{card}' WHERE id = {member.id}")

    def _judge_later(self, name: str, weight: int, *members: Member, problem: str = "") -> None:
        self._later[f"job: {name}", weight] = lambda: first(problem, *map(self._unpaid, members))

    def _rows(self, member: Member) -> list[dict[str, Any]]:
        n = self.n
        return [row for row in self._table if row.get(n["person_id"]) == member.id]

    def _statuses(self, member: Member) -> list[Any]:
        return [row.get("status") for row in self._rows(member)]

    def _not_marked(self, member: Member, status: str) -> str:
        found = self._statuses(member)
        return unless(found == [self.n[status]], f"expected {self.n[status]!r}, not {found}")

    def _unpaid(self, member: Member) -> str:
        return self.office.unpaid(member, self._rows(member))
