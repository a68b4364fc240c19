"""The time that an object lives in: its customer's test clock, or else the account's.

Customers and billing objects take their dates from here. Payments, charges and events use
`account.now`, as on Stripe. A customer joins a clock with `clock_to_join`:

    customer["test_clock"] = clock_to_join(account, params.get("test_clock"))
    customer["created"] = time_of(account, customer)
"""

from stripe_gym.simulator.account import Account
from stripe_gym.simulator.api.errors import invalid
from stripe_gym.simulator.store import Json

CLOCK = "test_helpers.test_clock"
MAX_CUSTOMERS = 3


def time_of(account: Account, obj: Json) -> int:
    """The present for an object that has a `test_clock` field."""
    clock = account.find(CLOCK, obj["test_clock"]) if obj.get("test_clock") else None
    return int(clock["frozen_time"]) if clock else account.now


def clock_to_join(account: Account, clock_id: str | None, param: str = "test_clock") -> str | None:
    """Returns `clock_id` if that clock has room for another customer, or raises Stripe's error."""
    if clock_id is not None:
        account.require(CLOCK, clock_id, param)
        members = list(account.where("customer", test_clock=clock_id))
        if len(members) >= MAX_CUSTOMERS:
            raise invalid(f"A test clock can have at most {MAX_CUSTOMERS} customers.", param)
    return clock_id


def is_listed(obj: Json, params: Json, *filters: str) -> bool:
    """Lists leave out the objects of test clocks, unless `test_clock` or a filter names them."""
    if "test_clock" in params:
        return bool(obj["test_clock"] == params["test_clock"])
    return obj["test_clock"] is None or any(name in params for name in filters)
