"""Warns yearly subscribers before they renew."""

from accounts.models import Account
from billing import forecast
from billing.models import ACTIVE, STANDARD, Subscription
from core.business import setting
from core.dates import add_days, spoken, today
from core.money import display
from outbox.mailer import send


def _soon() -> list[Subscription]:
    days = (add_days(today(), 1), add_days(today(), setting("renewal_notice_days")))
    active = Subscription.objects.filter(kind=STANDARD, status=ACTIVE, period_end__range=days)
    return [each for each in active.filter(cancel_at_period_end=False) if each.is_yearly]


def renewing_soon() -> set[int]:
    return {subscription.account_id for subscription in _soon()}


def remind_of_renewal(account: Account) -> None:
    for subscription in _soon():
        if subscription.account_id == account.pk:
            total = forecast.upcoming(subscription)["total"]
            text = f"It renews on {spoken(subscription.period_end)}, for {display(total)}."
            occasion = f"{subscription.pk}:{subscription.period_end}"
            subject = "Your subscription renews soon"
            send(account, "renewal_reminder", subject, text, amount=total, occasion=occasion)
