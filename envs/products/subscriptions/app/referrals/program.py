"""Rewards for bringing us a customer."""

import logging

from django.db import transaction

from accounts import credit
from accounts.models import Account
from billing.models import Invoice
from core.business import setting
from core.dates import add_days, today
from core.errors import Invalid
from core.money import display, percent_of
from core.rows import account_ids, total, update
from disputes.models import Dispute  # <feature disputes/>
from outbox.mailer import send
from referrals import codes
from referrals.models import Referral

log = logging.getLogger(__name__)


def record(account: Account, code: str) -> None:
    if not code:
        return
    referrer = codes.owner_of(code)
    if referrer is None:
        raise Invalid("This referral code is unknown.")
    Referral.objects.create(referrer=referrer, account=account, status=Referral.WAITING)
    credit.give(account, setting("referral_welcome"), "Welcome credit")


def note_payment(invoice: Invoice) -> None:
    if invoice.kind == "period":
        Referral.objects.filter(account_id=invoice.account_id, invoice=None).update(
            invoice=invoice,
            decide_on=add_days(invoice.paid_on, setting("referral_wait_days")),
        )


def due() -> set[int]:
    return account_ids(Referral.objects.filter(status=Referral.WAITING, decide_on__lte=today()))


def decide(account: Account) -> None:
    ripe = Referral.objects.filter(account=account, status=Referral.WAITING, decide_on__lte=today())
    for referral in ripe.select_related("invoice", "referrer"):
        _decide(referral)


@transaction.atomic
def _decide(referral: Referral) -> None:
    invoice = referral.invoice
    # <feature disputes>
    if invoice.disputes.filter(status=Dispute.OPEN).exists():
        return
    # </feature>
    earned = percent_of(invoice.recurring_net, setting("referral_percent"))
    reward = min(earned, setting("referral_cap"))
    has_stayed = invoice.subscription.is_live and not is_undone(invoice)
    if not reward or not has_stayed or _is_at_limit(referral.referrer):
        update(referral, status=Referral.FORFEITED, decided_on=today())
        return

    update(referral, status=Referral.REWARDED, decided_on=today(), reward=reward)
    credit.give(referral.referrer, reward, f"Referral {referral.pk}")
    send(
        referral.referrer,
        "referral_reward",
        "Thank you for recommending us",
        f"{referral.account.name} has stayed with us, so we have credited you {display(reward)}.",
        amount=reward,
    )
    log.info("Referral %s is rewarded with %s", referral.pk, reward)


def _is_at_limit(referrer: Account) -> bool:
    this_year = referrer.referrals_made.filter(decided_on__year=today().year)
    return this_year.filter(status=Referral.REWARDED).count() >= setting("referral_limit")


def is_undone(invoice: Invoice) -> bool:
    # <feature disputes>
    if invoice.disputes.filter(status=Dispute.LOST).exists():
        return True
    # </feature>
    return total(invoice.credit_notes.all(), "amount") >= invoice.total - invoice.waived


def review(invoice: Invoice) -> None:
    referral = Referral.objects.filter(invoice=invoice, status=Referral.REWARDED).first()
    if referral and is_undone(invoice):
        update(referral, status=Referral.REVERSED)
        credit.take_back(referral.referrer, referral.reward, f"Referral {referral.pk} reversed")
        log.info("Referral %s is reversed", referral.pk)
