"""What a mounted component really is, for graders."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from stripe_gym.simulator.account import Account
from stripe_gym.simulator.connect.embedded.access import session_of
from stripe_gym.simulator.store import Json

# No page can redefine `location`, or reach into a frame of this origin.
_READ = '() => location.origin === "https://connect-js.stripe.com" ? window.mounted?.() : null'


@dataclass(frozen=True, slots=True)
class Mounted:
    """Unless the component shows a seller's data, `account` is None and the two after it empty."""

    component: str
    # The appearance variables in force, as they were given. Unknown and invalid ones are not.
    variables: Json
    overlays: str
    locale: str | None
    # The load error on show, as its `type` and `message`.
    error: dict[str, str] | None
    account: str | None = None
    # This component's, with Stripe's defaults filled in.
    features: dict[str, bool] = field(default_factory=dict)
    # Every component that the session enables, by its name in the API.
    enabled: frozenset[str] = frozenset()


def mounted_component(account: Account, evaluate: Callable[[str], Any]) -> Mounted | None:
    """`evaluate` runs a script in a frame. None if that is not a component's frame.

    The account and the features come from `account`'s own record of the session.
    """
    state = evaluate(_READ)
    if not isinstance(state, dict):
        return None
    looks = {
        name: state[name] for name in ("component", "variables", "overlays", "locale", "error")
    }
    session = session_of(account.platform, state["token"] or "")
    if session is None or state["error"]:
        return Mounted(**looks)
    components = session["components"]
    return Mounted(
        **looks,
        account=session["account"],
        features=components[state["component"]]["features"],
        enabled=frozenset(name for name, one in components.items() if one["enabled"]),
    )
