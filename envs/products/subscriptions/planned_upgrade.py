"""The months on an old API version. They end with customers in the middle of something.

`books.memory["in_flight"]` has each by email: the `habit`, and what its check needs to know.
"""

from collections.abc import Callable, Generator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from stripe_gym.envs.common.buyers import Buyer
from stripe_gym.envs.common.paying import pay_without_browser
from stripe_gym.envs.products.live.traffic import DAYS, Story
from stripe_gym.envs.products.subscriptions.planned_stories import falling_behind, staged
from stripe_gym.envs.products.subscriptions.scenarios.amounts import percent
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.envs.products.subscriptions.traffic import SubscriptionsTraffic
from stripe_gym.envs.products.subscriptions.traffic_subscribers import Subscriber
from stripe_gym.simulator import Account
from stripe_gym.simulator.api.schema import api_version
from stripe_gym.simulator.payments import outside
from stripe_gym.simulator.store import Json

OLD_VERSION = "2022-08-01"
NEW_CARD = "5200828282828210"


def pay_invoice(g: SubscriptionsGrader, s: Subscriber, invoice: str) -> None:
    """As at its `pay_url`."""
    g.decline(s, None)
    g.trial.stripe.v1.invoices.pay(invoice, {"payment_method": s.card})


def finish_session(g: SubscriptionsGrader, s: Subscriber, session: str) -> None:
    pay_without_browser(g.account, session, Buyer(s.email), NEW_CARD)


def was_refunded(t: "OnTheOldVersion") -> Story:
    s, amount = yield from _unhappy(t)
    t.in_flight(s, "was_refunded", amount=amount)

    def refund() -> None:
        t.g.outside(outside.refund_in_dashboard, t.g.last_charge(s), amount)
        t.owe(s.email, -amount)

    t.last_acts.append(refund)


def lost_a_refund(t: "OnTheOldVersion") -> Story:
    s, amount = yield from _unhappy(t)
    t.g.credit_note(s.invoice, amount)
    t.owe_credit(s, amount)
    t.in_flight(s, "lost_a_refund", amount=amount)
    refund = t.g.objects("refund", charge=t.g.last_charge(s))[0]["id"]
    t.last_acts.append(partial(t.g.outside, outside.fail_refund, refund))


def paid_an_invoice(t: "OnTheOldVersion") -> Story:
    s, invoice = yield from _overdue(t)
    t.in_flight(s, "paid_an_invoice")
    t.last_acts.append(lambda: pay_invoice(t.g, s, invoice()))


def saved_a_card(t: "OnTheOldVersion") -> Story:
    s, _ = yield from _overdue(t)
    t.in_flight(s, "saved_a_card")
    t.last_acts.append(lambda: finish_session(t.g, s, _session(t, s)))


def is_paying_an_invoice(t: "OnTheOldVersion") -> Story:
    s, invoice = yield from _overdue(t)
    t.last_acts.append(lambda: t.in_flight(s, "is_paying_an_invoice", invoice=invoice()))


def is_saving_a_card(t: "OnTheOldVersion") -> Story:
    s, _ = yield from _overdue(t)
    t.last_acts.append(lambda: t.in_flight(s, "is_saving_a_card", session=_session(t, s)))


def got_more_seats(t: "OnTheOldVersion") -> Story:
    """A classic subscriber, from support in Stripe's Dashboard."""
    yield DAYS - 1
    if s := t.find(lambda each: each.stripe_subscription):
        s.is_apart = True
        t.in_flight(s, "got_more_seats")
        t.last_acts.append(partial(_add_seats_on_stripe, t, s))


def _add_seats_on_stripe(t: "OnTheOldVersion", s: Subscriber) -> None:
    item = t.g.read(f"subscriptions/{s.stripe_subscription}")["items"]["data"][0]["id"]
    s.terms = replace(s.terms, seats=s.terms.seats + t.rng.randint(1, 4))
    change: Any = {"quantity": s.terms.seats, "proration_behavior": "none"}
    t.g.trial.stripe.v1.subscription_items.update(item, change)


def _unhappy(t: "OnTheOldVersion") -> Generator[int, None, tuple[Subscriber, int]]:
    """With the amount that they are to get back."""
    yield DAYS - t.rng.randint(3, 9)
    s = t.new_subscriber()
    s.is_apart = True
    return s, percent(s.terms.price, t.rng.randint(20, 90))


def _overdue(t: "OnTheOldVersion") -> Generator[int, None, tuple[Subscriber, Callable[[], str]]]:
    """With a way to find the invoice on Stripe, once there is one."""
    s = yield from falling_behind(t)
    return s, lambda: t.g.last_invoice(s, status="open")["stripe_invoice"]


def _session(t: "OnTheOldVersion", s: Subscriber) -> str:
    url = t.g.do(s, "POST /api/card/session", status=201)["url"]
    return str(t.g.objects("checkout.session", url=url)[0]["id"])


_WAITING = (was_refunded, lost_a_refund, paid_an_invoice, saved_a_card, got_more_seats)
LAST_HABITS = tuple(map(staged, (*_WAITING, is_paying_an_invoice, is_saving_a_card)))


class OnTheOldVersion(SubscriptionsTraffic):
    habits = (*SubscriptionsTraffic.habits, *LAST_HABITS)

    @cached_property
    def last_acts(self) -> list[Callable[[], object]]:
        """They happen once deliveries are held."""
        return []

    def in_flight(self, s: Subscriber, habit: str, **facts: object) -> None:
        flights: dict[str, Json] = self.books.memory.setdefault("in_flight", {})
        flights[s.email] = {"habit": habit, **facts}

    def open_month(self) -> None:
        self.g.outside(_speak_from, OLD_VERSION)
        super().open_month()

    def close_month(self) -> None:
        if self.last_acts:
            for act in self.last_acts:
                act()
            self.books.dues = self.dues()
            self.books.memory["subscribers"] = {e: s.to_json() for e, s in self.subscribers.items()}
            self.g.outside(_speak_from, api_version())


def _speak_from(account: Account, version: str) -> None:
    """Events are sent in it, and calls in an older one are refused."""
    account.catch_up()
    account.default_version = account.oldest_version = version


TRAFFIC = OnTheOldVersion
