"""Subscribers whom Stripe bills. No route makes one, so all are set up before the first story."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from dateutil.relativedelta import relativedelta

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.products.installation import DATABASE
from stripe_gym.envs.products.live.traffic import DAYS, Habit, Story
from stripe_gym.envs.products.subscriptions.scenarios.amounts import Terms, days
from stripe_gym.envs.products.subscriptions.traffic_rare import WEIGHT
from stripe_gym.envs.products.subscriptions.traffic_subscribers import Subscriber
from stripe_gym.envs.products.subscriptions.traffic_verbs import Desk
from stripe_gym.grading import expect, unless

_KEPT = 10  # For each way of leaving that a month must have.
_ROWS = """UPDATE accounts_account SET created_on = '{began}' WHERE id = {s.id};
INSERT INTO billing_subscription (account_id, kind, status, plan, interval, seats, base_price,
  seat_price, included_seats, year_months, started_on, anchor_day, period_start, period_end,
  stripe_subscription)
VALUES ({s.id}, 'classic', 'active', 'team', 'month', {s.terms.seats}, 0, {s.terms.seat}, 0, 12,
  '{began}', {s.billing_day}, '{s.start}', '{s.end}', '{s.stripe_subscription}');"""


def set_up(t: Desk) -> None:
    """It writes rows, so it needs the starting code's tables."""
    api: Any = t.g.trial.stripe.v1
    price = {
        "currency": t.g.company.currency,
        "recurring": {"interval": "month"},
        "product_data": {"name": f"{t.g.company.name} seat"},
    }
    amounts = t.rng.sample(range(1150, 1500, 50), 2)
    prices = [api.prices.create(price | {"unit_amount": each}) for each in amounts]
    count = 3 + t.plan.payments // 10 + _kept_for(*t.plan.at_least, *t.plan.withheld)
    rows = [_subscribe(t, api, t.g.pick(prices)) for _ in range(count)]
    is_written = t.g.trial.run_sqlite(DATABASE, "\n".join(rows))
    expect(unless(is_written, "the classic subscriptions could not be put in the database"))


def _subscribe(t: Desk, api: Any, price: Any) -> str:
    s, wait = t.sign_up(), t.rng.randint(3, 27)
    s.terms = Terms("team", t.rng.randint(2, 12), seat=price.unit_amount)
    s.status, s.stays, s.start, s.end = "active", True, t.g.today, t.g.today + days(wait)
    s.billing_day = s.end.day
    s.stripe_subscription = api.subscriptions.create(
        {
            "customer": t.g.read(f"payment_methods/{s.card}")["customer"],
            "items": [{"price": price.id, "quantity": s.terms.seats}],
            "billing_mode": {"type": "classic"},
            "billing_cycle_anchor": (t.g.account.now // DAY + wait) * DAY + HOUR,
            "proration_behavior": "none",
        }
    ).id
    t.busy.remove(s.email)
    return _ROWS.format(s=s, began=s.end - relativedelta(years=t.rng.randint(4, 6)))


def _kept_for(*habits: str) -> int:
    return _KEPT * len(_LEAVING.keys() & habits)


def _leaves(name: str, t: Desk) -> Story:
    """Before a renewal in this month."""
    kept = _kept_for(*t.plan.withheld, *(() if name in t.plan.at_least else t.plan.at_least))
    left = sum(bool(s.stripe_subscription) and not s.is_apart for s in t.subscribers.values())
    first, last = t.g.today + days(1), t.g.today + days(DAYS - 1 - t.day)
    if left > kept and (s := t.find(lambda e: e.stripe_subscription and first <= e.end <= last)):
        s.is_apart = True
        yield t.rng.randrange((s.end - t.g.today).days)
        _LEAVING[name](t, s)


def _migrate(t: Desk, s: Subscriber) -> None:
    t.g.staff(f"POST {s.path}/migrate")
    s.stripe_subscription, s.stays = "", False


def _terminate(t: Desk, s: Subscriber) -> None:
    t.g.terminate(s)
    t.end(s)


def changes_seats_in_dashboard(t: Desk) -> None:
    if s := t.find(lambda each: each.stripe_subscription and each.end > t.g.today):
        item = t.g.read(f"subscriptions/{s.stripe_subscription}")["items"]["data"][0]["id"]
        seats = t.rng.randint(2, 12)
        change: Any = {"quantity": seats, "proration_behavior": "none"}
        t.g.trial.stripe.v1.subscription_items.update(item, change)
        s.terms = replace(s.terms, seats=seats)


_LEAVING: dict[str, Callable[[Desk, Subscriber], None]] = {
    "classic_is_migrated": _migrate,
    "classic_is_closed": _terminate,
    "classic_cancels": Desk.cancel,
}
HABITS = (
    Habit("classic_changes_seats", "changing a classic's seats", 0.5, changes_seats_in_dashboard),
    *(
        Habit(name, "ending Stripe's billing", WEIGHT, partial(_leaves, name), DAYS - 1)
        for name in _LEAVING
    ),
)
