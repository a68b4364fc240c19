"""Checks a product's traffic and causes, for its tests and `scripts/product.py`."""

from collections.abc import Iterator, Sequence

from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.live.books import Holder, short_of
from stripe_gym.envs.products.live.causes import Cause
from stripe_gym.envs.products.live.histories import played
from stripe_gym.envs.products.live.traffic import Plan


def problems_of_sound_traffic(sound: Installation, payments: int, months: int = 2) -> Iterator[str]:
    """On the right code nobody complains, and Stripe agrees with the books."""
    habits = [each.name for each in sound.product.module("traffic").TRAFFIC.habits]
    history = played(sound, [Plan(payments, sound.company.built, habits, 1)] * months)
    yield from (f"{doing}: {problem}" for doing, problem in history.last_month.complaints)
    for key, due in (history.dues_before | history.live.books.dues).items():
        met = sorted(history.last_month.habits.get(Holder.read(key).party, ()))
        yield f"{key} is due {due}, after {met}"


def problems_of_causes(sound: Installation, causes: Sequence[Cause]) -> Iterator[str]:
    """Each one alone leaves someone short, in two stories of its habit."""
    for cause in causes:
        plan = Plan(0, sound.company.built, [cause.habit], 2)
        history = played(sound.with_faults([cause.fault]), [plan] * 2)
        if not short_of(history.live.books.dues):
            yield f"{cause.fault.name} leaves nobody short: {history.last_month.complaints[:2]}"
