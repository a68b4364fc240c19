"""What a chargeback keeps an account from doing."""

from django.db.models import Q

from accounts.models import Account
from core.errors import Conflict
from disputes.models import Dispute


def is_frozen(account: Account) -> bool:
    return account.disputes.filter(Q(status=Dispute.OPEN) | Q(needs_action=True)).exists()


def check_not_frozen(account: Account) -> None:
    if is_frozen(account):
        raise Conflict("frozen", "This account is frozen while a payment is disputed.")


def is_contested(payment_intent: str) -> bool:
    if not payment_intent:
        return False
    against_us = Dispute.objects.filter(status__in=(Dispute.OPEN, Dispute.LOST))
    return against_us.filter(payment_intent=payment_intent).exists()
