"""The Stripe account of an instance, from its opening to the grader's copy."""

import random
import re
import unicodedata
from datetime import UTC, date, datetime

from stripe_gym.instance import Instance
from stripe_gym.real_stripe.backend import stored_account
from stripe_gym.simulator import Account, Profile
from stripe_gym.simulator.payments import outside
from stripe_gym.snapshot import Snapshot

HOUR = 3600
DAY = 24 * HOUR

_FIRST_DAY = int(datetime(2027, 1, 1, tzinfo=UTC).timestamp()) // DAY


def slug(name: str) -> str:
    return re.sub(r"[^a-z]", "", unicodedata.normalize("NFD", name).lower())


def day_of(timestamp: int) -> date:
    return datetime.fromtimestamp(timestamp, UTC).date()


def start_time(instance: Instance, rng: random.Random | None = None) -> int:
    """A morning, so that the longest episode ends on the day that it began."""
    rng = rng or instance.random("start time")
    return (_FIRST_DAY + rng.randrange(730)) * DAY + rng.randrange(6 * HOUR, 10 * HOUR)


def open_account(
    instance: Instance,
    name: str,
    country: str = "US",
    currency: str = "usd",
    *,
    age_days: int = 365,
    default_version: str | None = None,
) -> Account:
    """An empty account whose clock is `age_days` before the episode, so it can be given a past."""
    domain = f"{slug(name)}.example.com"
    profile = Profile(
        name, country, currency, url=f"https://{domain}", support_email=f"help@{domain}"
    )
    opened = start_time(instance) - age_days * DAY
    return Account(instance.key("ids"), opened, profile, default_version)


def finish_set_up(account: Account, instance: Instance) -> None:
    """Moves the clock to the episode's start, and forgets how the account was filled."""
    account.now = start_time(instance)
    account.catch_up()
    _renew_cards(account)
    account.forget_requests()
    account.forget_events()


def _renew_cards(account: Account) -> None:
    """A test card lasts a year, so one from the account's past could expire during a grading."""
    soon = day_of(account.now + 180 * DAY)
    for method in list(account.all("payment_method")):
        card = method["customer"] and method.get("card")
        if card and (card["exp_year"], card["exp_month"]) < (soon.year, soon.month):
            outside.renew_card(account, method["id"])


def dotenv(account: Account, **others: str) -> str:
    """The text of `.env`."""
    keys = {
        "STRIPE_SECRET_KEY": account.secret_key,
        "STRIPE_PUBLISHABLE_KEY": account.publishable_key,
    }
    return "".join(f"{name}={value}\n" for name, value in (keys | others).items())


def account_as_left(snapshot: Snapshot) -> Account:
    """For a grader: the account with the agent's objects. Its new ids cannot be foreseen."""
    return stored_account(snapshot).copy(snapshot.instance.key("grader's ids"))


def account_as_at_reset(account: Account, snapshot: Snapshot) -> Account:
    """For a grader: the task's `account`, without the agent's objects, at the episode's end."""
    fresh = account.copy(snapshot.instance.key("grader's ids"))
    fresh.now = Account.from_json(snapshot.account).now
    return fresh
