"""Buying credit. A top-up has no invoice, so it is paid with a PaymentIntent of its own."""

import logging

import stripe
from django.db import transaction

from accounts import cards, credit
from accounts.models import Account
from billing import lookup
from core.business import company_name, currency, setting
from core.dates import today
from core.errors import PaymentRefused
from core.gateway import api
from core.money import display
from core.rows import account_ids, update
from disputes import freezing  # <feature disputes/>
from outbox.mailer import send
from topups.models import TopUp

log = logging.getLogger(__name__)


def bonus_for(amount: int) -> int:
    reached = [percent for least, percent in setting("topup_bonuses") if amount >= least]
    return amount * max(reached, default=0) // 100


def buy(account: Account, amount: int, key: str) -> TopUp:
    if key and (earlier := account.topups.filter(request_key=key).first()):
        return earlier
    lookup.check_paid_up(account)
    freezing.check_not_frozen(account)  # <feature disputes/>
    cards.refresh(account)
    if not account.card_id:
        raise PaymentRefused("no_card", "Please add a card first.")

    topup = TopUp.objects.create(
        account=account,
        amount=amount,
        bonus=bonus_for(amount),
        tried_on=today(),
        request_key=key,
    )
    update(topup, payment_intent=_create_intent(topup))
    if not _confirm(topup):
        _drop(topup)
        raise PaymentRefused("card_declined", "Your card was declined.")
    complete(topup)
    return topup


def interrupted() -> set[int]:
    return account_ids(TopUp.objects.filter(paid_on=None))


def finish_interrupted(account: Account) -> None:
    for topup in account.topups.filter(paid_on=None):
        if not topup.payment_intent:
            topup.delete()
            continue
        status = api().payment_intents.retrieve(topup.payment_intent).status
        if status == "succeeded":
            complete(topup)
        elif status == "canceled":
            topup.delete()
        else:
            _drop(topup)


@transaction.atomic
def complete(topup: TopUp) -> None:
    topup.refresh_from_db()
    if topup.paid_on:
        return
    update(topup, paid_on=topup.tried_on)
    credit.give(topup.account, topup.amount, f"Top-up {topup.pk}")
    credit.give(topup.account, topup.bonus, f"Bonus on top-up {topup.pk}")
    send(
        topup.account,
        "receipt",
        "Receipt for your top-up",
        f"Thank you. We have received {display(topup.amount)}, and added "
        f"{display(topup.amount + topup.bonus)} to your account credit.",
        amount=topup.amount,
    )
    log.info("Account %s has topped up %s", topup.account_id, topup.amount)


def _create_intent(topup: TopUp) -> str:
    intent = api().payment_intents.create(
        {
            "amount": topup.amount,
            "currency": currency(),
            "customer": topup.account.stripe_customer,
            "description": f"{company_name()} account credit",
            "automatic_payment_methods": {"enabled": True, "allow_redirects": "never"},
            "metadata": {"topup": str(topup.pk)},
        }
    )
    return intent.id


def _confirm(topup: TopUp) -> bool:
    params = {"payment_method": topup.account.card_id, "off_session": True}
    try:
        intent = api().payment_intents.confirm(topup.payment_intent, params)
    except stripe.CardError as decline:
        log.info("Top-up %s was declined: %s", topup.pk, decline.code)
        return False
    return intent.status == "succeeded"


def _drop(topup: TopUp) -> None:
    api().payment_intents.cancel(topup.payment_intent)
    topup.delete()
