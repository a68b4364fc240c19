"""A connected account, as the `Account` that every domain works on."""

from stripe_gym.simulator.account import Account, Profile
from stripe_gym.simulator.api.errors import no_such
from stripe_gym.simulator.store import Json


class ConnectedAccount(Account):
    """It sees only its own objects, and shares all else with its platform.

    So the two have one clock, one transaction and one set of keys, events and limits, and copying
    or saving the platform covers it. Only the names in `__slots__` are its own.
    """

    __slots__ = ("_platform", "created", "id", "owner", "profile")

    def __init__(self, platform: Account, account_id: str) -> None:
        seller = platform.get(account_id, "account")
        if seller is None:
            raise no_such("account", account_id, "account")
        self.__dict__ = platform.__dict__
        self._platform = platform
        self.id = self.owner = account_id
        self.created = seller.get("created", platform.created)
        self.profile = platform.profile if seller.get("deleted") else _profile(seller)

    @property
    def platform(self) -> Account:
        return self._platform

    def copy(self, stream: str | None = None) -> Account:
        return self.platform.copy(stream).connected(self.id)

    def to_json(self) -> str:
        return self.platform.to_json()


def _profile(seller: Json) -> Profile:
    business, color = seller["business_profile"], seller["settings"]["branding"]["primary_color"]
    return Profile(
        name=business["name"] or seller["id"],
        country=seller["country"],
        default_currency=seller["default_currency"],
        url=business["url"],
        support_email=business["support_email"],
        **({"brand_color": color} if color else {}),
    )
