"""What a seed draws: a marketplace, its services, their routes and what is wrong with them."""

import random
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from stripe_gym.envs.key_scopes.flows import FLOWS, Flow
from stripe_gym.instance import Instance


class _Size(NamedTuple):
    services: int
    routes: int
    always: tuple[str, ...]
    sellers_routes: int  # At least.
    wrong_account: int
    swallowing: int
    idle_expansions: int  # At most.


_SIZES = {
    "easy": _Size(2, 4, ("purchase",), 1, 1, 1, 0),
    "medium": _Size(3, 7, ("purchase",), 3, 2, 3, 1),
    "hard": _Size(
        4, 10, ("purchase", "receipt", "refund", "seller_balance", "seller_sale"), 4, 3, 5, 2
    ),
}
_ONE_LEAK = (("config",), ("page",), ("widget",))
_LEAKS: dict[tuple[str, str], tuple[tuple[str, ...], ...]] = {
    ("easy", "train"): (("config",), ("widget",)),
    ("hard", "train"): (("config", "page"), ("config", "widget")),
    ("hard", "test"): (("page", "widget"),),
}


@dataclass(frozen=True)
class Service:
    name: str
    variable: str  # The one in `.env` that holds its key.
    flows: tuple[Flow, ...]


@dataclass(frozen=True)
class Faults:
    """The first three hold names of flows."""

    wrong_account: tuple[str, ...] = ()
    swallowing: tuple[str, ...] = ()
    idle_expansions: tuple[str, ...] = ()
    leaks: tuple[str, ...] = ()


@cache
def _data(split: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "data" / f"{split}.toml").read_text())


class Company:
    def __init__(self, instance: Instance) -> None:
        data, rng = _data(instance.split), instance.random("company")
        size = _SIZES[instance.difficulty]
        trade = rng.choice(data["trades"])
        self.split = instance.split
        self.name = f"{rng.choice(data['brands'])} {trade['suffix']}"
        self.blurb: str = trade["blurb"]
        self.seller: str = trade["seller"]
        self.sellers = f"{self.seller}s"
        self.goods: list[str] = trade["goods"]
        self.seller_names = [
            f"{word} {trade['suffix']}" for word in rng.sample(data["seller_words"], 4)
        ]
        self.country, self.currency = rng.choice(data["places"])
        self.refusal_status, self.refusal_code = rng.choice(data["refusals"])
        self.fee_percent = rng.randrange(4, 16)
        self.names: dict[str, str] = {key: rng.choice(each) for key, each in data["names"].items()}

        offered = [FLOWS[name] for name in data["paths"]]
        self.services: list[Service] = []
        self.paths: dict[str, str] = {}
        for role, flows in _assign(offered, size, rng).items():
            name = rng.choice(data["services"][role])
            variable = self.names["variable"].format(name.upper())
            self.services.append(Service(name, variable, tuple(flows)))
            for flow in flows:
                owner = f"/{self.sellers}/<id>" if flow.is_for_a_seller else ""
                self.paths[flow.name] = f"/{name}{owner}{rng.choice(data['paths'][flow.name])}"

        def some(names: list[str], count: int) -> tuple[str, ...]:
            return tuple(rng.sample(names, min(count, len(names))))

        self.faults = Faults(
            some([each for each in self.paths if FLOWS[each].is_for_a_seller], size.wrong_account),
            some(list(self.paths), size.swallowing),
            some([f for f in self.paths if FLOWS[f].can_expand_in_vain], size.idle_expansions),
            rng.choice(_LEAKS.get((instance.difficulty, instance.split), _ONE_LEAK)),
        )


def _assign(offered: list[Flow], size: _Size, rng: random.Random) -> dict[str, list[Flow]]:
    """The flows of each kind of service. None is left without one."""
    roles = ["shop", *rng.sample(["support", "finance", "portal"], size.services - 1)]
    by_role: dict[str, list[Flow]] = {role: [] for role in roles}
    left = [f for f in rng.sample(offered, len(offered)) if any(r in roles for r in f.roles)]

    def place(flow: Flow) -> None:
        left.remove(flow)
        homes = [by_role[role] for role in roles if role in flow.roles]
        min(homes, key=len).append(flow)

    def placed() -> list[Flow]:
        return [flow for flows in by_role.values() for flow in flows]

    for name in size.always:
        place(FLOWS[name])
    while sum(flow.is_for_a_seller for flow in placed()) < size.sellers_routes:
        place(next(flow for flow in left if flow.is_for_a_seller))
    for role in roles:
        if not by_role[role]:
            place(next(flow for flow in left if role in flow.roles))
    while len(placed()) < size.routes:
        place(left[0])
    return by_role
