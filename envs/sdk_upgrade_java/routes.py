"""The routes that a service can have, and which of them an instance gets."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from stripe_gym.envs.common.business import draw_rules
from stripe_gym.envs.common.templates import package_data
from stripe_gym.envs.sdk_upgrade_java.releases import Upgrade

# The ways in which what a route shows, or bills, can have reached the service.
NEW, OLD, BOTH, STORED, REQUESTED = "new", "old", "both", "stored", "requested"


class Route(NamedTuple):
    name: str
    path: str
    purpose: str
    method: str = "GET"
    file: str = ""  # Its class, if the upgrade breaks it.
    events: Sequence[str] = ()  # The types that it is fed by.
    arrivals: Sequence[str] = ("",)  # The upgrade breaks the first outright.
    filled_by: str = ""  # The route that takes what is `REQUESTED`.
    since: int = 0  # The first major release that its class compiles with.
    broken_by: int = 29

    @property
    def title(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def breaks(self) -> bool:
        return bool(self.file)

    @property
    def is_of_member(self) -> bool:
        return "/members/" in self.path

    def is_broken_in(self, upgrade: Upgrade) -> bool:
        return self.breaks and self.since <= upgrade.old.major < self.broken_by <= upgrade.new.major


ROUTES = {
    name: Route(name, **row) for name, row in package_data(__package__, "data/routes.toml").items()
}
FILLERS = {route.filled_by for route in ROUTES.values()} - {""}
ALWAYS = "addresses"

# Every `test` instance has both routes of one pair, and no `train` instance has.
HELD_OUT = (("closing", "export"), ("archive", "extra"), ("allowance", "reversal"))


def choose_broken(upgrade: Upgrade, split: str, count: int, rng: random.Random) -> list[str]:
    pool = [name for name, each in ROUTES.items() if each.is_broken_in(upgrade) and name != ALWAYS]
    return [ALWAYS, *draw_rules(split, count - 1, pool, HELD_OUT, rng)]


def routes_with(broken: Sequence[str], prefix: str) -> dict[str, Route]:
    """Those, the ones that the upgrade leaves alone, and the ones that fill either."""
    names = [*broken, *(name for name, each in ROUTES.items() if not each.breaks)]
    unused = FILLERS - {ROUTES[name].filled_by for name in names}
    return {
        name: route._replace(path=prefix + route.path)
        for name, route in ROUTES.items()
        if name in names and name not in unused
    }
