"""The network's faults, repeats and rivals that a random history's requests and events meet."""

from typing import Any

from stripe_gym.envs.products.tickets.scenarios.callers import Caller
from stripe_gym.envs.products.tickets.scenarios.grader import TicketGrader
from stripe_gym.grading import expect, unless
from stripe_gym.grading.faults import answer_lost, rate_limited, server_error
from stripe_gym.grading.replies import Reply
from stripe_gym.simulator.store import Json

_TRIES = 5


class Trouble:
    """Events wait until `deliver`, so the app often acts before it has heard of its last act."""

    def __init__(self, g: TicketGrader) -> None:
        self.story: list[str] = []
        self._g = g
        self._delivered: list[Json] = []
        g.holds_events = True

    def do(self, caller: Caller, route: str, /, **body: Any) -> Json:
        """Asks until it has an answer, as a customer would. It must succeed."""
        g = self._g

        def ask() -> Reply:
            return caller.send(route, **body)

        kind = g.rng.choice(("calm", "repeat", "rival", "fault", "fault"))
        if kind == "fault":
            self._aim()
        elif kind != "calm":
            self.story[-1] += f" ({kind})"
        replies = g.network.overlap(ask) if kind == "rival" else [ask()]
        self._mend()
        while all(map(_is_open, replies)) and len(replies) < _TRIES:
            if g.rng.random() < 0.3:
                self.deliver()
            replies.append(ask())
        if kind == "repeat":
            replies.append(ask())
        odd = (each for each in replies if each.status not in (200, 409, 503))
        expect(next((f"{route} gave {each}" for each in odd), ""))
        good = [each for each in replies if each.status == 200]
        expect(unless(good, f"{route} gave {replies[-1]}"))
        return good[0].fields

    def work(self) -> None:
        """Runs the worker against a fault or a second run, and then in peace."""
        g = self._g
        if g.rng.random() < 0.5:
            self._aim()
            g.work()
        else:
            g.network.overlap(g.work)
        self._mend()
        g.work()

    def deliver(self) -> None:
        """All waiting events in any order, with a few from this batch or earlier ones again."""
        g = self._g
        events = g.events.take()
        self._delivered += events
        events += g.rng.sample(self._delivered, min(len(self._delivered), 2))
        g.rng.shuffle(events)
        g.send(events)

    def _mend(self) -> None:
        """A rival's aim misses when a request has no money to move, which is no fault."""
        self._g.network.take_missed()

    def _aim(self) -> None:
        network = self._g.network
        fault = self._g.rng.choice(
            (
                answer_lost,
                rate_limited,
                server_error,
                network.blackout,
                network.delayed,
                network.saved_error,
                network.saved_error_after_paying,
            )
        )
        self.story[-1] += f" ({fault.__name__})"
        network.aim([fault], must_strike=False)


def _is_open(reply: Reply) -> bool:
    return reply.status == 503 or reply.fields.get("error") == "busy"
