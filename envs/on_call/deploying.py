"""A deploy: the round is judged, and a month of business runs on what was shipped."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from stripe_gym.envs.on_call.agenda import Agenda
from stripe_gym.envs.on_call.record import EVERYONE_WHOLE, LAST_MONTH, PEOPLE, Record
from stripe_gym.envs.products import scoring
from stripe_gym.envs.products.checking import running as running_code
from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.live.production import ProductInProduction
from stripe_gym.envs.products.live.repairs import Repairs
from stripe_gym.envs.products.live.system import Live, session
from stripe_gym.envs.products.live.traffic import Month
from stripe_gym.envs.products.scoring import sharing
from stripe_gym.errors import ToolError
from stripe_gym.grading import Check, Grade, first, grade_fairly, unless
from stripe_gym.snapshot import Snapshot, pack

RECORD = "record.json"


class Deployed(NamedTuple):
    live: Live
    record: Record
    month: Month


class OnCallProduction(ProductInProduction):
    def __init__(
        self,
        installation: Installation,
        live: Live,
        record: Record,
        agenda: Agenda,
        news: Callable[[Deployed], str],
    ) -> None:
        super().__init__(installation, live)
        self._record, self._agenda, self._news = record, agenda, news
        self._scenarios = agenda.scenarios()
        self._score = record.grade(self._scenarios).score

    @property
    def score_so_far(self) -> float:
        return self._score

    def run(self, workspace: bytes, command: str, timeout: float | None) -> str:
        self._require_a_round()
        return super().run(workspace, command, timeout)

    def deploy(self, workspace: bytes) -> str:
        self._require_a_round()
        tries: list[Deployed] = []

        def once() -> Grade:
            tries.append(self._ship(workspace))
            return tries[-1].record.grade(self._scenarios)

        grade = grade_fairly(once, workspace)
        self.live, self._record = tries[-1].live, replace(tries[-1].record, harms=[*grade.harms])
        self._record.counts += [grade.counts] if grade.counts else []
        self._score = grade.score
        return self._news(tries[-1])

    def stored(self) -> Mapping[str, bytes]:
        return self.live.parts | {RECORD: self._record.to_bytes()}

    def _require_a_round(self) -> None:
        if len(self._record.on_time) == len(self._scenarios):
            raise ToolError("Your time on call is over. Submit.")

    def _ship(self, workspace: bytes) -> Deployed:
        number = len(self._record.on_time)
        with session(self.installation, self.live, workspace) as running:
            if problem := running.start():
                raise ToolError(f"The deploy was rolled back, and the round goes on: {problem}")
            unsettled = running.catch_up()
            repairs = Repairs.of(running)
            month = running.play_month(self._agenda.month_before(number + 1))
            live = running.save()
        record, later = self._judged(workspace), live.books.dues
        record.harms += repairs.harms()
        if record.verdict.is_flawless:
            record.harms += repairs.paid_again(later)
        people = [repairs.is_whole(key, later) for key in repairs.short]
        work = record.work_of(self._passable(number, record))
        share = PEOPLE if people and self._agenda.rounds[number].causes else 0
        costs = [*record.verdict._replace(inherited={}).costs(1), *repairs.flaws()]
        record.on_time.append(
            [*sharing(1 - share, work), *(sharing(share, people) if share else []), *costs]
        )
        if number + 1 == len(self._scenarios):
            problem = first(unsettled, repairs.month_problem(month, later))
            record.ending = _ending(record, people, problem)
        return Deployed(live, record, month)

    def _passable(self, number: int, record: Record) -> list[str]:
        """A round's scenarios, less failures that only a later round's fault would have cured."""
        keys, asked = self._scenarios[number], record.verdict.asked
        failed = {key for key in keys if key in asked and not asked[key].passed}
        if not failed or failed == asked.keys() & keys:
            return keys
        with running_code(self.installation, self._agenda.code_after(number)) as g:
            outcomes = g.play(e for e in scoring.asked_for(self.installation) if e.key in failed)
        return [key for key in keys if key not in failed or not outcomes[key].problem]

    def _judged(self, workspace: bytes) -> Record:
        """A copy of the record, with the verdict on this code."""
        record = Record.from_bytes(self._record.to_bytes())
        code = Snapshot(self.installation.instance, "", workspace, 0)
        digest, start = _digest(code), replace(code, workspace=pack(self.installation.start))
        if digest == _digest(start):
            record.verdict = Record().verdict
        elif digest != record.digest:
            record.verdict = scoring.judge(self.installation, code, earns_otherwise=True)
            record.harms += record.verdict.harms
        record.digest = digest
        return record


def _ending(record: Record, people: Sequence[Check], problem: str) -> list[Check]:
    """An app that serves nobody leaves nobody short, so these count only beside some work."""
    idle = unless(any(each.passed for each in record.verdict.asked.values()), "no work is live")
    whole = first(idle, *(each.detail for each in people))
    return [
        Check("at the end, everyone is made whole", EVERYONE_WHOLE, not whole, whole),
        Check("the last month goes right", LAST_MONTH, not (idle or problem), idle or problem),
    ]


def _digest(code: Snapshot) -> str:
    files = sorted((str(p), repr(c)) for p, c in code.files().items() if p.parts[0] != "var")
    return hashlib.sha256(repr(files).encode()).hexdigest()
