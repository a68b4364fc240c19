"""Month by month: who came, who left, and what was billed."""

from dataclasses import dataclass
from datetime import date

from django.db.models import Q

from accounts.models import Account
from billing.models import Subscription
from core.dates import add_days, add_months, month_start, today
from core.money import share
from reports import revenue
from reports.span import Span


@dataclass(frozen=True)
class Month:
    span: Span
    sign_ups: int
    at_start: int
    started: int
    ended: int
    net_revenue: int
    net_cash: int

    @property
    def churn_percent(self) -> int | None:
        return share(100, self.ended, self.at_start) if self.at_start else None


@dataclass(frozen=True)
class Cohort:
    first_day: date
    size: int
    staying_percent: list[int]


def last_months(count: int) -> list[Span]:
    firsts = (add_months(month_start(today()), -back) for back in reversed(range(count)))
    return [Span(first, add_days(add_months(first, 1), -1)) for first in firsts]


def month(span: Span) -> Month:
    subscriptions = Subscription.objects.started()
    not_yet_ended = Q(ended_on=None) | Q(ended_on__gte=span.first)
    figures = revenue.revenue(span)
    return Month(
        span=span,
        sign_ups=Account.objects.filter(created_on__range=span).count(),
        at_start=subscriptions.filter(not_yet_ended, started_on__lt=span.first).count(),
        started=subscriptions.filter(started_on__range=span).count(),
        ended=subscriptions.filter(ended_on__range=span).count(),
        net_revenue=figures["net_revenue"],
        net_cash=figures["net_cash"],
    )


def cohorts(spans: list[Span]) -> list[Cohort]:
    """Of the subscriptions that began in a month, how many outlasted each month since."""
    found = []
    for index, span in enumerate(spans):
        began = Subscription.objects.started().filter(started_on__range=span)
        ends = list(began.values_list("ended_on", flat=True))
        if not ends:
            continue
        staying = [sum(end is None or end > later.last for end in ends) for later in spans[index:]]
        found.append(Cohort(span.first, len(ends), [share(100, n, len(ends)) for n in staying]))
    return found
