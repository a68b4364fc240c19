"""Taking reports of usage."""

from django.db import transaction

from accounts.models import Account
from billing.models import Subscription
from core.business import setting
from core.dates import spoken, today
from core.errors import Conflict
from core.money import display
from entitlements import access
from outbox.mailer import send
from usage import overage
from usage.models import Cap, Report

MOST_UNITS = 1_000_000_000


@transaction.atomic
def report(account: Account, ref: str, units: int) -> Report:
    earlier = account.usage_reports.filter(ref=ref).first()
    if earlier:
        return earlier
    subscription = access.usable_subscription(account)
    if subscription is None:
        raise Conflict("no_access", "The account has no access at present.")

    if today() < subscription.period_end:
        before = overage.units_in_period(subscription)
        _check_cap(subscription, before, before + units)
        _alert(subscription, before + units)
    return Report.objects.create(
        account=account,
        subscription=subscription,
        ref=ref,
        units=units,
        on=today(),
    )


def cap_of(account: Account) -> int | None:
    return Cap.objects.filter(account=account).values_list("amount", flat=True).first()


def set_cap(account: Account, amount: int | None) -> None:
    if amount is None:
        Cap.objects.filter(account=account).delete()
    else:
        Cap.objects.update_or_create(account=account, defaults={"amount": amount})


def _check_cap(subscription: Subscription, before: int, after: int) -> None:
    cost = overage.cost(subscription, after)
    if cost == overage.cost(subscription, before):
        return
    cap = cap_of(subscription.account)
    if cap is not None and cost > cap:
        raise Conflict("cap_reached", f"This would cost more than your cap of {display(cap)}.")


def _alert(subscription: Subscription, units: int) -> None:
    allowance = overage.allowance(subscription)
    if units * 100 < allowance * setting("usage_alert_percent"):
        return
    send(
        subscription.account,
        "usage_alert",
        "You are close to your allowance",
        f"You have used {units:,} of the {allowance:,} units that are included until "
        f"{spoken(subscription.period_end)}.",
        occasion=f"{subscription.pk}:{subscription.period_start}",
    )
