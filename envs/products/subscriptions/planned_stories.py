"""What the months before either planned change have in common."""

from collections.abc import Callable, Generator
from typing import Any

from stripe_gym.envs.products.live.traffic import DAYS, Habit, Story
from stripe_gym.envs.products.subscriptions.traffic_subscribers import Subscriber
from stripe_gym.envs.products.subscriptions.traffic_verbs import Desk


def staged(play: Callable[[Any], Story | None], days: int = DAYS - 1) -> Habit:
    """Only a plan's `at_least` has it. Without `days`, it begins on the month's first day."""
    return Habit(play.__name__, "going about their business", 0, play, days)


def falling_behind(t: Desk) -> Generator[int, None, Subscriber]:
    """From the first day: a trial ends in the month's last three, and its card is declined."""
    yield DAYS - t.rng.randint(1, 3) - t.g.settings["trial_days"]
    s = t.sign_up()
    t.subscribe(s, t.terms(), trial=True)
    t.g.decline(s, "insufficient_funds")
    s.is_apart = True
    return s
