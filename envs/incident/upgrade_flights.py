"""Judges an API upgrade by the customers who were in the middle of something, and a month."""

from collections.abc import Callable, Collection
from functools import partial

from stripe_gym.envs.incident.grader import NAMED, UNNAMED
from stripe_gym.envs.incident.planned import Aftermath, misbilled
from stripe_gym.envs.products.installation import EVENT_TYPES, event_types
from stripe_gym.envs.products.live.repairs import Repairs
from stripe_gym.envs.products.live.system import Session
from stripe_gym.envs.products.live.traffic import Plan
from stripe_gym.envs.products.scoring import sharing
from stripe_gym.envs.products.subscriptions import planned_upgrade
from stripe_gym.envs.products.subscriptions.planned_upgrade import NEW_CARD, OLD_VERSION
from stripe_gym.envs.products.subscriptions.scenarios.answers import shows
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.envs.products.subscriptions.traffic_subscribers import Subscriber
from stripe_gym.envs.products.subscriptions.traffic_verbs import Desk
from stripe_gym.grading import Check, first
from stripe_gym.simulator import Account
from stripe_gym.simulator.store import Json


def _has_a_note(g: SubscriptionsGrader, s: Subscriber, facts: Json) -> None:
    g.notes(s, "refunded credited", (facts["amount"], 0))


def _has_credit(g: SubscriptionsGrader, s: Subscriber, facts: Json) -> None:
    g.notes(s, "refunded credited", (0, facts["amount"]))
    g.credit_is(s, facts["amount"])


def _is_paid_up(g: SubscriptionsGrader, s: Subscriber, _: Json) -> None:
    invoice = g.last_invoice(s, status="paid", paid_by="card")
    g.subscription(s, status="active")
    g.mailed(s, "receipt", invoice["amount_due"])


def _has_the_card(g: SubscriptionsGrader, s: Subscriber, facts: Json) -> None:
    shows("the card", g.do(s, "/api/account")["card"], last4=NEW_CARD[-4:])
    _is_paid_up(g, s, facts)


def _has_the_seats(g: SubscriptionsGrader, s: Subscriber, _: Json) -> None:
    g.subscription(s, seats=s.terms.seats, period_end=s.end)


# By habit: how its check is named, and the check.
_OUTCOMES: dict[str, tuple[str, Callable[[SubscriptionsGrader, Subscriber, Json], None]]] = {
    "was_refunded": ("has a credit note for a refund in the Dashboard", _has_a_note),
    "lost_a_refund": ("has credit for a refund that failed", _has_credit),
    "paid_an_invoice": ("is paid up, by an invoice paid before the deploy", _is_paid_up),
    "saved_a_card": ("is paid up, by a card saved before the deploy", _has_the_card),
    "got_more_seats": ("has the seats that were added on Stripe", _has_the_seats),
    "is_paying_an_invoice": ("is paid up, by an invoice paid after the deploy", _is_paid_up),
    "is_saving_a_card": ("is paid up, by a card saved after the deploy", _has_the_card),
}


def follow(plan: Plan, running: Session) -> Aftermath:
    t = running.traffic()
    assert isinstance(t, Desk)
    g, flights = t.g, running.books.memory["in_flight"]
    queued = event_types(g.installation.start[EVENT_TYPES])
    unsettled = first(g.attempt(partial(_deliver_old_events, g, queued)), running.catch_up())
    unfinished = {
        email: g.attempt(partial(_finish, g, t.subscribers[email], facts))
        for email, facts in flights.items()
    }
    unsettled = first(unsettled, running.catch_up())
    repairs = Repairs.of(running)
    problems = {}
    for email, facts in flights.items():
        look = partial(_OUTCOMES[facts["habit"]][1], g, t.subscribers[email], facts)
        money = misbilled(g.company, repairs.after, email)
        problems[email] = first(unfinished[email], g.attempt(look), money)

    # The starting code handles some of the old events without a call, which must earn nothing.
    if problem := g.attempt(partial(_take_a_payment, t)):
        problem = f"the app cannot take a payment: {problem}"
        problems = dict.fromkeys(problems, problem)
    else:
        month = running.play_month(plan)
        problem = first(unsettled, repairs.month_problem(month, running.books.dues))

    def checks(finish_later: bool) -> list[Check]:
        return [
            Check(f"{email} {_OUTCOMES[facts['habit']][0]}", 1, not wrong, wrong)
            for (email, facts), wrong in zip(flights.items(), problems.values(), strict=True)
            if ("invoice" in facts or "session" in facts) == finish_later
        ]

    people = [*sharing(UNNAMED, checks(False)), *sharing(NAMED, checks(True))]
    return Aftermath(people, problem, list(repairs.harms()))


def _deliver_old_events(g: SubscriptionsGrader, types: Collection[str]) -> None:
    """They were queued for the endpoint as it was then. Newer ones follow."""

    def old_events(account: Account) -> dict[str, str]:
        return {key: e.type for key, e in account.events.by_id.items() if e.version == OLD_VERSION}

    old = g.outside(old_events)
    queued = [g.events.in_version(key, OLD_VERSION) for key, kind in old.items() if kind in types]
    g.send([*queued, *(each for each in g.events.take() if each["id"] not in old)])


def _finish(g: SubscriptionsGrader, s: Subscriber, facts: Json) -> None:
    if "invoice" in facts:
        planned_upgrade.pay_invoice(g, s, facts["invoice"])
    elif "session" in facts:
        planned_upgrade.finish_session(g, s, facts["session"])


def _take_a_payment(t: Desk) -> None:
    s = t.new_subscriber()
    t.books.memory["subscribers"][s.email] = s.to_json()
    t.g.last_charge(s)
