"""A month of business on a running product. It keeps the books, and judges nothing.

A product's `traffic` module has `TRAFFIC`, a subclass of `Traffic`. The app may be faulty, or an
agent's, so a story never takes an amount from it: it owes what the handbook says, once the app has
accepted the request. A `Failure` ends that story alone, and becomes a complaint.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.common.people import Person, people
from stripe_gym.envs.products.grader import ProductGrader
from stripe_gym.envs.products.live.books import Amounts, Books, Holder, short_of
from stripe_gym.grading.scorecard import holds
from stripe_gym.simulator.payments import outside
from stripe_gym.simulator.store import Json

G = TypeVar("G", bound=ProductGrader)
Story = Iterator[int]  # It yields how many days pass before it goes on.

DAYS = 30
_OPENS, _HOURS_OPEN, _CLOSES = 7 * HOUR, 10, 22 * HOUR


class Habit(NamedTuple):
    """A kind of story."""

    name: str
    doing: str  # For a complaint, such as "returning a ticket".
    weight: float
    play: Callable[[Any], Story | None]  # It is given the traffic.
    days: int = 0  # The most that it yields in all. A story ends in the month that it began in.
    when: str = ""  # The optional features that it needs.


class Plan(NamedTuple):
    """What a month holds."""

    payments: int  # About so many.
    features: Collection[str]  # The optional ones that customers use.
    at_least: Collection[str] = ()  # Habits that have `times` stories more.
    times: int = 0
    withheld: Collection[str] = ()  # Habits that nobody has yet.
    support: float = 0  # The share of last month's open cases that support takes up.
    module: str = "traffic"  # The product's module whose `TRAFFIC` plays it.
    unnoticed: Collection[str] = ()  # Habits whose people do not see that they are short.


class Complaint(NamedTuple):
    doing: str
    problem: str


@dataclass
class Month:
    """How one went."""

    complaints: list[Complaint] = field(default_factory=list)
    habits: dict[str, set[str]] = field(default_factory=dict)  # Those that each party was in.

    def short_after(self, habit: str, dues: Amounts) -> list[str]:
        """The holders who are short, and were in a story of this habit."""
        return [k for k in short_of(dues) if habit in self.habits.get(Holder.read(k).party, ())]


class Traffic(Generic[G]):
    """One lasts a month. Whatever it needs in a later one goes in `books.memory`."""

    habits: ClassVar[Sequence[Habit]]
    pace: ClassVar[float] = 1  # Stories for each payment that a month should have.

    def __init__(self, g: G, books: Books, plan: Plan) -> None:
        self.g, self.books, self.plan, self.rng = g, books, plan, g.rng
        self.day = 0  # Of the month.
        self._month, self._habit = Month(), ""
        self._waiting: list[list[tuple[str, str, Story]]] = [[] for _ in range(DAYS)]

    def open_month(self) -> None:
        """What staff set up before the first story, if `books.memory` does not have it yet."""

    def close_day(self) -> None:
        """It owes what time alone has brought today. The app has settled, at 22:00."""

    def close_month(self) -> None:
        """What happens after the last delivery. Its events wait for the next deploy."""

    def paid(self) -> Counter[str]:
        """By `Holder.key`. A product adds what stands for money, such as a customer's balance."""
        return self.g.outside(lambda account: self.books.paid(account))

    def is_at_rest(self, charge: Json) -> bool:
        """Whether support may refund this charge, or a bank dispute it. No story may yet use it."""
        return True

    def refund_in_dashboard(self, charge: Json, amount: int) -> Json:
        """This and the next three owe only what they do to others, as to a seller."""
        return self.g.outside(outside.refund_in_dashboard, charge["id"], amount)

    def fail_refund(self, refund: Json) -> None:
        self.g.outside(outside.fail_refund, refund["id"])

    def open_dispute(self, charge: Json, amount: int) -> Json:
        return self.g.outside(outside.open_dispute, charge["id"], amount)

    def close_dispute(self, dispute: Json, won: bool) -> None:
        self.g.outside(outside.close_dispute, dispute["id"], won=won)

    def has(self, condition: str) -> bool:
        return holds(condition, self.plan.features)

    def newcomer(self) -> Person:
        """Names come again, as they do in life. Addresses do not."""
        person = people(self.g.company.split, 1, self.rng)[0]
        while (email := person.email.replace("@", f"{self.rng.randrange(10, 10**4)}@")) in (
            self.books.people
        ):
            pass
        self.know(email, person.name, email)
        return person._replace(email=email)

    def know(self, party: str, name: str, email: str) -> None:
        self.books.people[party] = {"name": name, "email": email}

    def owe(self, party: str, amount: int, currency: str = "") -> None:
        """It is below 0 for a refund or a transfer. All must have moved by the month's end."""
        key = Holder(party, currency or self.g.company.currency).key
        self.books.owed[key] = self.books.owed.get(key, 0) + amount
        self._month.habits.setdefault(party, set()).add(self._habit)

    def dues(self) -> Amounts:
        """What the company owes each holder now. It is below 0 where they have had too much."""
        paid = self.paid()
        paid.subtract(self.books.owed)
        return {key: amount for key, amount in sorted(paid.items()) if amount}

    def play(self, cases: Sequence[Story] = ()) -> Month:
        """`cases` are stories of support's, which begin on the first day."""
        g, first = self.g, (self.g.account.now // DAY + 1) * DAY
        self._waiting[0] = [("", "writing to support", each) for each in cases]
        self._schedule()
        for day, stories in enumerate(self._waiting):
            self.day = day
            self._wait_until(first + self.day * DAY + _OPENS)
            self._try("opening the site", g.revive)
            if not self.day:
                self._try("setting up the month", self.open_month)
            self.rng.shuffle(stories)
            moments = sorted(self.rng.randrange(_HOURS_OPEN * HOUR) for _ in stories)
            for moment, (self._habit, doing, story) in zip(moments, stories, strict=True):
                self._wait_until(first + self.day * DAY + _OPENS + moment)
                self._try(doing, partial(self._go_on, doing, story))
            self._habit = ""
            self._wait_until(first + self.day * DAY + _CLOSES)
            self._try("receiving Stripe's events", g.settle)
            self._try("closing the day", self.close_day)
        met = self._month.habits.items()
        self.books.unaware += [p for p, its in met if not its.isdisjoint(self.plan.unnoticed)]
        self.books.months += 1
        self.books.dues = self.dues()
        return self._month

    def _schedule(self) -> None:
        plan = self.plan
        usual = [h for h in self.habits if self.has(h.when) and h.name not in plan.withheld]
        count = round(plan.payments * self.pace)
        drawn = self.rng.choices(usual, [each.weight for each in usual], k=count)
        drawn += [each for each in usual if each.name in plan.at_least] * plan.times
        for habit in drawn:
            story = habit.name, habit.doing, self._story(habit)
            self._waiting[self.rng.randrange(DAYS - habit.days)].append(story)

    def _story(self, habit: Habit) -> Story:
        yield from habit.play(self) or ()

    def _go_on(self, doing: str, story: Story) -> None:
        if days := next(filter(None, story), 0):
            self._waiting[self.day + days].append((self._habit, doing, story))

    def _try(self, doing: str, steps: Callable[[], object]) -> None:
        if problem := self.g.attempt(steps):
            self._month.complaints.append(Complaint(doing, problem))

    def _wait_until(self, moment: int) -> None:
        self.g.wait(max(moment - self.g.account.now, 0))
