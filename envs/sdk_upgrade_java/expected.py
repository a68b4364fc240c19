"""An unseen account, and what the old service does on it, which is what the new one owes."""

from collections.abc import Mapping
from typing import NamedTuple

from stripe_gym.envs.common.accounts import finish_set_up
from stripe_gym.envs.sdk_upgrade.account_filler import AccountFiller
from stripe_gym.envs.sdk_upgrade.answers import Answer, Recorder
from stripe_gym.envs.sdk_upgrade_java.cases import FORGED, CaseMaker
from stripe_gym.envs.sdk_upgrade_java.old_service import OldService
from stripe_gym.envs.sdk_upgrade_java.releases import Upgrade
from stripe_gym.envs.sdk_upgrade_java.routes import Route
from stripe_gym.envs.sdk_upgrade_java.stored_rows import seed_scripts
from stripe_gym.grading.ledger import Ledger, Movement
from stripe_gym.simulator import sdk_client
from stripe_gym.simulator.store import Json


class Outcome(NamedTuple):
    answer: Answer
    moved: list[Movement]


class Expected:
    def __init__(
        self, filler: AccountFiller, routes: Mapping[str, Route], upgrade: Upgrade, settings: Json
    ) -> None:
        """The filler's account is empty, and has the keys in the workspace's `.env`."""
        self.account, self.upgrade = filler.account, upgrade
        # A query that matches every row finds this member first.
        theirs = filler.subscription()
        self.bystander: str = theirs.customer
        self.bystanders_details = [theirs.id, filler.members[0]["name"]]
        self.other_prices: list[str] = [filler.plan, filler.price().id]  # Monthly, and one-off.
        self.cases = CaseMaker(filler, routes, upgrade, settings).hidden()
        self.rows = "".join(seed_scripts(filler.members, self.cases))
        finish_set_up(self.account, filler.business.instance)
        self.outcomes = self._play(settings)  # For each step of each case.

    def _play(self, settings: Json) -> list[list[Outcome]]:
        account = self.account.copy()
        service = OldService(sdk_client(account), self.upgrade.old.api, settings)
        recorder, ledger = Recorder(account), Ledger(account)
        for step in (step for case in self.cases for step in case.stored):
            service.answer(step)
        return [
            [Outcome(recorder.record(service.answer(step)), ledger.read()) for step in case.steps]
            if case.state != FORGED
            else []
            for case in self.cases
        ]
