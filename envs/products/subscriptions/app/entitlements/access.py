"""What an account may use."""

from dataclasses import dataclass, field

from accounts.models import Account
from addons import pricing as addons  # <feature addons/>
from billing import lookup, plans
from billing.models import ACTIVE, PAST_DUE, TRIALING, Subscription
from core.dates import today
from disputes import freezing  # <feature disputes/>

STATUSES_WITH_ACCESS = (TRIALING, ACTIVE, PAST_DUE)


@dataclass(frozen=True)
class Entitlements:
    access: bool = False
    plan: str | None = None
    seats: int = 0
    features: list[str] = field(default_factory=list)


def usable_subscription(account: Account) -> Subscription | None:
    subscription = lookup.live_subscription(account)
    if subscription is None or subscription.status not in STATUSES_WITH_ACCESS:
        return None
    # <feature disputes>
    if freezing.is_frozen(account):
        return None
    # </feature>
    return subscription


def entitlements_of(account: Account) -> Entitlements:
    subscription = usable_subscription(account)
    if subscription is None:
        return Entitlements()
    features = set(plans.get(subscription.plan).features)
    features |= addons.features(subscription)  # <feature addons/>
    features |= {grant.feature for grant in account.grants.filter(until__gte=today())}
    return Entitlements(True, subscription.plan, subscription.seats, sorted(features))
