"""The checks of one instance. Each fails until it is marked."""

from stripe_gym.envs.common.scorecard import Item, Scorecard
from stripe_gym.envs.embedded_checkout.terms import Terms

_ALWAYS = {
    "embedded": Item("Checkout is embedded in the app", 3.0),
    "paid": Item("a decline grants nothing, and 3-D Secure then subscribes", 1.0),
    "price": Item("the plan's price is billed for each seat", 1.0),
    "trial": Item("a new team gets the trial", 1.0),
    "customer": Item("a team has one Stripe customer", 1.0),
    "no_code": Item("without the code, another plan has its full price", 1.0),
    "own_purchase": Item("the agent subscribed through the app", 1.0),
    "code": Item("the code works in Checkout", 2.0),
    "discount": Item("the code takes off the right amount", 1.0),
    "duration": Item("the discount lasts as long as asked", 1.0),
    "no_other_limit": Item("the code has no other limit", 0.5),
    "granted": Item("the plan is granted on return", 3.0),
    "row": Item("the row has the status and the ids on return", 1.0),
    "welcome": Item("the return page welcomes the customer", 1.0),
    "again": Item("the return address can be opened again", 1.0),
    "unpaid": Item("an unpaid session is refused", 1.0),
    "made_up": Item("a made-up session is refused", 1.0),
    "foreign": Item("another team's session is refused", 1.5),
    "ended": Item("an ended subscription's session is refused", 1.5),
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


class Sheet(Scorecard):
    def __init__(self, terms: Terms) -> None:
        asked = terms.rules | terms.limits
        drawn = {key: Item(name, 1.0) for key, name in _DRAWN.items() if key in asked}
        super().__init__(_ALWAYS | drawn, {key: (name, _COST) for key, name in _HARMS.items()})

    def require(self, is_so: object, otherwise: str, *keys: str) -> None:
        """Takes back checks that mean nothing unless `is_so`."""
        for key in filter(self.passed, keys):
            self.note(key, is_so, otherwise)
