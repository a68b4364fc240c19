"""A check is a story: things happen in Stripe, its events are sent, and the database is read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stripe_gym.envs.webhooks.grader.world import World

Tell = Callable[["World"], Iterator[None] | None]
"""A generator's `yield` waits until the app has been restarted and three days have passed."""


class WrongError(Exception):
    """Ends a story, and is its check's detail."""


@dataclass(frozen=True, eq=False)
class Story:
    name: str
    weight: float
    tell: Tell
    rules: Sequence[str]  # It is told only where the business has all of these.
    needs: Sequence["Story"]  # One of these must have passed, or doing nothing could pass it.


class Stories(list[Story]):
    def add(
        self, name: str, weight: float, *rules: str, needs: Sequence[Story] = ()
    ) -> Callable[[Tell], Story]:
        def decorate(tell: Tell) -> Story:
            self.append(Story(name, weight, tell, rules, needs))
            return self[-1]

        return decorate
