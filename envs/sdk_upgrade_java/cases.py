"""A state of a route, as the requests and events that bring it about and then show it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from stripe_gym.envs.sdk_upgrade.account_filler import AccountFiller
from stripe_gym.envs.sdk_upgrade.cases import PROBED, UNKNOWN, USUAL
from stripe_gym.envs.sdk_upgrade_java.events import Event, EventReader
from stripe_gym.envs.sdk_upgrade_java.releases import Upgrade
from stripe_gym.envs.sdk_upgrade_java.routes import (
    ALWAYS,
    BOTH,
    FILLERS,
    NEW,
    OLD,
    STORED,
    Route,
)
from stripe_gym.envs.sdk_upgrade_java.states import STATES, states_of
from stripe_gym.simulator.store import Json

FORGED = "forged"

_STEADY_PROBES = ("contact", "refund")


class Step(NamedTuple):
    """A request to the route, or with `event` a delivery that feeds it."""

    route: Route
    id: str  # For the path.
    subject: str  # The same, but a member's customer in place of the member.
    body: Json | None = None
    event: Event | None = None
    is_new: bool = False  # Whether the event comes in the new API version.

    @property
    def path(self) -> str:
        return self.route.path.format(id=self.id)

    @property
    def payload(self) -> Json | None:
        return self.event and (self.event.new if self.is_new else self.event.old)


class Case(NamedTuple):
    route: Route
    state: str
    arrival: str
    stored: Sequence[Step]  # Those that the old service took before the upgrade.
    steps: Sequence[Step]


class CaseMaker:
    def __init__(
        self, filler: AccountFiller, routes: Mapping[str, Route], upgrade: Upgrade, settings: Json
    ) -> None:
        self._filler, self._routes = filler, routes
        self._tried = [route for route in routes.values() if route.name not in FILLERS]
        self._events = EventReader(filler.account, upgrade)
        if key := settings.get("late_fee.lookup_key"):
            filler.post(f"prices/{filler.price().id}", lookup_key=key)

    def samples(self, *, rare: bool) -> list[Case]:
        """Whoever plays them chooses the events' version."""
        cases = []
        for route in sorted(self._tried, key=_is_made_last):
            first, *others = dict.fromkeys(
                OLD if each in (NEW, BOTH) else each for each in route.arrivals
            )
            cases += [
                self._case(route, s, first) for s in (STATES[route.name] if rare else [USUAL])
            ]
            cases += [self._case(route, USUAL, arrival) for arrival in others]
        return cases

    def hidden(self) -> list[Case]:
        """Reads come first. Neither the order nor an id tells a service which state it is in."""
        wanted = [
            (route, state, arrival)
            for route in self._tried
            for arrival in route.arrivals
            for state in ([USUAL] if arrival == BOTH else states_of(route))
        ]
        wanted += [(route, PROBED, "") for route in self._tried if _is_probed(route)]
        wanted += [(self._routes[ALWAYS], FORGED, arrival) for arrival in (OLD, NEW)]
        self._filler.rng.shuffle(wanted)
        cases = [self._case(*each) for each in sorted(wanted, key=lambda w: _is_made_last(w[0]))]
        usual = [c for c in cases if c.state == USUAL and c.arrival == c.route.arrivals[0]]
        cases = [_sent_twice(case) if case in usual else case for case in cases]
        for case in (each for each in usual if each.route.breaks):
            unknown = case.steps[-1]._replace(id="7", subject="")
            cases.append(Case(case.route, UNKNOWN, case.arrival, (), [unknown]))
        return sorted(cases, key=lambda case: case.route.method == "POST")

    def _case(self, route: Route, state: str, arrival: str) -> Case:
        states = states_of(route)
        target = states.get(state, states[USUAL])(self._filler)
        path_id, body = (target, None) if isinstance(target, str) else target
        customers = {str(row["id"]): row["stripe"] for row in self._filler.members}
        ask = Step(route, path_id, customers[path_id] if route.is_of_member else path_id)
        feeds = [ask._replace(event=each) for each in self._events.take(route.events, ask.subject)]
        if route.filled_by and body:
            filling = self._routes[route.filled_by]
            feeds, body = [ask._replace(route=filling, body=one) for one in body["entries"]], None
        ask = ask._replace(body=(body or {}) if route.method == "POST" else None)
        if arrival == STORED:
            return Case(route, state, arrival, feeds, [ask])
        in_new = [each._replace(is_new=True) for each in feeds]
        steps = {NEW: in_new, BOTH: [*in_new, *feeds]}.get(arrival, feeds)
        return Case(route, state, arrival, (), [*steps, ask])


def _is_made_last(route: Route) -> bool:
    """Its states move the clock to the episode's start."""
    return route.name == "session"


def _is_probed(route: Route) -> bool:
    takes_input = route.method == "POST" or route.is_of_member
    is_direct = not route.events and not route.filled_by
    return route.name in _STEADY_PROBES or (route.breaks and takes_input and is_direct)


def _sent_twice(case: Case) -> Case:
    """Sent again, some writes bill or refund again, and others must not."""
    is_write = case.route.method == "POST" and "/subscriptions/" not in case.route.path
    return case._replace(steps=[*case.steps, case.steps[-1]]) if is_write else case
