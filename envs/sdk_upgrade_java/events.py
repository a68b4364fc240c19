"""The events that filling an account makes, in both API versions of an upgrade."""

from collections.abc import Collection
from itertools import takewhile
from typing import NamedTuple

from stripe_gym.envs.sdk_upgrade_java.releases import Upgrade
from stripe_gym.simulator import Account
from stripe_gym.simulator.events.publishing import data_in
from stripe_gym.simulator.store import Json


class Event(NamedTuple):
    old: Json
    new: Json

    @property
    def file(self) -> str:
        return f"{self.old['type']}.{self.old['id'][-6:]}.json"


class EventReader:
    """The API shows an event in one version only, so this reads the simulator's own log."""

    def __init__(self, account: Account, upgrade: Upgrade) -> None:
        self._account, self._versions = account, [release.api for release in upgrade]
        self._last = ""

    def take(self, types: Collection[str], subject: str) -> list[Event]:
        """Of those since the last call, the ones whose object is `subject` or names it."""
        log = self._account.events.by_id
        fresh = [log[each] for each in takewhile(self._last.__ne__, reversed(log))]
        self._last = next(reversed(log), "")
        wanted = (each for each in reversed(fresh) if each.type in types)
        events = (
            Event(*(each.shown(v, data_in(self._account, each, v)) for v in self._versions))
            for each in wanted
        )
        return [each for each in events if subject in each.old["data"]["object"].values()]
