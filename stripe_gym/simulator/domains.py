"""The parts of Stripe that are modelled, and how they add to the objects an account returns."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from stripe_gym.simulator.store import Json

if TYPE_CHECKING:
    from stripe_gym.simulator.account import Account

DOMAINS = (
    "stripe_gym.simulator.api.ephemeral",
    "stripe_gym.simulator.api.meter_sessions",
    "stripe_gym.simulator.billing",
    "stripe_gym.simulator.catalog",
    "stripe_gym.simulator.checkout",
    "stripe_gym.simulator.clocks.routes",
    "stripe_gym.simulator.connect.routes",
    "stripe_gym.simulator.entitlements",
    "stripe_gym.simulator.events.checkout",
    "stripe_gym.simulator.events.endpoints",
    "stripe_gym.simulator.events.routes",
    "stripe_gym.simulator.payments",
    "stripe_gym.simulator.portal",
    "stripe_gym.simulator.search",
    "stripe_gym.simulator.stripejs.routes",
    "stripe_gym.simulator.tax",
    "stripe_gym.simulator.v2",
    "stripe_gym.simulator.versions.before_2022",
    "stripe_gym.simulator.versions.billing",
    "stripe_gym.simulator.versions.catalog",
    "stripe_gym.simulator.versions.checkout",
    "stripe_gym.simulator.versions.payments",
)

Refresher = Callable[["Account", Json], None]
Timekeeper = Callable[["Account"], None]
Includer = Callable[["Account", Json], Any]
SomeIncluder = TypeVar("SomeIncluder", bound=Includer)

REFRESHERS: dict[str, Refresher] = {}
ADD_HOOKS: dict[str, Refresher] = {}
TIMEKEEPERS: list[Timekeeper] = []
INCLUDERS: dict[tuple[str, str], Includer] = {}


@cache
def load_domains() -> None:
    """Imports each domain, which registers its routes and hooks."""
    for module in DOMAINS:
        import_module(module)


def refresher(kind: str) -> Callable[[Refresher], Refresher]:
    """Registers a function that brings time-dependent fields up to date on every read."""

    def register(function: Refresher) -> Refresher:
        REFRESHERS[kind] = function
        return function

    return register


def after_adding(kind: str) -> Callable[[Refresher], Refresher]:
    """Registers a function that is given each new object of this kind, once it is stored."""

    def register(function: Refresher) -> Refresher:
        ADD_HOOKS[kind] = function
        return function

    return register


def timekeeper(function: Timekeeper) -> Timekeeper:
    """Registers a function that does the work that is due by `now`, in a platform's family.

    It runs before every request, so it must be quick when there is none. It opens its own
    transaction when there is some.
    """
    TIMEKEEPERS.append(function)
    return function


def includable(kind: str, path: str) -> Callable[[SomeIncluder], SomeIncluder]:
    """Registers the source of a field that is returned only when expanded.

    `path` is dotted from the object's root, and the function gets that root.
    """

    def register(function: SomeIncluder) -> SomeIncluder:
        INCLUDERS[kind, path] = function
        return function

    return register
