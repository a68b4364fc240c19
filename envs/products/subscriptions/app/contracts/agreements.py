"""Signing a contract, enlarging it and giving notice. Each needs the account's lock."""

import logging
from dataclasses import dataclass

import stripe
from django.db import transaction

from accounts.models import Account
from billing import changes, pricing, subscribing
from billing.lines import Line
from billing.models import ACTIVE, CONTRACT, OPEN, Invoice, Subscription
from contracts import instalments
from contracts.models import Contract
from core.business import setting
from core.dates import add_months, days_between, spoken, today
from core.errors import Conflict, Invalid
from core.money import share
from core.rows import update

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Terms:
    plan: str
    seats: int
    amount: int
    instalments: int
    po_number: str


def live_contract(account: Account) -> Contract | None:
    subscription = account.subscriptions.live().filter(kind=CONTRACT).first()
    return subscription.contract if subscription else None


def require_contract(account: Account) -> Contract:
    contract = live_contract(account)
    if contract is None:
        raise Conflict("no_contract", "The account has no contract.")
    return contract


def sign(account: Account, terms: Terms, key: str) -> tuple[Contract, Invoice]:
    earlier = key and account.subscriptions.filter(kind=CONTRACT, request_key=key).first()
    if earlier:
        return earlier.contract, _sent(earlier.invoices.first())

    subscribing.check_can_start(account)
    subscribing.check_covers_members(account, terms.seats)
    start = today()
    with transaction.atomic():
        subscription = Subscription.objects.create(
            account=account,
            kind=CONTRACT,
            status=ACTIVE,
            plan=terms.plan,
            interval="year",
            seats=terms.seats,
            base_price=0,
            seat_price=0,
            included_seats=terms.seats,
            year_months=12,
            started_on=start,
            anchor_day=start.day,
            period_start=start,
            period_end=add_months(start, 12 // terms.instalments),
            request_key=key,
        )
        contract = Contract.objects.create(
            subscription=subscription,
            amount=terms.amount,
            opening_amount=terms.amount,
            instalments=terms.instalments,
            po_number=terms.po_number,
            term_start=start,
            term_end=add_months(start, 12),
        )
        invoice = instalments.bill_period(contract)
    return contract, _sent(invoice)


def enlarge(contract: Contract, seats: int) -> Invoice | None:
    subscription = contract.subscription
    changes.check_not_due(subscription)
    added = seats - subscription.seats
    if added < 0:
        raise Invalid("A contract's seats can only rise.")
    if not added:
        return None

    extra = share(contract.amount, added, subscription.seats)
    amount = pricing.prorate(extra, contract.term_start, contract.term_end)
    with transaction.atomic():
        update(contract, amount=contract.amount + extra)
        update(subscription, seats=seats, included_seats=seats)
        if amount <= 0:
            return None
        line = Line(
            "proration", f"{added} more seats, until {spoken(contract.term_end)}", 1, amount
        )
        invoice = instalments.issue(contract, "change", [line], (today(), contract.term_end))
    return _sent(invoice)


def give_notice(contract: Contract) -> None:
    if contract.ends_on:
        return
    ends_on = contract.term_end
    if days_between(today(), ends_on) < setting("contract_notice_days"):
        ends_on = add_months(ends_on, 12, contract.subscription.billing_day)
    update(contract, ends_on=ends_on)
    log.info("Contract %s ends on %s", contract.pk, ends_on)


def _sent(invoice: Invoice) -> Invoice:
    if invoice.status == OPEN and not invoice.presented:
        try:
            instalments.present(invoice)
        except stripe.StripeError:
            log.warning("%s will be sent by the next run", invoice.number)
    return invoice
