"""From a client secret, which works once, to a token, and from that to what it allows."""

from collections.abc import Iterable
from typing import NamedTuple

from stripe_gym.simulator.account import Account
from stripe_gym.simulator.api.auth import masked
from stripe_gym.simulator.api.errors import ApiError, invalid, not_modelled
from stripe_gym.simulator.connect.sessions import KIND
from stripe_gym.simulator.store import Json

COMPONENTS = ("payments", "payouts")
EXPIRED = "account_session_expired"
_CLAIM = "connect.claim"


class Access(NamedTuple):
    seller: Account
    features: dict[str, bool]


def platform_of(accounts: Iterable[Account], key: str) -> Account:
    for account in accounts:
        if account.publishable_key == key:
            return account
    if key.startswith(("sk_", "rk_")):
        raise _refused("`publishableKey` is a secret key, which must never reach a browser.")
    raise _refused(f"Invalid publishable key provided: {masked(key)}")


def claim(platform: Account, secret: str) -> str:
    kept = platform.find(KIND, secret)
    if kept is None:
        raise _refused("`fetchClientSecret` did not return an Account Session's client secret.")
    _check_current(platform, kept["session"])
    if kept["claimed"]:
        raise _refused(
            "This Account Session has already been claimed. `fetchClientSecret` must create a new "
            "one each time it is called."
        )
    platform.save(kept | {"claimed": True})
    token = platform.new_id("em_test_", 48)
    platform.add({"id": token, "object": _CLAIM, "secret": secret}, listed=False)
    return token


def log_out(platform: Account, token: str) -> None:
    if claimed := platform.find(_CLAIM, token):
        platform.delete(claimed)


def session_of(platform: Account, token: str) -> Json | None:
    """The Account Session behind a token, expired or not, unless it was logged out of."""
    claimed = platform.find(_CLAIM, token)
    session: Json | None = claimed and platform.require(KIND, claimed["secret"])["session"]
    return session


def admit(platform: Account, token: str, component: str) -> Access:
    session = session_of(platform, token)
    if session is None:
        raise _refused("This session has ended.")
    _check_current(platform, session)
    if component not in COMPONENTS:
        raise not_modelled(f"the {component} component")
    settings = session["components"][component]
    if not settings["enabled"]:
        raise invalid(
            f"The {component} component is not enabled for this Account Session. Create the "
            f"session with `components[{component}][enabled]=true`."
        )
    return Access(platform.connected(session["account"]), settings["features"])


def _check_current(platform: Account, session: Json) -> None:
    if platform.find("account", session["account"]) is None:
        raise _refused("The account of this Account Session has been deleted.")
    if session["expires_at"] <= platform.now:
        raise _refused("This Account Session has expired.", EXPIRED)


def _refused(message: str, code: str | None = None) -> ApiError:
    return ApiError(message, type="authentication_error", code=code)
