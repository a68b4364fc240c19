"""Who gets what for an outage."""

import logging
from datetime import date

from django.db import transaction

from accounts import credit
from accounts.models import Account
from billing import pricing
from billing.models import TRIALING, Subscription
from core.business import setting
from core.dates import spoken
from core.errors import Conflict
from core.money import display, percent_of
from core.rows import total, update
from entitlements import access
from outages.models import Outage, OutageCredit
from outbox.mailer import send

log = logging.getLogger(__name__)


def percent_for(minutes: int) -> int:
    reached = [percent for least, percent in setting("outage_tiers") if minutes >= least]
    return max(reached, default=0)


def owed(day: date, minutes: int) -> list[tuple[Account, int]]:
    percent = percent_for(minutes)
    subscriptions = Subscription.objects.live().filter(started_on__lte=day).exclude(status=TRIALING)
    credits = []
    for subscription in subscriptions.select_related("account").order_by("account_id"):
        account = subscription.account
        if "sla" not in access.entitlements_of(account).features:
            continue
        value = pricing.monthly_value(subscription)
        room = percent_of(value, setting("outage_cap_percent")) - _given_in_month(account, day)
        amount = min(percent_of(value, percent), room)
        if amount > 0:
            credits.append((account, amount))
    return credits


def _given_in_month(account: Account, day: date) -> int:
    given = account.outage_credits.filter(
        outage__day__year=day.year,
        outage__day__month=day.month,
        outage__withdrawn=False,
    )
    return total(given, "amount")


@transaction.atomic
def declare(ref: str, day: date, minutes: int) -> Outage:
    if Outage.objects.filter(ref=ref).exists():
        raise Conflict("ref_taken", "This outage has been declared.")
    outage = Outage.objects.create(ref=ref, day=day, minutes=minutes, percent=percent_for(minutes))
    for account, amount in owed(day, minutes):
        OutageCredit.objects.create(outage=outage, account=account, amount=amount)
        credit.give(account, amount, f"Outage of {spoken(day)}")
        send(
            account,
            "outage_credit",
            f"We are sorry for the outage of {spoken(day)}",
            f"We were down for {minutes} minutes, and have credited you {display(amount)}.",
            amount=amount,
        )
    log.info("Declared outage %s", outage.pk)
    return outage


@transaction.atomic
def withdraw(outage: Outage) -> None:
    outage.refresh_from_db()
    if outage.withdrawn:
        return
    update(outage, withdrawn=True)
    for given in outage.credits.select_related("account"):
        credit.take_back(given.account, given.amount, f"Outage of {spoken(outage.day)} withdrawn")
    log.info("Withdrew outage %s", outage.pk)
