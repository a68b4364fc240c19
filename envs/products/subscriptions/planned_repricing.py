"""The months before a price rise. They end with subscriptions in every state, and with promises.

`books.memory` gains, by email, the day on which each account was `opened`, the day until which it
has been `promised` its prices, and who is `behind` with a payment.
"""

from datetime import date

from stripe_gym.envs.common.templates import package_data
from stripe_gym.envs.products.live.support_notes import for_split, writers
from stripe_gym.envs.products.live.traffic import DAYS, Story
from stripe_gym.envs.products.subscriptions.planned_stories import falling_behind, staged
from stripe_gym.envs.products.subscriptions.scenarios.amounts import days
from stripe_gym.envs.products.subscriptions.traffic import SubscriptionsTraffic
from stripe_gym.envs.products.subscriptions.traffic_subscribers import Subscriber
from stripe_gym.envs.products.subscriptions.traffic_verbs import Desk, has_room

_LONGEST_CASE = 5  # Days.


def is_behind(t: Desk) -> Story:
    s = yield from falling_behind(t)
    t.books.memory.setdefault("behind", []).append(s.email)


def plans_a_downgrade(t: Desk) -> Story:
    yield DAYS - t.rng.randint(1, 6)
    t.downgrade(t.regular(lambda each: each.terms.plan == "team" and has_room(each), "team"))


def is_promised(t: Desk) -> None:
    s, until = _caller(t), _some_day(t)
    _promise(t, s, until)
    _note(t, s, "until", until)


def is_promised_for_good(t: Desk) -> None:
    _promise(t, s := _caller(t), date.max)
    _note(t, s, "for_good")


def hears_again(t: Desk) -> Story:
    s, kind = _caller(t), t.g.pick(("withdrawn", "moved", "granted"))
    number = _note(t, s, "asked" if kind == "granted" else "until", _some_day(t))
    yield t.rng.randint(1, _LONGEST_CASE)
    until = _some_day(t)
    _promise(t, s, date.min if kind == "withdrawn" else until)
    _note(t, s, kind, until, number)


def is_promised_nothing(t: Desk) -> None:
    for kind in (t.g.pick(("asked", "refused")), "other", "other"):
        _note(t, _caller(t), kind, _some_day(t))


def _caller(t: Desk) -> Subscriber:
    """One that no note is about yet."""
    known = {each["party"] for each in t.books.notes}
    free = [s for s in t.subscribers.values() if s.is_steady and s.email not in known]
    return t.g.pick(free) if free else t.new_subscriber("team")


def _some_day(t: Desk) -> date:
    """After the month, and before the second renewal from then."""
    return t.g.today + days(DAYS - t.day + t.rng.randint(12, 55))


def _promise(t: Desk, s: Subscriber, until: date) -> None:
    t.books.memory.setdefault("promised", {})[s.email] = until.isoformat()


def _note(t: Desk, s: Subscriber, kind: str, day: date = date.max, case: int = 0) -> int:
    """Returns its number."""
    notes, rng = t.books.notes, t.rng
    number: int = (notes[-1]["number"] if notes else rng.randrange(1000, 8000)) + rng.randint(1, 4)
    wordings = for_split(package_data(__package__, "planned_notes.toml")[kind], t.g.company.split)
    text = rng.choice(wordings).format(
        who=rng.choice((s.email, f"{s.name} ({s.email})", f"{s.name} (account {s.id})")),
        day=rng.choice((f"{day}", f"{day.day} {day:%B %Y}", f"{day:%b} {day.day}, {day.year}")),
        case=case,
    )
    writer = rng.choice([name for name, each in writers().items() if not each.get("hands_over")])
    at = t.g.account.now
    notes.append({"number": number, "at": at, "by": writer, "text": text, "party": s.email})
    return number


_NOTED = (is_promised, is_promised_for_good, hears_again, is_promised_nothing)
LAST_HABITS = (
    staged(is_behind),
    staged(plans_a_downgrade),
    *(staged(each, _LONGEST_CASE) for each in _NOTED),
)


class BeforeTheRise(SubscriptionsTraffic):
    habits = (*SubscriptionsTraffic.habits, *LAST_HABITS)

    def close_day(self) -> None:
        opened = self.books.memory.setdefault("opened", {})
        for email in self.subscribers:
            opened.setdefault(email, self.g.today.isoformat())
        super().close_day()


TRAFFIC = BeforeTheRise
