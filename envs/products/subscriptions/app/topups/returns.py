"""The ways in which a top-up's money goes back."""

import logging

import stripe
from django.db import transaction
from django.db.models import Q

from accounts import credit
from accounts.models import Account
from billing import refunds
from core.dates import day_of, today
from core.errors import Conflict
from core.gateway import api, label
from core.http import Json
from core.rows import account_ids, update
from disputes import freezing, tracking  # <feature disputes/>
from outbox import notices
from topups import buying
from topups.models import TopUp, TopUpRefund

log = logging.getLogger(__name__)


def paid_by(payment_intent: str | None) -> TopUp | None:
    """Only for a PaymentIntent that is known to have succeeded."""
    topup = TopUp.objects.filter(payment_intent=payment_intent).first() if payment_intent else None
    if topup and not topup.paid_on:
        buying.complete(topup)
    return topup


def refund_whole(topup: TopUp) -> None:
    for remote in reversed(refunds.listed(topup.payment_intent)):
        absorb_refund(topup, remote)
    # <feature disputes>
    tracking.catch_up(topup.payment_intent)
    if freezing.is_contested(topup.payment_intent):
        raise Conflict("not_refundable", "This top-up has a chargeback.")
    # </feature>

    with transaction.atomic():
        if topup.refunds.exists():
            raise Conflict("not_refundable", "This top-up has had a refund.")
        given = topup.amount + topup.bonus
        if credit.balance(topup.account) < given:
            raise Conflict("credit_spent", "The account has spent some of this credit.")
        credit.spend(topup.account, given, f"Refund of top-up {topup.pk}")
        update(topup, bonus_withdrawn=True)
        refund = TopUpRefund.objects.create(topup=topup, amount=topup.amount, on=today())

    try:
        _send(refund)
    except stripe.StripeError:
        log.warning("The refund of top-up %s waits for the next run", topup.pk)


def due() -> set[int]:
    unsent = TopUpRefund.objects.filter(stripe_refund="", failed=False)
    return account_ids(unsent, "topup__account_id")


def send_due(account: Account) -> None:
    unsent = TopUpRefund.objects.filter(topup__account=account, stripe_refund="", failed=False)
    for refund in unsent:
        if not _has_arrived(refund):
            _send(refund)


def _has_arrived(refund: TopUpRefund) -> bool:
    for remote in refunds.listed(refund.topup.payment_intent):
        if label(remote, "topup_refund") == refund.reference:
            absorb_refund(refund.topup, remote)
            return True
    return False


def _send(refund: TopUpRefund) -> None:
    params = {
        "payment_intent": refund.topup.payment_intent,
        "amount": refund.amount,
        "metadata": {"topup_refund": refund.reference},
    }
    try:
        remote = api().refunds.create(params)
    except stripe.InvalidRequestError as refusal:
        log.error("Stripe refuses to refund top-up %s: %s", refund.topup_id, refusal.user_message)
        if not _has_arrived(refund):
            _fail(refund)
        return
    absorb_refund(refund.topup, remote.to_dict())


@transaction.atomic
def absorb_refund(topup: TopUp, remote: Json) -> None:
    known = Q(stripe_refund=remote["id"]) | Q(reference=label(remote, "topup_refund"))
    refund = topup.refunds.filter(known).first()
    if refund is None:
        refund = TopUpRefund.objects.create(
            topup=topup,
            amount=remote["amount"],
            on=day_of(remote["created"]),
        )
        _take_back(topup, refund.amount, f"Refund of top-up {topup.pk}")
    update(refund, stripe_refund=remote["id"])
    if remote["status"] in refunds.FAILED:
        _fail(refund)


# <feature disputes>
def charged_back(payment_intent: str, amount: int) -> None:
    topup = TopUp.objects.get(payment_intent=payment_intent)
    _take_back(topup, amount, f"Chargeback of top-up {topup.pk}")


# </feature>
def _take_back(topup: TopUp, amount: int, reason: str) -> None:
    topup.refresh_from_db()
    bonus = 0 if topup.bonus_withdrawn else topup.bonus
    update(topup, bonus_withdrawn=True)
    credit.take_back(topup.account, amount + bonus, reason)


@transaction.atomic
def _fail(refund: TopUpRefund) -> None:
    refund.refresh_from_db()
    if refund.failed:
        return
    update(refund, failed=True)
    account = refund.topup.account
    credit.give(account, refund.amount, f"Failed refund of top-up {refund.topup_id}")
    notices.refund_failed(account, refund.amount)
