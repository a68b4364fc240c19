"""Gives the submitted server the old one's requests, on the same account, and compares them."""

from dataclasses import replace
from functools import partial

from stripe_gym.envs.sdk_upgrade.cases import PROBED, rare_states, unsampled_states
from stripe_gym.envs.sdk_upgrade.comparing import (
    COSTS,
    ComparingGrader,
    of_broken_route,
    of_steady_route,
)
from stripe_gym.envs.sdk_upgrade.old_server import OldServer
from stripe_gym.envs.sdk_upgrade.routes import Route
from stripe_gym.grading import Attempt, Scenarios, probing


class UpgradeGrader(ComparingGrader):
    old: OldServer

    def set_up(self) -> None:
        self.watch(self.old.sdk.is_new)
        self.old.launch(self.trial, self.app, self.old.sdk.new)

    def compare(self, number: int) -> None:
        case, old = self.old.cases[number], self.old.results[number][0]
        attempt = self._attempt(number)
        problem = self.difference(attempt.send(self), old, may_write=case.route.is_write)
        self.ledger.forgive(*attempt.debts)
        self.mark_state(case.route.name, _states(case.route), case.state, problem)

    def probe(self, number: int) -> Attempt:
        case, old = self.old.cases[number], self.old.results[number][0]
        own_id = case.subject_id if case.route.subject == "member" else ""
        lures = [
            self.old.bystander,
            *(self.old.other_prices if "price" in (case.body or ()) else ()),
        ]
        attempt = replace(self._attempt(number), lures=lures, own_id=own_id)
        return self.for_probing(attempt, old, self.old.bystanders_details)

    def _attempt(self, number: int) -> Attempt:
        case, (_, moved) = self.old.cases[number], self.old.results[number]
        debts = [self.ledger.owe(case.subject_id, m.amount, m.kind, m.currency) for m in moved]
        return Attempt(case.route.method, self.old.code.url(case), case.body, debts=debts)


def scenarios(old: OldServer) -> Scenarios[UpgradeGrader]:
    compared, probed = Scenarios[UpgradeGrader](), []
    for route in old.code.routes:
        named = route.name, old.code.title(route)
        own = (
            of_broken_route(*named, _states(route)) if route.breaks_in else of_steady_route(*named)
        )
        compared.require(**own)
    compared.require(**COSTS)
    for number, case in enumerate(old.cases):
        title, name = old.code.title(case.route), case.route.name
        if case.state == PROBED:
            prepare = partial(UpgradeGrader.probe, number=number)
            optional, loses = ["trial_days"] * (name == "subscribe"), name == "refund"
            probed.append(probing.Route(title, prepare, "", optional=optional, loses_answer=loses))
        else:
            steps = partial(UpgradeGrader.compare, number=number)
            compared.add(f"{title} does no harm", key=f"case{number}")(steps)
    return Scenarios(compared, probing.probes(*probed))


def _states(route: Route) -> list[str]:
    """Those that have a requirement of their own."""
    return [*rare_states(route), *unsampled_states(route)] if route.breaks_in else []
