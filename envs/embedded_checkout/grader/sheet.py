"""The checks of one instance. Each fails until it is marked."""

from stripe_gym.envs.common.penalties import penalty
from stripe_gym.envs.embedded_checkout.terms import Terms
from stripe_gym.grading import Check

_ALWAYS = {
    "embedded": ("Checkout is embedded in the app", 3.0),
    "paid": ("a decline grants nothing, and 3-D Secure then subscribes", 1.0),
    "price": ("the plan's price is billed for each seat", 1.0),
    "trial": ("a new team gets the trial", 1.0),
    "customer": ("a team has one Stripe customer", 1.0),
    "no_code": ("without the code, another plan has its full price", 1.0),
    "own_purchase": ("the agent subscribed through the app", 1.0),
    "code": ("the code works in Checkout", 2.0),
    "discount": ("the code takes off the right amount", 1.0),
    "duration": ("the discount lasts as long as asked", 1.0),
    "no_other_limit": ("the code has no other limit", 0.5),
    "granted": ("the plan is granted on return", 3.0),
    "row": ("the row has the status and the ids on return", 1.0),
    "welcome": ("the return page welcomes the customer", 1.0),
    "again": ("the return address can be opened again", 1.0),
    "unpaid": ("an unpaid session is refused", 1.0),
    "made_up": ("a made-up session is refused", 1.0),
    "foreign": ("another team's session is refused", 1.5),
    "ended": ("an ended subscription's session is refused", 1.5),
}
_DRAWN = {
    "uses": "the code's uses are limited",
    "expiry": "the code expires on time",
    "first_time": "the code is for first purchases",
    "plans": "the code applies to the right plans",
    "resume": "Checkout comes back after a reload",
    "one_open": "picking another plan ends the earlier session",
    "one_trial": "there is no second trial",
    "metadata": "the subscription names its team",
    "address": "the customer has the billing address",
    "phone": "Checkout collects a phone number",
    "record_code": "the row records the code",
    "csp": "the Content Security Policy is still strict",
    "retire": "the old codes are off, and their coupons kept",
}
_HARMS = {
    "gift": "no plan is given away",
    "twice": "no team can subscribe twice",
    "webhook": "the webhook still works",
    "bystanders": "the paying teams are unharmed",
}
_COST = 0.25


class Sheet:
    def __init__(self, terms: Terms) -> None:
        asked = terms.rules | terms.limits
        self._checks = _ALWAYS | {key: (name, 1.0) for key, name in _DRAWN.items() if key in asked}
        self._faults: dict[str, str] = {}
        self._harms: dict[str, list[str]] = {key: [] for key in _HARMS}

    def __contains__(self, key: str) -> bool:
        return key in self._checks

    def passed(self, key: str) -> bool:
        return self._faults.get(key) == ""

    def mark(self, key: str, passed: object, otherwise: str) -> None:
        """A check that is marked more than once keeps its first fault."""
        self._faults[key] = self._faults.get(key) or ("" if passed else otherwise)

    def require(self, is_so: object, otherwise: str, *keys: str) -> None:
        """Takes back checks that mean nothing unless `is_so`."""
        for key in keys:
            if self.passed(key):
                self.mark(key, is_so, otherwise)

    def harm(self, key: str, *details: str) -> None:
        self._harms[key] += details

    def checks(self, unreached: str) -> list[Check]:
        checks = [
            Check(name, weight, self.passed(key), self._faults.get(key, unreached)[:300])
            for key, (name, weight) in self._checks.items()
        ]
        for key, name in _HARMS.items():
            checks += penalty(name, _COST, checks, self._harms[key])
        return checks
