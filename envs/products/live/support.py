"""What support and the banks have already done about the people who are short of money."""

from typing import Any

from stripe_gym.envs.products.live import support_stories as stories
from stripe_gym.envs.products.live.books import Books, Holder, short_of
from stripe_gym.envs.products.live.support_case import Case
from stripe_gym.envs.products.live.support_files import monthly_files
from stripe_gym.envs.products.live.support_parties import Directory, is_seller
from stripe_gym.envs.products.live.traffic import Story, Traffic

# An agent can read only so much, so these keep a long history's notes under 30,000 characters.
_MOST_CASES = 36  # In a month.
_AGAIN = 0.3  # How likely, beside a new one, someone is to be taken up a second time.
_NOISE = 0.65  # Stories that change nobody's due, for each case.


def cases(t: Traffic[Any]) -> list[Story]:
    """This month's, about those who are short as it begins."""
    rng, dues = t.rng, t.dues()
    directory, known = Directory(t), {each["party"] for each in t.books.notes}
    short = [h for h in map(Holder.read, short_of(dues)) if h.party not in t.books.unaware]
    chosen = [
        h for h in short if rng.random() < t.plan.support * (_AGAIN if h.party in known else 1)
    ]
    chosen = rng.sample(chosen, min(len(chosen), _MOST_CASES))
    customers = directory.customers()
    others = rng.sample(customers, min(len(customers), round(len(chosen) * _NOISE)))

    def story(holder: Holder, table: stories.Table) -> Story:
        return _story(Case(t, directory, holder, max(dues.get(holder.key, 0), 0)), table)

    return [
        *(story(h, stories.OF_SELLERS if is_seller(h) else stories.OF_CUSTOMERS) for h in chosen),
        *(story(h, stories.NOISE) for h in others if h not in chosen),
    ]


def files(books: Books) -> dict[str, str]:
    """The notes, as files of the workspace."""
    return {f"var/support/{name}": text for name, text in monthly_files(books.notes).items()}


def _story(case: Case, table: stories.Table) -> Story:
    play = case.rng.choices([*table], [*table.values()])[0]
    yield case.rng.randrange(stories.LATEST_START + 1)
    if table is stories.NOISE or case.can_be_settled():
        yield from play(case) or ()
