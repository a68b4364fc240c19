"""What somebody should look at today."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Count

from accounts.models import Account
from billing.models import (
    LIVE_STATUSES,
    OPEN,
    PURCHASE,
    TRIALING,
    CreditNote,
    Invoice,
    Subscription,
)
from core.dates import add_days, days_between, spoken, today
from core.money import display

LOOK_AHEAD_DAYS = 7


class Concern(NamedTuple):
    account: Account
    text: str
    url: str


def subscription_counts() -> list[tuple[str, int]]:
    live = Subscription.objects.live().order_by()
    counts = dict(live.values_list("status").annotate(Count("id")))
    return [(status, counts.get(status, 0)) for status in LIVE_STATUSES]


def concerns() -> list[Concern]:
    return [*_overdue(), *_stuck(), *_leaving(), *_trials_without_card()]


def _about_invoice(invoice: Invoice, text: str) -> Concern:
    return Concern(invoice.account, text, f"/staff/invoices/{invoice.pk}/")


def _about_subscription(subscription: Subscription, text: str) -> Concern:
    return Concern(subscription.account, text, f"/staff/accounts/{subscription.account_id}/")


def _overdue() -> Iterator[Concern]:
    for invoice in Invoice.objects.overdue().select_related("account").order_by("overdue_on"):
        days = days_between(invoice.overdue_on, today())
        yield _about_invoice(invoice, f"{display(invoice.amount_due)} is {days} days overdue")


def _stuck() -> Iterator[Concern]:
    for invoice in Invoice.objects.filter(status=OPEN, collection=PURCHASE):
        yield _about_invoice(invoice, f"The purchase on {invoice.number} is unfinished")
    for note in CreditNote.objects.filter(refund_due=True):
        yield _about_invoice(note.invoice, f"The refund of {note.number} has not been sent")
    for subscription in Subscription.objects.filter(stripe_cancel_due=True):
        yield _about_subscription(subscription, "Stripe has not been told to stop billing")


def _leaving() -> Iterator[Concern]:
    soon = add_days(today(), LOOK_AHEAD_DAYS)
    leaving = Subscription.objects.live().filter(cancel_at_period_end=True, period_end__lte=soon)
    for subscription in leaving.select_related("account"):
        yield _about_subscription(subscription, f"Leaves on {spoken(subscription.period_end)}")


def _trials_without_card() -> Iterator[Concern]:
    trials = Subscription.objects.filter(
        status=TRIALING,
        account__card_id="",
        period_end__lte=add_days(today(), LOOK_AHEAD_DAYS),
    )
    for trial in trials.select_related("account"):
        yield _about_subscription(trial, f"The trial ends on {spoken(trial.period_end)}: no card")
