"""Invoicing a contract, period after period."""

import logging
from datetime import date

from django.db import transaction
from django.db.models import Q

from accounts.models import Account
from billing import ending, invoicing, plans, standing, stripe_invoices
from billing.lines import Line
from billing.models import CONTRACT, ON_TERMS, OPEN, Invoice, Subscription
from contracts.models import Contract
from core.business import setting
from core.dates import add_days, add_months, spoken, today
from core.money import display, percent_of
from core.rows import account_ids, update
from outbox.mailer import send
from services import billing as services  # <feature services/>

log = logging.getLogger(__name__)


def due() -> set[int]:
    ran_out = Subscription.objects.live().filter(kind=CONTRACT, period_end__lte=today())
    needs_us = Q(presented=False) | Q(due_on__lt=today(), overdue_on=None)
    invoices = Invoice.objects.filter(needs_us, collection=ON_TERMS, status=OPEN)
    return account_ids(ran_out) | account_ids(invoices)


def catch_up(account: Account) -> None:
    ran_out = account.subscriptions.live().filter(kind=CONTRACT, period_end__lte=today())
    while subscription := ran_out.first():
        contract = subscription.contract
        if contract.ends_on and contract.ends_on <= subscription.period_end:
            ending.end(subscription, contract.ends_on)
        else:
            _advance(contract)

    unpaid = account.invoices.filter(collection=ON_TERMS, status=OPEN)
    for invoice in unpaid.filter(presented=False):
        present(invoice)
    for invoice in unpaid.filter(due_on__lt=today(), overdue_on=None):
        stripe_invoices.absorb(invoice, stripe_invoices.fetch(invoice.stripe_invoice))
        _mark_overdue(invoice)


@transaction.atomic
def _advance(contract: Contract) -> None:
    subscription = contract.subscription
    start, anchor = subscription.period_end, subscription.billing_day
    if start >= contract.term_end:
        amount = contract.amount + percent_of(contract.amount, setting("contract_uplift_percent"))
        update(
            contract,
            amount=amount,
            opening_amount=amount,
            term_start=start,
            term_end=add_months(start, 12, anchor),
        )
        log.info("Contract %s has a new term at %s", contract.pk, amount)
    end = add_months(start, contract.months_apart, anchor)
    update(subscription, period_start=start, period_end=end)
    bill_period(contract)


def instalment(contract: Contract) -> int:
    each, remainder = divmod(contract.opening_amount, contract.instalments)
    is_first = contract.subscription.period_start == contract.term_start
    return each + remainder if is_first else each


def bill_period(contract: Contract) -> Invoice:
    subscription = contract.subscription
    name = plans.get(subscription.plan).name
    lines = [Line("plan", f"{name} contract, {subscription.seats} seats", 1, instalment(contract))]
    lines += services.unbilled_lines(subscription)  # <feature services/>
    invoice = issue(contract, "period", lines, subscription.period)
    services.mark_billed(subscription, invoice)  # <feature services/>
    log.info("Contract %s is invoiced until %s", contract.pk, subscription.period_end)
    return invoice


def issue(contract: Contract, kind: str, lines: list[Line], period: tuple[date, date]) -> Invoice:
    draft = invoicing.Draft(
        contract.subscription.account,
        kind,
        lines,
        contract.subscription,
        period,
        collection=ON_TERMS,
        due_on=add_days(today(), setting("contract_net_days")),
    )
    return invoicing.issue(draft)


def present(invoice: Invoice) -> None:
    remote = stripe_invoices.finalize(stripe_invoices.prepare(invoice))
    stripe_invoices.absorb(invoice, remote)
    update(invoice, presented=True)


@transaction.atomic
def _mark_overdue(invoice: Invoice) -> None:
    invoice.refresh_from_db()
    if invoice.status != OPEN:
        return
    update(invoice, overdue_on=add_days(invoice.due_on, 1))
    send(
        invoice.account,
        "payment_overdue",
        f"Invoice {invoice.number} is overdue",
        f"{display(invoice.amount_due)} was due on {spoken(invoice.due_on)}. "
        f"Please pay by transfer, or here:\n{invoice.pay_url}",
        amount=invoice.amount_due,
    )
    standing.review(invoice.account)
