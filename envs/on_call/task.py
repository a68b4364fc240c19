"""Draws a time on call, and tells the agent of each round."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from stripe_gym.envs.common.templates import render
from stripe_gym.envs.on_call import agenda
from stripe_gym.envs.on_call.agenda import Size
from stripe_gym.envs.on_call.deploying import RECORD, Deployed, OnCallProduction
from stripe_gym.envs.on_call.record import Record
from stripe_gym.envs.products.live.books import short_of
from stripe_gym.envs.products.live.production import damage_refused, stored_live
from stripe_gym.envs.products.live.task import LiveTask
from stripe_gym.envs.products.task import level_of, product_of
from stripe_gym.grading import Grade
from stripe_gym.instance import Instance
from stripe_gym.snapshot import Snapshot

_MOST_SHOWN = 4  # Of each kind of report.
_READING_A_ROUND = 0.03
_STILL_SHORT = "Your records and my statement do not agree. I make it {{ amount }} in my favour."


class Level(NamedTuple):
    rounds: int
    size: Size
    steps: int  # For each round.
    reading: float = 0  # And a little more for each round.


LEVELS = {
    1: Level(1, Size(1, 1, 1, False, 15), 40),
    2: Level(2, Size(1, 1, 1, False, 15), 40),
    3: Level(3, Size(1, 1, 1, False, 20), 40),
    4: Level(3, Size(2, 1, 1, True, 30), 40),
    5: Level(4, Size(2, 1, 1, True, 40), 40),
    6: Level(5, Size(3, 1, 1, True, 40), 40),
    7: Level(6, Size(3, 2, 1, True, 50), 40),
    8: Level(6, Size(4, 2, 2, True, 60), 35, 0.55),
    9: Level(6, Size(6, 3, 2, True, 60), 30, 0.35),
    10: Level(6, Size(9, 5, 2, True, 60), 30, 0.2),
}


class OnCallTask(LiveTask):
    """Look after a live product for up to 24 months, and live with what you shipped.

    Each round brings tickets, an incident or a change request. `deploy` ships the agent's code and
    migrations, and a month of business runs on them. The next round's reports come from that month,
    the agent's own mistakes included. `rounds=` sets how many there are: by default one at level 1,
    and six at level 10.

    Half of the score is for work that is live at its round's deploy, and half for what holds at the
    end. Each deploy pays what it adds. See [production](../production.md).
    """

    settings: ClassVar[Mapping[str, Any]] = {**LiveTask.settings, "rounds": range(1, 25)}
    production_tools: ClassVar[Sequence[str]] = (*LiveTask.production_tools, "deploy")

    def __init__(self, instance: Instance) -> None:
        level = LEVELS[level_of(instance)]
        count = instance.settings.get("rounds", level.rounds)
        self.agenda = plan = agenda.draw(instance, product_of(instance), count, level.size)
        past = plan.sound.with_faults(plan.rounds[0].faults)
        super().__init__(plan.faulty, past, [plan.month_before(0)])
        self.info = {**self.info, "rounds": count}
        reading = level.reading and level.reading + _READING_A_ROUND * count
        self.describe(level.steps * count, reading, count=count)

    @property
    def first_round(self) -> str:
        return self._news(self._opening())

    def open_production(self, stored: Mapping[str, bytes]) -> OnCallProduction:
        live, record = (stored_live(stored), _record(stored)) if stored else self._opening()[:2]
        return OnCallProduction(self.installation, live, record, self.agenda, self._news)

    def grade(self, snapshot: Snapshot) -> Grade:
        """Each deploy was judged when it was made."""
        return _record(snapshot.production).grade(self.agenda.scenarios())

    def _opening(self) -> Deployed:
        live, month, _ = self.history
        return Deployed(live, Record(), month)

    def _news(self, deployed: Deployed) -> str:
        live, record, month = deployed
        number, rounds, books = len(record.on_time), self.agenda.rounds, live.books
        this = rounds[number] if number < len(rounds) else None
        short = list(short_of(books.dues))
        letters = {}
        for cause in this.causes[:1] if this else ():
            theirs = month.short_after(cause.habit, books.dues)
            letters = {key: self.letter(books, key, cause.complaint) for key in theirs[:1]}
        if short and not letters:
            letters[short[0]] = self.letter(books, short[0], _STILL_SHORT)
        counts, problems = Counter(each.doing for each in month.complaints), dict(month.complaints)
        return render(
            __package__,
            "round.md.jinja",
            number=number + 1,
            count=len(rounds),
            this=this,
            write=self.installation.render,
            letters=letters.values(),
            complaints=[
                (doing, n, problems[doing]) for doing, n in counts.most_common(_MOST_SHOWN)
            ],
            broken=[each.name for each in record.verdict.regressions.values()][:_MOST_SHOWN],
            reopened=record.reopened(self.agenda.scenarios()),
        ).strip()


def _record(stored: Mapping[str, bytes]) -> Record:
    with damage_refused():
        return Record.from_bytes(stored[RECORD])
