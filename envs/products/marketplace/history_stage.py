"""Requests and events of a random history, over a bad network."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from stripe_gym.envs.products.marketplace.history_books import Sale
from stripe_gym.envs.products.marketplace.history_model import Model
from stripe_gym.envs.products.marketplace.scenarios.expected import Person
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.envs.products.marketplace.scenarios.money import REVERSES
from stripe_gym.grading import expect, unless
from stripe_gym.grading.faults import answer_lost, rate_limited, server_error
from stripe_gym.grading.stripe_calls import MOVES_MONEY
from stripe_gym.simulator.store import Json

T = TypeVar("T")


class NothingToDoError(Exception):
    """An operation found nothing that it could be done to, and has changed nothing."""


class Stage:
    def __init__(self, g: MarketGrader) -> None:
        self.g, self.rng, self.settings = g, g.rng, g.settings
        self.model = Model(g)
        self.buyer = self.model.buyer
        self._held: list[Json] = []
        self._sent: list[Json] = []

    def one_of(self, choices: Iterable[T], is_good: Callable[[T], object]) -> T:
        if good := [each for each in choices if is_good(each)]:
            return self.rng.choice(good)
        raise NothingToDoError

    def undisputed(self, is_good: Callable[[Sale], object]) -> Sale:
        return self.one_of(filter(self.model.is_undisputed, self.model.sales), is_good)

    def maybe(self, feature: str, chance: float = 0.4) -> bool:
        return feature in self.g.company.features and self.rng.random() < chance

    def request(self, who: Person, route: str, body: Any = None, keyed: bool = False) -> Json:
        """What Stripe is not told now is left for a later run, perhaps days later."""
        g, key = self.g, self.g.word() if keyed else ""
        self._trouble()
        reply = g.ask(who, route, body, key)
        g.network.mend()
        if keyed and (reply.status == 502 or self.rng.random() < 0.3):
            reply = g.ask(who, route, body, key)
        expect(unless(reply.status == 200, f"{route} answered {reply}"))
        return reply.fields

    def settle(self, is_urgent: bool = False) -> None:
        """Runs the worker. Events that change nothing in the books may be held for later."""
        g, rng = self.g, self.rng
        self._held += g.events.take()
        rng.shuffle(self._held)
        count = len(self._held) if is_urgent else rng.randint(0, len(self._held))
        events, self._held = self._held[:count], self._held[count:]
        self._sent += events
        events += rng.sample(self._sent, min(len(self._sent), rng.randint(0, 2)))
        rng.shuffle(events)
        self.model.run()
        if not is_urgent and self._trouble():
            g.work()
            g.network.mend()
        g.send(events)
        g.moved()
        self._adopt_repeats()

    def _adopt_repeats(self) -> None:
        g, repeat = self.g, self.model.repeat
        if repeat and repeat.unseen:
            latest = g.rows(self.buyer, "/api/repeats")[0]["orders"][-1]
            g.adopt(repeat.unseen.pop(), g.do(self.buyer, f"GET /api/orders/{latest}"))

    def _trouble(self) -> bool:
        if self.rng.random() < 0.5:
            return False
        network = self.g.network
        saved = network.saved_error, network.saved_error_after_paying
        fault = self.rng.choice((answer_lost, rate_limited, server_error, network.blackout, *saved))
        network.aim([fault], at=f"{MOVES_MONEY}|{REVERSES}", must_strike=False)
        return True
