"""A partner's ledger."""

import logging

from django.db import transaction

from accounts.models import Account
from billing.models import Invoice
from core.business import setting
from core.dates import add_months, today
from core.errors import Conflict
from core.money import display, percent_of, share
from core.rows import total
from disputes.models import Dispute  # <feature disputes/>
from partners.models import Assignment, Entry, Partner

log = logging.getLogger(__name__)


def balance(partner: Partner) -> int:
    return total(partner.entries.all(), "amount")


@transaction.atomic
def assign(account: Account, partner: Partner) -> Assignment:
    if Assignment.objects.filter(account=account).exists():
        raise Conflict("already_assigned", "This account has had a partner.")
    return Assignment.objects.create(
        account=account,
        partner=partner,
        since=today(),
        until=add_months(today(), setting("partner_months")),
    )


def earn(invoice: Invoice) -> None:
    assignment = Assignment.objects.filter(
        account_id=invoice.account_id,
        since__lte=invoice.paid_on,
        until__gt=invoice.paid_on,
    ).first()
    if assignment:
        partner = assignment.partner
        amount = percent_of(invoice.recurring_net, partner.percent)
        _enter(partner, Entry.COMMISSION, amount, invoice)


def reverse(invoice: Invoice) -> None:
    earned = invoice.partner_entries.filter(type=Entry.COMMISSION).first()
    if earned is None:
        return
    gone_back = total(invoice.credit_notes.all(), "amount")
    # <feature disputes>
    gone_back += total(invoice.disputes.filter(status=Dispute.LOST), "amount")
    # </feature>
    whole = invoice.total - invoice.waived
    target = min(share(earned.amount, gone_back, whole), earned.amount)
    so_far = -total(invoice.partner_entries.filter(type=Entry.REVERSAL), "amount")
    _enter(earned.partner, Entry.REVERSAL, so_far - target, invoice)


@transaction.atomic
def pay_out(partner: Partner, key: str) -> int:
    if key and (earlier := partner.entries.filter(request_key=key).first()):
        return -earlier.amount
    amount, least = balance(partner), setting("partner_minimum_payout")
    if amount < least:
        raise Conflict("below_minimum", f"A payout is at least {display(least)}.")
    Entry.objects.create(
        partner=partner,
        type=Entry.PAYOUT,
        amount=-amount,
        on=today(),
        request_key=key,
    )
    log.info("Partner %s is paid %s", partner.pk, amount)
    return amount


def _enter(partner: Partner, kind: str, amount: int, invoice: Invoice) -> None:
    if amount:
        Entry.objects.create(partner=partner, type=kind, amount=amount, invoice=invoice, on=today())
